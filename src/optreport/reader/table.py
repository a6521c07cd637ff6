"""The one reader of users' tables. It gives what a clean file would, or says what is in the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn, Self

from optreport.arrays import Array
from optreport.errors import InputError
from optreport.reader import limits
from optreport.reader.cells import TOTAL, Listed, fold, listed_keys
from optreport.reader.conversion import BadCell, to_dates, to_numbers
from optreport.reader.grid import UNCOMPUTED, Block, Columns
from optreport.reader.habits import MARKS, Doubt, Habits
from optreport.reader.labels import encode, find_levels
from optreport.reader.layout import Conventions, Layout, Note
from optreport.reader.source import Source, column_names, holds_row_names, open_source

CHUNK_ROWS = 20_000
_CHUNK_BYTES = 20_000_000
_ROWS_THAT_SHOW_HABITS = 200


@dataclass(frozen=True)
class Table:
    file: str
    names: list[str]
    columns: Columns  # the cells as they were written
    layout: Layout
    habits: Habits
    notes: list[Note] = field(default_factory=list)
    has_row_names: bool = False  # in its first column
    has_options: bool = True

    @cached_property
    def lines(self) -> list[int]:
        """Where each row stands in the file."""
        return [line for block in self.columns.blocks for line in block.lines]

    @cached_property
    def listed(self) -> Listed:
        return listed_keys(self.layout.missing)

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.file}: {problem}")

    def has(self, name: str) -> bool:
        return fold(name) in map(fold, self.names)

    def find(self, name: str) -> int:
        if not self.has(name):
            skipped = "".join(f". {note.text[:-1]}" for note in self.notes if "--skip-rows" in note.text)
            self.fail(f"there is no column “{name}”; the columns are {', '.join(self.names)}{skipped}")
        return [fold(known) for known in self.names].index(fold(name))

    def cells(self, index: int) -> list[str]:
        """The cells of a column whose values are needed."""
        column = self.columns[index]
        if UNCOMPUTED in column:
            self.fail(
                f"column “{self.names[index]}” has formulas without stored values, from line "
                f"{self.lines[column.index(UNCOMPUTED)]}; open it in a spreadsheet and save it again"
            )
        return column

    def numbers(self, index: int, advice: str = "correct it") -> Array:
        """A column's numbers, with NaN where a value is missing. Anything else in it is an error."""
        name, column = self.names[index], self.cells(index)
        if "%" in "".join(column) and (share := next((text for text in column if text.endswith("%")), None)):
            for bare in (text for text in column if text[-1:].isdigit() and text != "0"):
                if not (self.listed and bare in self.listed):
                    self.fail(f"column “{name}” has both “{share}” and “{bare}”; use % in all or none")
        try:
            return to_numbers(column, self.habits.decimal_mark(index, column), self.listed)
        except Doubt as doubt:
            fix = "give the decimal mark with --decimal point or --decimal comma"
            self.fail(
                f"“{doubt}” in column “{name}” could be a fraction or thousands; "
                + (fix if self.has_options else "save the file with commas between cells and decimal points")
            )
        except BadCell as fault:
            self._refuse_cell(index, fault, advice)

    def dates(self, index: int) -> Array:
        """A column's dates as days since 1970, the time of day being the fraction; NaN where missing."""
        column = self.cells(index)
        try:
            return to_dates(column, self.habits.date_order(index, list(dict.fromkeys(column))), self.listed)
        except Doubt as doubt:
            self.fail(
                f"“{doubt}” in column “{self.names[index]}” could have the day or the month first; "
                "give the order with --date-order dmy, mdy or ymd"
            )
        except BadCell as fault:
            self._refuse_cell(index, fault, "correct it")

    def _refuse_cell(self, index: int, fault: BadCell, advice: str) -> NoReturn:
        line = self.lines[self.columns[index].index(fault.text)]
        if self.has_options and fault.problem in ("is not a number", "is not a date"):
            advice += " (if it means that there is no value, list it in --missing)"
        self.fail(
            f"line {line}: “{fault.text[:60]}” in column “{self.names[index]}” {fault.problem}; {advice}"
        )

    def codes(self, index: int) -> Array:
        """A number for each row that is equal for equal labels, and NaN where the label is missing."""
        column = self.columns[index]
        return encode(column, find_levels(column, self.listed), self.listed)

    def take(self, rows: Sequence[int]) -> Self:
        """The table with only these rows, in the file's order."""
        wanted, blocks = {self.lines[row] for row in rows}, []
        for block in self.columns.blocks:
            if wanted.issuperset(block.lines):
                blocks.append(block)
            elif kept := [pair for pair in zip(block.lines, block.rows(), strict=True) if pair[0] in wanted]:
                blocks.append(Block.of(kept))
        return replace(self, columns=Columns(blocks))

    def distinct_rows(self) -> int:
        return len({hash(row) for block in self.columns.blocks for row in block.rows()})

    def conventions(self) -> Conventions:
        """What a saved model keeps, from the columns that have been read so far."""
        missing = None if self.layout.missing is None else list(self.layout.missing)
        decimal = next((name for name, mark in MARKS.items() if mark == self.habits.marks.usual()), None)
        found: list[Any] = [decimal, self.habits.orders.usual()]
        return Conventions(missing, *found)


