"""What every solver takes and returns."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from optreport.arrays import Array

DIVERGENCE_FACTOR = 10


class Status(StrEnum):
    CONVERGED = "converged"  # the tolerance was met
    COMPLETED = "completed"  # a fixed number of steps was asked for and taken
    BUDGET_SPENT = "budget spent"  # a tolerance was asked for and not met
    DIVERGED = "diverged"  # the objective is not finite, or ends above ten times its start


@dataclass(frozen=True)
class Stopping:
    """Stop after `max_iterations` steps, or at the first check that meets `tolerance`."""

    max_iterations: int
    tolerance: float | None = None
    check_every: int = 10


@dataclass(frozen=True)
class History:
    """The objective at each recorded step, and the residual or gap where the solver has one."""

    steps: Array
    objective: Array
    residual: Array | None = None


@dataclass(frozen=True)
class Fit:
    """`residual` is what the tolerance is compared with: a gradient norm or a relative duality gap."""

    parameters: Array
    status: Status
    iterations: int
    objective: float
    residual: float | None = None
    history: History | None = None


def judge(start: float, end: float, residual: float | None, tolerance: float | None) -> Status:
    """The status of a run whose objective went from `start` to `end`."""
    if not np.isfinite(end) or (start > 0 and end > DIVERGENCE_FACTOR * start):
        return Status.DIVERGED
    if tolerance is None:
        return Status.COMPLETED
    return Status.CONVERGED if residual is not None and residual <= tolerance else Status.BUDGET_SPENT


def curve_steps(iterations: int, points: int = 60) -> Collection[int]:
    """Few enough steps for a light figure, dense on both a linear and a logarithmic axis."""
    steps = np.concatenate([np.linspace(0, iterations, points + 1), np.geomspace(1, iterations, points)])
    return frozenset(np.rint(steps).astype(int).tolist())
