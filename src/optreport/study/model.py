"""What a study's model is. docs/models.md shows how to write one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from optreport.arrays import Array
from optreport.functions.features import with_intercept
from optreport.solvers.fit import Fit, Status, curve_steps
from optreport.study.forest import Forest
from optreport.study.predictor import LINEAR, Basis, Predictor

Setting = Mapping[str, float]


@dataclass(frozen=True)
class Problem:
    """Training rows. The features are centred and scaled, so one grid suits every table.

    In the native encoding they are instead as in the table, with NaN for what is missing, and `categories`
    says how many each column has: none for numbers.

    `targets` has one column for each output: the standardised target, or ±1 for a class against the rest.
    No column is constant.
    """

    features: Array
    targets: Array
    seed: int = 0
    keep_history: bool = False
    categories: Sequence[int] = ()
    classifying: bool = False

    def record(self, iterations: int) -> Collection[int]:
        """Returns the steps that a solver should record: none but in the final fit."""
        return curve_steps(iterations) if self.keep_history else ()

    @cached_property
    def design(self) -> Array:
        """Returns the features after a column of ones, column by column as the margin losses keep them."""
        return np.asfortranarray(with_intercept(self.features))

    @cached_property
    def gram(self) -> Array:
        return self.features.T @ self.features / len(self.features)

    @cached_property
    def correlations(self) -> Array:
        """Returns the correlations of the features with the first output."""
        return self.targets[:, 0] @ self.features / len(self.features)

    @cached_property
    def curvature(self) -> float:
        """Returns the largest eigenvalue of the Gram matrix with an intercept: the unit of step sizes."""
        return float(np.linalg.eigvalsh(self.gram).max(initial=1))

    @cached_property
    def radius(self) -> float:
        """Returns the root mean square distance of the rows from their centre: the unit of kernel widths."""
        return float(np.sqrt(np.trace(self.gram))) or 1.0


@dataclass(frozen=True)
class Trained:
    """A predictor, and the solver's runs behind it, if any."""

    predictor: Predictor | Forest
    fits: Sequence[Fit] = ()

    @property
    def status(self) -> str:
        """Returns the worst status among the runs."""
        return max((fit.status for fit in self.fits), key=list(Status).index, default=Status.CONVERGED)


@dataclass(frozen=True)
class Model:
    """A kind of model that a study tunes and compares. A module offers one as `MODEL = Model(…)`.

    `label` is its name, and `method` a sentence for the report. `fit(problem, grid)` returns a `Trained`
    for each setting in the grid, so that it can share work between them.

    `axes` has up to two settings with their values, simplest model first, since ties go to the earlier.
    `admits` can rule a setting out for a number of inputs, and `affords` for the numbers of rows, columns and
    outputs. Above `most_rows`, a random sample is fitted. `encoding` is described under `Problem`. A
    `closed_form` needs no solver, and a `baseline` ignores the features.

        MODEL = Model("ridge", "Least squares with a penalty.", fit, axes={"penalty": [1, 0.1, 0.01]})
    """

    label: str
    method: str
    fit: Callable[[Problem, Sequence[Setting]], list[Trained]]
    axes: Mapping[str, Sequence[float]] = field(default_factory=dict)
    admits: Callable[[Setting, int], bool] = lambda setting, inputs: True
    most_rows: int | None = None
    encoding: Literal["standardised", "native"] = "standardised"
    affords: Callable[[Setting, int, int, int], bool] = lambda setting, rows, columns, outputs: True
    closed_form: bool = False
    baseline: bool = False

    def grid(self, inputs: int, rows: int, columns: int, outputs: int) -> list[Setting]:
        settings = (dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values()))
        return [
            one for one in settings if self.admits(one, inputs) and self.affords(one, rows, columns, outputs)
        ]


def from_fits(runs: Sequence[Sequence[Fit]], basis: Basis = LINEAR) -> list[Trained]:
    """Collects a solver's fits, given by output and then by setting.

    A fit's parameters are the intercept and then the weights.
    """
    trained = []
    for fits in zip(*runs, strict=True):
        parameters = np.column_stack([fit.parameters for fit in fits])
        trained.append(Trained(Predictor(parameters[1:], parameters[0], basis), fits))
    return trained


def centred_linear(weights: Array, *fits: Fit) -> Trained:
    """Returns a regression on centred data, whose unpenalised intercept is zero."""
    return Trained(Predictor(weights[:, None], np.zeros(1)), fits)


def penalties_by(axis: str, grid: Sequence[Setting]) -> dict[float, list[float]]:
    """Returns the penalties that go with each value of the grid's first axis."""
    grouped: dict[float, list[float]] = {}
    for setting in grid:
        grouped.setdefault(setting[axis], []).append(setting["penalty"])
    return grouped


def decades(first: int, last: int, steps: Sequence[int] = (1,)) -> list[float]:
    """Returns a grid from 10^first down to 10^last: decades(0, -1, (3, 1)) is 1, 0.3, 0.1."""
    return [10.0**first] + [
        float(f"{step}e{power}") for power in range(first - 1, last - 1, -1) for step in steps
    ]
