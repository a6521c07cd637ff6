"""Part I's fits as tidy rows. A diverged run keeps its status and has no numbers."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from optreport.arrays import Array
from optreport.data.two_classes import Sample
from optreport.rows import Row, Rows, from_columns
from optreport.solvers.fit import Fit, Status
from optreport.validation.selection import mark_chosen

PARAMETERS = ("b", "w1", "w2")


def named(theta: Array | Sequence[float]) -> Row:
    return dict(zip(PARAMETERS, theta, strict=True))


def samples(dataset: Mapping[str, Array], *names: str) -> dict[str, Sample]:
    return {name: Sample.from_arrays(dataset, name) for name in names}


def scored(fit: Fit, metric: str, **parts: Sample) -> Row:
    """A fit's status, objective and parameters, and its "mse" or "error" on each of `parts`."""
    numbers: Row = {"objective": fit.objective, **named(fit.parameters)}
    if fit.history and fit.status != Status.DIVERGED:
        numbers["late_swing"] = np.ptp(fit.history.objective[fit.history.steps >= int(0.8 * fit.iterations)])
    score = Sample.mse if metric == "mse" else Sample.error_rate
    diverged = fit.status == Status.DIVERGED
    for name, part in parts.items():
        numbers[f"{name}_{metric}"] = math.nan if diverged else score(part, fit.parameters)
    return {"status": fit.status} | (dict.fromkeys(numbers, math.nan) if diverged else numbers)


def rate_table(rates: Sequence[float], fits: Sequence[Fit], metric: str, parts: Mapping[str, Sample]) -> Rows:
    rows = [
        {"learning_rate": rate} | scored(fit, metric, **parts) for rate, fit in zip(rates, fits, strict=True)
    ]
    mark_chosen(rows, f"validation_{metric}", f"training_{metric}", "learning_rate")
    return Rows(rows)


def loss_curve(fit: Fit, **keys: object) -> Rows:
    assert fit.history is not None
    return from_columns(**keys, status=fit.status, step=fit.history.steps, loss=fit.history.objective)


def rate_curves(rates: Sequence[float], fits: Sequence[Fit]) -> Rows:
    return Rows(
        row for rate, fit in zip(rates, fits, strict=True) for row in loss_curve(fit, learning_rate=rate)
    )
