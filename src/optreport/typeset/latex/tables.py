"""A table as LaTeX's tabulars, each narrow and short enough for a page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from optreport.typeset import tree
from optreport.typeset.alignment import NUMBER, text_width
from optreport.typeset.fitting import BAR, PAGE, Measured, fitted, width_of
from optreport.typeset.formats import PLUS_MINUS
from optreport.typeset.latex.text import escaped, guarded
from optreport.typeset.plain import plain

MOST_LINES = 36  # on a page, with room for a caption
Write = Callable[[Sequence[tree.Inline]], str]
_LETTERS = {"left": "l", "center": "c", "right": "r"}
_BOLD = r"{\fontseries{b}\selectfont %s}"  # not the extended bold, whose digits are wider
_TEXT_WIDTH = 0.85 * PAGE  # em: most classes have a shorter line than our pages


@dataclass(frozen=True)
class Tabular:
    latex: str
    lines: int
    width: float  # em, as estimated


def tabulars(table: tree.Table, write: Write, ragged: bool) -> list[Tabular]:
    """With `ragged`, which needs the package array, cells that wrap are not justified."""
    fit = fitted(table)
    headers = [write(column.header) for column in table.columns]
    numbers = {i: _aligned(column.texts) for i, column in enumerate(table.columns) if column.kind == "number"}
    rows = []
    for line, marked in enumerate(table.marked):
        cells = []
        for index, column in enumerate(table.columns):
            latex = numbers[index][line] if index in numbers else _content(column, line, write)
            cells.append(_BOLD % latex if marked or column.cells[line].bold else latex)
        rows.append(cells)
    return [part for piece in fit.pieces for part in _piece(fit.columns, piece, headers, rows, ragged)]


def _content(column: tree.Column, line: int, write: Write) -> str:
    if column.kind == "bar":
        return rf"\rule{{{BAR * abs(float(column.texts[line])):.2f}em}}{{1ex}}"
    return write(column.cells[line].children)


def _widths(columns: list[Measured]) -> list[float]:
    """Shares the room beyond what each column needs, in proportion to what each could use."""
    if width_of([one.natural for one in columns]) <= _TEXT_WIDTH:
        return [one.natural for one in columns]
    room = max(0, _TEXT_WIDTH - width_of([one.least for one in columns]))
    share = min(1, room / (sum(one.natural - one.least for one in columns) or 1))
    return [one.least + share * (one.natural - one.least) for one in columns]


def _piece(
    measured: list[Measured], indices: list[int], headers: list[str], rows: list[list[str]], ragged: bool
) -> list[Tabular]:
    columns = [measured[index] for index in indices]
    widths = _widths(columns)
    kinds, heads, heights = "", [], [1] * len(rows)
    for index, one, width in zip(indices, columns, widths, strict=True):
        letter = _LETTERS.get(one.column.align) or (
            "r" if one.numeric and one.column.kind != "typed" else "l"
        )
        header = headers[index]
        if width < one.natural and one.wraps:
            letter = (r">{\raggedright\arraybackslash}" if ragged else "") + f"p{{{1.1 * width:.1f}em}}"
            needed = (math.ceil(text_width(plain(cell.children)) / width) for cell in one.column.cells)
            heights = list(map(max, heights, needed))
        elif width < one.natural:
            side = r"\raggedleft" if letter == "r" else r"\raggedright"
            header = rf"\parbox[b]{{{1.1 * width:.1f}em}}{{{side} {header}\strut}}"
        kinds += letter
        heads.append(header)
    chunks: list[list[int]] = [[]]
    for line, height in enumerate(heights):
        if chunks[-1] and sum(heights[other] for other in chunks[-1]) + height > MOST_LINES - 2:
            chunks.append([])
        chunks[-1].append(line)
    parts = []
    for chunk in chunks:
        body = "".join(" & ".join(rows[line][index] for index in indices) + " \\\\\n" for line in chunk)
        latex = (
            f"\\begin{{tabular}}{{{kinds or 'l'}}}\n\\toprule\n{' & '.join(heads)} \\\\\n\\midrule\n"
            f"{body}\\bottomrule\n\\end{{tabular}}"
        )
        parts.append(Tabular(latex, sum(heights[line] for line in chunk) + 2, width_of(widths)))
    return parts


def pages(parts: list[Tabular]) -> list[list[Tabular]]:
    """Groups the tabulars of one table into what fits a page."""
    groups: list[list[Tabular]] = [[]]
    for part in parts:
        if groups[-1] and sum(other.lines for other in groups[-1]) + part.lines > MOST_LINES:
            groups.append([])
        groups[-1].append(part)
    return groups


def _aligned(texts: list[str]) -> list[str]:
    """Each part of a number takes the room of the widest in its column, so that the points line up."""
    found = [[NUMBER.fullmatch(part) for part in text.split(PLUS_MINUS)] for text in texts]
    parts = [[side for match in row if match for side in match.groups()] if all(row) else [] for row in found]
    widest = [max((row[i] for row in parts if len(row) > i), key=text_width, default="") for i in range(4)]

    def room(text: str, index: int) -> str:
        if index == 0 or text_width(text) == text_width(widest[index]):
            return escaped(text)
        own, phantom = escaped(text), rf"\hphantom{{{escaped(widest[index])}}}"
        if not own:
            return phantom
        return rf"{phantom}\llap{{{own}}}" if index == 2 else rf"\leavevmode\rlap{{{own}}}{phantom}"

    cells = []
    for text, row in zip(texts, parts, strict=True):
        sides = [room(side, index) for index, side in enumerate(row)]
        no_std = rf"\hphantom{{{escaped(PLUS_MINUS + ''.join(widest[2:]))}}}" if widest[2] else ""
        std = escaped(PLUS_MINUS) + "".join(sides[2:]) if len(row) > 2 else no_std
        cells.append("".join(sides[:2]) + std if row else guarded(text))
    return cells
