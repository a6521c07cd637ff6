"""Columns that name rows, or things that recur in a few rows, and say nothing about them."""

import re
from collections.abc import Sequence

import numpy as np

from optreport.arrays import Array
from optreport.study.prepare.records import Exclusion

NEARLY_UNIQUE = 0.9
MOSTLY_UNIQUE = 0.5
_FEWEST_COUNTED = 25  # rows, below which 1, 2, 3, … may as well be hours or months
_FEWEST_DIGITS = 7
_WORDS_IN_ID = "ACID|AID|BID|COVID|FLUID|GRID|KID|LIPID|MID|PAID|SOLID|VALID"
_SURE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|identifier|serial|uuid|guid)[\W_]*$|^id[\W_])|[a-z]I[Dd]$"
    rf"|^(?!(?:{_WORDS_IN_ID})$)[A-Z]{{1,3}}ID$"
    r"|(?i:^(?:p|u|user|customer|client|patient|subject|order|product|item|case|record)id$)"
    r"|(?i:(?:account|customer|invoice|order|parcel|patient|phone|policy|serial|ticket)[\W_]?(?:number|num|no)$)"
)
_LIKELY_NAME = re.compile(r"(?:^|[\W_])(?:key|no|nr)[\W_]*$|^(?:unnamed|index$|row)", re.IGNORECASE)
_CODE = re.compile(r"\S*\d\S*")


def _distinct_whole(numbers: Array) -> Array:
    """Returns the distinct numbers in the order in which they first occur; none if any has a fraction."""
    known = numbers[~np.isnan(numbers)]
    if np.any(known % 1):
        return known[:0]
    return known[np.sort(np.unique(known, return_index=True)[1])]


def among_numbers(name: str, numbers: Array, distinct_rows: int, last_line: int) -> Exclusion | None:
    """Excludes whole numbers that count the rows, or that stand under a name such as "id"."""
    distinct = _distinct_whole(numbers)
    if len(distinct) < NEARLY_UNIQUE * distinct_rows:
        return (
            Exclusion.REPEATED
            if len(distinct) >= MOSTLY_UNIQUE * distinct_rows and _SURE_NAME.search(name)
            else None
        )
    if _SURE_NAME.search(name) or _LIKELY_NAME.search(name):
        return Exclusion.SERIAL
    # Rows without a target leave gaps in the numbering, but not in the file's lines.
    first, span, spare_lines = distinct.min(), np.ptp(distinct) + 1, last_line - len(distinct)
    ascending = np.all(np.diff(distinct) > 0) and span <= 2 * len(distinct)
    # A run such as 20, 21, … or 1950, 1951, … is more likely a dose or a year than a count from 1 or 1001.
    starts_a_count = 0 <= first % 100 <= spare_lines and not 1500 <= first <= 2100
    counts = len(distinct) >= _FEWEST_COUNTED and (starts_a_count or first > 10_000)
    return Exclusion.SERIAL if counts and (span <= last_line or ascending) else None


def among_labels(name: str, levels: Sequence[str], rows: int, padded: bool) -> Exclusion | None:
    """Returns the reason to leave out labels of which few or none repeat."""
    if len(levels) >= NEARLY_UNIQUE * rows:
        return Exclusion.UNIQUE_CODES if padded else Exclusion.UNIQUE_TEXT
    if len(levels) < max(_FEWEST_COUNTED, MOSTLY_UNIQUE * rows):
        return None
    return Exclusion.REPEATED if _SURE_NAME.search(name) or all(map(_CODE.fullmatch, levels)) else None


def may_identify(name: str, numbers: Array) -> bool:
    """Tells whether amounts have an identifier's name, or its many and equal digits."""
    distinct = _distinct_whole(numbers)
    if len(distinct) < 3:
        return False
    digits = {len(f"{number:.0f}") for number in (distinct.min(), distinct.max())}
    alike = len(digits) == 1 and min(digits) >= _FEWEST_DIGITS and np.any(distinct % 10)
    return bool(_SURE_NAME.search(name) or (alike and len(distinct) >= MOSTLY_UNIQUE * len(numbers)))
