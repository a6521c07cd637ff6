"""One seed's logistic regressions at the chosen rate, one for each sample size."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.data.matlab_stream import MatlabStream
from optreport.data.two_classes import cut_samples
from optreport.experiments.records import scored
from optreport.functions.margin_losses import LogisticLoss
from optreport.job import run_job
from optreport.rows import Rows
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent


def logistic_sweep(
    dataset: Mapping[str, Array],
    logistic_rates: Rows,
    seed: int,
    sample_sizes: Sequence[int],
    iterations: int,
    training_fraction: float,
) -> dict[str, Any]:
    chosen = logistic_rates.chosen
    if not chosen:
        return {"runs": []}
    rows = []
    for n in sample_sizes:
        sample, test, position = cut_samples(dataset, n)
        training, validation = sample.split(MatlabStream(seed, position), training_fraction)
        loss = LogisticLoss(training.design, training.labels)
        fit = gradient_descent(loss, np.zeros(3), Stopping(iterations), learning_rate=chosen["learning_rate"])
        scores = scored(fit, "error", training=training, validation=validation, test=test)
        rows.append({"seed": seed, "samples": n, "training_rows": len(training)} | scores)
    return {"runs": rows}


if __name__ == "__main__":
    run_job(logistic_sweep)
