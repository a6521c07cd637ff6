"""The population, and the errors that no amount of data can get a linear model below."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr

from optreport.arrays import Array
from optreport.job import run_job


def best_linear_error(means: Array, variances: Array) -> float:
    """The lowest error of any straight boundary between two equally likely Gaussian classes."""
    unit = np.sqrt(variances.mean(axis=0))
    means, variances = (means - means.mean(axis=0)) / unit, variances / unit**2

    def error(line: Any) -> Any:
        angle, offset = line
        normal = np.stack([np.cos(angle), np.sin(angle)], axis=-1)
        margins = (normal @ means.T - np.expand_dims(offset, -1)) / np.sqrt(normal**2 @ variances.T)
        return ndtr(margins * [1, -1]).mean(axis=-1)

    # The error has local minima, so a coarse search picks the start.
    reach = np.linalg.norm(means[0]) + 4
    lines = np.reshape(np.meshgrid(np.linspace(0, 2 * np.pi, 181), np.linspace(-reach, reach, 201)), (2, -1))
    start = lines[:, error(lines).argmin()]
    return float(minimize(error, start, method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-14}).fun)


def floors(
    class_means: Sequence[Sequence[float]], class_variances: Sequence[Sequence[float]], noise_variance: float
) -> dict[str, Any]:
    linear_error = best_linear_error(np.array(class_means), np.array(class_variances))
    classes = zip((1, 2), (-1, 1), class_means, class_variances, strict=True)
    return {
        "floors": [{"noise_variance": noise_variance, "best_linear_error": linear_error}],
        "classes": [
            {
                "class": number,
                "label": label,
                "mean_1": m[0],
                "mean_2": m[1],
                "variance_1": v[0],
                "variance_2": v[1],
            }
            for number, label, m, v in classes
        ],
    }


if __name__ == "__main__":
    run_job(floors)
