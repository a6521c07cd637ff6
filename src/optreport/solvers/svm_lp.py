"""The unregularised linear SVM as a linear programme, solved by HiGHS."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from optreport.arrays import Array
from optreport.functions.margin_losses import HingeLoss
from optreport.solvers.fit import Fit, Status


def svm_lp_primal(loss: HingeLoss) -> Fit:
    """Minimise Σξ over (ξ, θ) subject to −ξ − Zθ ≤ −1 and ξ ≥ 0."""
    n, d = loss.signed_rows.shape
    result = linprog(
        c=np.concatenate([np.ones(n), np.zeros(d)]),
        A_ub=-sparse.hstack([sparse.eye_array(n), sparse.csr_array(loss.signed_rows)]),
        b_ub=-np.ones(n),
        bounds=[(0, None)] * n + [(None, None)] * d,
    )
    return _fit(loss, _solved(result).x[n:], result.fun / n, result.nit)


def svm_lp(loss: HingeLoss) -> Fit:
    """Maximise Σα subject to Zᵀα = 0 and 0 ≤ α ≤ 1. The multipliers are θ."""
    n, d = loss.signed_rows.shape
    result = linprog(
        c=-np.ones(n),
        A_eq=loss.signed_rows.T,
        b_eq=np.zeros(d),
        bounds=(0, 1),
        options={"presolve": False},
    )
    return _fit(loss, -_solved(result).eqlin.marginals, -result.fun / n, result.nit)


def _solved(result: Any) -> Any:
    # Both programmes are always feasible and bounded, so a failure is numerical.
    if not result.success:
        raise ArithmeticError(f"HiGHS could not solve the SVM's linear programme: {result.message}")
    return result


def _fit(loss: HingeLoss, theta: Array, programme_value: float, iterations: int) -> Fit:
    objective = float(loss(theta))
    return Fit(theta, Status.CONVERGED, iterations, objective, abs(objective - programme_value))
