"""Dates and times in their usual spellings, as days since 1970."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s?(?:(?P<half>[ap])\.?m\.?)?"
    r"\s?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?"
)
_EITHER_ORDER, *_OTHER_FORMS = (
    re.compile(rf"{_WEEKDAY}{form}(?:[t ,]+{_TIME})?", re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?P<first>\d\d?)[-/.] ?(?P<middle>\d\d?)(?P<mark>[-/.]) ?{_YEAR}",
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>0[1-9]|1[0-2])",
        r"(?P<month>0?[1-9]|1[0-2])/(?P<year>(?:19|20)\d\d)",
        rf"(?:{_DAY}[-/ ])?{_MONTH}(?:[-/]|,? ){_YEAR}",
        rf"{_MONTH}[- ]{_DAY}(?:-|,? ){_YEAR}",
    )
)
_TIME_ALONE = re.compile(_TIME, re.IGNORECASE | re.ASCII)
_FORMS = (_EITHER_ORDER, *_OTHER_FORMS, _TIME_ALONE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_EPOCH, _ONE_DAY = datetime(1970, 1, 1), timedelta(days=1)
_SPREADSHEET_EPOCH = 25_569  # 1970-01-01, as spreadsheets count days


def is_date(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in _FORMS)


def is_time_of_day(cell: str) -> bool:
    return _TIME_ALONE.fullmatch(cell) is not None


def _orders(cell: str) -> list[str]:
    """Returns the orders in which a date such as 01/02/2024 can be read; none for other spellings."""
    if not (match := _EITHER_ORDER.fullmatch(cell)):
        return []
    first, middle, last = (int(match[part]) for part in ("first", "middle", "year"))
    # Nobody writes 24/01/15 for 2024, but some write 24-01-15.
    year_first = match["mark"] == "-" and middle <= 12 and 1 <= last <= 31
    fits = {"dmy": 1 <= first <= 31 and middle <= 12, "mdy": 1 <= first <= 12, "ymd": year_first}
    return [order for order, fitting in fits.items() if fitting]


def date_orders_in(cells: Iterable[str]) -> Iterator[str]:
    """Returns the order of each date that can be read in only one."""
    return (orders[0] for orders in map(_orders, cells) if len(orders) == 1)


def is_ambiguous(cell: str) -> bool:
    return len({parse_date(cell, order) for order in _orders(cell)}) > 1


def from_serial(number: float) -> float | None:
    """Converts a spreadsheet's day number, or Unix seconds or milliseconds, to days since 1970."""
    if 10_000 <= number < 80_000:  # 1927 to 2119
        return number - _SPREADSHEET_EPOCH
    return next((number / unit / 86_400 for unit in (1, 1000) if 1e8 <= number / unit < 5e9), None)


def parse_date(cell: str, order: str) -> float | None:
    """Returns days since 1970, in UTC if the cell has an offset, or None if the calendar has no such date."""
    try:
        if _ISO.fullmatch(cell):  # most dates, and many times faster
            return (datetime.fromisoformat(cell) - _EPOCH) / _ONE_DAY
        match = next(filter(None, (form.fullmatch(cell) for form in _FORMS)), None)
        if match is None:
            return None
        parts = {key: text.lower() for key, text in match.groupdict().items() if text}
        return (_day(parts, order) + _time(parts) - _EPOCH) / _ONE_DAY
    except (ValueError, OverflowError):
        return None


def _day(parts: dict[str, str], order: str) -> datetime:
    year, month, day = parts.get("year", "1970"), parts.get("month", "1"), parts.get("day", "1")
    if "first" in parts:
        by_letter = dict(zip(order, (parts["first"], parts["middle"], year), strict=True))
        year, month, day = (by_letter[letter] for letter in "ymd")
    century = 0 if len(year) > 2 else 1900 if int(year) >= 69 else 2000  # as strptime does
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    return datetime(century + int(year), number, int(day))


def _time(parts: dict[str, str]) -> timedelta:
    hour, minute, zone_hours, zone_minutes = (
        int(parts.get(key, 0)) for key in ("hour", "minute", "zone_hours", "zone_minutes")
    )
    second = float(parts.get("second", "0").replace(",", "."))
    if hour > (12 if "half" in parts else 24) or minute > 59 or second >= 61:
        raise ValueError("no time of day")
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    zone = timedelta(hours=zone_hours, minutes=zone_minutes)
    return timedelta(hours=hour, minutes=minute, seconds=second) + (
        zone if parts.get("sign") == "-" else -zone
    )
