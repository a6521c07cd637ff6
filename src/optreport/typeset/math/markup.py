"""A set formula as HTML.

On the screen a drawing is SVG whose letters are text, beside hidden MathML for screen readers. In print it
is an image that holds the drawing itself, which pdf/formulas.py writes as text. The theme's formulas-*.css
files have the styles.
"""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import msgspec

from optreport.typeset.math.drawing import EM, Box, Drawing, Run, Shape
from optreport.typeset.math.lines import Piece, Row, SetFormula

MEDIA_TYPE = "application/x-formula"
_SPACE = 0.25  # em, of the space between two pieces
_LINE_DEPTH = 330  # what hangs no deeper than this stays clear of the next line of text
_AXIS = 250  # the height of a fraction's bar, on which a number is centred
_LONG = 12  # em: the rows of a taller display may be parted by a page


@dataclass(frozen=True)
class Number:
    """The number of an equation or of one of its rows, such as "(3)", and the id that links lead to."""

    text: str
    anchor: str = ""


class PrintedDrawing(msgspec.Struct, array_like=True):
    drawing: Drawing
    hanging: int  # how much of its depth lies below the image's box


# For a printed value, its number in the page's evidence and its text.
Evidence = Mapping[int, tuple[int, str]]


def _em(size: float) -> str:
    return f"{round(size, 3):g}em"


def _style(**properties: str) -> str:
    declarations = [f"{name.replace('_', '-')}:{value}" for name, value in properties.items() if value]
    return f' style="{";".join(declarations)}"' if declarations else ""


def _gap(piece: Piece) -> str:
    return _em(piece.gap - _SPACE) if abs(piece.gap - _SPACE) > 0.1 and piece.gap else ""


def _tspan(run: Run, y: int) -> str:
    attributes = f'x="{" ".join(map(str, run.xs))}"'
    attributes += f' y="{run.y}"' if run.y != y else ""
    attributes += f' class="{run.face}"' if run.face != "math" else ""
    attributes += f' font-size="{run.size}"' if run.size != EM else ""
    attributes += f' fill="{run.colour}"' if run.colour else ""
    return f"<tspan {attributes}>{escape(run.text, quote=False)}</tspan>"


def _path(shape: Shape) -> str:
    if not shape.thickness:
        return f'<path d="{shape.path}"' + (f' fill="{shape.colour}"/>' if shape.colour else "/>")
    stroke = f'stroke="{shape.colour or "currentColor"}" stroke-width="{shape.thickness}"'
    dashes = ' stroke-dasharray="140"' if shape.dashed else ""
    return f'<path d="{shape.path}" fill="none" {stroke}{dashes}/>'


def _svg(drawing: Drawing) -> str:
    baselines = [0, *(run.y for run in drawing.runs)]
    text = "".join(map(_tspan, drawing.runs, baselines))
    box = f"0 {-drawing.height} {max(drawing.width, 1)} {max(drawing.height + drawing.depth, 1)}"
    shapes = "".join(map(_path, drawing.shapes))
    return f'<svg viewBox="{box}" aria-hidden="true">{shapes}<text>{text}</text></svg>'


def _evidence(drawing: Drawing, box: Box, number: int, text: str) -> str:
    """An empty element over a printed value opens its evidence."""
    width, height = max(drawing.width, 1), max(drawing.height + drawing.depth, 1)
    top, bottom = (box.top + drawing.height) / height, (drawing.depth - box.bottom) / height
    inset = f"{top:.1%} {1 - box.right / width:.1%} {bottom:.1%} {box.left / width:.1%}"
    return f'<span data-value="{number}" aria-label="{escape(text)}" style="inset:{inset}"></span>'


def _on_screen(piece: Piece, evidence: Evidence) -> str:
    drawing = piece.drawing
    depth = _em(-drawing.depth / EM) if drawing.depth else ""
    style = _style(width=_em(drawing.width / EM), vertical_align=depth, margin_right=_gap(piece))
    values = "".join(_evidence(drawing, box, *evidence[i]) for i, box in drawing.values if i in evidence)
    return f'<span class="math"><span{style}>{_svg(drawing)}{values}</span></span>'


def _in_print(piece: Piece, display: bool) -> str:
    drawing = piece.drawing
    # A style of its own would slow the layout, so a shallow formula only draws below its box.
    hanging = drawing.depth if not display and drawing.depth <= _LINE_DEPTH else 0
    depth = _em(-drawing.depth / EM) if not display and drawing.depth > hanging else ""
    content = base64.b64encode(msgspec.msgpack.encode(PrintedDrawing(drawing, hanging))).decode()
    style = _style(vertical_align=depth, margin_right=_gap(piece))
    return (
        f'<img src="data:{MEDIA_TYPE};base64,{content}" alt="{escape(drawing.text)}" class="formula"{style}>'
    )


def inline(formula: SetFormula, evidence: Evidence) -> tuple[str, str]:
    """Gives the HTML for the screen and for print."""
    screen = "<br>".join(" ".join(_on_screen(p, evidence) for p in row.pieces) for row in formula.rows)
    printed = "<br>".join(" ".join(_in_print(p, False) for p in row.pieces) for row in formula.rows)
    return f'{screen}<span class="spoken">{formula.mathml}</span>', printed


def _row(row: Row, first: bool, pieces: Sequence[str], numbers: Sequence[Number]) -> str:
    anchor = tag = ""
    if row.number is not None:
        number, centre = numbers[row.number], ""
        if len(row.pieces) == 1 and (drawing := row.pieces[0].drawing).height:
            centre = f"{(drawing.height - _AXIS) / (drawing.height + drawing.depth):.0%}"
        anchor = f' id="{escape(number.anchor)}"' if number.anchor else ""
        tag = f'<span class="tag"{_style(top=centre)}>{escape(number.text)}</span>'
    style = _style(margin_top="" if first else _em(row.gap))
    return f'<span class="row"{anchor}{style}>{" ".join(pieces)}{tag}</span>'


def display(formula: SetFormula, evidence: Evidence, numbers: Sequence[Number]) -> tuple[str, str]:
    """Gives the HTML for the screen and for print."""
    screen = printed = ""
    for index, row in enumerate(formula.rows):
        screen += _row(row, index == 0, [_on_screen(piece, evidence) for piece in row.pieces], numbers)
        printed += _row(row, index == 0, [_in_print(piece, True) for piece in row.pieces], numbers)
    drawings = [piece.drawing for row in formula.rows for piece in row.pieces[:1]]
    is_long = sum(drawing.height + drawing.depth for drawing in drawings) > _LONG * EM
    longest = max((len(number.text) for number in numbers), default=0)
    room = _style(__room=_em(longest / 2 + 0.5) if longest > 4 else "")
    start = f'<span class="equation{" numbered" if numbers else ""}{" long" if is_long else ""}"{room}>'
    spoken = f'<span class="spoken">{formula.mathml}</span>'
    return f'{start}<span class="body">{screen}</span>{spoken}</span>', f"{start}{printed}</span>"
