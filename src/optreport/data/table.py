"""The one reader of users' tables. It gives what a clean file would, or says what is in the way."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NoReturn

import numpy as np

from optreport.arrays import Array
from optreport.data import cells as cell
from optreport.data.grid import Line, filled_width, text_lines, workbook_lines
from optreport.errors import InputError

MOST_ROWS = 200_000
MOST_COLUMNS = 200
MOST_MEGABYTES = 200
LARGEST_NUMBER = 1e100  # so that squares and their sums stay finite
_INSPECTED = 200


@dataclass(frozen=True)
class Layout:
    """What the user said about a file. `header=None` expects one, and checks that it looks like one."""

    header: bool | None = None
    skip_rows: int = 0
    decimal: str | None = None  # "point" or "comma"
    sheet: str | None = None


@dataclass(frozen=True)
class Table:
    file: str
    names: list[str]
    columns: list[Sequence[str]]
    lines: Sequence[int]
    separator: str
    decimal: str | None

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.file}: {problem}")

    def has(self, name: str) -> bool:
        return cell.fold(name) in map(cell.fold, self.names)

    def find(self, name: str) -> int:
        if not self.has(name):
            self.fail(f"there is no column “{name}”; the columns are {', '.join(self.names)}")
        return [cell.fold(known) for known in self.names].index(cell.fold(name))

    def numbers(self, index: int, advice: str = "correct it") -> Array:
        """A column's numbers, with NaN where a value is missing. Anything else in it is an error."""
        column = self.columns[index]
        distinct = dict.fromkeys(column)
        decimal = self._decimal_mark(index, list(distinct))
        shares = [text for text in distinct if text.endswith("%")]
        if shares and (bare := [text for text in distinct if text[-1:].isdigit() and text != "0"]):
            self.fail(
                f"column “{self.names[index]}” has both “{shares[0]}” and “{bare[0]}”; use % in all or none"
            )
        values = {}
        for text in distinct:
            value = cell.parse_number(text, decimal)
            if not cell.is_missing(text) if value is None else abs(value) > LARGEST_NUMBER:
                what = "is not a number" if value is None else "is too large"
                if value is None and cell.is_number(text):
                    what = f"does not have this column's decimal mark “{decimal}”"
                line = self.lines[column.index(text)]
                self.fail(f"line {line}: “{text[:60]}” in column “{self.names[index]}” {what}; {advice}")
            values[text] = math.nan if value is None else value
        return np.array([values[text] for text in column])

    def _decimal_mark(self, index: int, distinct: list[str]) -> str:
        if self.decimal:
            return "," if self.decimal == "comma" else "."
        marked = [text for text in distinct if "," in text or "." in text]
        own = next(filter(None, (cell.decimal_marks([text]) for text in marked)), set())
        marks = own or self._marks_elsewhere
        if len(marks) == 1:
            return min(marks)
        # Only 1.234 or 1,234 is left. The first is a fraction except where semicolons hint at decimal commas.
        doubtful = [
            text for text in marked if cell.is_number(text) and ("," in text or self.separator == ";")
        ]
        if doubtful:
            self.fail(
                f"“{doubtful[0]}” in column “{self.names[index]}” could be a fraction or thousands; "
                "give the decimal mark with --decimal point or --decimal comma"
            )
        return "."

    @cached_property
    def _marks_elsewhere(self) -> set[str]:
        return cell.decimal_marks(text for column in self.columns for text in column[:_INSPECTED])


