"""An open file as named columns and blocks of rows that are known to fit them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from optreport.errors import InputError
from optreport.reader import limits
from optreport.reader.blocks import Block, Line, RawRows, filled_width
from optreport.reader.cells import MissingKeys, is_number, normalise
from optreport.reader.dates import is_date
from optreport.reader.header import find_header
from optreport.reader.options import Note, ReadingOptions
from optreport.reader.text_file import open_text, refuse_large
from optreport.wording import counted

TOP_ROWS = 400
_BLOCK_ROWS = 500  # few enough to stay in the processor's cache
_BLOCK_CHARACTERS = 4_000_000
_FEWEST_IN_INDEX = 20  # distinct numbers, for an index that repeats


@dataclass(frozen=True)
class Source:
    header: list[str]
    top: list[list[str]]  # the first rows of data
    blocks: Iterator[Block]
    separator: str
    notes: list[Note]


@contextmanager
def open_source(
    path: Path, options: ReadingOptions, missing_keys: MissingKeys, has_options: bool, any_size: bool
) -> Iterator[Source]:
    """Faults, also those met while the blocks are read, come with the file's name."""
    suffix = path.suffix.lower()
    try:
        if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".parquet"):
            raise InputError(f"{path.suffix} files are not read; save it as .xlsx or as “CSV UTF-8”")
        if not any_size:
            refuse_large(path)
        if suffix in (".xlsx", ".xlsm"):
            from optreport.reader.workbook import open_workbook  # most tables are text

            yield _source(
                open_workbook(path, options, has_options, any_size), options, missing_keys, has_options
            )
        else:
            with open_text(path, options, has_options) as raw:
                yield _source(raw, options, missing_keys, has_options)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _source(raw: RawRows, options: ReadingOptions, missing_keys: MissingKeys, has_options: bool) -> Source:
    top = []
    for number, cells in islice(raw.lines, TOP_ROWS):
        if sum(map(bool, cells)) > limits.MOST_COLUMNS or filled_width(cells) > 5 * limits.MOST_COLUMNS:
            raise InputError(f"line {number} has more columns than the limit of {limits.MOST_COLUMNS}")
        top.append((number, cells[: 5 * limits.MOST_COLUMNS]))
    if not top:
        raise InputError("it is empty")
    header = find_header(top, options, missing_keys, has_options)
    del top[: header.rows_before_data]
    if not top:
        raise InputError("it has a header but no rows")
    lines = _of_header_width(chain(top, raw.lines), header.cells, is_text=bool(raw.separator))
    top = list(islice(lines, len(top)))
    blocks = _blocks(chain(top, lines))
    return Source(header.cells, [cells for _, cells in top], blocks, raw.separator, raw.notes + header.notes)


def _of_header_width(lines: Iterator[Line], header: list[str], is_text: bool) -> Iterator[Line]:
    width = len(header)
    for number, cells in lines:
        if len(cells) != width:
            if any(cells[width:]) or (is_text and len(cells) < width):
                found = len(cells) if len(cells) < width else filled_width(cells)
                raise InputError(f"line {number} has {counted(found, 'cell')} where {width} are expected")
            cells = cells[:width] + [""] * (width - len(cells))
        if cells == header:
            raise InputError(f"line {number} repeats the header; remove it")
        yield number, cells


def _blocks(lines: Iterator[Line]) -> Iterator[Block]:
    count = 1
    while some := list(islice(lines, count)):
        block = Block.of(some)
        yield block
        count = max(1, min(_BLOCK_ROWS, 2 * count, count * _BLOCK_CHARACTERS // (block.size + 1)))


def column_names(header: Sequence[str], kept: Sequence[int]) -> list[str]:
    """A column without a name goes by its number."""
    given = Counter(normalise(name) for name in header if name)
    for name, count in given.most_common(1):
        if count > 1:
            raise InputError(f"{count} columns are called “{name}”; give each its own name")
    return [
        " ".join(header[i].split()) or (f"column {i + 1}" if str(i + 1) in given else str(i + 1))
        for i in kept
    ]


def holds_row_names(name: str, column: Sequence[str]) -> bool:
    """Tells whether a first column is what pandas and R put before a table: its index, or row names."""
    distinct = set(column)
    if (name and not re.fullmatch(r"Unnamed: 0|\.\.\.1", name)) or "" in distinct:
        return False
    if all(map(str.isdigit, distinct)):
        return len(distinct) >= min(len(column), _FEWEST_IN_INDEX)
    return len(distinct) == len(column) and not any(is_number(text) or is_date(text) for text in distinct)
