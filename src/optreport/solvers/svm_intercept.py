"""The kernel SVM with an unpenalised intercept, by the method of multipliers.

An intercept adds the constraint Σc = 0 to the dual. Adding 1 to the kernel penalises (Σc)²; moving Σc into a
fixed offset and solving again drives it to zero, and the offset to the intercept.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from optreport.arrays import Array
from optreport.solvers.fit import Fit, Status, Stopping
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent

_MOST_UPDATES = 200


def svm_path(kernel: Array, labels: Array, penalties: Sequence[float], stopping: Stopping) -> list[Fit]:
    """One fit for each penalty, each started from the last. The parameters are (intercept, c)."""
    solver, intercept, fits = SvmCoordinateDescent(kernel + 1, labels), 0.0, []
    # An error of ε in the intercept costs about ε² in the objective.
    settled = 0.1 * math.sqrt(stopping.tolerance or 0)
    for penalty in penalties:
        passes = 0
        for _ in range(_MOST_UPDATES):
            solver.set_offset(intercept)
            fit = solver.solve(penalty, replace(stopping, max_iterations=stopping.max_iterations - passes))
            passes += fit.iterations
            intercept += (update := float(fit.parameters.sum()))
            if fit.status != Status.CONVERGED or abs(update) <= settled:
                break
        else:
            fit = replace(fit, status=Status.BUDGET_SPENT)
        fits.append(replace(fit, parameters=np.append(intercept, fit.parameters), iterations=passes))
    return fits
