"""What the text of a cell means: missing, a number or a label."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

MissingKeys = frozenset[str] | None  # the keys of the texts that the user listed as missing, if any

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
_FROM_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
_EITHER_MARK = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WHOLE = re.compile(r"(?:\+|(-))?(0|[1-9]\d*)(?:[.,]0{1,2})?")
TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)
NUMBER_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?([^\d\s.,:/-][^\d]{0,9})")


def is_missing(cell: str, missing_keys: MissingKeys = None) -> bool:
    """Tells whether a cell among numbers or dates is missing. There the usual texts can mean nothing else."""
    return cell.casefold() in MISSING or (missing_keys is not None and label_key(cell) in missing_keys)


def _match(cell: str, decimal: str) -> re.Match[str] | None:
    if not cell.isascii():
        cell = cell.translate(_FROM_FULL_WIDTH)
    # Accounts write −1.50 as (1.50) or 1.50-. A bare (1) or 18- is more likely a footnote or a range.
    if cell.endswith((")", "-")) and not cell.strip("()-").isdigit():
        cell = "-" + (cell[1:-1] if cell[0] + cell[-1] == "()" else cell.removesuffix("-"))
    return _NUMBER[decimal].fullmatch(cell)


def parse_number(cell: str, decimal: str) -> float | None:
    """Returns the number, read with this decimal mark; None if the cell is not one. 5% is 0.05."""
    if decimal == "." and _PLAIN.fullmatch(cell):  # nearly every cell, and several times faster
        return float(cell)
    match = _match(cell, decimal)
    if match is None:
        return None
    sign, digits, suffix = match.groups()
    value = float(digits.translate(_TO_PLAIN[decimal]))
    return (value if sign in ("", "+") else -value) / (100 if suffix == "%" else 1)


def is_number(cell: str) -> bool:
    return any(_match(cell, mark) for mark in _NUMBER)


def decimal_marks_in(cells: Iterable[str]) -> Iterator[str]:
    """Returns the mark of each cell that can be read with only one: "," for 1,5 but nothing for 1,500."""
    for cell in cells:
        if ("." in cell or "," in cell) and not _EITHER_MARK.fullmatch(cell):
            marks = [mark for mark in _NUMBER if _match(cell, mark)]
            if len(marks) == 1:
                yield marks[0]


def normalise(text: str) -> str:
    """Makes names and labels equal if they differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def label_key(cell: str, missing_keys: MissingKeys = None) -> str:
    """Returns the text by which labels are compared, or "" for a missing one.

    It goes further than `normalise`: 1 and 1.0 are one label, as are "yes" and "yes.".
    """
    # A lone dash stands for a missing number, but may be a real label, as in +/−.
    if missing_keys is None and cell.casefold() in MISSING and cell not in ("-", "–"):
        return ""
    if whole := _WHOLE.fullmatch(cell):
        key = (whole[1] or "") + whole[2]
    else:
        key = normalise(unicodedata.normalize("NFKC", cell)).removesuffix(".").removesuffix(" 00:00:00")
    return "" if missing_keys and key in missing_keys else key


def missing_keys_of(texts: Iterable[str] | None) -> MissingKeys:
    return None if texts is None else frozenset(label_key(text, frozenset()) for text in texts)
