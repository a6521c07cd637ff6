"""Proximal gradient for min f(x) + g(x), with f smooth and g proximable."""

import math
from collections.abc import Callable, Collection, Iterator

import numpy as np

from optreport.arrays import Array
from optreport.functions.protocols import Proximable, Smooth
from optreport.solvers.driver import drive
from optreport.solvers.fit import Fit, Stopping


class ForwardBackward:
    """The map x ↦ prox(x − step·∇f(x)), whose fixed points are the minimisers. The default step is 1/L."""

    def __init__(self, smooth: Smooth, proximable: Proximable, step: float | None) -> None:
        self.smooth, self.proximable = smooth, proximable
        self.step = 1 / smooth.lipschitz if step is None else step

    def advance(self, x: Array) -> Array:
        return self.proximable.prox(x - self.step * self.smooth.gradient(x), self.step)

    def objective(self, x: Array) -> float:
        return float(self.smooth(x) + self.proximable(x))

    def residual(self, x: Array) -> float:
        """The norm of the gradient mapping, which is ‖∇f‖ where g = 0."""
        move = self.advance(x) - x
        return math.sqrt(move.dot(move)) / self.step


def _iterate(problem: ForwardBackward, x: Array) -> Iterator[Array]:
    while True:
        yield x
        x = problem.advance(x)


def proximal_gradient(
    smooth: Smooth,
    proximable: Proximable,
    start: Array,
    stopping: Stopping,
    *,
    step: float | None = None,
    residual: Callable[[Array], float] | None = None,
    record: Collection[int] = (),
) -> Fit:
    """`residual` replaces the gradient mapping's norm as the measure of convergence, by a duality gap say."""
    problem = ForwardBackward(smooth, proximable, step)
    points = _iterate(problem, np.array(start, dtype=float))
    return drive(points, problem.objective, residual or problem.residual, stopping, record)
