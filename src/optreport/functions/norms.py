"""The penalties ‖x‖₁ and ‖x‖₂², and no penalty at all."""

import numpy as np

from optreport.arrays import Array

# A point that Moreau's identity puts on the edge of a conjugate's domain may miss it by rounding.
DOMAIN_SLACK = 1e-9


class L1Norm:
    """f(x) = Σ|xᵢ|. Its prox moves each entry towards zero and stops there."""

    def __call__(self, x: Array) -> float:
        return float(np.abs(x).sum())

    def prox(self, x: Array, step: float) -> Array:
        return x - np.minimum(np.maximum(x, -step), step)

    def conjugate(self, y: Array) -> float:
        return 0.0 if np.abs(y).max() <= 1 + DOMAIN_SLACK else np.inf


class SquaredNorm:
    """f(x) = Σxᵢ², without a factor ½."""

    lipschitz = 2.0

    def __call__(self, x: Array) -> float:
        return float(x @ x)

    def gradient(self, x: Array) -> Array:
        return 2 * x

    def prox(self, x: Array, step: float) -> Array:
        return x / (1 + 2 * step)

    def conjugate(self, y: Array) -> float:
        return float(y @ y) / 4


class Zero:
    """f(x) = 0, with which proximal gradient is gradient descent."""

    def __call__(self, x: Array) -> float:
        return 0.0

    def prox(self, x: Array, step: float) -> Array:
        return x