def read_table(path: Path, layout: Layout | None = None) -> Table:
    """Without a `layout` the caller has no options to offer, and messages ask for the file to be changed."""
    try:
        return _read(path, layout or Layout(), has_options=layout is not None)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _read(path: Path, layout: Layout, has_options: bool) -> Table:
    if path.stat().st_size > MOST_MEGABYTES * 1e6:
        raise InputError(f"it is larger than the limit of {MOST_MEGABYTES} MB")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path.suffix} files are not read; save it as .xlsx or as “CSV UTF-8”")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        source, separator = workbook_lines(path, layout.skip_rows, layout.sheet), ""
    else:
        source, separator = text_lines(path, layout.skip_rows)
    lines = list(islice(source, _INSPECTED))
    if not lines:
        raise InputError("it is empty")
    if max(sum(map(bool, row)) for _, row in lines) > MOST_COLUMNS:
        raise InputError(f"it has more columns than the limit of {MOST_COLUMNS}")
    has_header = layout.header is not False
    if has_header:
        _refuse_title(lines, has_options)
    lines += islice(source, MOST_ROWS + 2 - len(lines))
    if len(lines) - has_header > MOST_ROWS:
        raise InputError(f"it has more rows than the limit of {MOST_ROWS:,}")

    width = (
        filled_width(lines[0][1]) if has_header else max(filled_width(row) for _, row in lines[:_INSPECTED])
    )
    for number, row in lines:
        if len(row) < width and not separator:  # a workbook stores no trailing empty cells
            row += [""] * (width - len(row))
        if len(row) < width or any(row[width:]):
            found = len(row) if len(row) < width else filled_width(row)
            raise InputError(f"line {number} has {found} cells where {width} are expected")
    header = lines.pop(0)[1][:width] if has_header else [""] * width
    if not lines:
        raise InputError("it has a header but no rows")
    columns = list(islice(zip(*(row for _, row in lines), strict=False), width))
    kept = [i for i in range(width) if header[i] or any(columns[i]) or not has_header]
    if layout.header is None:
        _refuse_data_as_header([header[i] for i in kept], [columns[i] for i in kept], has_options)
    names = [" ".join(header[i].split()) or str(i + 1) for i in kept]
    name, count = Counter(map(cell.fold, names)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are called “{name}”; give each its own name")
    for number, row in lines:
        if row[0] == header[0] and row[:width] == header:
            raise InputError(f"line {number} repeats the header; remove it")
    for column in columns:
        if len(column) > 2 and cell.TOTAL.fullmatch(column[-1]) and column.count(column[-1]) == 1:
            raise InputError(
                f"line {lines[-1][0]} looks like a summary (“{column[-1]}”), not a row; remove it"
            )
    numbers = [number for number, _ in lines]
    return Table(path.name, names, [columns[i] for i in kept], numbers, separator, layout.decimal)


def _refuse_title(lines: list[Line], has_options: bool) -> None:
    width = Counter(filled_width(row) for _, row in reversed(lines)).most_common(1)[0][0]

    def is_full(row: list[str]) -> bool:
        return filled_width(row) >= width and 2 * sum(map(bool, row)) >= width

    number, first = lines[0]
    if not is_full(first):
        start = next((number for number, row in lines if is_full(row)), number + 1)
        fix = (
            f"skip it with --skip-rows {start - 1}"
            if has_options
            else f"remove what stands above line {start}"
        )
        raise InputError(
            f"line {number} names {sum(map(bool, first))} of the {width} columns; if it is a title, {fix}"
        )


def _refuse_data_as_header(header: list[str], columns: list[tuple[str, ...]], has_options: bool) -> None:
    def holds_numbers(column: tuple[str, ...]) -> bool:
        present = [text for text in column[:_INSPECTED] if not cell.is_missing(text)]
        return 2 * sum(map(cell.is_number, present)) > len(present)

    above_numbers = [name for name, column in zip(header, columns, strict=True) if holds_numbers(column)]
    if above_numbers:
        is_data = all(cell.is_number(name) or cell.is_missing(name) for name in above_numbers)
        is_data = is_data and any(map(cell.is_number, above_numbers))
    else:
        is_data = all(name in column for name, column in zip(header, columns, strict=True))
    if is_data:
        fix = (
            "use --no-header (or --header if they are names)" if has_options else "add a row of column names"
        )
        raise InputError(f"the first row looks like data, not like column names; {fix}")
