"""What solvers ask of a function. Calling a function gives its value."""

from typing import Any, Protocol

from optreport.arrays import Array


class Differentiable(Protocol):
    """Has a gradient or a subgradient. Losses also take a stack of points, one a row."""

    def __call__(self, x: Array, /) -> Any: ...

    def gradient(self, x: Array, /) -> Array: ...


class Smooth(Differentiable, Protocol):
    @property
    def lipschitz(self) -> float:
        """The Lipschitz constant of the gradient."""


class Proximable(Protocol):
    def __call__(self, x: Array, /) -> Any: ...

    def prox(self, x: Array, step: float, /) -> Array:
        """The u that minimises f(u) + ‖u − x‖² / (2·step)."""


class Conjugable(Proximable, Protocol):
    def conjugate(self, y: Array, /) -> float:
        """The supremum over x of ⟨x, y⟩ − f(x)."""
