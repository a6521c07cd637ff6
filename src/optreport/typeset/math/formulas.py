"""LaTeX formulas as HTML: text where they are simple, and else SVG, since WeasyPrint has no MathML."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element

from optreport.typeset.images import svg_address
from optreport.typeset.math import mathml
from optreport.typeset.math.drawing import SIZE, drawing
from optreport.typeset.math.formula_text import NotSimple, as_text

_SCALE = 0.96  # as in the style sheet: it brings the letters to the height of the text's
_SPACE = 0.25  # em
_WIDEST = 39  # em: the text's width, less the room for an equation's number


@lru_cache(maxsize=4096)
def formula(latex: str, values: Sequence[tuple[str, bool]], inline: bool) -> str:
    root = mathml.parse(latex, values, inline)
    if inline:
        with suppress(NotSimple):
            return as_text(root)
    spoken = latex.translate({mathml.FIRST_VALUE + i: text for i, (text, _) in enumerate(values)})
    pieces = [(root, 0.0)] if inline else _pieces(root)
    return " ".join(_image(piece, gap, spoken * (i == 0)) for i, (piece, gap) in enumerate(pieces))


def _pieces(root: Element) -> list[tuple[Element, float]]:
    """A display is cut at each \\quad, so that it can break there. Each piece has the gap after it."""
    nodes = list(root[0] if len(root) == 1 and root[0].tag == "mrow" else root)
    if any(node.get("linebreak") for node in nodes):
        return [(root, 0)]
    pieces: list[tuple[list[Element], float]] = [([], 0)]
    for node in nodes:
        if node.tag == "mspace" and node.get("width") in ("1em", "2em") and pieces[-1][0]:
            pieces[-1:] = (pieces[-1][0], float(node.attrib["width"][0]) - _SPACE), ([], 0)
        elif node.tag != "mspace" or pieces[-1][0]:
            pieces[-1][0].append(node)
    rows = ((mathml.element("mrow", None, nodes), gap) for nodes, gap in pieces if nodes)
    return [(mathml.element("math", None, [row], **root.attrib), gap) for row, gap in rows]


def _image(root: Element, gap: float, description: str) -> str:
    svg = drawing(root)
    box = svg.split('viewBox="')[1].partition('"')[0].split()
    _, top, width, height = (float(n) / SIZE * _SCALE for n in box)
    width, height, depth = (size * min(1, _WIDEST / width) for size in (width, height, top + height))
    style = f"width:{width:.3f}em;height:{height:.3f}em;vertical-align:{-depth:.3f}em"
    style += f";margin-right:{gap}em" * (gap > 0)
    return f'<img src="{svg_address(svg)}" class="formula" alt="{escape(description)}" style="{style}">'
