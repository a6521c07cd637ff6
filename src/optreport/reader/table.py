"""The one reader of users' tables. It gives what a clean file would, or says what is in the way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn, Self

from msgspec import structs

from optreport.arrays import Array
from optreport.errors import InputError
from optreport.reader import limits
from optreport.reader.blocks import UNCOMPUTED, Block, Columns
from optreport.reader.cells import TOTAL, MissingKeys, missing_keys_of, normalise
from optreport.reader.conversion import BadCell, to_dates, to_numbers
from optreport.reader.formats import MARKS, AmbiguousCell, Formats
from optreport.reader.labels import encode, find_levels
from optreport.reader.options import Conventions, Name, Note, ReadingOptions
from optreport.reader.source import Source, column_names, holds_row_names, open_source

CHUNK_ROWS = 20_000
_CHUNK_BYTES = 20_000_000
_ROWS_THAT_SHOW_FORMATS = 200


class AmbiguousDates(InputError):
    """Nothing says whether a column's dates have the day or the month first."""


@dataclass(frozen=True)
class Table:
    """The cells of a file or data frame as text, and their conversion one column at a time."""

    file: str
    names: list[str]
    columns: Columns  # the cells as they were written
    options: ReadingOptions
    formats: Formats
    notes: list[Note] = field(default_factory=list)
    has_row_names: bool = False  # in its first column
    has_options: bool = True  # whether messages may name command-line options

    @cached_property
    def lines(self) -> list[int]:
        """Returns where each row stands in the file."""
        return [line for block in self.columns.blocks for line in block.lines]

    @cached_property
    def missing_keys(self) -> MissingKeys:
        return missing_keys_of(self.options.missing_texts)

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.file}: {problem}")

    def has(self, name: str) -> bool:
        return normalise(name) in map(normalise, self.names)

    def find(self, name: str) -> int:
        if not self.has(name):
            skipped = "".join(f". {note.text[:-1]}" for note in self.notes if note.may_name_columns)
            self.fail(f"there is no column “{name}”; the columns are {', '.join(self.names)}{skipped}")
        return [normalise(known) for known in self.names].index(normalise(name))

    def find_all(self, names: Iterable[Name]) -> list[int]:
        """Finds the columns of an option. `--drop a,b` means two, unless one has that very name."""
        texts = map(str, names)
        return [self.find(part) for text in texts for part in ([text] if self.has(text) else text.split(","))]

    def cells(self, index: int) -> list[str]:
        """Returns the cells of a column whose values are needed."""
        column = self.columns[index]
        if UNCOMPUTED in column:
            self.fail(
                f"column “{self.names[index]}” has formulas without stored values, from line "
                f"{self.lines[column.index(UNCOMPUTED)]}; open it in a spreadsheet and save it again"
            )
        return column

    def numbers(self, index: int, advice: str = "correct it") -> Array:
        """Returns a column's numbers, with NaN where a value is missing. Anything else is an error."""
        name, column = self.names[index], self.cells(index)
        if "%" in "".join(column) and (share := next((text for text in column if text.endswith("%")), None)):
            for bare in (text for text in column if text[-1:].isdigit() and text != "0"):
                if not (self.missing_keys and bare in self.missing_keys):
                    self.fail(f"column “{name}” has both “{share}” and “{bare}”; use % in all or none")
        try:
            return to_numbers(column, self.formats.decimal_mark(index, column), self.missing_keys)
        except AmbiguousCell as cell:
            fix = "give the decimal mark with --decimal point or --decimal comma"
            self.fail(
                f"“{cell}” in column “{name}” could be a fraction or thousands; "
                + (fix if self.has_options else "save the file with commas between cells and decimal points")
            )
        except BadCell as fault:
            self._refuse_cell(index, fault, advice)

    def dates(self, index: int) -> Array:
        """Returns a column's dates as days since 1970, with NaN where a value is missing."""
        column = self.cells(index)
        try:
            return to_dates(
                column, self.formats.date_order(index, list(dict.fromkeys(column))), self.missing_keys
            )
        except AmbiguousCell as cell:
            raise AmbiguousDates(
                f"{self.file}: “{cell}” in column “{self.names[index]}” could have the day or the month "
                "first; give the order with --date-order dmy, mdy or ymd"
            ) from None
        except BadCell as fault:
            self._refuse_cell(index, fault, "correct it")

    def _refuse_cell(self, index: int, fault: BadCell, advice: str) -> NoReturn:
        line = self.lines[self.columns[index].index(fault.text)]
        if self.has_options and fault.may_mean_missing:
            advice += " (if it means that there is no value, list it in --missing)"
        self.fail(
            f"line {line}: “{fault.text[:60]}” in column “{self.names[index]}” {fault.problem}; {advice}"
        )

    def codes(self, index: int) -> Array:
        """Numbers the labels, and gives each row its number or NaN where the label is missing."""
        column = self.columns[index]
        return encode(column, find_levels(column, self.missing_keys), self.missing_keys)

    def take(self, rows: Sequence[int]) -> Self:
        """Returns the table with only these rows, in the file's order."""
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
        """Returns what a saved model keeps, from the columns that have been read so far."""
        decimal = next((name for name, mark in MARKS.items() if mark == self.formats.marks.shared()), None)
        found: list[Any] = [decimal, self.formats.orders.shared()]
        return Conventions(self.options.missing_texts, *found)


