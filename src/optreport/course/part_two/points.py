"""The points for polynomial regression, generated or read from the user's file, and how a fit is scored."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from pandas import DataFrame

from optreport import experiment, options
from optreport.arrays import Array
from optreport.course.part_two.recipes import true_curve, uneven_points
from optreport.functions.features import PolynomialFeatures
from optreport.functions.least_squares import LeastSquares
from optreport.plotting import dots
from optreport.reader.table import Table, read_table

CURVE_POINTS = 241
MOST_POINTS = 5000
POLE_DISTANCE = 0.1  # from the leftmost point


def points_in(table: Table) -> tuple[Array, Array]:
    named = table.has("x") and table.has("y")
    if not named and len(table.names) != 2:
        table.fail(f"it needs two columns, x and y, but has {', '.join(table.names)}")
    x, y = (table.numbers(index) for index in ((table.find("x"), table.find("y")) if named else (0, 1)))
    if (gaps := np.flatnonzero(np.isnan(x + y))).size:
        table.fail(f"line {table.lines[gaps[0]]} has a missing value")
    if not 2 <= len(np.unique(x)) <= len(x) <= MOST_POINTS:
        table.fail(f"it needs at least two different values of x, and at most {MOST_POINTS} rows")
    if max(np.abs(x).max(), np.abs(y).max()) > 1e6:
        table.fail("it has a value beyond a million, whose powers would overflow; use a larger unit")
    return x, y


@experiment
@options(config="polynomial", outputs=("curves/polynomial_points.csv", "curves/polynomial_truth.csv"))
def polynomial_dataset(
    data: Path | None, seed: int, points: int, half_width: float, shift: float
) -> dict[str, DataFrame]:
    if data:
        x, y = points_in(read_table(data))
        grid, truth = np.linspace(x.min(), x.max(), CURVE_POINTS), np.full(CURVE_POINTS, np.nan)
    else:
        u, pole = uneven_points(np.random.default_rng(seed), points, half_width), -half_width - POLE_DISTANCE
        fine = np.linspace(-half_width, half_width, CURVE_POINTS)
        x, y, grid, truth = u + shift, true_curve(u, pole), fine + shift, true_curve(fine, pole)
    return {
        "polynomial_points": DataFrame({"x": x, "y": y}),
        "polynomial_truth": DataFrame({"x": grid, "y": truth}),
    }


class PolynomialProblem:
    def __init__(self, points: DataFrame, truth: DataFrame, degree: int, prescale: bool = True) -> None:
        x, self.y = points.x.to_numpy(float), points.y.to_numpy(float)
        self.grid, self.truth = truth.x.to_numpy(float), truth.y.to_numpy(float)
        self.features = PolynomialFeatures.prescaled(degree, x) if prescale else PolynomialFeatures(degree)
        self.loss = LeastSquares(self.features(x), self.y)
        self.start = np.zeros(degree + 1)

    def scores(self, w: Array) -> dict[str, Any]:
        return {
            "training_rmse": np.sqrt(2 * self.loss(w) / len(self.y)),
            "true_rmse": np.sqrt(np.mean((self.features(self.grid) @ w - self.truth) ** 2)),
            "nonzero_weights": np.count_nonzero(w),
            "weight_norm": np.linalg.norm(w),
        }

    def curve(self, w: Array, **keys: object) -> DataFrame:
        return DataFrame(keys | {"x": self.grid, "y": self.features(self.grid) @ w})


def draw_points(axes: Axes, points: DataFrame, truth: DataFrame) -> None:
    if truth.y.notna().all():
        axes.plot(truth.x, truth.y, color="#aaaaaa", linewidth=0.9, label="true curve")
    size = 3.6 if len(points) < 50 else 1.5
    dots(axes, points.x.to_numpy(), points.y.to_numpy(), size=size, color="black", zorder=3)
