"""Gradient descent, or subgradient descent, with a constant learning rate."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from optreport.arrays import Array
from optreport.functions.protocols import Differentiable
from optreport.solvers.driver import drive, drive_together
from optreport.solvers.fit import Fit, Stopping


def _descend(loss: Differentiable, theta: Array, learning_rate: Array | float) -> Iterator[Array]:
    while True:
        yield theta
        theta = theta - learning_rate * loss.gradient(theta)


def gradient_descent(
    loss: Differentiable,
    start: Array,
    stopping: Stopping,
    *,
    learning_rate: float,
    record: Collection[int] = (),
) -> Fit:
    """The residual is the norm of the gradient."""
    points = _descend(loss, np.array(start, dtype=float), learning_rate)
    return drive(points, loss, lambda theta: float(np.linalg.norm(loss.gradient(theta))), stopping, record)


def gradient_descent_grid(
    loss: Differentiable,
    start: Array,
    iterations: int,
    *,
    learning_rates: Sequence[float],
    record: Collection[int] = (),
) -> list[Fit]:
    """One run for each rate, all advanced by the same matrix products."""
    rates = np.array(learning_rates, dtype=float)[:, None]
    return drive_together(_descend(loss, np.ones_like(rates) * start, rates), loss, iterations, record)
