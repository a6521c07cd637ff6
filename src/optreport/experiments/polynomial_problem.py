"""One polynomial least-squares problem, and how its solutions are scored."""

import numpy as np

from optreport.arrays import Array
from optreport.functions.features import PolynomialFeatures
from optreport.functions.least_squares import LeastSquares
from optreport.rows import Row, Rows, from_columns


class PolynomialProblem:
    def __init__(self, points: Rows, truth: Rows, degree: int, prescale: bool = True) -> None:
        x, self.y = (np.array(points.column(key), dtype=float) for key in "xy")
        self.grid, self.truth = (np.array(truth.column(key), dtype=float) for key in "xy")
        self.features = PolynomialFeatures.prescaled(degree, x) if prescale else PolynomialFeatures(degree)
        self.loss = LeastSquares(self.features(x), self.y)
        self.start = np.zeros(degree + 1)

    def scores(self, w: Array) -> Row:
        return {
            "training_rmse": np.sqrt(2 * self.loss(w) / len(self.y)),
            "true_rmse": np.sqrt(np.mean((self.features(self.grid) @ w - self.truth) ** 2)),
            "nonzero_weights": np.count_nonzero(w),
            "weight_norm": np.linalg.norm(w),
        }

    def curve(self, w: Array, **keys: object) -> Rows:
        return from_columns(**keys, x=self.grid, y=self.features(self.grid) @ w)
