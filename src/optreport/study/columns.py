"""What each column of a user's table is: numbers, categories, or something to leave out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array
from optreport.data import cells
from optreport.data.labels import UNTICKED, encode, find_levels
from optreport.data.table import Table

NEARLY_UNIQUE = 0.9
_INSPECTED = 2000  # distinct values
_FEWEST_WITH_UNIT = 10  # distinct values, below which "2 rooms" or "1st" is a category
_FEWEST_COUNTED = 25  # rows, below which 1, 2, 3, … may as well be hours or months
_DATE_NAME = re.compile(r"(?:^|[\W_])(?<!to.)(?:date|timestamp)$", re.IGNORECASE)
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|serial|key|uuid|no|nr)[\W_]*$|^(?:id[\W_]|unnamed|index$|row))|[a-z]I[Dd]$"
)


@dataclass(frozen=True)
class Feature:
    name: str
    categories: list[str] | None  # None for numbers


def read_feature(table: Table, feature: Feature) -> Array:
    index = table.find(feature.name)
    return (
        table.numbers(index)
        if feature.categories is None
        else encode(table.columns[index], feature.categories)
    )


def _sample(column: Sequence[str]) -> Counter[str]:
    """The counts of some of the values that are present, taken from all along the column."""
    present = [text for text in column[:: len(column) // _INSPECTED + 1] if not cells.is_missing(text)]
    return Counter(present or [text for text in column if not cells.is_missing(text)])


def holds_numbers(column: Sequence[str]) -> bool:
    """Whether the column is meant as numbers, though some of its cells may not be."""
    counts = _sample(column)
    numeric = [count for text, count in counts.items() if cells.is_number(text)]
    # A word for "missing" can outnumber the numbers, but is still one word among many values.
    return bool(numeric) and (
        2 * sum(numeric) >= counts.total() or len(numeric) >= 5 * (len(counts) - len(numeric))
    )


def _holds_dates(column: Sequence[str]) -> bool:
    counts = _sample(column)
    dates = sum(count for text, count in counts.items() if cells.is_date(text))
    return 2 * dates > counts.total() or (bool(counts) and all(map(cells.COMPACT_DATE.fullmatch, counts)))


def _is_serial(name: str, numbers: Array, distinct_rows: int, last_line: int) -> bool:
    """Nearly unique whole numbers that count the rows, or that stand under a name such as "id"."""
    known = numbers[~np.isnan(numbers)]
    distinct = np.array(list(dict.fromkeys(known.tolist())))
    if np.any(known % 1) or len(distinct) < NEARLY_UNIQUE * distinct_rows:
        return False
    if _IDENTIFIER_NAME.search(name):
        return True
    # Rows without a target leave gaps in the numbering, but not in the file's lines.
    first, span, spare_lines = distinct.min(), np.ptp(distinct) + 1, last_line - len(distinct)
    ascending = np.all(np.diff(distinct) > 0) and span <= 2 * len(distinct)
    # A run such as 20, 21, … or 1950, 1951, … is more likely a dose or a year than a count from 1 or 1001.
    starts_a_count = 0 <= first % 100 <= spare_lines and not 1500 <= first <= 2100
    return bool(
        len(distinct) >= _FEWEST_COUNTED
        and (starts_a_count or first > 10_000)
        and (span <= last_line or ascending)
    )


def interpret(
    table: Table, index: int, distinct_rows: int, categorical: bool, insist: bool
) -> tuple[Feature, Array] | str:
    """A feature with its values, or why the column is left out. With `insist`, only a constant one is."""
    name, column = table.names[index], table.columns[index]
    if not (categorical or insist) and _holds_dates(column):
        return "dates or times"
    if not categorical and holds_numbers(column):
        numbers = table.numbers(index, "correct it, or name the column in --categorical or --drop")
        if np.nanmin(numbers) < np.nanmax(numbers):
            days_or_seconds = np.nanmin(numbers) > 10_000 and not np.nansum(numbers % 1)
            if not insist and days_or_seconds and _DATE_NAME.search(name):
                return "dates or times"
            if not insist and _is_serial(name, numbers, distinct_rows, table.lines[-1]):
                return "serial numbers"
            return Feature(name, None), numbers

    levels = find_levels(column)
    if len(levels) == 1 and 1 < column.count("") < len(column) - 1:  # a box that is ticked or left empty
        levels.append(UNTICKED)
    if len(levels) < 2:
        return "constant" if levels else "empty"
    codes = encode(column, levels)
    if not categorical:
        refuse_units(table, name, levels, "or name the column in --categorical or --drop")
        present = min(distinct_rows, int(np.count_nonzero(~np.isnan(codes))))
        if not insist and len(levels) >= NEARLY_UNIQUE * present:
            return "nearly unique text"
    return Feature(name, levels), codes


def refuse_units(table: Table, name: str, levels: list[str], alternative: str) -> None:
    matches = [match for text in levels[:_INSPECTED] if (match := cells.NUMBER_WITH_UNIT.fullmatch(text))]
    unit, count = (Counter(match[1] for match in matches).most_common(1) or [("", 0)])[0]
    if count >= _FEWEST_WITH_UNIT and 2 * count > min(len(levels), _INSPECTED):
        table.fail(f"column “{name}” holds numbers followed by “{unit}”; remove the unit, {alternative}")
