"""How numbers are shown, as plain text. This is the only place where anything is rounded."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from typing import Any

NOTHING = "–"
PLUS_MINUS = "\u00a0±\u00a0"
TIMES_TEN = "\u00a0×\u00a010"
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")
POWER = re.compile(f"(?<={TIMES_TEN})([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)")

Format = Callable[[float], str]
_WIDE = Context(prec=400)


def _special(value: float) -> str:
    return NOTHING if math.isnan(value) else "∞" if value > 0 else "−∞"


def _rounded(value: float, places: int) -> str:
    # Through twelve digits first, so that an exact tie such as 0.01625 rounds up whatever its binary error.
    digits = f"{value:.12g}" if abs(value) * 10.0**places < 1e11 else repr(float(value))
    text = f"{Decimal(digits).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, _WIDE):,f}"
    return text.lstrip("-") if not text.strip("-0.") else text.replace("-", "−")


def _to_digits(value: float, digits: int) -> Decimal:
    """Rounds to significant digits, and breaks a tie as `_rounded` does."""
    return Context(digits, rounding=ROUND_HALF_UP).create_decimal(f"{value:.{max(12, digits)}g}")


def scientific(value: float, digits: int = 2) -> str:
    if not math.isfinite(value) or value == 0:
        return "0" if value == 0 else _special(value)
    mantissa, exponent = f"{_to_digits(value, digits):.{digits - 1}e}".split("e")
    return mantissa.replace("-", "−") + TIMES_TEN + str(int(exponent)).translate(RAISED)


def fixed(value: float, places: int = 4) -> str:
    if not math.isfinite(value):
        return _special(value)
    return scientific(value, 3) if abs(value) >= 1e9 else _rounded(value, places)


def significant(value: float, digits: int = 3) -> str:
    if not (math.isfinite(value) and 1e-3 <= abs(value) < 1e6):
        return scientific(value, min(digits, 3))
    return _rounded(value, places_for(float(_to_digits(value, digits)), digits))


def digits_of(value: float) -> int:
    """The significant digits that a value needs, up to six."""
    return len(f"{abs(value):.5e}".partition("e")[0].replace(".", "").rstrip("0")) or 1


def setting(value: float) -> str:
    """A value from the config or a grid, as short as it can be."""
    if not math.isfinite(value):
        return _special(value)
    if value == 0 or 1e-5 <= abs(value) < 1e9:
        return f"{Decimal(f'{value:.0f}' if abs(value) >= 1e6 else f'{value:.6g}'):,f}".replace("-", "−")
    return scientific(value, digits_of(value))


def count(value: float) -> str:
    return scientific(value) if value >= 1e7 else fixed(value, 0)


def percent(value: float, places: int = 1) -> str:
    return fixed(100 * value, places) + "%" if math.isfinite(value) else _special(value)


def p_value(value: float, sign: bool = False) -> str:
    """With `sign`, it starts with its own = or <, to follow a bare *p*."""
    if value < 0.001:
        return "<\u00a00.001"
    return "=\u00a0" + fixed(value, 3) if sign else fixed(value, 3)


def yes_no(value: float) -> str:
    return "yes" if value else "no"


def places_for(value: float, digits: int = 3) -> int:
    """The decimals that show `value` to `digits` digits: for a column of numbers of about its size."""
    if not 0 < abs(value) < math.inf:
        return digits
    return max(0, min(12, digits - 1 - math.floor(math.log10(abs(value)))))


def _is_short(value: float, digits: int) -> bool:
    return math.isclose(float(f"{value:.{digits}g}"), value, rel_tol=1e-12)


def default(value: float) -> str:
    """Whole numbers in full, where 2024 may be a year; what was typed as it was; the rest to three digits."""
    if isinstance(value, int):
        return (f"{value:,}" if abs(value) >= 10_000 else f"{value:d}").replace("-", "−")
    return setting(value) if _is_short(value, 4) else significant(value)


def _sizes(values: Iterable[Any]) -> list[float]:
    return sorted(abs(value) for value in values if value and math.isfinite(value))


def for_column(values: Sequence[Any], stds: Sequence[Any] = (), places: int | None = None) -> Format:
    """One notation for all the values, with the digits that the smallest, or the deviations, call for."""
    sizes, spreads = _sizes(values), _sizes(stds)
    if not stds and all(size % 1 == 0 and size < 1e15 for size in sizes):
        whole = partial(fixed, places=0) if sizes and 10_000 <= sizes[-1] < 1e9 else default
        return lambda value: whole(int(value)) if math.isfinite(value) else _special(value)
    is_grid = not stds and all(_is_short(size, 2) for size in sizes)
    if is_grid and (sizes[-1] >= 3 * sizes[0] or len(set(sizes)) == 1):
        return setting
    if not sizes or (places is not None and sizes[-1] < 1e9):
        return partial(fixed, places=places or 0)
    typical = sizes[len(sizes) // 2]
    if sizes[-1] >= 1e7 or typical < 1e-3 or sizes[0] < 1e-4 * min(1, sizes[-1]):
        return partial(scientific, digits=3 if sizes[-1] < 100 * sizes[0] else 2)
    places = max(places_for(typical, 3), places_for(sizes[0], 2))
    if spreads:
        places = max(places, min(places_for(spreads[len(spreads) // 2], 2), places_for(typical, 5)))
    else:  # no zeros that only pad, and enough digits to tell near values apart
        places += len({round(size, places) for size in sizes}) < len({round(s, places + 1) for s in sizes})
        places = next(p for p in range(places + 1) if p == places or all(round(s, p) == s for s in sizes))
    return partial(fixed, places=places)


def with_spread(shown: Format, mean: float, std: float) -> str:
    """One seed has no deviation."""
    return shown(mean) + (PLUS_MINUS + shown(std) if math.isfinite(mean) and not math.isnan(std) else "")


def with_brackets(shown: Format, centre: float, low: float | None, high: float | None) -> str:
    """One seed has no interval."""
    if low is None or high is None or math.isnan(low + high) or math.isinf(centre):
        return shown(centre)
    return f"{shown(centre)} [{shown(low)}, {shown(high)}]"


FORMATS: dict[str, Callable[..., str]] = {
    function.__name__: function
    for function in (scientific, fixed, significant, setting, count, percent, p_value, yes_no)
}
