"""A whole column of cells as numbers or dates."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from optreport.arrays import Array
from optreport.reader import limits
from optreport.reader.cells import MISSING, MissingKeys, is_missing, is_number, parse_number
from optreport.reader.dates import from_serial, is_date, parse_date

_AS_NAN = {spelling: "nan" for text in MISSING for spelling in (text, text.upper(), "NaN")}


class BadCell(Exception):
    """A cell cannot be converted. It `may_mean_missing` if it is nothing like a number or a date."""

    def __init__(self, text: str, problem: str, may_mean_missing: bool = False) -> None:
        self.text, self.problem, self.may_mean_missing = text, problem, may_mean_missing


def _plain_numbers(column: Sequence[str], mark: str) -> Array | None:
    """Returns the numbers, if `float` can read them all: most columns, and several times faster."""
    present = "".join([text for text in column if text not in _AS_NAN])
    if present.encode().translate(None, b"0123456789+-eE" + mark.encode()):
        return None
    texts = map(_AS_NAN.get, column, column if mark == "." else (text.replace(",", ".") for text in column))
    try:
        values = np.fromiter(map(float, texts), float, len(column))
    except ValueError:
        return None
    return None if np.any(np.abs(values) > limits.LARGEST_NUMBER) else values


def _each(column: Sequence[str], missing_keys: MissingKeys, read: Callable[[str], float]) -> Array:
    values = {
        text: math.nan if is_missing(text, missing_keys) else read(text) for text in dict.fromkeys(column)
    }
    return np.fromiter(map(values.__getitem__, column), float, len(column))


def to_numbers(column: Sequence[str], mark: str, missing_keys: MissingKeys) -> Array:
    def read(text: str) -> float:
        value = parse_number(text, mark)
        if value is None and is_number(text):
            raise BadCell(text, f"does not have this column's decimal mark “{mark}”")
        if value is None:
            raise BadCell(text, "is not a number", may_mean_missing=True)
        if abs(value) > limits.LARGEST_NUMBER:
            raise BadCell(text, "is too large")
        return value

    values = _plain_numbers(column, mark)
    if values is None:
        values = _each(column, missing_keys, read)
    for key in missing_keys or ():  # by value, so that -999 stands for -999.000 too
        code = parse_number(key, mark)
        values[values == (parse_number(key, ".") if code is None else code)] = math.nan
    return values


def to_dates(column: Sequence[str], order: str, missing_keys: MissingKeys) -> Array:
    def read(text: str) -> float:
        value = parse_date(text, order)
        if value is None and (number := parse_number(text.replace(",", "."), ".")):
            value = from_serial(number)
        if value is None and is_date(text):
            raise BadCell(text, "is not a date of the calendar")
        if value is None:
            raise BadCell(text, "is not a date", may_mean_missing=True)
        return value

    return _each(column, missing_keys, read)
