"""f(w) = (weight/2)·‖Aw − y‖², where A has one sample a row."""

from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.functions.quadratic import Quadratic


class LeastSquares(Quadratic):
    """Gradient and prox go through AᵀA, so a step costs the same for any number of samples."""

    def __init__(self, design: Array, targets: Array, weight: float = 1.0) -> None:
        super().__init__(weight * (design.T @ design), weight * (design.T @ targets))
        self.design, self.targets, self.weight = design, targets, weight

    def __call__(self, w: Array) -> Any:
        # From the residuals: the expanded quadratic cancels to noise near a perfect fit.
        return 0.5 * self.weight * np.sum((w @ self.design.T - self.targets) ** 2, axis=-1)


def mean_squared_error(design: Array, targets: Array) -> LeastSquares:
    return LeastSquares(design, targets, weight=2 / len(targets))
