"""Images as addresses that hold their content, so that the HTML is one file."""

import base64
import io
import re
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import fromstring

from optreport.errors import InputError

_DIGITS = re.compile(r"(?<=\.\d\d)\d+")
_TYPES = {".svg": "svg+xml", ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_TYPES[".pdf"] = "svg+xml"
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_DOTS_PER_INCH = 400  # of a PDF image
_MOST_PIXELS = 3_000  # along its longer side


def svg_address(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


@lru_cache(maxsize=128)
def figure_address(svg: str) -> str:
    """Without Matplotlib's notes and indentation, and to a hundredth of a point: half the size."""
    svg = re.sub(r"<!DOCTYPE[^>]*>|<metadata>.*?</metadata>|<!--.*?-->", "", svg, flags=re.S)
    svg = re.sub(r' d="[^"]*"', lambda path: _DIGITS.sub("", path[0]).replace("\n", ""), svg)
    return svg_address(re.sub(r">\s*\n\s*<", "><", svg))


@lru_cache(maxsize=128)
def address(name: str, content: bytes) -> str:
    """Raises InputError for an image that cannot be shown, which the PDF would leave out without a word."""
    suffix = Path(name).suffix.lower()
    if suffix not in _TYPES:
        raise InputError(f"{name} is not one of {', '.join(_TYPES)}")
    from PIL import Image

    try:
        if suffix == ".pdf":
            return svg_address(_drawn(name, content))
        if suffix == ".svg":
            fromstring(content)
        else:
            Image.open(io.BytesIO(content)).verify()
    except Image.DecompressionBombError:
        raise InputError(f"{name} has too many pixels. Save a smaller copy") from None
    except (OSError, SyntaxError):
        raise InputError(f"{name} is damaged, or is not the kind of image that its name says") from None
    return f"data:image/{_TYPES[suffix]};base64,{base64.b64encode(content).decode()}"


def _drawn(name: str, content: bytes) -> str:
    """Draws a PDF's page in pixels, inside an SVG that keeps its size on paper."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        raise OSError from error
    if len(document) != 1:
        raise InputError(f"{name} has {len(document)} pages, and an image has one. Save that page by itself")
    width, height = document[0].get_size()
    scale = min(_DOTS_PER_INCH / 72, _MOST_PIXELS / max(width, height))
    document[0].render(scale=scale).to_pil().save(png := io.BytesIO(), "PNG")
    picture = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.2f}pt" height="{height:.2f}pt" '
        f'viewBox="0 0 {width:.2f} {height:.2f}">'
        f'<image width="{width:.2f}" height="{height:.2f}" href="{picture}"/></svg>'
    )


def svg_size(content: bytes) -> tuple[float, float]:
    """Gives the width and height in CSS pixels."""
    root = fromstring(content)
    box = [float(number) for number in re.findall(r"-?[\d.]+(?:e-?\d+)?", root.get("viewBox", ""))][2:]
    sizes = [
        re.fullmatch(r"\s*([\d.]+)\s*(px|pt|in|cm|mm|)\s*", root.get(side, ""))
        for side in ("width", "height")
    ]
    width, height = (float(size[1]) * _PIXELS[size[2]] if size else 0 for size in sizes)
    natural = box if len(box) == 2 and all(box) else [300, 150]
    width = width or (height * natural[0] / natural[1]) or natural[0]
    return width, height or width * natural[1] / natural[0]
