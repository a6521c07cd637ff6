"""Simple formulas as text, which can be searched and is quick to lay out. Its font is the drawings'."""

import json
import re
from functools import cache
from html import escape
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from optreport.typeset.fonts import FOLDER
from optreport.typeset.math.mathml import FIRST_VALUE
from optreport.typeset.math.spacing import THIN

_SCRIPT = 0.72  # as in the style sheet
_LONG = 7  # em: a longer formula may break after a relation or an operation
_TAGS = {"normal": "{}", "italic": "<i>{}</i>", "bold": "<b>{}</b>", "bold-italic": "<b><i>{}</i></b>"}
_ACCENTS = {"^": "ˆ", "¯": "¯", "―": "¯", "~": "˜", "˙": "˙"}


class NotSimple(Exception):
    pass


class Run(NamedTuple):
    html: str
    width: float  # em
    slant: float = 0  # how far the last letter leans past its width


@cache
def _metrics() -> dict[str, dict[str, list[int]]]:
    """For each face and character, its width and italic correction in thousandths of an em."""
    return json.loads((FOLDER / "math.json").read_bytes())


def _letters(text: str, face: str) -> Run:
    try:
        sizes = [_metrics()[face][letter] for letter in text]
    except KeyError:
        if face == "normal":
            raise NotSimple from None
        return _letters(text, "normal")
    slant = sizes[-1][1] / 1000 if sizes and face != "normal" else 0
    return Run(_TAGS[face].format(escape(text, quote=False)), sum(size[0] for size in sizes) / 1000, slant)


def _shifted(html: str, left: float, right: float = 0, tag: str = "span") -> str:
    sides = (("left", left), ("right", right))
    style = ";".join(f"margin-{side}:{size:.2f}em" for side, size in sides if abs(size) > 0.03)
    return f'<{tag} style="{style}">{html}</{tag}>' if style else f"<{tag}>{html}</{tag}>"


def _row(runs: list[Run]) -> Run:
    html = "".join(
        _shifted(run.html, 0, run.slant) if run.slant > 0.06 and following.html[:3] != "<i>" else run.html
        for run, following in pairwise(runs)
    ) + "".join(run.html for run in runs[-1:])
    return Run(html.replace("</i><i>", ""), sum(run.width for run in runs), runs[-1].slant if runs else 0)


def _scripts(node: Element) -> Run:
    base, *scripts = map(_run, node)
    below = scripts[0] if node.tag != "msup" else None
    above = scripts[-1] if node.tag != "msub" else None
    html, low = base.html + (f"<sub>{below.html}</sub>" if below else ""), below.width if below else 0
    if above is None:
        return Run(html, base.width + low * _SCRIPT)
    if set(above.html) <= set("′″‴") and not below:  # primes are raised already
        return Run(html + _shifted(above.html, base.slant), base.width + above.width)
    lean = base.slant / _SCRIPT
    html += _shifted(above.html, lean - low, max(0, low - lean - above.width), "sup")
    return Run(html, base.width + max(low, lean + above.width) * _SCRIPT)


def _accented(node: Element) -> Run:
    base, letter = _run(node[0]), "".join(node[0].itertext())
    if node[1].text not in _ACCENTS or not re.fullmatch("[acegm-su-zαγεηικμ-ρσ-υω]", letter):
        raise NotSimple  # over a tall letter it would have to be raised
    accent = _letters(_ACCENTS[node[1].text], "normal")
    back = (base.width + accent.width) / 2 - 0.05
    return Run(base.html + _shifted(accent.html, -back, back - accent.width), base.width)


def _run(node: Element) -> Run:
    match node.tag:
        case "mi" | "mn" | "mo" | "mtext" if "minsize" not in node.attrib:
            face = node.get("mathvariant", "italic" if node.tag == "mi" else "normal")
            if face in _TAGS:
                return _letters(node.text or "", face)
        case "mspace" if re.fullmatch(r"[\d.]+em", node.get("width", "")):
            width = float(node.attrib["width"][:-2])
            return Run("\u202f" if width <= THIN else "\u00a0" * max(1, round(width * 4)), width)
        case "mrow" | "math":
            run = _row(list(map(_run, node)))
            if "value" not in node.attrib:
                return run
            return run._replace(html=f"{chr(FIRST_VALUE + int(node.attrib['value']))}{run.html}\ue00c")
        case "msub" | "msup" | "msubsup":
            return _scripts(node)
        case "mover":
            return _accented(node)
    raise NotSimple


def as_text(root: Element) -> str:
    """Raises NotSimple for fractions, roots, matrices and symbols that the font lacks."""
    nodes = list(root[0] if len(root) == 1 and root[0].tag == "mrow" else root)
    runs = list(map(_run, nodes))
    pieces: list[list[Run]] = [[]]
    for index, (node, run) in enumerate(zip(nodes, runs, strict=True)):
        widths = [sum(part.width for part in parts) for parts in (runs, pieces[-1], runs[index:])]
        if node.get("breaks") and widths[0] > _LONG and min(widths[1:]) > 2:
            pieces.append([])
        else:
            pieces[-1].append(run)
    html = " ".join(f'<span class="math">{_row([*piece, Run("", 0)]).html}</span>' for piece in pieces)
    return re.sub('<span class="math"><i>([^<]*)</i></span>', r'<i class="math">\1</i>', html)
