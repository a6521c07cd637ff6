"""Fits a table to the width of the page: in smaller type, and then in pieces that repeat each row's name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from optreport.typeset import tree
from optreport.typeset.alignment import aligned, text_width
from optreport.typeset.plain import plain

PAGE = 43.2  # em of the text: its width
LONGEST_WORD = 12  # em: a longer one may break anywhere
# The font's size in em of the text, and a cell's padding in its own; as in the style sheet.
_SIZES = {"": (0.92, 1.1), "dense": (0.84, 0.8), "tight": (0.76, 0.6)}
_NUMERIC = re.compile(r"[<>≤≥≈]?\s?[−+-]?\d[^a-zA-Z]*")
BAR = 6  # em, at its longest


@dataclass(frozen=True)
class Measured:
    column: tree.Column
    numeric: bool  # most of its cells are numbers
    wraps: bool  # its cells may take several lines
    long_word: bool  # in a cell
    long_header_word: bool
    least: float  # the width that it needs
    natural: float  # and that with nothing wrapped
    balanced: float  # or with its header on two lines


@dataclass(frozen=True)
class Fitted:
    size: str  # "", "dense" or "tight"
    columns: list[Measured]
    pieces: list[list[int]]  # the columns of each

    def fits(self, widths: Sequence[float]) -> bool:
        return width_of(widths, self.size) <= PAGE

    @property
    def overflows(self) -> bool:
        return not all(self.fits([self.columns[index].least for index in piece]) for piece in self.pieces)


def width_of(widths: Sequence[float], size: str = "") -> float:
    scale, padding = _SIZES[size]
    return scale * sum(width + padding for width in widths)


def fitted(table: tree.Table) -> Fitted:
    columns = list(map(_measured, table.columns))
    every = list(range(len(columns)))
    for size in list(_SIZES)[table.dense :]:
        if not (whole := Fitted(size, columns, [every])).overflows:
            return whole
    naming = _naming(columns)
    rest = every[naming:]
    for count in range(2, len(rest) + 1):
        step = -(-len(rest) // count)
        cut = Fitted(
            "dense", columns, [every[:naming] + rest[i : i + step] for i in range(0, len(rest), step)]
        )
        if step == 1 or not cut.overflows:
            return cut
    return whole


def _naming(columns: list[Measured]) -> int:
    """Counts the first columns that name a row: as many as tell the rows apart, within half the page."""
    told = max((index + 1 for index, one in enumerate(columns) if one.column.names_row), default=0)
    texts = [[plain(cell.children) for cell in one.column.cells] for one in columns]
    count = 1
    while (
        count < len(columns) - 1 and width_of([one.least for one in columns[: count + 1]], "dense") < PAGE / 2
    ):
        names = list(zip(*texts[:count], strict=True))
        if count >= told if told else len(set(names)) == len(names):
            break
        count += 1
    return count


def _sized_text(nodes: Sequence[tree.Inline]) -> str:
    """Gives a text as wide as the nodes, in which a row of digits stands for a formula."""

    def part(node: tree.Inline) -> str:
        if isinstance(node, tree.Formula | tree.Equation):
            return "0" * round(node.typeset.width / text_width("0"))
        if isinstance(node, tree.Styled | tree.Link | tree.Claimed):
            return "".join(map(part, node.children))
        if isinstance(node, tree.Code):
            return re.sub(r"\S", "0", node.text)
        return node.text if isinstance(node, tree.Text) else plain([node]) or " "

    return " ".join(filter(None, re.split("[ \n]", "".join(map(part, nodes)))))


def _longest_word(texts: Sequence[str]) -> float:
    return max((text_width(word) for text in texts for word in text.split(" ")), default=0)


def _measured(column: tree.Column) -> Measured:
    texts = [_sized_text(cell.children) for cell in column.cells]
    width, word = max(map(text_width, texts), default=0), _longest_word(texts)
    numbers = [bool(_NUMERIC.fullmatch(text)) for cell in column.cells if (text := plain(cell.children))]
    numeric = column.kind == "number" or (
        column.kind in ("markdown", "typed") and 2 * sum(numbers) > len(numbers)
    )
    if column.kind == "number":
        width = aligned(column.texts)[1]
    elif column.kind == "bar":
        width = BAR
    wraps = column.kind not in ("number", "bar") and (width > 20 or not (numeric or column.kind == "label"))
    formulas = [
        node.typeset.width for node in tree.walk(column) if isinstance(node, tree.Formula | tree.Equation)
    ]
    needed = min(width, max(8, min(word, LONGEST_WORD))) if wraps else width
    words = _sized_text(column.header).split()
    longest = _longest_word(words)
    lines = [
        max(text_width(" ".join(words[:cut])), text_width(" ".join(words[cut:])))
        for cut in range(min(len(words), 100) + 1)
    ]
    return Measured(
        column,
        numeric,
        wraps,
        long_word=wraps and word > LONGEST_WORD,
        long_header_word=longest > LONGEST_WORD,
        least=max(needed, min(longest, LONGEST_WORD), *formulas),
        natural=max(width, lines[0]),
        balanced=max(width, min(lines)),
    )
