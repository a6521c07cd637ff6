"""The points for polynomial regression: generated, or read from the user's file."""

from pathlib import Path
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.data.recipes import true_curve, uneven_points
from optreport.data.table import read_table
from optreport.job import run_job
from optreport.rows import from_columns

CURVE_POINTS = 241
MOST_POINTS = 5000
POLE_DISTANCE = 0.1  # from the leftmost point


def read_points(path: str) -> tuple[Array, Array]:
    table = read_table(Path(path))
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


def polynomial_dataset(
    data: str | None = None, seed: int = 0, points: int = 0, half_width: float = 0, shift: float = 0
) -> dict[str, Any]:
    if data:
        x, y = read_points(data)
        grid, truth = np.linspace(x.min(), x.max(), CURVE_POINTS), np.full(CURVE_POINTS, np.nan)
    else:
        t, pole = uneven_points(np.random.default_rng(seed), points, half_width), -half_width - POLE_DISTANCE
        fine = np.linspace(-half_width, half_width, CURVE_POINTS)
        x, y, grid, truth = t + shift, true_curve(t, pole), fine + shift, true_curve(fine, pole)
    return {"polynomial_points": from_columns(x=x, y=y), "polynomial_truth": from_columns(x=grid, y=truth)}


if __name__ == "__main__":
    run_job(polynomial_dataset)
