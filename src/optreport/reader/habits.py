"""The decimal mark and the order of dates: decided once for each column, whatever part of it is at hand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from optreport.reader.cells import is_number, marks_shown
from optreport.reader.dates import is_in_doubt, orders_shown
from optreport.reader.grid import Block, Columns
from optreport.reader.layout import Conventions, Layout

MARKS = {"point": ".", "comma": ","}


class Doubt(Exception):
    """Nothing in the file says how to read this cell."""


@dataclass
class Habit:
    """One choice that a file's writer made. What is given wins; then a column's cells; then other columns."""

    shown_by: Callable[[Iterable[str]], Iterator[str]]
    given: str | None
    top: Sequence[str]  # the cells of the file's first rows
    reread: Callable[[], Iterable[Block]] | None  # the whole file, if only a chunk of it is at hand
    decided: dict[int, str] = field(default_factory=dict)  # by column

    def find(self, index: int, column: Sequence[str], matters: Callable[[str], bool]) -> str | None:
        choice = self.given or self.decided.get(index) or next(self.shown_by(column), None)
        if choice is None and any(map(matters, column)):
            choice = self._shown_later.get(index) or self._shown_at_top
        if choice:
            self.decided[index] = choice
        return choice

    def usual(self) -> str | None:
        choices = {self.given} if self.given else set(self.decided.values())
        return choices.pop() if len(choices) == 1 else None

    @cached_property
    def _shown_at_top(self) -> str | None:
        shown = set(self.shown_by(self.top))
        return shown.pop() if len(shown) == 1 else None

    @cached_property
    def _shown_later(self) -> dict[int, str]:
        shown = dict(self.decided)
        for block in self.reread() if self.reread else ():
            for index in set(range(len(block.packed))) - set(shown):
                if choice := next(self.shown_by(dict.fromkeys(Columns([block])[index])), None):
                    shown[index] = choice
        return shown


class Habits:
    def __init__(
        self,
        layout: Layout,
        usual: Conventions,
        separator: str,
        top: Sequence[str],
        reread: Callable[[], Iterable[Block]] | None = None,
    ) -> None:
        self.marks = Habit(marks_shown, MARKS.get(layout.decimal or ""), top, reread)
        self.orders = Habit(orders_shown, layout.date_order, top, reread)
        self._usual, self._separator = usual, separator

    def decimal_mark(self, index: int, column: Sequence[str]) -> str:
        if mark := self.marks.find(index, column, lambda text: "." in text or "," in text):
            return mark
        # Only 1.234 or 1,234 is left. The first is a fraction except where semicolons hint at decimal commas.
        for text in column:
            if ("," in text or (self._separator == ";" and "." in text)) and is_number(text):
                if self._usual.decimal is None:
                    raise Doubt(text)
                return MARKS[self._usual.decimal]
        return "."

    def date_order(self, index: int, column: Sequence[str]) -> str:
        if order := self.orders.find(index, column, is_in_doubt) or self._usual.date_order:
            return order
        for text in filter(is_in_doubt, column):
            raise Doubt(text)
        return "dmy"  # no cell depends on it