def with_conventions(layout: Layout | None, usual: Conventions) -> Layout:
    """What was missing for a study is missing for its model, beside whatever else is listed now."""
    layout = layout or Layout()
    if usual.missing is None:
        return layout
    return replace(layout, missing=[*usual.missing, *(layout.missing or ())])


def _top_cells(source: Source) -> list[str]:
    return list(chain.from_iterable(source.top[:_ROWS_THAT_SHOW_HABITS]))


def _refuse_total(blocks: list[Block]) -> None:
    *_, last = blocks[-1].rows()
    for index, text in enumerate(last):
        if TOTAL.fullmatch(text) and len(column := Columns(blocks)[index]) > 2 and column.count(text) == 1:
            raise InputError(
                f"line {blocks[-1].lines[-1]} looks like a summary (“{text}”), not a row; remove it"
            )


def read_table(path: Path, layout: Layout | None = None, conventions: Conventions | None = None) -> Table:
    """Without a `layout` the caller has no options to offer: messages ask for the file to be changed, and row
    names, which no option could ask for, are left out at once."""
    has_options, usual = layout is not None, conventions or Conventions()
    layout = with_conventions(layout, usual)
    with open_source(path, layout, listed_keys(layout.missing), has_options, any_size=False) as source:
        blocks, rows = [], 0
        for block in source.blocks:
            blocks.append(block)
            if (rows := rows + len(block.lines)) > limits.MOST_ROWS:
                raise InputError(f"it has more rows than the limit of {limits.MOST_ROWS:,}")
        _refuse_total(blocks)
        header, columns, notes = source.header, Columns(blocks), source.notes
        kept = [i for i, name in enumerate(header) if name or layout.header is False or any(columns[i])]
        has_row_names = any(header) and holds_row_names(header[kept[0]], columns[kept[0]])
        if has_row_names and not has_options:
            kept, has_row_names = kept[1:], False
            notes = [*notes, Note("The first column was left out, since it only numbers or names the rows.")]
        names = column_names(header, kept)
    columns = Columns([Block(block.lines, [block.packed[i] for i in kept]) for block in blocks])
    habits = Habits(layout, usual, source.separator, _top_cells(source))
    return Table(path.name, names, columns, layout, habits, notes, has_row_names, has_options)


def read_chunks(
    path: Path, layout: Layout | None = None, conventions: Conventions | None = None
) -> Iterator[Table]:
    """A file of any length, some rows at a time. Only the first chunk has notes."""
    usual = conventions or Conventions()
    options = with_conventions(layout, usual)
    listed = listed_keys(options.missing)

    def reread() -> Iterator[Block]:
        with open_source(path, options, listed, has_options=True, any_size=True) as again:
            yield from again.blocks

    with open_source(path, options, listed, has_options=True, any_size=True) as source:
        # A pipe cannot be read twice: there the first chunk decides, and a later one can only be refused.
        habits = Habits(
            options, usual, source.separator, _top_cells(source), reread if path.is_file() else None
        )
        names = column_names(source.header, range(len(source.header)))
        notes, pending, rows, size = source.notes, [], 0, 0
        for block in source.blocks:
            pending.append(block)
            rows, size = rows + len(block.lines), size + block.size
            # The last rows wait for the next chunk, so that a row of totals has others to stand out from.
            if len(pending) > 2 and (rows > CHUNK_ROWS or size > _CHUNK_BYTES):
                yield Table(path.name, names, Columns(pending[:-2]), options, habits, notes)
                notes, pending, rows, size = [], pending[-2:], 0, 0
        _refuse_total(pending)
        yield Table(path.name, names, Columns(pending), options, habits, notes)
