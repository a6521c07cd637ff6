"""Sets of cells that are not one product of axes: `grid`, `draws` and their sums."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from optreport.errors import InputError


@dataclass(frozen=True)
class Grid:
    axes: Mapping[str, Any]


@dataclass(frozen=True)
class Draws:
    count: int
    axes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class CellSet:
    """Grids and random searches as they were written. They are expanded once their step is known."""

    parts: tuple[Grid | Draws, ...]

    def __add__(self, other: "CellSet") -> "CellSet":
        return CellSet(self.parts + other.parts) if isinstance(other, CellSet) else NotImplemented

    def __radd__(self, other: object) -> "CellSet":
        return self if other == 0 else NotImplemented  # sum() starts from 0


def grid(**axes: Any) -> CellSet:
    """Gives every combination of the axes' values, as a set of cells that `+` can join to others.

    A parameter that a cell lacks takes its default, which is then its label.

    Args:
        **axes: The values of each parameter, as for `experiment`.

    Example:
        @experiment(grid(method=[sgd], rate=[0.1, 1]) + grid(method=[adam], rate=[0.01], beta=[0.9, 0.99]))
        def tuning(data, method, rate, beta=None): ...
    """
    return CellSet((Grid(axes),))


def draws(count: int, /, **axes: Any) -> CellSet:
    """Gives a seeded random search, whose cells are numbered in the column `draw`.

    A draw does not depend on `count`, so going from 30 draws to 50 runs only the last 20.

    Args:
        count: The number of draws.
        **axes: For each parameter a SciPy distribution, or a list of values that are equally likely.

    Example:
        @experiment(draws(30, rate=scipy.stats.loguniform(1e-4, 1), width=[32, 64]), method=[sgd, adam])
        def search(data, method, rate, width): ...
    """
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < 1:
        raise InputError(f"draws needs a whole number of draws from 1 up, not {count!r}")
    return CellSet((Draws(int(count), axes),))
