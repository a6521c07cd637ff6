"""Linear regression in closed form, on the large and on the small sample."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.experiments.records import named, samples
from optreport.job import run_job
from optreport.solvers.closed_form import least_squares


def closed_form(dataset: Mapping[str, Array], coefficients: Sequence[float]) -> dict[str, Any]:
    whole, small, test = samples(dataset, "whole", "small", "whole_test").values()
    truth = np.array(coefficients)
    fits = [
        ("large sample", whole, least_squares(whole.design, whole.targets)),
        ("small sample", small, least_squares(small.design, small.targets)),
        ("true coefficients", whole, truth),
    ]
    rows = [
        {"model": model, "samples": len(sample), **named(theta), "largest_miss": np.abs(theta - truth).max()}
        | {"training_mse": sample.mse(theta), "test_mse": test.mse(theta)}
        for model, sample, theta in fits
    ]
    return {"closed_form_fits": rows}


if __name__ == "__main__":
    run_job(closed_form)
