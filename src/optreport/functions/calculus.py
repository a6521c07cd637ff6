"""New functions from old ones."""

from typing import Any

from optreport.arrays import Array
from optreport.functions.protocols import Conjugable, Proximable


class Scaled:
    """x ↦ factor·f(x), for a positive factor. It can do whatever f can."""

    def __init__(self, function: Any, factor: float) -> None:
        if not factor > 0:
            raise ValueError(f"the factor must be positive, not {factor}")
        self.function, self.factor = function, factor

    def __call__(self, x: Array) -> Any:
        return self.factor * self.function(x)

    def gradient(self, x: Array) -> Array:
        return self.factor * self.function.gradient(x)

    def prox(self, x: Array, step: float) -> Array:
        return self.function.prox(x, self.factor * step)

    def conjugate(self, y: Array) -> float:
        return self.factor * self.function.conjugate(y / self.factor)

    @property
    def lipschitz(self) -> float:
        return self.factor * self.function.lipschitz


class Conjugate:
    """f*, whose prox follows from that of f by Moreau's identity."""

    def __init__(self, function: Conjugable) -> None:
        self.function = function

    def __call__(self, y: Array) -> float:
        return self.function.conjugate(y)

    def prox(self, y: Array, step: float) -> Array:
        return y - step * self.function.prox(y / step, 1 / step)

    def conjugate(self, x: Array) -> float:
        return self.function(x)


class SparingIntercept:
    """A penalty on every entry but the first."""

    def __init__(self, penalty: Proximable) -> None:
        self.penalty = penalty

    def __call__(self, x: Array) -> float:
        return self.penalty(x[1:])

    def prox(self, x: Array, step: float) -> Array:
        result = x.copy()
        result[1:] = self.penalty.prox(x[1:], step)
        return result
