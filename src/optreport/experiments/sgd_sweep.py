"""One seed's SGD runs, one for each batch size. The seed gives the batches and the test set only."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.data.matlab_stream import MatlabStream
from optreport.data.two_classes import Sample, cut_samples
from optreport.experiments.records import samples, scored
from optreport.functions.margin_losses import LogisticLoss
from optreport.job import run_job
from optreport.rows import Rows
from optreport.solvers.fit import Fit
from optreport.solvers.sgd import sgd_grid


def run_batch_sizes(
    single: Mapping[str, Array],
    dataset: Mapping[str, Array],
    learning_rate: float,
    batch_sizes: Sequence[int],
    iterations: int,
    record: Collection[int] = (),
) -> tuple[list[Fit], dict[str, Sample]]:
    """The fits, and the samples to score them on."""
    parts = samples(single, "training", "validation")
    training = parts["training"]
    _, parts["test"], position = cut_samples(dataset, len(training) + len(parts["validation"]))
    batches = MatlabStream(int(dataset["seed"]), position).batches(
        len(training), max(batch_sizes), iterations
    )
    loss = LogisticLoss(training.design, training.labels)
    fits = sgd_grid(
        loss, np.zeros(3), batches, learning_rates=learning_rate, batch_sizes=batch_sizes, record=record
    )
    return fits, parts


def sgd_sweep(
    single: Mapping[str, Array],
    dataset: Mapping[str, Array],
    logistic_rates: Rows,
    seed: int,
    batch_sizes: Sequence[int],
    iterations: int,
) -> dict[str, Any]:
    chosen = logistic_rates.chosen
    if not chosen:
        return {"runs": []}
    fits, parts = run_batch_sizes(single, dataset, chosen["learning_rate"], batch_sizes, iterations)
    runs = zip(batch_sizes, fits, strict=True)
    return {
        "runs": [{"seed": seed, "batch_size": size} | scored(fit, "error", **parts) for size, fit in runs]
    }


if __name__ == "__main__":
    run_job(sgd_sweep)
