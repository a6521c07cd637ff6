"""MathJax's layout as runs of glyphs and plain shapes, from which both the page and the PDF are drawn.

Sizes are in thousandths of an em. The origin is at the left of the baseline, and y grows downwards.
"""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from optreport.typeset.math.mathjax import Atom, Element, FormulaError

EM = 1000
_WORD_GAP = 150  # a gap this wide reads as a space, for searching and copying
_RULE = 50  # the thickness of an array's rules

Point = tuple[float, float]


class Run(Struct, array_like=True):
    """Characters of one face, size and colour on one baseline, each with its own x."""

    face: str
    size: int
    colour: str  # "#rrggbb", or empty for that of the text
    y: int
    text: str
    xs: list[int]


class Shape(Struct, array_like=True):
    """A path of absolute M, L, C and Z commands. It is filled, unless it has a thickness."""

    path: str
    colour: str
    thickness: int = 0
    dashed: bool = False


class Box(Struct, array_like=True):
    left: int
    top: int
    right: int
    bottom: int

    def include(self, left: float, top: float, right: float, bottom: float) -> None:
        self.left, self.top = min(self.left, round(left)), min(self.top, round(top))
        self.right, self.bottom = max(self.right, round(right)), max(self.bottom, round(bottom))


class Drawing(Struct, array_like=True):
    width: int
    height: int
    depth: int
    runs: list[Run]
    shapes: list[Shape]
    values: list[tuple[int, Box]]  # where each printed value stands
    ink: Box  # it may pass the box above, as that of \rlap does

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


class _Matrix(NamedTuple):
    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def point(self, x: float, y: float) -> Point:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f

    def then(self, a: float, b: float, c: float, d: float, e: float, f: float) -> "_Matrix":
        linear = self._replace(e=0, f=0)
        return _Matrix(*linear.point(a, b), *linear.point(c, d), *self.point(e, f))

    def moved(self, x: float, y: float = 0) -> "_Matrix":
        return _Matrix(*self[:4], *self.point(x, y))

    def transformed(self, transform: str) -> "_Matrix":
        matrix = self
        for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", transform):
            match name, *map(float, arguments.replace(",", " ").split()):
                case "translate", *offset:
                    matrix = matrix.moved(*offset)
                case "scale", *factors:
                    matrix = matrix.then(factors[0], 0, 0, factors[-1], 0, 0)
                case "rotate", degrees, x, y:
                    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
                    matrix = matrix.then(cos, sin, -sin, cos, x, y).moved(-x, -y)
                case _:
                    raise FormulaError(f"a formula needs the transform {name}, which cannot be drawn")
        return matrix


_Path = Sequence[tuple[str, Sequence[Point]]]


@cache
def _parsed(outline: str) -> _Path:
    from fontTools.pens.basePen import BasePen
    from fontTools.svgLib.path.parser import parse_path

    path: list[tuple[str, Sequence[Point]]] = []
    pen = BasePen()  # it turns quadratic curves into the cubic ones that a PDF takes
    pen._moveTo = lambda *points: path.append(("M", points))
    pen._lineTo = lambda *points: path.append(("L", points))
    pen._curveToOne = lambda *points: path.append(("C", points))
    pen._closePath = lambda: path.append(("Z", ()))
    parse_path(outline, pen)
    return path


def _polygon(*corners: Point) -> _Path:
    return [("M", corners[:1]), *(("L", [corner]) for corner in corners[1:]), ("Z", ())]


@cache
def _colour(name: str) -> str:
    from tinycss2.color3 import RGBA, parse_color

    colour = parse_color(name)
    if not isinstance(colour, RGBA):
        raise FormulaError(f"unknown colour {name} in a formula")
    return "#" + bytes(round(255 * min(max(part, 0), 1)) for part in colour[:3]).hex()


class _Context(NamedTuple):
    matrix: _Matrix
    colour: str = ""
    window: tuple[Point, Point] | None = None  # the corners between which a stretched bar is shown
    value: int | None = None


