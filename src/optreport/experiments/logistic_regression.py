"""Logistic regression by gradient descent over a grid of rates, against the minimum of the loss."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.experiments.records import rate_curves, rate_table, samples, scored
from optreport.functions.margin_losses import LogisticLoss
from optreport.job import run_job
from optreport.solvers.fit import Stopping, curve_steps
from optreport.solvers.gradient_descent import gradient_descent_grid
from optreport.solvers.newton import newton

# Far below anything that the report prints.
REFERENCE_ACCURACY = Stopping(200, tolerance=1e-9, check_every=1)


def logistic_regression(
    dataset: Mapping[str, Array], learning_rates: Sequence[float], iterations: int
) -> dict[str, Any]:
    parts = samples(dataset, "training", "validation", "test")
    loss = LogisticLoss(parts["training"].design, parts["training"].labels)
    start = np.zeros(3)
    fits = gradient_descent_grid(
        loss, start, iterations, learning_rates=learning_rates, record=curve_steps(iterations)
    )
    minimum = scored(newton(loss, start, REFERENCE_ACCURACY), "error", **parts)
    sizes = {f"{name}_rows": len(part) for name, part in parts.items()}
    return {
        "logistic_rates": rate_table(learning_rates, fits, "error", parts),
        "logistic_curves": rate_curves(learning_rates, fits),
        "logistic_minimum": [minimum | {"start": loss(start)} | sizes],
    }


if __name__ == "__main__":
    run_job(logistic_regression)
