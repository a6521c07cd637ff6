"""The linear SVM by subgradient descent on the hinge loss, over a grid of rates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.experiments.records import rate_curves, rate_table, samples
from optreport.functions.margin_losses import HingeLoss
from optreport.job import run_job
from optreport.solvers.fit import curve_steps
from optreport.solvers.gradient_descent import gradient_descent_grid


def hinge_descent(
    dataset: Mapping[str, Array], learning_rates: Sequence[float], iterations: int
) -> dict[str, Any]:
    parts = samples(dataset, "training", "validation", "test")
    loss = HingeLoss(parts["training"].design, parts["training"].labels)
    fits = gradient_descent_grid(
        loss, np.zeros(3), iterations, learning_rates=learning_rates, record=curve_steps(iterations)
    )
    return {
        "hinge_rates": rate_table(learning_rates, fits, "error", parts),
        "hinge_curves": rate_curves(learning_rates, fits),
    }


if __name__ == "__main__":
    run_job(hinge_descent)