class _Painter:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.shapes: list[Shape] = []
        self.values: dict[int, Box] = {}
        self.ink = Box(0, 0, 0, 0)
        self._end = 0.0  # of the last glyph

    def add(self, node: Element, context: _Context) -> None:
        attributes = node.attributes
        if "transform" in attributes:
            context = context._replace(matrix=context.matrix.transformed(str(attributes["transform"])))
        if attributes.get("fill", "none") not in ("none", "currentColor"):
            context = context._replace(colour=_colour(str(attributes["fill"])))
        if "data-value" in attributes:
            context = context._replace(value=int(attributes["data-value"]))

        def sizes(*names: str) -> list[float]:
            return [float(attributes.get(name, 0)) for name in names]

        match node.tag:
            case "g":
                pass
            case "path" if str(attributes["d"]).startswith("M#"):
                self._glyph(str(attributes["d"])[2:-1], context)
            case "path":
                self._shape(_parsed(str(attributes["d"])), node, context)
            case "rect":
                x, y, width, height = sizes("x", "y", "width", "height")
                corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
                self._shape(_polygon(*corners), node, context)
            case "line":
                x1, y1, x2, y2 = sizes("x1", "y1", "x2", "y2")
                self._shape([("M", [(x1, y1)]), ("L", [(x2, y2)])], node, context)
            case "polygon":
                self._shape(_parsed(f"M{attributes['points']}Z"), node, context)
            case "svg":
                x, y, width, height = sizes("x", "y", "width", "height")
                left, top, *_ = map(float, str(attributes["viewBox"]).split())
                window = context.matrix.point(x, y + height), context.matrix.point(x + width, y)
                context = context._replace(matrix=context.matrix.moved(x - left, y - top), window=window)
            case "text":
                letters = "".join(child.text for child in node.children)
                code = f"U+{ord(letters[0]):04X}" if letters else "a character"
                raise FormulaError(f"the formulas' font lacks {letters} ({code}). Put it outside the formula")
            case _:
                raise FormulaError(f"a formula needs an SVG <{node.tag}>, which cannot be drawn")
        for child in node.children:
            self.add(child, context)

    def _glyph(self, name: str, context: _Context) -> None:
        face, code, scale, width = name.split()
        character, (x, y) = chr(int(code)), context.matrix[4:]
        if character.isspace():
            return
        size = round(EM * context.matrix.a * float(scale))
        end = x + float(width) * size / EM
        box = round(x), round(y - 0.75 * size), round(end), round(y + 0.15 * size)
        self.ink.include(*box)
        if context.value is not None:
            self.values.setdefault(context.value, Box(*box)).include(*box)
        last = self.runs[-1] if self.runs else None
        if last and (x - self._end > _WORD_GAP or x < last.xs[-1] - EM):
            last.text += " "
            last.xs.append(round(self._end))
        style = face, size, context.colour, round(y)
        if last and (last.face, last.size, last.colour, last.y) == style:
            last.text += character
            last.xs.append(round(x))
        else:
            self.runs.append(Run(*style, character, [round(x)]))
        self._end = end

    def _shape(self, path: _Path, node: Element, context: _Context) -> None:
        commands = []
        for command, points in path:
            placed = [context.matrix.point(*point) for point in points]
            if context.window:  # a bar is straight, so that pressing it into the window cuts it
                (left, top), (right, bottom) = context.window
                placed = [(min(max(x, left), right), min(max(y, top), bottom)) for x, y in placed]
            for x, y in placed[-1:]:
                self.ink.include(x, y, x, y)
            commands.append(command + " ".join(f"{round(x)} {round(y)}" for x, y in placed))
        is_rule = "data-line" in node.attributes or "data-frame" in node.attributes
        thickness = float(node.attributes.get("stroke-width", _RULE if is_rule else 0))
        dashed = node.attributes.get("class") in ("mjx-dashed", "mjx-dotted")
        if commands:
            scale = math.hypot(context.matrix.a, context.matrix.b)
            self.shapes.append(Shape("".join(commands), context.colour, round(thickness * scale), dashed))


def draw(atoms: Sequence[Atom]) -> Drawing:
    """Draws atoms that stand side by side, from the left edge of the first."""
    painter, left = _Painter(), atoms[0].left
    for atom in atoms:
        painter.add(atom.element, _Context(_Matrix(1, 0, 0, -1, -left * EM, 0)))
    sizes = atoms[-1].right - left, max(atom.height for atom in atoms), max(atom.depth for atom in atoms)
    width, height, depth = (max(0, round(size * EM)) for size in sizes)
    return Drawing(
        width, height, depth, painter.runs, painter.shapes, list(painter.values.items()), painter.ink
    )
