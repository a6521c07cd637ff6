"""A computed table as every writer receives it: the text of its cells, and where each came from."""

from dataclasses import dataclass, field
from typing import Any, Literal

from optreport.typeset.values import Record

# A label is text that never wraps. A bar's text is its length, from −1 to 1.
Kind = Literal["number", "text", "label", "bar", "markdown"]


@dataclass(frozen=True)
class Cell:
    text: str
    row: Record | None  # the row of the result that it shows, if there is one
    bold: bool = False  # by itself, as the best of its column


@dataclass(frozen=True)
class ShownColumn:
    key: str  # the result's column, or the stem of a mean and its spread
    header: Any  # any printable value: the author's own strings are Markdown, and data stay text
    kind: Kind
    cells: list[Cell]
    names_row: bool = False  # repeated in each piece of a table that is too wide; the first column always is

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


@dataclass(frozen=True)
class ComputedTable:
    result: str
    columns: list[ShownColumn]
    marked: list[bool]  # for each line, whether all of it is bold
    notes: list[str] = field(default_factory=list)  # plain sentences, printed under the table

    @property
    def rows(self) -> list[Record]:
        """The rows of the result that any cell shows, line by line."""
        lines = zip(*(column.cells for column in self.columns), strict=True)
        shown = {cell.row.index_: cell.row for line in lines for cell in line if cell.row is not None}
        return list(shown.values())
