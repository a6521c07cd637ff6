"""Gives each image a file that pdfLaTeX reads, and a size that fits the page."""

import io
import re

from optreport.typeset import images, tree
from optreport.typeset.latex.text import label

_FULL_WIDTH = 6  # inches: what is as wide as our own text fills the venue's line
_TALLEST, _TALLEST_STACK = 0.8, 0.7  # of the page: the rest is for captions
_TALL = 0.9  # height over width: a taller image could run off the page


class Graphics:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._known: dict[bytes, tuple[str, float, float]] = {}

    def included(self, image: tree.Image, needs: set[str], rows: int) -> str:
        """The image is one of `rows` that share a page, one above another."""
        if image.content not in self._known:
            self._known[image.content] = self._added(image)
        name, width, height = self._known[image.content]
        options = []
        tallest = rf"{_TALLEST if rows == 1 else _TALLEST_STACK / rows:.2g}\textheight"
        if image.width.endswith("%"):
            options.append(rf"width={min(100, float(image.width[:-1])) / 100:g}\linewidth")
        elif width >= _FULL_WIDTH and not image.width:
            options.append(r"width=\linewidth")
        else:
            needs.add("atmost")
            natural = r"\linewidth" if image.height else f"{width:.2f}in"
            options.append(rf"width=\atmost{{{_length(image.width) or natural}}}{{\linewidth}}")
        if image.height and not image.height.endswith("%"):
            options += [rf"height=\atmost{{{_length(image.height)}}}{{{tallest}}}", "keepaspectratio"]
            needs.add("atmost")
        elif height * rows > _TALL * width:
            options += [f"height={tallest}", "keepaspectratio"]
        return rf"\includegraphics[{','.join(options)}]{{{name}}}"

    def _added(self, image: tree.Image) -> tuple[str, float, float]:
        suffix, content = _converted(image)
        stem = re.sub(r"[.:+]", "-", label(image.path.stem))
        names = (f"figures/{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in range(1, len(self.files) + 2))
        taken = {name.lower() for name in self.files}  # the zip may be opened where case does not count
        name = next(name for name in names if name.lower() not in taken)
        self.files[name] = content
        return name, *_inches(suffix, content)


def _length(size: str) -> str:
    return f"{0.75 * float(size[:-2]):g}bp" if size.endswith("px") else size


def _converted(image: tree.Image) -> tuple[str, bytes]:
    from PIL import Image

    suffix, twin = image.path.suffix.lower(), image.path.with_suffix(".pdf")
    if image.computed and twin.exists():
        return ".pdf", twin.read_bytes()
    if suffix == ".pdf":
        return suffix, image.content
    if suffix == ".svg":
        return ".pdf", _pdf_of(image.content)
    picture = Image.open(io.BytesIO(image.content))
    if picture.format in ("PNG", "JPEG"):  # pdfLaTeX goes by the name, which may be wrong
        return ".png" if picture.format == "PNG" else ".jpg", image.content
    picture.convert("RGBA").save(png := io.BytesIO(), "PNG")
    return ".png", png.getvalue()


def _pdf_of(svg: bytes) -> bytes:
    from optreport.typeset import fonts
    from optreport.typeset.pdf import to_pdf

    width, height = images.svg_size(svg)
    size = f"{width:.2f}px {height:.2f}px"
    style = f"@page {{ size: {size}; margin: 0 }} body {{ margin: 0 }}"
    style += f"img {{ position: absolute; width: {width:.2f}px }}"
    return to_pdf(f'<style>{fonts.for_print()}{style}</style><img src="{images.address("image.svg", svg)}">')


def _inches(suffix: str, content: bytes) -> tuple[float, float]:
    if suffix == ".pdf":
        import pypdfium2

        width, height = pypdfium2.PdfDocument(content)[0].get_size()
        return width / 72, height / 72
    from PIL import Image

    width, height = Image.open(io.BytesIO(content)).size
    return width / 96, height / 96  # as in the HTML and the PDF
