"""The rows of a delimited text file, packed or not."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from optreport.errors import InputError
from optreport.reader import limits
from optreport.reader.blocks import Line, RawRows
from optreport.reader.options import COMPRESSED, ReadingOptions

BLANKS = " "
_SEPARATORS = ("\t", ";", ",", "|", BLANKS)  # by preference, where several fit equally well
_LINES_INSPECTED = 400
_WORD = re.compile(r'"((?:[^"]|"")*)"|(\S+)')
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*"')
_RUN_OF_VALUES = re.compile(r'[-+.,\d]+ +[-+.,\d"]')


@contextmanager
def _decompressed(path: Path) -> Iterator[IO[bytes]]:
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member}
    try:
        with openers.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (EOFError, zlib.error, lzma.LZMAError, BadZipFile, gzip.BadGzipFile, NotImplementedError) as error:
        raise InputError(f"it cannot be unpacked: {error}") from None


def _only_member(path: Path, _mode: str) -> IO[bytes]:
    with ZipFile(path) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
        if len(members) != 1 or members[0].flag_bits & 1:
            raise InputError("it must hold a single file, without a password; unpack it first")
        return archive.open(members[0])


def refuse_large(path: Path) -> None:
    most = limits.MOST_MEGABYTES * 10**6
    if path.stat().st_size > most:
        raise InputError(f"it is larger than the limit of {limits.MOST_MEGABYTES} MB")
    if path.suffix.lower() in COMPRESSED:
        with _decompressed(path) as stream:
            if stream.seek(most + 1) > most:  # unpacks that far, and keeps nothing
                raise InputError(f"it unpacks to more than the limit of {limits.MOST_MEGABYTES} MB")


@contextmanager
def open_text(path: Path, options: ReadingOptions, has_options: bool) -> Iterator[RawRows]:
    try:
        with _decompressed(path) as stream, io.TextIOWrapper(stream, options.encoding or "utf-8") as text:
            yield _raw_rows(_checked_lines(text), options.skip_rows)
    except UnicodeError:
        fix = (
            "name its encoding, as in --encoding windows-1252 (Excel's “CSV”) or --encoding utf-16 "
            "(its “Unicode text”), or "
        )
        raise InputError(
            f"it is not {options.encoding or 'UTF-8'} text; {fix if has_options else ''}"
            "save it as “CSV UTF-8” or as .xlsx"
        ) from None


def _checked_lines(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, limits.LONGEST_LINE + 1), ""), 1):
        if "\0" in line:
            if number == 1:  # as in UTF-16 without a byte-order mark
                raise UnicodeError
            raise InputError(f"line {number} holds a NUL character, which no text has; remove it")
        if len(line) > limits.LONGEST_LINE:
            raise InputError(f"line {number} is longer than the limit of {limits.LONGEST_LINE:,} characters")
        yield line


def _raw_rows(lines: Iterator[str], skip_rows: int) -> RawRows:
    first = next(lines, "").removeprefix("\ufeff")
    if re.fullmatch(r'"?sep=.+\n', first, re.IGNORECASE):  # Excel's hint is not a row
        skip_rows = max(skip_rows, 1)
    lines = islice(chain([first], lines), skip_rows, None)
    top: list[str] = []
    filled, size = [], 0
    for line in lines:
        top.append(line)
        size += len(line)
        if line.strip():
            filled.append(line[:100_000])
        if len(filled) == _LINES_INSPECTED or size > 2 * limits.LONGEST_LINE:
            break
    separator = _find_separator([line for line in filled if not line.startswith("#")] or filled)
    return RawRows(_split(chain(top, lines), separator, skip_rows + 1), separator)


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or quoted.replace('""', '"').strip() for quoted, bare in _WORD.findall(line)]


def _split(lines: Iterable[str], separator: str, first: int) -> Iterator[Line]:
    if separator == BLANKS:
        yield from ((number, cells) for number, cells in enumerate(map(_words, lines), first) if any(cells))
        return
    reader, number = csv.reader(lines, delimiter=separator, skipinitialspace=True), first
    unclosed = "line {} opens a quotation mark that is not closed"
    try:
        for cells in reader:
            following = first + reader.line_num
            if following > number + 1 and any(_holds_whole_rows(cell, separator, cells) for cell in cells):
                raise InputError(unclosed.format(number))
            if any(cells := list(map(str.strip, cells))):
                yield number, cells
            number = following
    except csv.Error:
        long_cell = f"a cell longer than the limit of {csv.field_size_limit():,} characters"
        if first + reader.line_num > number + 1:
            raise InputError(f"{unclosed.format(number)}, or starts {long_cell}") from None
        raise InputError(f"line {number} has {long_cell}") from None


def _holds_whole_rows(cell: str, separator: str, cells: list[str]) -> bool:
    """Tells whether a cell of several lines holds what look like whole rows."""
    return any(line.count(separator) >= max(1, len(cells) - 1) for line in cell.split("\n")[1:])


def _find_separator(lines: list[str]) -> str:
    """Returns the separator that gives the most rows of one width."""
    lines = [_QUOTED.sub('""', line) for line in lines]
    fit, split, widths = {}, {}, {}
    for separator in _SEPARATORS:
        split[separator] = [line.split(None if separator == BLANKS else separator) for line in lines]
        widths[separator], count = (Counter(map(len, split[separator])).most_common(1) or [(1, 0)])[0]
        fit[separator] = count if widths[separator] > 1 else 0

    def splits_a_header(separator: str) -> bool:
        """Tells separators from decimal commas, which stand in no row of names."""
        first = next(cells for cells in split[separator] if len(cells) == widths[separator])
        return len(split[separator][0]) > 1 or not any(cell[:1].isdigit() for cell in first[1:])

    # Blanks split almost anything, so they lose to a separator that the header and most other lines have.
    if any(fit[s] > len(lines) / 2 and splits_a_header(s) for s in (";", ",", "|")):
        fit[BLANKS] = 0
    # Columns lined up with blanks often have a tab in every row too.
    if fit[BLANKS] >= fit["\t"] and any(
        _RUN_OF_VALUES.match(c.strip()) for cells in split["\t"] for c in cells
    ):
        fit["\t"] = 0
    best = max(fit, key=lambda separator: fit[separator])
    return best if fit[best] else "\t"
