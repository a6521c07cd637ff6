"""What the typesetter depends on. This module is quick to import."""

from importlib import import_module

# A document is set again when one of these changes its version.
DISTRIBUTIONS = (
    "django-static-mathjax",
    "fonttools",
    "jinja2",
    "markdown-it-py",
    "mdit-py-plugins",
    "pandas",
    "pillow",
    "pygments",
    "pylatexenc",
    "pypdfium2",
    "quickjs-ng",
    "weasyprint",
)


def preload() -> None:
    """Loads all that typesetting needs, for a process that sets many documents. It starts no thread."""
    for module in ("pandas", "optreport.typeset.render", "optreport.typeset.pdf.images"):
        import_module(module)
    import_module("optreport.typeset.math.mathjax").start()
