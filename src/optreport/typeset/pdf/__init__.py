"""From the HTML for print to a PDF."""

import base64
import gc
import os
import re
from typing import Any

from optreport.pango import require_pango
from optreport.typeset import fonts
from optreport.typeset.math.markup import MEDIA_TYPE
from optreport.typeset.pdf.pagination import floating
from optreport.typeset.pdf.vector import Vector, as_vector


def to_pdf(print_html: str) -> bytes:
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


def _write(html: str) -> bytes:
    fetch = fetcher()
    from weasyprint import HTML

    from optreport.typeset.pdf.formulas import FormulaFonts, FormulaImage

    images: dict[str, Vector | FormulaImage] = {}
    formula_fonts = FormulaFonts()

    def taken_out(source: re.Match[str]) -> str:
        content = base64.b64decode(source[2])
        image = FormulaImage.decode(content, formula_fonts) if source[1] == MEDIA_TYPE else as_vector(content)
        if image is None:
            return source[0]
        images[address := f"drawn:{len(images)}"] = image
        return f'<img src="{address}"'

    html = re.sub(f'<img src="data:(image/svg\\+xml|{MEDIA_TYPE});base64,([^"]*)"', taken_out, html)
    with floating():
        return HTML(string=html, url_fetcher=fetch).write_pdf(cache=images, finisher=formula_fonts.embed)
