"""One SGD run at the chosen batch size, step by step beside gradient descent."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.experiments.records import loss_curve, scored
from optreport.experiments.sgd_sweep import run_batch_sizes
from optreport.functions.margin_losses import LogisticLoss
from optreport.job import run_job
from optreport.rows import Rows
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent


def sgd_run(
    single: Mapping[str, Array],
    dataset: Mapping[str, Array],
    logistic_rates: Rows,
    logistic_minimum: Rows,
    sgd_batches: Rows,
    seed: int,
    iterations: int,
    target_progress: float,
) -> dict[str, Any]:
    if not (logistic_rates.chosen and sgd_batches.chosen):
        return {"sgd_work": [], "sgd_curves": []}
    rate, size = logistic_rates.chosen["learning_rate"], sgd_batches.chosen["batch_size"]
    every_step = range(iterations + 1)
    (stochastic,), parts = run_batch_sizes(single, dataset, rate, [size], iterations, every_step)
    training = parts["training"]
    loss = LogisticLoss(training.design, training.labels)
    full = gradient_descent(loss, np.zeros(3), Stopping(iterations), learning_rate=rate, record=every_step)

    minimum = logistic_minimum.one()
    target = minimum["start"] - target_progress * (minimum["start"] - minimum["objective"])
    work, curves = Rows(), Rows()
    for method, fit, rows_per_step in (
        ("GD", full, len(training)),
        ("SGD", stochastic, min(size, len(training))),
    ):
        curve = loss_curve(fit, method=method)
        steps = next((row["step"] for row in curve if row["loss"] <= target), np.nan)
        curves += curve
        work.append(
            {
                "method": method,
                "seed": seed,
                "rows_per_step": rows_per_step,
                "bytes_per_step": training.design[:rows_per_step].nbytes,
                "target_loss": target,
                "steps_to_target": steps,
                "rows_to_target": steps * rows_per_step,
                "uphill_steps": np.count_nonzero(np.diff(curve.column("loss")) > 1e-12),
            }
            | scored(fit, "error", **parts)
        )
    return {"sgd_work": work, "sgd_curves": curves}


if __name__ == "__main__":
    run_job(sgd_run)
