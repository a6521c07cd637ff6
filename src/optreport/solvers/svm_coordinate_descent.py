"""The kernel SVM's dual by compiled coordinate descent: the fast solver, tested against proximal gradient.

In the coefficients c = −ν·y/λ the dual is: maximise tᵀc − ½·cᵀKc over a box, with t = y. The solver keeps
`slack` = t − Kc up to date. It repeatedly takes the coefficients that could still improve, and on that small
block alternates coordinate sweeps, which find out which coefficients end on a bound, with conjugate gradients
on the others, where an ill-conditioned kernel would make sweeps crawl.
"""

import math

import numpy as np
from numba import njit

from optreport.arrays import Array
from optreport.solvers.fit import Fit, Status, Stopping

_SWEEPS, _CONJUGATE_STEPS = 4, 30  # in one round on a block
_ROUNDS = 100  # before the block is chosen again
_BLOCK_PROGRESS = 0.05  # a block is left once the gap has shrunk to this share

_compiled = njit(cache=True, fastmath=True, error_model="numpy")


@_compiled
def _gap(c: Array, slack: Array, low: Array, high: Array) -> float:
    total = 0.0
    for i in range(len(c)):
        total += max((high[i] - c[i]) * slack[i], (low[i] - c[i]) * slack[i])
    return total


@njit(inline="always")
def _subtract(vector: Array, factor: float, row: Array) -> None:
    if factor != 0:
        for j in range(len(vector)):
            vector[j] -= factor * row[j]


@_compiled
def _move_to(kernel: Array, c: Array, slack: Array, rows: Array, values: Array) -> None:
    for a, i in enumerate(rows):
        _subtract(slack, values[a] - c[i], kernel[i])
        c[i] = values[a]


@_compiled
def _conjugate_gradients(kernel: Array, c: Array, slack: Array, low: Array, high: Array, goal: float) -> int:
    """Improve the coefficients that are inside the box, until one of them reaches its edge."""
    direction, change, previous = np.zeros(len(c)), np.zeros(len(c)), math.inf
    for done in range(_CONJUGATE_STEPS):
        norm = gap = 0.0
        for i in range(len(c)):
            if low[i] < c[i] < high[i]:
                norm += slack[i] ** 2
                gap += max((high[i] - c[i]) * slack[i], (low[i] - c[i]) * slack[i])
        if gap <= goal:
            return done
        room, curvature = 1e300, 1e-300
        change.fill(0)
        for i in range(len(c)):
            if low[i] < c[i] < high[i]:
                direction[i] = slack[i] + (norm / previous if done else 0.0) * direction[i]
                _subtract(change, -direction[i], kernel[i])
                if direction[i] != 0:
                    room = min(room, ((high[i] if direction[i] > 0 else low[i]) - c[i]) / direction[i])
            else:
                direction[i] = 0
        for i in range(len(c)):
            curvature += direction[i] * change[i]
        length, previous = min(norm / max(curvature, 1e-300), room), norm
        for i in range(len(c)):
            c[i] = min(max(c[i] + length * direction[i], low[i]), high[i])
        _subtract(slack, length, change)
        if length == room:
            break
    return done + 1


@_compiled
def _solve_block(
    kernel: Array, c: Array, slack: Array, low: Array, high: Array, goal: float, budget: int
) -> int:
    passes = 0
    for _ in range(_ROUNDS):
        for _ in range(min(_SWEEPS, budget - passes)):
            passes += 1
            for i in range(len(c)):
                best = min(max(c[i] + slack[i] / max(kernel[i, i], 1e-300), low[i]), high[i])
                _subtract(slack, best - c[i], kernel[i])
                c[i] = best
        if passes >= budget or _gap(c, slack, low, high) <= goal:
            break
        if passes + _CONJUGATE_STEPS < budget:
            passes += _conjugate_gradients(kernel, c, slack, low, high, goal / 2)
    return passes


@_compiled
def _block(kernel: Array, rows: Array) -> Array:
    block = np.empty((len(rows), len(rows)))
    for a in range(len(rows)):
        source, copy = kernel[rows[a]], block[a]
        for b in range(len(rows)):
            copy[b] = source[rows[b]]
    return block


class SvmCoordinateDescent:
    """Solves min mean hinge + (λ/2)‖w‖² on one kernel matrix. Each solve starts from the one before."""

    def __init__(self, kernel: Array, labels: Array) -> None:
        if kernel.shape != (len(labels), len(labels)) or not np.isin(labels, (-1, 1)).all():
            raise ValueError("the kernel matrix must be square, with a label of −1 or +1 for each row")
        self._kernel, self._labels = np.ascontiguousarray(kernel, dtype=float), labels.astype(float)
        self._c, self._slack, self._offset = np.zeros(len(labels)), self._labels.copy(), 0.0
        # Rows sorted by class would make sweeps zigzag.
        self._order = np.random.default_rng(0).permutation(len(labels)).astype(np.uintp)

    def copy(self) -> "SvmCoordinateDescent":
        """A solver that starts from this one's solution and shares its kernel matrix."""
        twin = object.__new__(SvmCoordinateDescent)
        vars(twin).update(vars(self), _c=self._c.copy(), _slack=self._slack.copy())
        return twin

    @property
    def scores(self) -> Array:
        """The latest model's score for every row, held out or not."""
        return self._labels - self._slack

    def set_offset(self, offset: float) -> None:
        """Add a fixed number to every score."""
        self._slack -= offset - self._offset
        self._offset = offset

    def solve(self, penalty: float, stopping: Stopping, held_out: Array | None = None) -> Fit:
        """The parameters are c, the residual is the relative duality gap, and an iteration is one pass."""
        c, slack, tolerance = self._c, self._slack, stopping.tolerance or 0.0
        limit = self._labels.copy()
        if held_out is not None:
            limit[held_out] = 0
        limit /= penalty * np.count_nonzero(limit)
        low, high = np.minimum(limit, 0), np.maximum(limit, 0)
        _move_to(self._kernel, c, slack, self._order, np.minimum(np.maximum(c, low), high)[self._order])

        passes = 0
        while True:
            gap, bound = _gap(c, slack, low, high), 0.5 * c.dot(self._labels - self._offset + slack)
            converged = gap <= tolerance * (bound + gap)
            if converged or gap == 0 or passes >= stopping.max_iterations:
                break
            improvable = ((c < high) & (slack > 0)) | ((c > low) & (slack < 0))
            rows = self._order[improvable[self._order]]
            values, goal = c[rows], max(_BLOCK_PROGRESS * gap, tolerance * bound / 2)
            budget = stopping.max_iterations - passes
            passes += _solve_block(
                _block(self._kernel, rows), values, slack[rows], low[rows], high[rows], goal, budget
            )
            _move_to(self._kernel, c, slack, rows, values)

        status = Status.CONVERGED if converged else Status.BUDGET_SPENT
        if stopping.tolerance is None:
            status = Status.COMPLETED
        return Fit(
            c.copy(), status, passes, float(penalty * (bound + gap)), gap / (bound + gap) if gap else 0.0
        )
