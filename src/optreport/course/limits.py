"""What the report's words mean in numbers. Findings compare their evidence with these limits."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

CONVERGED = 0.001  # "converged": less than this share of the possible decrease of a loss is left
SAME_PARAMETERS = 5e-5  # two numbers this close are equal at the four decimals shown
SAME_OBJECTIVE = 1e-4  # "the same loss": the relative difference is at most this
NEAR = 0.05  # "near": the relative difference is at most this
SAME_BOUNDARY = 0.01  # "the same classifier": less than this share of the test rows is classified differently
DOMINATED = 0.25  # "a few seeds dominate": leaving out the highest tenth lowers a mean by this share
CLEARLY = 1.5  # "clearly larger": at least this many times as large
ROUGHLY = 0.2  # "roughly in proportion": the slope on logarithmic axes is this near 1
STANDARD_ERRORS = 2  # "within sampling error": a difference is at most this many standard errors
ROUNDING = 1e-12  # a loss or a difference below this is rounding noise


def error_noise(error: float, *sizes: int) -> float:
    """How far sampling alone moves an error rate measured on one sample, or the gap between two."""
    return STANDARD_ERRORS * math.sqrt(error * (1 - error) * sum(1 / size for size in sizes))


def gap_noise(first: float, first_rows: int, second: float, second_rows: int) -> float:
    """How far sampling alone sets two measured error rates apart, if their true rates are equal."""
    pooled = (first * first_rows + second * second_rows) / (first_rows + second_rows)
    return error_noise(pooled, first_rows, second_rows)


def mse_noise(mse: float, *sizes: int) -> float:
    """How far sampling alone moves an MSE. With Gaussian residuals each term has the variance 2·mse²."""
    return STANDARD_ERRORS * mse * math.sqrt(2 * sum(1 / size for size in sizes))


def ratio(top: float, bottom: float) -> float:
    """A quotient that a zero or missing denominator does not break."""
    return top / bottom if bottom else math.inf if top > 0 else math.nan


def in_proportion(steps: Sequence[float], condition_numbers: Sequence[float]) -> bool:
    """Whether the steps rise whenever the condition number does, and roughly in proportion to it."""
    runs = sorted(zip(condition_numbers, steps, strict=True))
    if len(runs) < 2 or not 10 * runs[0][0] < runs[-1][0] < math.inf:
        return False  # less than a decade shows no law
    counts = [0, *(count for _, count in runs), math.inf]
    if not all(earlier < later for earlier, later in pairwise(counts)):
        return False
    slope, _ = np.polyfit(np.log(condition_numbers), np.log(steps), deg=1)
    return bool(abs(slope - 1) <= ROUGHLY)
