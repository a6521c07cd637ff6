"""What the text of a cell means: missing, a number, a date or a label."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "-", "–", "—", "."})

_SPACING = " '’\u00a0\u202f"  # between thousands, whatever the decimal mark
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹])"


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACING}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?"
    return re.compile(rf"([-+−]?)(?:{_CURRENCY}\s?)?(-?{digits})(?:\s?(%|{_CURRENCY}))?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_TO_PLAIN = {
    ".": str.maketrans("", "", "," + _SPACING),
    ",": str.maketrans(",", ".", "." + _SPACING),
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s?(?:[ap]m)?\s?(?:z|utc|[-+]\d\d:?\d\d)?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d|\d{4})",
    r"(?:19|20)\d\d-[01]\d",
    rf"(?:{_DAY}[- ])?{_MONTH}[- ](?:{_DAY},? )?\d{{2,4}}",
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATE = re.compile(rf"(?:{_WEEKDAY})?(?:{'|'.join(_DAYS)})(?:[t ,]+{_TIME})?|{_TIME}", re.IGNORECASE)
COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)
NUMBER_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?([^\d\s.,:/-][^\d]{0,9})")


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def parse_number(cell: str, decimal: str) -> float | None:
    """The number, read with this decimal mark; None if the cell is not one. 5% is 0.05."""
    if decimal == "." and _PLAIN.fullmatch(cell):  # nearly every cell, and several times faster
        return float(cell)
    match = _NUMBER[decimal].fullmatch(cell)
    if match is None:
        return None
    sign, digits, suffix = match.groups()
    value = float(digits.translate(_TO_PLAIN[decimal]))
    return (value if sign in ("", "+") else -value) / (100 if suffix == "%" else 1)


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell can only be read with: "," for 1,5 but nothing for 1,500."""
    readings = ([mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)] for cell in cells)
    return {marks[0] for marks in readings if len(marks) == 1}


def fold(text: str) -> str:
    """The same for names and labels that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def label_key(cell: str) -> str:
    """Like `fold`; but 1 and 1.0 are one label, as are "yes" and "yes.". Missing is the empty text."""
    # A lone dash or point stands for a missing number, but may be a real label, as in +/−.
    if is_missing(cell) and cell not in ("-", "–"):
        return ""
    whole = re.fullmatch(r"(?:\+|(-))?(0|[1-9]\d*)(?:[.,]0{1,2})?", cell)
    return (
        (whole[1] or "") + whole[2] if whole else fold(unicodedata.normalize("NFKC", cell)).removesuffix(".")
    )
