"""How numbers are shown. This is the only place where anything is rounded."""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from markupsafe import Markup

NOTHING = "–"
_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def _special(value: float) -> str:
    return NOTHING if math.isnan(value) else "∞" if value > 0 else "−∞"


def _rounded(value: float, places: int) -> str:
    # Through twelve digits first, so that an exact tie such as 0.01625 rounds up whatever its binary error.
    text = f"{Decimal(f'{value:.12g}').quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP):,f}"
    return text.lstrip("-") if not text.strip("-0.") else text.replace("-", "−")


def scientific(value: float, digits: int = 2) -> str:
    if not math.isfinite(value) or value == 0:
        return "0" if value == 0 else _special(value)
    mantissa, exponent = f"{value:.{digits - 1}e}".replace("-", "−").split("e")
    power = str(int(exponent.replace("−", "-"))).replace("-", "−")
    return Markup("{}\u00a0×\u00a010<sup>{}</sup>").format(mantissa, power)


def fixed(value: float, places: int = 4) -> str:
    if not math.isfinite(value):
        return _special(value)
    return scientific(value, 3) if abs(value) >= 1e9 else _rounded(value, places)


def significant(value: float, digits: int = 3) -> str:
    if not (math.isfinite(value) and 1e-3 <= abs(value) < 1e6):
        return scientific(value, min(digits, 3))
    return _rounded(value, max(0, digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))))


def setting(value: float) -> str:
    """A value from the config or a grid, as short as it can be."""
    if not math.isfinite(value):
        return _special(value)
    if value == 0 or 1e-5 <= abs(value) < 1e9:
        return f"{Decimal(f'{value:.0f}' if abs(value) >= 1e6 else f'{value:.6g}'):,f}".replace("-", "−")
    return scientific(value, len(f"{abs(value):.5e}".partition("e")[0].replace(".", "").rstrip("0")))


def count(value: float) -> str:
    return scientific(value) if value >= 1e7 else fixed(value, 0)


def percent(value: float, places: int = 1) -> str:
    return fixed(100 * value, places) + "%" if math.isfinite(value) else _special(value)


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else fixed(value, 3)


def evidence(value: float) -> str:
    """A number of any kind in the list of findings."""
    return count(value) if float(value).is_integer() else significant(value)


def yes_no(value: float) -> str:
    return "yes" if value else "no"


def places_for(value: float, digits: int = 3) -> int:
    """The decimals that show `value` to `digits` digits: for a column of numbers of about its size."""
    return (
        max(0, min(12, digits - 1 - math.floor(math.log10(abs(value)))))
        if 0 < abs(value) < math.inf
        else digits
    )


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "one seed" and "1,000 seeds"."""
    return (
        f"{_WORDS[number] if number <= 10 else count(number)} {noun if number == 1 else plural or noun + 's'}"
    )


def listed(items: Iterable[Any], most: int = 8) -> Markup:
    """As in "a, b and c". A long list is cut short, and says so."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 2], f"{len(words) - most + 2} more"]
    return Markup(" and ").join([Markup(", ").join(words[:-1]), words[-1]] if len(words) > 1 else words)


_OF_NUMBERS = (scientific, fixed, significant, setting, count, percent, p_value, evidence, yes_no, places_for)
FILTERS = {function.__name__: function for function in (*_OF_NUMBERS, counted, listed)}
