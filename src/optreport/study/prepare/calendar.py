"""From a table's columns to those that models see: a date also gives its hour, weekday and month."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from optreport.arrays import Array

Part = Literal["hour", "weekday", "month"]

PART_LABELS: dict[Part, list[str]] = {
    "hour": [f"{hour:02}:00" for hour in range(24)],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
}
CYCLE_DAYS: dict[Part, float] = {"hour": 1.0, "weekday": 7.0, "month": 365.25}
_FEWEST_CYCLES = 1.5  # in less, a part cannot be told from a trend
_HALF_SECOND = 0.5 / 86_400  # so that rounding cannot put ten o'clock into the hour before


@dataclass(frozen=True)
class Column:
    categories: int = 0  # none for numbers and dates
    calendar: tuple[Part, ...] = ()


def calendar_part(days: Array, part: Part) -> Array:
    """Returns the hour, weekday or month, counted from zero: midnight, Monday, January."""
    moments = np.nan_to_num(days) + _HALF_SECOND
    if part == "month":
        values = np.floor(moments).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
    elif part == "weekday":
        values = np.floor((moments + 3) % 7)  # 1970 began on a Thursday
    else:
        values = np.floor(moments % 1 * 24)
    return np.where(np.isnan(days), np.nan, values)


def useful_parts(days: Array) -> tuple[Part, ...]:
    """Returns the parts that vary and come round again. Dates a month apart have no weekday to speak of."""
    known = np.unique(days[~np.isnan(days)])
    return tuple(
        part
        for part, cycle in CYCLE_DAYS.items()
        if np.ptp(known) >= _FEWEST_CYCLES * cycle
        and np.ptp(calendar_part(known, part)) > 0
        and (part != "weekday" or np.median(np.diff(known)) < 28)
    )


def category_counts(columns: Sequence[Column]) -> list[int]:
    """Returns the number of categories of each column of `with_calendar`, or 0 for numbers."""
    parts = [len(PART_LABELS[part]) for column in columns for part in column.calendar]
    return [column.categories for column in columns] + parts


def with_calendar(values: Array, columns: Sequence[Column]) -> Array:
    parts = [
        calendar_part(values[:, i], part) for i, column in enumerate(columns) for part in column.calendar
    ]
    return np.column_stack([values, *parts]) if parts else values
