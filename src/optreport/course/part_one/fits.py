"""Part I's fits as tidy rows, and the choice among them. A diverged run has a status and no numbers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pandas import DataFrame, Series, concat

from optreport import Evidence, compare
from optreport.arrays import Array
from optreport.course.limits import CONVERGED, ROUNDING, SAME_PARAMETERS, ratio
from optreport.course.part_one.two_classes import Sample, Samples
from optreport.course.summaries import chosen_row
from optreport.functions.protocols import Differentiable
from optreport.solvers.fit import Fit, Status, curve_steps
from optreport.solvers.gradient_descent import gradient_descent_grid

Row = dict[str, Any]

PARAMETERS = ["b", "w1", "w2"]
DECIMALS_COMPARED = 4
FEWEST_CHANGES_FOR_A_TREND = 20


def named(theta: Array | Sequence[float]) -> Row:
    return dict(zip(PARAMETERS, theta, strict=True))


def parameters_of(row: Series) -> Array:
    return row[PARAMETERS].to_numpy(float)


def split_of(samples: Samples, prefix: str = "") -> dict[str, Sample]:
    return {name: samples[prefix + name] for name in ("training", "validation", "test")}


def scored(fit: Fit, metric: str, parts: Samples) -> Row:
    """A fit's status, objective and parameters, and its "mse" or "error" on each of `parts`."""
    diverged = fit.status == Status.DIVERGED
    numbers: Row = {"objective": fit.objective, **named(fit.parameters)}
    if fit.history:
        late = fit.history.objective[fit.history.steps >= int(0.8 * fit.iterations)]
        numbers["late_swing"] = math.nan if diverged else np.ptp(late)
    score = Sample.mse if metric == "mse" else Sample.error_rate
    for name, part in parts.items():
        numbers[f"{name}_{metric}"] = math.nan if diverged else score(part, fit.parameters)
    return {"status": fit.status.value} | (dict.fromkeys(numbers, math.nan) if diverged else numbers)


def loss_curve(fit: Fit, **keys: object) -> DataFrame:
    assert fit.history is not None
    curve = {"status": fit.status.value, "step": fit.history.steps, "loss": fit.history.objective}
    return DataFrame(keys | curve)


def try_rates(
    loss: Differentiable, rates: Sequence[float], iterations: int, metric: str, parts: Samples
) -> tuple[DataFrame, DataFrame]:
    """Descent at every rate at once: a row for each, with the chosen one marked, and the loss curves."""
    fits = gradient_descent_grid(
        loss, np.zeros(3), iterations, learning_rates=rates, record=curve_steps(iterations)
    )
    runs = list(zip(rates, fits, strict=True))
    rows = DataFrame({"learning_rate": rate} | scored(fit, metric, parts) for rate, fit in runs)
    rows["chosen"] = choice(rows, f"validation_{metric}", f"training_{metric}")
    return rows, concat(loss_curve(fit, learning_rate=rate) for rate, fit in runs)


def choice(rows: DataFrame, validation: str, training: str) -> Series:
    """Marks with 1 the first row with the lowest validation score. A tie goes to the lower training score."""
    # Through twelve decimals, so that equal means round alike whatever the order of their sums.
    scores = rows[[validation, training]].dropna().map(lambda x: round(round(x, 12), DECIMALS_COMPARED))
    best = scores.sort_values([validation, training], kind="stable").index[:1]
    return Series(rows.index.isin(best).astype(int), rows.index)


def rate_choice(rates: DataFrame, metric: str) -> Evidence:
    """Whether a rate was chosen; with those that validate as well, and any that lowers the loss further."""
    best = chosen_row(rates)
    if best is None:
        return Evidence(False)
    scores = rates[f"validation_{metric}"].map(lambda x: round(x, DECIMALS_COMPARED))
    tied = rates.learning_rate[(scores == scores[best.name]) & (rates.chosen == 0)]
    lowest = rates.loc[rates.objective.idxmin()]
    faster = lowest.learning_rate if lowest.objective < best.objective - SAME_PARAMETERS else math.nan
    return Evidence(True, rate=best.learning_rate, tied=tied.tolist(), faster=faster)


def progress(curve: DataFrame, minimum: float, **more: object) -> Evidence:
    """Whether a run converged. A tiny rate gives a flat curve too, so the test is the way left to go."""
    start, end = curve.loss.iloc[[0, -1]]
    left = ratio(end - minimum, start - minimum) if end - minimum > ROUNDING else 0.0
    # A curve holds only some of the steps. A few of them can fall by chance in a run that hops.
    changes = curve.loss[curve.step >= curve.step.max() / 2].diff().dropna()
    falling = len(changes) >= FEWEST_CHANGES_FOR_A_TREND and (changes < 0).all()
    return compare(left, "<", CONVERGED, end=end, minimum=minimum, falling=bool(falling), **more)


def chosen_progress(rates: DataFrame, curves: DataFrame, minimum: float) -> Evidence:
    best = chosen_row(rates)
    if best is None:
        return Evidence(False)
    return progress(curves[curves.learning_rate == best.learning_rate], minimum)
