"""What each column of a user's table is: numbers, categories, dates, or something to leave out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array
from optreport.errors import InputError
from optreport.reader import cells, dates
from optreport.reader.cells import MissingKeys
from optreport.reader.labels import EMPTY_LEVEL, encode, find_levels, missing_texts
from optreport.reader.table import AmbiguousDates, Table
from optreport.study.prepare import identifiers
from optreport.study.prepare.records import Exclusion, Kind

_INSPECTED = 500  # cells
_FEWEST_WITH_UNIT = 10  # distinct values, below which "2 rooms" or "1st" is a category
_DATE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?<!to.)(?:date|datetime|timestamp)$|^date[\W_]|^day$|ed_(?:at|on)$)|[a-z](?<!To)Date$"
)
_CODE_WITH_LETTERS = re.compile(r"\d+[A-Z]{4,}|(?:19|20)\d\d[A-Za-z]+")  # such as 17FAIL, 2013b or 1990s
_PADDED = re.compile(r"\x000[0-9]+(?=\x00)")
_OTHERWISE = "or name the column in --categorical or --drop"


@dataclass(frozen=True)
class Feature:
    name: str
    categories: list[str] | None  # None for numbers and dates
    dates: bool = False

    @property
    def kind(self) -> Kind:
        if self.categories is not None:
            return "categories"
        return "dates" if self.dates else "numbers"


def read_feature(table: Table, feature: Feature) -> Array:
    index = table.find(feature.name)
    if feature.categories is not None:
        return encode(table.cells(index), feature.categories, table.missing_keys)
    return table.dates(index) if feature.dates else table.numbers(index)


def missing_count(table: Table, feature: Feature) -> int:
    if feature.categories is None:
        return int(np.isnan(read_feature(table, feature)).sum())
    return missing_texts(table.columns[table.find(feature.name)], table.missing_keys).total()


def _sample(column: Sequence[str], missing_keys: MissingKeys) -> Counter[str]:
    """Returns the counts of some of the values that are present, taken from all along the column."""
    for step in (len(column) // _INSPECTED + 1, 1):
        counts = Counter(column[::step])
        present = Counter({text: n for text, n in counts.items() if not cells.is_missing(text, missing_keys)})
        if present.total() >= _INSPECTED / 10:
            break
    return present


def holds_numbers(column: Sequence[str], missing_keys: MissingKeys = None) -> bool:
    """Tells whether the column is meant as numbers, though some of its cells may not be."""
    counts = _sample(column, missing_keys)
    numeric = [count for text, count in counts.items() if cells.is_number(text)]
    # A word for "missing" can outnumber the numbers, but is still one word among many values.
    return bool(numeric) and (
        2 * sum(numeric) >= counts.total() or len(numeric) >= 5 * (len(counts) - len(numeric))
    )


def _said_numeric(table: Table, index: int) -> bool:
    return index in table.find_all(table.options.numeric)


def padded_code(table: Table, index: int, column: Sequence[str]) -> str | None:
    """Returns a cell such as 01002, if the column holds such codes.

    One 07 among many plain 7s is only a slip.
    """
    padded = [text[1:] for text in _PADDED.findall("\0".join(["", *column, ""]))]
    if not padded or _said_numeric(table, index) or any(cells.decimal_marks_in(set(column))):
        return None
    width = min(map(len, padded))
    return padded[0] if len(padded) >= sum(len(text) < width and text.isdigit() for text in column) else None


def _holds_dates(table: Table, index: int, column: Sequence[str]) -> bool:
    counts = _sample(column, table.missing_keys)
    if not counts or _said_numeric(table, index):
        return False
    if holds_numbers(column, table.missing_keys):
        # As 20240131, or as a count of days or seconds under a telling name.
        numbers = (cells.parse_number(text.replace(",", "."), ".") for text in counts)
        return all(map(dates.is_date, counts)) or bool(
            _DATE_NAME.search(table.names[index]) and all(n and dates.from_serial(n) for n in numbers)
        )
    return 2 * sum(count for text, count in counts.items() if dates.is_date(text)) > counts.total()


def read_times(table: Table, index: int) -> tuple[Array, bool]:
    """Returns a column that orders the rows in time, and whether it holds dates rather than plain numbers."""
    column = table.cells(index)
    if _holds_dates(table, index, column):
        return table.dates(index), True
    if not holds_numbers(column, table.missing_keys):
        table.fail(
            f"column “{table.names[index]}” holds neither dates nor numbers, so it gives no order in time"
        )
    return table.numbers(index), False


def interpret(
    table: Table, index: int, distinct_rows: int, categorical: bool, insist: bool
) -> tuple[Feature, Array] | Exclusion:
    """Returns a feature with its values, or the reason to leave the column out.

    With `insist`, only a constant column is left out.
    """
    name, column = table.names[index], table.cells(index)
    if index == 0 and table.has_row_names and not (categorical or insist):
        return Exclusion.ROW_NAMES
    if not categorical and _holds_dates(table, index, column):
        return _as_dates(table, index, column, insist)
    padded = padded_code(table, index, column) is not None
    if not (categorical or padded) and holds_numbers(column, table.missing_keys):
        numbers = table.numbers(index, f"correct it, {_OTHERWISE}")
        if np.isnan(numbers).all():
            return Exclusion.EMPTY
        if np.nanmin(numbers) < np.nanmax(numbers):
            reason = (
                None if insist else identifiers.among_numbers(name, numbers, distinct_rows, table.lines[-1])
            )
            return reason or (Feature(name, None), numbers)

    levels, missing = find_levels(column, table.missing_keys), missing_texts(column, table.missing_keys)
    # One label and enough gaps are two categories, as with a box that is ticked or left empty.
    if len(levels) < 2 and not (levels and 1 < missing.total() < len(column) - 1):
        return Exclusion.CONSTANT if levels else Exclusion.EMPTY
    if not categorical:
        refuse_units(table, name, levels, _OTHERWISE)
        present = min(distinct_rows, len(column) - missing.total())
        if (
            not insist
            and len(levels) > 1
            and (reason := identifiers.among_labels(name, levels, present, padded))
        ):
            return reason
    levels += [text or EMPTY_LEVEL for text, _ in missing.most_common(1)]
    return Feature(name, levels), encode(column, levels, table.missing_keys)


def _as_dates(
    table: Table, index: int, column: Sequence[str], insist: bool
) -> tuple[Feature, Array] | Exclusion:
    if not insist and all(map(dates.is_time_of_day, _sample(column, table.missing_keys))):
        return Exclusion.TIMES_OF_DAY
    try:
        days = table.dates(index)
    except InputError as error:
        if insist:
            raise
        return Exclusion.AMBIGUOUS_DATES if isinstance(error, AmbiguousDates) else Exclusion.UNREADABLE_DATES
    return (
        (Feature(table.names[index], None, dates=True), days)
        if np.nanmin(days) < np.nanmax(days)
        else Exclusion.CONSTANT
    )


def refuse_units(table: Table, name: str, levels: list[str], alternative: str) -> None:
    """Stops at amounts such as "5 kg", which would lose their order as categories."""
    texts = [text for text in levels[:_INSPECTED] if not _CODE_WITH_LETTERS.fullmatch(text)]
    units = Counter(match[1] for text in texts if (match := cells.NUMBER_WITH_UNIT.fullmatch(text)))
    for unit, count in units.most_common(1):
        if count >= _FEWEST_WITH_UNIT and 2 * count > min(len(levels), _INSPECTED):
            table.fail(f"column “{name}” holds numbers followed by “{unit}”; remove the unit, {alternative}")
