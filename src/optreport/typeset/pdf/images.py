"""Formulas and plain figures as images that draw themselves. It alone touches WeasyPrint's drawing."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pydyf
from weasyprint.pdf.stream import Stream

from optreport.typeset.math.markup import MEDIA_TYPE
from optreport.typeset.pdf.formulas import FormulaFonts, formula_graphic
from optreport.typeset.pdf.vector import Graphic, svg_graphic

_SOURCE = re.compile(f'<img src="data:(image/svg\\+xml|{MEDIA_TYPE});base64,([^"]*)"(?: alt="[^"]*")?')
_EVERYWHERE = [-30_000, -30_000, 30_000, 30_000]


@dataclass(frozen=True)
class _Image:
    """It has the two methods that WeasyPrint asks of an image."""

    graphic: Graphic

    def get_intrinsic_size(self, _resolution: float, font_size: float) -> tuple[float, float, float]:
        width, height = self.graphic.size
        unit = font_size if self.graphic.is_text else 1
        return width * unit, height * unit, width / height

    def draw(self, stream: Stream, width: float, height: float, style: Any) -> None:
        left, top, box_width, box_height = self.graphic.box
        across, down = width / box_width, height / box_height
        if self.graphic.is_text:
            stream.set_color(style["color"])
            stream.set_color(style["color"], stroke=True)
        stream.stream.append(f"{across:.8f} 0 0 {down:.8f} {-left * across:f} {-top * down:f} cm".encode())
        for operators, fill, stroke in self.graphic.parts:
            if fill == stroke == 1:
                stream.stream.append(operators.encode())
                continue
            with stream.stacked():
                stream.set_alpha(fill)
                stream.set_alpha(stroke, stroke=True)
                stream.stream.append(operators.encode())


class Images:
    """The images of one PDF. WeasyPrint finds them in its `cache`, and never parses them."""

    def __init__(self) -> None:
        self.cache: dict[str, _Image] = {}
        self._fonts = FormulaFonts()

    def take_from(self, html: str) -> str:
        """Gives the HTML with a short address for each image that is drawn here."""

        def taken(source: re.Match[str]) -> str:
            content = base64.b64decode(source[2])
            graphic = (
                formula_graphic(content, self._fonts) if source[1] == MEDIA_TYPE else svg_graphic(content)
            )
            if graphic is None:
                return source[0]
            self.cache[address := f"drawn:{len(self.cache)}"] = _Image(graphic)
            return f'<img src="{address}"'

        return _SOURCE.sub(taken, html)

    @contextmanager
    def drawing(self) -> Iterator[Callable[[object, pydyf.PDF], None]]:
        """Watches the drawing of the pages, and gives the `finisher` that completes the PDF."""
        add_group, unsized = Stream.add_group, []

        def add_and_note(stream: Stream, *box: float) -> Stream:
            group = add_group(stream, *box)
            if not any(box):
                unsized.append(group)
            return group

        def finish(_document: object, pdf: pydyf.PDF) -> None:
            # WeasyPrint clips an SVG's translucent parts to their size, which it gets wrong for centred text.
            for group in unsized:
                group.extra["BBox"][:] = _EVERYWHERE
            resources = _follow(pdf, pdf.objects[pdf.pages["Kids"][0]]["Resources"])  # all pages share them
            _follow(pdf, resources["Font"]).update(self._fonts.embed(pdf))

        Stream.add_group = add_and_note
        try:
            yield finish
        finally:
            Stream.add_group = add_group


def _follow(pdf: pydyf.PDF, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]
