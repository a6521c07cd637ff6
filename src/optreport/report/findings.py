"""Findings: the named tests that decide which sentences a report may print.

A template states a result only inside `{% if finding(name, value, comparison, limit) %}`. The comparison that
decides is also the evidence that is recorded, so the two cannot drift apart.
"""

import math
import operator
from types import SimpleNamespace

from optreport.rows import Rows

# What the reports' words mean in numbers.
LIMITS = SimpleNamespace(
    converged=0.001,  # of the possible decrease of a loss is left
    levelled_off=0.01,  # of it is the loss's range over the last fifth of a run
    same_parameters=5e-5,  # apart: equal at the four decimals shown
    same_objective=1e-4,  # apart, relatively
    near=0.05,  # apart, relatively
    standard_errors=2,  # within which a difference is put down to sampling
    same_boundary=0.01,  # of the test rows are classified differently
    dominated=0.25,  # of a mean goes when the highest tenth of the seeds is left out
    clearly=1.5,  # times as large
    significance=0.05,
)

_COMPARISONS = {"<": operator.lt, "≤": operator.le, "=": operator.eq, "≥": operator.ge, ">": operator.gt}


class Findings:
    def __init__(self, source: str = "") -> None:
        self.rows = Rows(columns=("finding", "value", "comparison", "limit", "holds"), source=source)

    def test(self, name: str, value: float, comparison: str, limit: float) -> bool:
        if self.rows.where(finding=name):
            raise ValueError(f"two findings are called “{name}”")
        holds = bool(_COMPARISONS[comparison](value, limit))
        self.rows.append(
            {"finding": name, "value": value, "comparison": comparison, "limit": limit, "holds": holds}
        )
        return holds

    def holds(self, name: str) -> bool:
        """The outcome of a finding that was tested earlier."""
        for row in self.rows.where(finding=name):
            return row["holds"]
        raise KeyError(f"no finding is called “{name}”")


def error_noise(error: float, *sizes: int) -> float:
    """How far sampling alone moves an error rate measured on one sample, or the gap between two."""
    return LIMITS.standard_errors * math.sqrt(error * (1 - error) * sum(1 / size for size in sizes))


def mse_noise(mse: float, *sizes: int) -> float:
    """The same for a mean squared error, whose Gaussian residuals give each term a variance of 2·mse²."""
    return LIMITS.standard_errors * mse * math.sqrt(2 * sum(1 / size for size in sizes))


def ratio(top: float, bottom: float) -> float:
    """A quotient that a zero or missing denominator does not break."""
    return top / bottom if bottom else math.inf if top > 0 else math.nan
