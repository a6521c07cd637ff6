"""f(x) = ½·xᵀQx − bᵀx, for a symmetric positive semidefinite Q."""

from functools import cached_property
from typing import Any

import numpy as np

from optreport.arrays import Array


class Quadratic:
    def __init__(self, hessian: Array, linear: Array | None = None) -> None:
        self.hessian = hessian
        self.linear = np.zeros(len(hessian)) if linear is None else linear

    def __call__(self, x: Array) -> Any:
        return np.sum((0.5 * x.dot(self.hessian) - self.linear) * x, axis=-1)

    def gradient(self, x: Array) -> Array:
        return x.dot(self.hessian) - self.linear

    def prox(self, x: Array, step: float) -> Array:
        return np.linalg.solve(np.eye(len(x)) + step * self.hessian, x + step * self.linear)

    @cached_property
    def lipschitz(self) -> float:
        return float(np.linalg.eigvalsh(self.hessian)[-1])
