"""From the HTML for print to a PDF, by WeasyPrint.

Two modules reach into WeasyPrint's private interfaces: pagination.py into its layout, and images.py into its
drawing. tests/typeset/test_pdf.py fails if either interface changes.
"""

import gc
import os
import warnings
from typing import Any

from optreport.pango import require_pango
from optreport.typeset import fonts
from optreport.typeset.pdf import pagination


def to_pdf(print_html: str) -> bytes:
    """Lays out `Rendered.print_html` in pages. The same HTML always gives the same bytes."""
    os.environ["SOURCE_DATE_EPOCH"] = "0"  # the embedded fonts would carry the time
    collecting = gc.isenabled()
    gc.disable()  # the layout makes many objects and frees few
    try:
        return _write(print_html)
    finally:
        gc.freeze()  # with the next line, ages what is left, so that it is not all searched at once
        gc.unfreeze()
        if collecting:
            gc.enable()


def fetcher() -> Any:
    try:
        from weasyprint.urls import URLFetcher, URLFetcherResponse
    except OSError:
        require_pango()
        raise

    class Fetcher(URLFetcher):
        """All but the fonts is inside the HTML: nothing is read from the network."""

        def fetch(self, url: str, headers: Any = None) -> Any:
            if url.startswith("font:"):
                return URLFetcherResponse(url, fonts.content(url.removeprefix("font:")))
            return super().fetch(url, headers)

    return Fetcher(allowed_protocols=["data"], fail_on_errors=True)


def _write(print_html: str) -> bytes:
    fetch = fetcher()
    from weasyprint import HTML

    from optreport.typeset.pdf.images import Images

    images = Images()
    html = images.take_from(print_html)

    def lay_out() -> Any:
        return HTML(string=html, url_fetcher=fetch).render(cache=images.cache)

    try:
        with pagination.floating():
            document = lay_out()
    except Exception as error:  # floating is only a nicety. A fault that is not its own comes again
        document = lay_out()
        warnings.warn(f"tables and figures do not float in this PDF ({error!r})", stacklevel=1)
    with images.drawing() as finish:
        return document.write_pdf(finisher=finish)
