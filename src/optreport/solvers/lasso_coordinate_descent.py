"""The lasso by compiled coordinate descent on the Gram matrix."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from optreport.arrays import Array
from optreport.solvers.fit import Fit, Stopping, judge


@njit(cache=True, fastmath=True)
def _descend(
    gram: Array, w: Array, slope: Array, penalty: float, tolerance: float, budget: int
) -> tuple[int, float]:
    """Sweep until no optimality condition is off by more than `tolerance`. Keeps `slope` = c − Gw."""
    sweeps = 0
    while True:
        violation = 0.0
        for j in range(len(w)):
            off = (
                abs(slope[j]) - penalty if w[j] == 0 else abs(slope[j] - (penalty if w[j] > 0 else -penalty))
            )
            violation = max(violation, off)
        if violation <= tolerance or sweeps == budget:
            return sweeps, violation
        sweeps += 1
        for j in range(len(w)):
            if gram[j, j] > 0:
                pull = slope[j] + gram[j, j] * w[j]
                best = (pull - min(max(pull, -penalty), penalty)) / gram[j, j]
                change, w[j] = best - w[j], best
                if change != 0:
                    for k in range(len(w)):
                        slope[k] -= change * gram[j, k]


def lasso_path(gram: Array, correlations: Array, penalties: Sequence[float], stopping: Stopping) -> list[Fit]:
    """Minimise ½·wᵀGw − cᵀw + penalty·‖w‖₁ for each penalty, largest first for the best warm starts."""
    gram = np.ascontiguousarray(gram, dtype=float)
    w, slope, fits = np.zeros(len(gram)), correlations.astype(float), []
    for penalty in penalties:
        sweeps, violation = _descend(
            gram, w, slope, float(penalty), stopping.tolerance or 0.0, stopping.max_iterations
        )
        objective = float(penalty * np.abs(w).sum() - 0.5 * w.dot(correlations + slope))
        fits.append(
            Fit(w.copy(), judge(0, objective, violation, stopping.tolerance), sweeps, objective, violation)
        )
    return fits
