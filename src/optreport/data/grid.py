"""The cells of a text file or workbook, as numbered rows of text."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

from optreport.errors import InputError

Line = tuple[int, list[str]]

BLANKS = " "
_SEPARATORS = ("\t", ";", ",", "|", BLANKS)  # by preference, where several fit equally well
_LINES_INSPECTED = 200
_WORD = re.compile(r'"((?:[^"]|"")*)"|(\S+)')
_RUN_OF_VALUES = re.compile(r'[-+.,\d]+ +[-+.,\d"]')


def filled_width(cells: list[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next((index for index in range(len(cells), 0, -1) if cells[index - 1]), 0)


def text_lines(path: Path, skip_rows: int) -> tuple[Iterator[Line], str]:
    """The rows that are not blank, and the separator."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("it is not UTF-8 text; save it as “CSV UTF-8” or as .xlsx")
    lines = io.StringIO(text).readlines()
    if lines and re.fullmatch(r'"?sep=.+\n', lines[0], re.IGNORECASE):  # Excel's hint is not a row
        skip_rows = max(skip_rows, 1)
    lines = lines[skip_rows:]
    separator = _find_separator(list(islice(filter(str.strip, lines), _LINES_INSPECTED)))
    return _split(lines, separator, skip_rows + 1), separator


def _split(lines: list[str], separator: str, first: int = 1) -> Iterator[Line]:
    if separator == BLANKS:
        for number, line in enumerate(lines, first):
            if cells := [bare or quoted.replace('""', '"').strip() for quoted, bare in _WORD.findall(line)]:
                yield number, cells
        return
    reader, number = csv.reader(lines, delimiter=separator, skipinitialspace=True), first
    unclosed = "line {} opens a quotation mark that is not closed"
    try:
        for cells in reader:
            if first + reader.line_num > number + 1 and any(
                _swallowed(cell, separator, cells) for cell in cells
            ):
                raise InputError(unclosed.format(number))
            if any(cells := list(map(str.strip, cells))):
                yield number, cells
            number = first + reader.line_num
    except csv.Error:
        raise InputError(unclosed.format(number)) from None


def _swallowed(cell: str, separator: str, cells: list[str]) -> bool:
    """Whether a cell of several lines holds what look like whole rows."""
    return any(line.count(separator) >= max(1, len(cells) - 1) for line in cell.split("\n")[1:])


def _find_separator(lines: list[str]) -> str:
    """The separator that gives the most rows of one width."""
    fit, split = {}, {}
    for separator in _SEPARATORS:
        if separator == BLANKS:
            split[separator] = [cells for _, cells in _split(lines, separator)]
        else:
            split[separator] = [
                next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
                for line in lines
            ]
        width, count = (Counter(map(len, split[separator])).most_common(1) or [(1, 0)])[0]
        fit[separator] = count if width > 1 else 0
    # Blanks split almost anything, so they lose to a separator that the first line and most others have.
    if any(fit[s] > len(lines) / 2 and len(split[s][0]) > 1 for s in (";", ",", "|")):
        fit[BLANKS] = 0
    # Columns lined up with blanks often have a tab in every row too.
    if fit[BLANKS] >= fit["\t"] and any(
        _RUN_OF_VALUES.match(c.strip()) for cells in split["\t"] for c in cells
    ):
        fit["\t"] = 0
    best = max(fit, key=lambda separator: fit[separator])
    return best if fit[best] else "\t"


def workbook_lines(path: Path, skip_rows: int, sheet: str | None) -> Iterator[Line]:
    import openpyxl  # slow to import, and most tables are text

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise InputError("it is not a readable .xlsx workbook") from None
    try:
        for page in book.worksheets:
            page.reset_dimensions()  # some programs declare too few rows
        pages = [p for p in book.worksheets if any(v is not None for row in p.values for v in row)]
        wanted = [
            p
            for p in pages
            if (p.title.casefold() == sheet.casefold() if sheet else p.sheet_state == "visible")
        ]
        if len(wanted) > 1:  # a sheet of notes has a single column
            wanted = [p for p in wanted if any(sum(v is not None for v in row) > 1 for row in p.values)]
        if pages and len(wanted) != 1:
            raise InputError(f"its sheets are {', '.join(p.title for p in pages)}; choose one with --sheet")
        for page in wanted:
            for number, values in enumerate(page.values, 1):
                if number > skip_rows and any(cells := [_cell_text(value) for value in values]):
                    yield number, cells
    finally:
        book.close()


def _cell_text(value: object) -> str:
    text = "" if value is None else str(value).strip()
    # A true number must not look like 1.234, which could be thousands.
    return text + "0" if isinstance(value, float) and text[-4:-3] == "." and "e" not in text else text