def with_conventions(options: ReadingOptions | None, usual: Conventions) -> ReadingOptions:
    """What was missing for a study is missing for its model, beside whatever else is listed now."""
    options = options or ReadingOptions()
    if usual.missing is None:
        return options
    return structs.replace(options, missing=[*usual.missing, *(options.missing or ())])


def _top_cells(source: Source) -> list[str]:
    return list(chain.from_iterable(source.top[:_ROWS_THAT_SHOW_FORMATS]))


def _refuse_total(blocks: list[Block]) -> None:
    *_, last = blocks[-1].rows()
    for index, text in enumerate(last):
        if TOTAL.fullmatch(text) and len(column := Columns(blocks)[index]) > 2 and column.count(text) == 1:
            raise InputError(
                f"line {blocks[-1].lines[-1]} looks like a summary (“{text}”), not a row; remove it"
            )


def read_table(
    path: Path, options: ReadingOptions | None = None, conventions: Conventions | None = None
) -> Table:
    """Reads a whole file. Its cells stay text until a column's numbers, dates or labels are asked for.

    A caller that passes no `options` has none to offer its user. Messages then ask for the file to be
    changed, and a column of row names is left out at once.
    """
    has_options, usual = options is not None, conventions or Conventions()
    options = with_conventions(options, usual)
    with open_source(
        path, options, missing_keys_of(options.missing_texts), has_options, any_size=False
    ) as source:
        blocks, rows = [], 0
        for block in source.blocks:
            blocks.append(block)
            if (rows := rows + len(block.lines)) > limits.MOST_ROWS:
                raise InputError(f"it has more rows than the limit of {limits.MOST_ROWS:,}")
        _refuse_total(blocks)
        header, columns, notes = source.header, Columns(blocks), source.notes
        kept = [i for i, name in enumerate(header) if name or options.header is False or any(columns[i])]
        has_row_names = any(header) and holds_row_names(header[kept[0]], columns[kept[0]])
        if has_row_names and not has_options:
            kept, has_row_names = kept[1:], False
            notes = [*notes, Note("The first column was left out, since it only numbers or names the rows.")]
        names = column_names(header, kept)
    columns = Columns([Block(block.lines, [block.packed[i] for i in kept]) for block in blocks])
    formats = Formats(options, usual, source.separator, _top_cells(source))
    return Table(path.name, names, columns, options, formats, notes, has_row_names, has_options)


def read_chunks(
    path: Path, options: ReadingOptions | None = None, conventions: Conventions | None = None
) -> Iterator[Table]:
    """Reads a file of any length, some rows at a time. Only the first chunk has notes."""
    usual = conventions or Conventions()
    options = with_conventions(options, usual)
    missing_keys = missing_keys_of(options.missing_texts)

    def reread() -> Iterator[Block]:
        with open_source(path, options, missing_keys, has_options=True, any_size=True) as again:
            yield from again.blocks

    with open_source(path, options, missing_keys, has_options=True, any_size=True) as source:
        # A pipe cannot be read twice: there the first chunk decides, and a later one can only be refused.
        formats = Formats(
            options, usual, source.separator, _top_cells(source), reread if path.is_file() else None
        )
        names = column_names(source.header, range(len(source.header)))
        notes, pending, rows, size = source.notes, [], 0, 0
        for block in source.blocks:
            pending.append(block)
            rows, size = rows + len(block.lines), size + block.size
            # The last rows wait for the next chunk, so that a row of totals has others to stand out from.
            if len(pending) > 2 and (rows > CHUNK_ROWS or size > _CHUNK_BYTES):
                yield Table(path.name, names, Columns(pending[:-2]), options, formats, notes)
                notes, pending, rows, size = [], pending[-2:], 0, 0
        _refuse_total(pending)
        yield Table(path.name, names, Columns(pending), options, formats, notes)
