"""The plain SVG of Matplotlib, put straight into a PDF.

WeasyPrint's general reader takes some twenty times as long. Whatever else an SVG holds is left to it.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

_MATPLOTLIB = "*{stroke-linejoin: round; stroke-linecap: butt}"
_HREF = "{http://www.w3.org/1999/xlink}href"
_GEOMETRY = {"id", "d", "style", "transform", "clip-path", "x", "y", "width", "height", _HREF}
_DEFAULTS = {
    "fill": "#000000",
    "stroke": "none",
    "stroke-width": "1",
    "stroke-linecap": "butt",
    "stroke-linejoin": "miter",
    "stroke-miterlimit": "4",
    "stroke-dasharray": "",
    "stroke-dashoffset": "0",
    "fill-opacity": "1",
    "stroke-opacity": "1",
    "opacity": "1",
}
_OPERATORS = {("M", 2): "m", ("L", 2): "l", ("C", 6): "c", ("Z", 0): "h", ("z", 0): "h"}
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3}
# PDF's operator for a path, by whether it is filled and whether it is stroked.
_PAINTING = {(False, False): "n", (False, True): "S", (True, False): "f", (True, True): "B"}


class Part(NamedTuple):
    operators: str
    fill_opacity: float = 1
    stroke_opacity: float = 1


class Graphic(NamedTuple):
    """A drawing in PDF operators. One that is text has its size in em, and takes the colour of the text."""

    size: tuple[float, float]  # in CSS pixels
    box: tuple[float, float, float, float]  # left, top, width and height, in the operators' units
    parts: list[Part]
    is_text: bool = False


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


@lru_cache(maxsize=2048)
def path_operators(path: str) -> str:
    _require(re.fullmatch(r"[MLQCZz\d\s.-]*", path))
    operators, end = [], ["0", "0"]
    for command, text in re.findall(r"([MLQCZz])([^MLQCZz]*)", path):
        numbers = text.split()
        if command == "Q":  # PDF has only cubic curves
            x0, y0, x1, y1, x2, y2 = map(float, end + numbers)
            controls = (x0 + 2 * x1, y0 + 2 * y1, x2 + 2 * x1, y2 + 2 * y1)
            command, numbers = "C", [*(f"{n / 3:.2f}".removesuffix(".00") for n in controls), *numbers[2:]]
        operators += [*numbers, _OPERATORS[command, len(numbers)]]
        end = numbers[-2:]
    return " ".join(operators)


def _matrices(transform: str) -> str:
    matrices = []
    for name, text in re.findall(r"(\w+)\(([^)]*)\)", transform):
        match name, *map(float, text.split()):
            case "translate", x, y:
                matrix = [1, 0, 0, 1, x, y]
            case "scale", x, *y:
                matrix = [x, 0, 0, *(y or [x]), 0, 0]
            case "rotate", degrees:
                cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
                matrix = [cos, sin, -sin, cos, 0, 0]
            case _:
                raise ValueError
        matrices.append(" ".join(f"{n:.6f}".rstrip("0").rstrip(".") for n in matrix) + " cm")
    return " ".join(matrices)


def colour_operands(colour: str) -> str:
    _require(re.fullmatch("#[0-9a-f]{6}", colour))
    return " ".join(f"{byte / 255:.3g}" for byte in bytes.fromhex(colour[1:]))


@lru_cache(maxsize=256)
def _paint(*values: str) -> tuple[str, str, float, float]:
    """Gives the state to set, the operator that paints, and the opacities of the fill and the stroke."""
    style = dict(zip(_DEFAULTS, values, strict=True))
    filled, stroked = style["fill"] != "none", style["stroke"] != "none" and float(style["stroke-width"]) > 0
    state = f"{colour_operands(style['fill'])} rg " if filled else ""
    if stroked:
        cap = ("butt", "round", "square").index(style["stroke-linecap"])
        join = ("miter", "round", "bevel").index(style["stroke-linejoin"])
        width, limit, offset = (
            float(style[f"stroke-{key}"]) for key in ("width", "miterlimit", "dashoffset")
        )
        dashes = " ".join(f"{float(n):f}" for n in style["stroke-dasharray"].replace(",", " ").split())
        state += f"{colour_operands(style['stroke'])} RG {width:f} w {cap} J {join} j "
        state += f"{limit:f} M [{dashes}] {offset:f} d "
    fill, stroke = (float(style["opacity"]) * float(style[f"{key}-opacity"]) for key in ("fill", "stroke"))
    return state, _PAINTING[filled, stroked], fill, stroke


def _rectangle(node: Element) -> str:
    return " ".join(f"{float(node.get(key, 0)):f}" for key in ("x", "y", "width", "height")) + " re"


def _tag(node: Element) -> str:
    return node.tag.rpartition("}")[2]


class _Reader:
    def __init__(self, root: Element) -> None:
        _require(set(root.attrib) <= {"width", "height", "viewBox", "version"})
        left, top, width, height = map(float, root.attrib["viewBox"].split())
        sizes = (re.findall(r"([\d.]+)(.*)", root.attrib[side])[0] for side in ("width", "height"))
        across, down = (float(number) * _PIXELS[unit] for number, unit in sizes)
        _require(math.isclose(across / down, width / height, rel_tol=1e-3))
        self._by_id = {node.get("id"): node for node in root.iter()}
        sheets = [node.text for node in root.iter() if _tag(node) == "style"]
        _require(sheets in ([], [_MATPLOTLIB]))
        self._parts = [Part(f"{left:f} {top:f} {width:f} {height:f} re W n")]
        for child in root:
            self._add(child, _DEFAULTS | ({"stroke-linejoin": "round"} if sheets else {}))
        self.graphic = Graphic((across, down), (left, top, width, height), self._parts)

    def _add(self, node: Element, inherited: dict[str, str]) -> None:
        tag = _tag(node)
        if tag in ("defs", "metadata", "title"):
            return
        _require(tag in ("g", "path", "rect", "use") and _GEOMETRY.issuperset(node.attrib))
        style = inherited | dict(re.findall(r"([^\s:;]+):\s*([^;]*)", node.get("style", "")))
        _require(len(style) == len(_DEFAULTS))
        start = _matrices(node.get("transform", ""))
        if clip := node.get("clip-path"):
            (shape,) = self._by_id[clip[5:-1]]
            _require(_tag(shape) == "rect" and len(shape.attrib) == 4)
            start += f" {_rectangle(shape)} W n"
        if tag == "use" and ("x" in node.attrib or "y" in node.attrib):
            start += " " + _matrices(f"translate({node.get('x', 0)} {node.get('y', 0)})")
        if start:
            self._parts.append(Part(f"q {start}"))
        if tag in ("path", "rect"):
            state, operator, fill, stroke = _paint(*style.values())
            if shape_text := path_operators(node.get("d", "")) if tag == "path" else _rectangle(node):
                self._parts.append(Part(f"{state}{shape_text} {operator}", fill, stroke))
        for child in [self._by_id[node.attrib[_HREF][1:]]] if tag == "use" else node:
            self._add(child, style)
        if start:
            self._parts.append(Part("Q"))


def svg_graphic(svg: bytes) -> Graphic | None:
    """Gives None for an SVG that holds more than plain paths."""
    try:
        return _Reader(fromstring(svg)).graphic
    except (ValueError, LookupError, ZeroDivisionError, RecursionError, ParseError):
        return None
