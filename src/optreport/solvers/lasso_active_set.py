"""The lasso by an active-set method, for columns so alike that coordinate descent crawls."""

import math

import numpy as np

from optreport.arrays import Array
from optreport.solvers.fit import Fit, Stopping, judge

_RIDGE = 1e-12  # with exactly collinear columns, the step then runs on until a weight reaches zero


def lasso_active_set(
    gram: Array, correlations: Array, penalty: float, start: Array, stopping: Stopping
) -> Fit:
    """Minimises ½·wᵀGw − cᵀw + penalty·‖w‖₁ from `start`, to the same test as `lasso_path`.

    With the weights' signs held, the objective is quadratic. Each step goes to its minimum, or as far as the
    first weight that reaches zero. At a minimum, the zero weight that is furthest from optimal is set free.
    """
    w, tolerance, steps = start.copy(), stopping.tolerance or 0.0, 0
    while True:
        slope, signs = correlations - gram @ w, np.sign(w)
        violations = np.where(w != 0, np.abs(slope - penalty * signs), np.abs(slope) - penalty)
        violation = float(violations.max(initial=0))
        if violation <= tolerance or steps == stopping.max_iterations:
            break
        steps += 1
        if violations[w != 0].max(initial=0) <= tolerance:
            signs[violations.argmax()] = np.sign(slope[violations.argmax()])
        active = np.flatnonzero(signs)
        system = gram[np.ix_(active, active)] + _RIDGE * np.eye(len(active))
        direction = np.linalg.solve(system, (slope - penalty * signs)[active])
        shrinks = w[active] * direction < 0
        to_zero = np.divide(-w[active], direction, out=np.full(len(active), np.inf), where=shrinks)
        length = min(1.0, to_zero.min())
        w[active] = np.where(to_zero <= length, 0, w[active] + length * direction)
    objective = float(penalty * np.abs(w).sum() - 0.5 * w.dot(correlations + slope))
    return Fit(w, judge(math.inf, objective, violation, stopping.tolerance), steps, objective, violation)
