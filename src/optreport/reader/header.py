"""Which of a file's first rows names the columns, and what stands around it."""

from dataclasses import dataclass, field

from optreport.errors import InputError
from optreport.reader.blocks import Line, filled_width
from optreport.reader.cells import MissingKeys, is_number
from optreport.reader.options import Note, ReadingOptions
from optreport.reader.row_pattern import RowPattern, is_comment


@dataclass(frozen=True)
class Header:
    cells: list[str]  # all empty if there is none
    rows_before_data: int
    notes: list[Note] = field(default_factory=list)


def _span(lines: list[Line]) -> str:
    first, last = lines[0][0], lines[-1][0]
    return (
        f"line {first}" if first == last else f"lines {first} {'and' if last == first + 1 else 'to'} {last}"
    )


def _skipped(lines: list[Line], what: str, may_name_columns: bool = False) -> list[Note]:
    if not lines:
        return []
    start = " ".join(" ".join(dict.fromkeys(lines[0][1])).split())
    start = start if len(start) <= 40 else start[:39] + "…"
    text = f"{_span(lines).capitalize()} (“{start}”) {'were' if lines[1:] else 'was'} skipped {what}."
    return [Note(text, may_name_columns=may_name_columns)]


def find_header(
    top: list[Line], options: ReadingOptions, missing_keys: MissingKeys, has_options: bool
) -> Header:
    rows = [cells for _, cells in top]
    pattern = RowPattern(rows, missing_keys)
    if options.header is False:
        is_remark = (is_comment(r) and (pattern.is_heading(r) or not pattern.is_full(r)) for r in rows)
        start = next((i for i, remark in enumerate(is_remark) if not remark), 0)
        return Header(
            [""] * max(map(filled_width, rows[start:])), start, _skipped(top[:start], "as comments")
        )

    data = next((i for i, row in enumerate(rows) if pattern.is_data(row)), len(rows))
    if 0 < data < len(rows):
        rows[data - 1] = _aligned_with_data(rows[data - 1], rows[data:], pattern)
    place = _header_row(top, rows, data, pattern, options, has_options)
    if options.header_rows:
        end = place + options.header_rows
    else:
        end = next(
            (i for i in range(place + 1, data) if not pattern.is_heading(rows[i])), max(data, place + 1)
        )
        further = top[place + 1 : end]
        # With two columns, the first row may as well be a key and its value above the header.
        if further and (len(pattern.used) < 3 or min(pattern.heading_score(row) for _, row in further) < 3):
            fix = (
                f"use --header-rows {end - place} if the header goes on there, --header-rows 1 if that is "
                f"data, or --skip-rows {further[-1][0] - 1} if line {further[-1][0]} names the columns"
            )
            word = next(iter(pattern.words(further[0][1]) or filter(None, further[0][1])))
            raise InputError(
                f"“{word[:40]}” and the rest of {_span(further)} look like a heading, not like data; "
                + (fix if has_options else "keep a single row of names above the data")
            )
    if options.header is None and end < len(rows):
        _refuse_data_as_header(rows[place], rows[end:], pattern, has_options)
    why = "as part of the header"
    may_name_columns = (
        has_options and not options.header_rows and end == place + 2 and pattern.could_name_all(rows[end - 1])
    )
    if may_name_columns:
        why += f"; --skip-rows {top[end - 1][0] - 1} would take the names from line {top[end - 1][0]}"
    notes = _skipped(top[:place], "above the header") + _skipped(top[place + 1 : end], why, may_name_columns)
    return Header(rows[place][: filled_width(rows[place])], end, notes)


def _aligned_with_data(row: list[str], below: list[list[str]], pattern: RowPattern) -> list[str]:
    """Gives the header a cell for each column, if NumPy or R wrote it with one more or less."""
    if row[0] == "#" and len(row) == len(below[0]) + 1 and all(row):
        return row[1:]
    firsts = {cells[0] for cells in below}
    are_names = len(firsts) == len(below) and all(text.isdigit() or not is_number(text) for text in firsts)
    if len(row) == pattern.width - 1 and all(row) and are_names and not is_comment(row):
        return ["", *row]
    return row


def _header_row(
    top: list[Line],
    rows: list[list[str]],
    data: int,
    pattern: RowPattern,
    options: ReadingOptions,
    has_options: bool,
) -> int:
    headings = [i for i in range(data) if pattern.is_heading(rows[i]) and pattern.could_name_all(rows[i])]
    headings = [i for i in headings if not is_comment(rows[i])] or headings[-1:]
    headings = [i for i in headings if not any(map(is_number, rows[i]))] or headings
    full = next((i for i, row in enumerate(rows) if pattern.is_full(row)), None)
    if headings and not (options.header_rows and full == 0):
        # Of several, the first; but a blank line sets a title off, unless the file is double-spaced.
        last_gap = max((i for i in headings[1:] if top[i][0] > top[i - 1][0] + 1), default=headings[0])
        return last_gap if top[-1][0] - top[0][0] < 1.5 * len(top) + 3 else headings[0]
    is_title = (is_comment(row) or 2 * sum(map(bool, row)) < len(pattern.used) for row in rows[:full])
    if full == 0 or (full and (pattern.is_heading(rows[full]) or all(is_title))):
        return full
    number = top[0][0]
    start = number + 1 if full is None else top[full][0]
    fix = f"skip it with --skip-rows {start - 1}" if has_options else f"remove what stands above line {start}"
    raise InputError(
        f"line {number} names {sum(map(bool, rows[0]))} of the {pattern.width} columns; "
        f"name them all or, if it is a title, {fix}"
    )


def _refuse_data_as_header(
    header: list[str], below: list[list[str]], pattern: RowPattern, has_options: bool
) -> None:
    if pattern.kinds:
        is_data = set(pattern.fits(header).values()) == {True}
    else:
        is_data = all(any(row[i : i + 1] == [name] for row in below) for i, name in enumerate(header))
    if is_data:
        fix = (
            "use --no-header (or --header if they are names)" if has_options else "add a row of column names"
        )
        raise InputError(f"the first row looks like data, not like column names; {fix}")
