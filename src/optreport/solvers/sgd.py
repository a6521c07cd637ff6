"""Stochastic gradient descent: one step for each batch of row numbers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from optreport.arrays import Array
from optreport.functions.margin_losses import MarginLoss
from optreport.solvers.driver import annealing, drive, drive_together
from optreport.solvers.fit import Fit, Stopping


def _descend(loss: MarginLoss, theta: Array, steps: Iterable[tuple[Array, Array | float]]) -> Iterator[Array]:
    yield theta
    for batch, rate_per_row in steps:
        theta = theta - loss.batch_gradient(theta, batch, rate_per_row)
        yield theta


def sgd(
    loss: MarginLoss,
    start: Array,
    stopping: Stopping,
    *,
    batches: Iterable[Array],
    learning_rate: float,
    record: Collection[int] = (),
) -> Fit:
    """The objective and the residual, the gradient's norm, are those of all rows."""
    steps = ((batch, learning_rate / len(batch)) for batch in batches)
    points = _descend(loss, np.array(start, dtype=float), steps)
    return drive(points, loss, lambda theta: float(np.linalg.norm(loss.gradient(theta))), stopping, record)


def sgd_grid(
    loss: MarginLoss,
    start: Array,
    batches: Array,
    *,
    learning_rates: Sequence[float] | float,
    batch_sizes: Sequence[int] | int,
    annealed: bool = False,
    record: Collection[int] = (),
) -> list[Fit]:
    """Several runs advanced together. At step t each takes as many of `batches[t]` as its batch size."""
    rates, sizes = np.broadcast_arrays(
        np.atleast_1d(learning_rates), np.minimum(batch_sizes, batches.shape[1])
    )
    rate_per_row = (np.arange(batches.shape[1]) < sizes[:, None]) * (rates / sizes)[:, None]
    schedule = annealing(rate_per_row, len(batches)) if annealed else repeat(rate_per_row)
    stacks = _descend(loss, np.ones((len(rates), 1)) * start, zip(batches, schedule, strict=False))
    return drive_together(stacks, loss, len(batches), record)
