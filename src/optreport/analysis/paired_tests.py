"""Internal: tests of whether paired runs differ, and Holm's correction for making several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array

ROUNDING = 1e-12  # a difference below this share of the values is rounding error


@dataclass(frozen=True)
class Test:
    """A two-sided test. Its `lead` is positive if the first side is the better, which here is the lower."""

    name: str | None
    p: float = math.nan
    lead: float = math.nan
    margin: float = math.nan  # half the width of the interval of the mean difference


def differences(first: Array, second: Array) -> Array:
    """Returns first − second, with 0 where they differ only by rounding."""
    gaps = first - second
    return np.where(np.abs(gaps) <= ROUNDING * np.maximum(np.abs(first), np.abs(second)), 0, gaps)


def varies(values: Array, size: float) -> bool:
    """Whether the values differ by more than the rounding error of numbers of this size."""
    return bool(np.ptp(values) > ROUNDING * size)


def t_test(gaps: Array, level: float, test_fraction: float | None) -> Test:
    from scipy.special import stdtr, stdtrit  # scipy.stats takes a second to import

    pairs, mean = len(gaps), float(gaps.mean())
    error = float(gaps.std(ddof=1)) * math.sqrt(_inflation(pairs, test_fraction) / pairs)
    p = 2 * float(stdtr(pairs - 1, -abs(mean) / error))
    margin = error * float(stdtrit(pairs - 1, 1 - level / 2))
    return Test("corrected t-test" if test_fraction else "paired t-test", p, -mean, margin)


def sign_test(wins: int, losses: int, test_fraction: float | None) -> Test:
    """Ties are left out. Overlapping splits count as the fewer independent pairs that they are worth."""
    from scipy.special import betainc

    worth = 1 / _inflation(wins + losses, test_fraction)
    more, fewer = worth * max(wins, losses), worth * min(wins, losses)
    # This is the binomial tail, in the form that also takes counts that are not whole.
    p = min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more else 1.0
    return Test("corrected sign test" if test_fraction else "sign test", p, wins - losses)


def _inflation(pairs: int, test_fraction: float | None) -> float:
    """How many times the overlap of splits raises the variance of a mean (Nadeau and Bengio, 2003)."""
    return 1 + pairs * test_fraction / (1 - test_fraction) if test_fraction else 1


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusts p-values for being several. A test that could not be made counts among them, and stays NaN."""
    adjusted, highest = list(p_values), 0.0
    order = sorted((i for i, p in enumerate(p_values) if not math.isnan(p)), key=p_values.__getitem__)
    for rank, index in enumerate(order):
        adjusted[index] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[index]))
    return adjusted
