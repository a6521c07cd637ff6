"""Infers each column's decimal mark and order of dates. A column keeps them in every chunk of its file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from optreport.reader.blocks import Block, Columns
from optreport.reader.cells import decimal_marks_in, is_number
from optreport.reader.dates import date_orders_in, is_ambiguous
from optreport.reader.options import Conventions, ReadingOptions

MARKS = {"point": ".", "comma": ","}


class AmbiguousCell(Exception):
    """Nothing in the file says how to read this cell, such as 1,234 or 01/02/2024."""


@dataclass
class FormatChoice:
    """The decimal mark, or the order of dates. An option decides first, then the column, then the others."""

    evidence_in: Callable[[Iterable[str]], Iterator[str]]  # the format of each cell that can have only one
    given: str | None
    first_cells: Sequence[str]  # of all columns, in the file's first rows
    reread: Callable[[], Iterable[Block]] | None  # gives the whole file, if only a chunk is at hand
    by_column: dict[int, str] = field(default_factory=dict)

    def infer(self, index: int, column: Sequence[str], needs_format: Callable[[str], bool]) -> str | None:
        choice = self.given or self.by_column.get(index) or next(self.evidence_in(column), None)
        if choice is None and any(map(needs_format, column)):
            choice = self._from_whole_file.get(index) or self._from_first_cells
        if choice:
            self.by_column[index] = choice
        return choice

    def shared(self) -> str | None:
        """Returns the format that all columns so far have had, if they agree."""
        choices = {self.given} if self.given else set(self.by_column.values())
        return choices.pop() if len(choices) == 1 else None

    @cached_property
    def _from_first_cells(self) -> str | None:
        found = set(self.evidence_in(self.first_cells))
        return found.pop() if len(found) == 1 else None

    @cached_property
    def _from_whole_file(self) -> dict[int, str]:
        found = dict(self.by_column)
        for block in self.reread() if self.reread else ():
            for index in set(range(len(block.packed))) - set(found):
                if choice := next(self.evidence_in(dict.fromkeys(Columns([block])[index])), None):
                    found[index] = choice
        return found


class Formats:
    """The formats of one file. Where it leaves one open, the `conventions` of a study settle it."""

    def __init__(
        self,
        options: ReadingOptions,
        conventions: Conventions,
        separator: str,
        first_cells: Sequence[str],
        reread: Callable[[], Iterable[Block]] | None = None,
    ) -> None:
        self.marks = FormatChoice(decimal_marks_in, MARKS.get(options.decimal or ""), first_cells, reread)
        self.orders = FormatChoice(date_orders_in, options.date_order, first_cells, reread)
        self._conventions, self._separator = conventions, separator

    def decimal_mark(self, index: int, column: Sequence[str]) -> str:
        if mark := self.marks.infer(index, column, lambda text: "." in text or "," in text):
            return mark
        # Only 1.234 or 1,234 is left. The first is a fraction except where semicolons hint at decimal commas.
        for text in column:
            if ("," in text or (self._separator == ";" and "." in text)) and is_number(text):
                if self._conventions.decimal is None:
                    raise AmbiguousCell(text)
                return MARKS[self._conventions.decimal]
        return "."

    def date_order(self, index: int, column: Sequence[str]) -> str:
        if order := self.orders.infer(index, column, is_ambiguous) or self._conventions.date_order:
            return order
        if text := next(filter(is_ambiguous, column), None):
            raise AmbiguousCell(text)
        return "dmy"  # no cell depends on it
