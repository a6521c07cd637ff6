"""One seed's closed-form regressions, one for each sample size."""

from collections.abc import Mapping, Sequence
from typing import Any

from optreport.arrays import Array
from optreport.data.two_classes import cut_samples
from optreport.job import run_job
from optreport.solvers.closed_form import least_squares
from optreport.solvers.fit import Status


def closed_form_sweep(dataset: Mapping[str, Array], seed: int, sample_sizes: Sequence[int]) -> dict[str, Any]:
    rows = []
    for n in sample_sizes:
        training, test, _ = cut_samples(dataset, n)
        theta = least_squares(training.design, training.targets)
        scores = {"training_mse": training.mse(theta), "test_mse": test.mse(theta)}
        rows.append({"seed": seed, "samples": n, "status": Status.CONVERGED} | scores)
    return {"runs": rows}


if __name__ == "__main__":
    run_job(closed_form_sweep)
