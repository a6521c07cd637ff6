"""A table's HTML, in a width that fits the page."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from optreport.typeset.html.alignment import aligned, text_width
from optreport.typeset.html.media import plain_text, text_html
from optreport.typeset.jinja.calls import TableBlock
from optreport.typeset.tables.model import ShownColumn

_PAGE = 43.2  # em of the text: its width
# The font's size in em of the text, and a cell's padding in its own; as in the style sheet.
_SIZES = {"": (0.92, 1.1), "dense": (0.84, 0.8), "tight": (0.76, 0.6)}
_NUMERIC = re.compile(r"[<>≤≥≈]?\s?[−+]?\d[^a-zA-Z]*")
_LONGEST_WORD = 12  # em: a longer one may break anywhere


def _bar(share: str) -> str:
    width = 6 * float(share)
    return f'<span class="bar{" negative" * (width < 0)}" style="width:{abs(width):.2f}em"></span>'


@dataclass(frozen=True)
class _Column:
    key: str  # of the numbers that have evidence
    header: str
    cells: list[str]
    kind: str  # the cells' classes
    least: float  # the width that it needs
    natural: float  # and that with its header on one line
    balanced: float  # or on two


def _column(column: ShownColumn, header: str, inline: Callable[[str], str]) -> _Column:
    kind: str = column.kind
    texts = column.texts
    if kind == "number":
        (cells, width), kind = aligned(texts), ""
    elif kind == "bar":
        cells, width, kind = list(map(_bar, texts)), 6, "label"
    else:
        cells = list(map(inline if kind == "markdown" else text_html, texts))
        texts = list(map(plain_text, cells))
        width = max(map(text_width, texts), default=0)
        numeric = [bool(_NUMERIC.fullmatch(text)) for text in texts if text]
        if kind == "markdown" and 2 * sum(numeric) > len(numeric):
            kind = ""
        elif kind != "label" or width > 20:
            word = max((text_width(word) for text in texts for word in text.split(" ")), default=0)
            kind = "text anywhere" if word > _LONGEST_WORD else "text"
    needed = min(width, max(8, min(word, _LONGEST_WORD))) if "text" in kind else width
    words = re.sub(r"\\[a-zA-Z]+", "x", plain_text(header)).split()
    longest = max(map(text_width, words), default=0)
    lines = [
        max(text_width(" ".join(words[:cut])), text_width(" ".join(words[cut:])))
        for cut in range(len(words) + 1)
    ]
    if longest > _LONGEST_WORD:
        header = f'<span class="anywhere">{header}</span>'
    widths = max(needed, min(longest, _LONGEST_WORD)), max(width, lines[0]), max(width, min(lines))
    return _Column(column.key if column.kind == "number" else "", header, cells, kind, *widths)


class Grid:
    def __init__(self, block: TableBlock, headers: list[str], inline: Callable[[str], str]) -> None:
        self._block = block
        self._columns = [_column(*pair, inline) for pair in zip(block.table.columns, headers, strict=True)]
        self._size, self._pieces = _fitted(self._columns, block.dense)

    def is_long(self, most_rows: int) -> bool:
        return len(self._block.table.rows) * len(self._pieces) > most_rows

    def _head(self, columns: list[_Column], screen: bool) -> str:
        """Headers that must wrap do so evenly, and leave the table no wider than it need be."""
        wraps = not _fits([c.natural for c in columns], self._size)
        wraps = wraps and _fits([c.balanced for c in columns], self._size)
        return "".join(
            "<th"
            + f' class="{column.kind}"' * bool(column.kind)
            + f' style="width:{column.balanced:.1f}em"' * (wraps and column.balanced < column.natural)
            + f' data-column="{escape(column.key)}"' * bool(screen and column.key)
            + f">{column.header}</th>"
            for column in columns
        )

    def _table(self, columns: list[_Column], screen: bool) -> str:
        starts = [f'<td class="{column.kind}">' if column.kind else "<td>" for column in columns]
        lines = []
        for line, (row, marked) in enumerate(
            zip(self._block.table.rows, self._block.table.marked, strict=True)
        ):
            cells = "".join(f"{start}{c.cells[line]}</td>" for start, c in zip(starts, columns, strict=True))
            if marked:  # bold signs are wider, and would push the digits out of line
                cells = re.sub(
                    "(?<=[\\d%>])\u00a0[±×]\u00a0(?![^<]*>)", r'<span class="sign">\g<0></span>', cells
                )
            attributes = ' class="chosen"' * marked + f' data-row="{row.table_.numbers[row.index_]}"' * screen
            lines.append(f"<tr{attributes}>{cells}</tr>\n")
        body = "".join(lines) or f'<tr><td class="label" colspan="{max(1, len(columns))}">no rows</td></tr>'
        head = self._head(columns, screen)
        return f'<table class="{self._size}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'

    def for_screen(self) -> str:
        return f'<div class="frame">{self._table(self._columns, screen=True)}</div>'

    def for_print(self) -> str:
        return "".join(self._table(piece, screen=False) for piece in self._pieces)


def _fits(widths: list[float], size: str) -> bool:
    scale, padding = _SIZES[size]
    return scale * sum(width + padding for width in widths) <= _PAGE


def _fitted(columns: list[_Column], dense: bool) -> tuple[str, list[list[_Column]]]:
    """The size of type. A table that none fits is cut into pieces that repeat the first column."""
    for size in list(_SIZES)[dense:]:
        if _fits([column.least for column in columns], size):
            return size, [columns]
    for count in range(2, len(columns)):
        step = -(-(len(columns) - 1) // count)
        pieces = [[columns[0], *columns[start : start + step]] for start in range(1, len(columns), step)]
        if step == 1 or all(_fits([column.least for column in piece], "dense") for piece in pieces):
            return "dense", pieces
    return "tight", [columns]
