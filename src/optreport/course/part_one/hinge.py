"""The linear SVM by subgradient descent on the hinge loss, against the linear programme."""

import math
from collections.abc import Sequence

from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, compare, experiment, figure, finding, options, table
from optreport.course.limits import CLEARLY, ROUNDING, SAME_OBJECTIVE, SAME_PARAMETERS
from optreport.course.part_one.boundaries import alike, side_by_side
from optreport.course.part_one.fits import (
    PARAMETERS,
    chosen_progress,
    progress,
    rate_choice,
    split_of,
    try_rates,
)
from optreport.course.part_one.linear_programme import solved_on
from optreport.course.part_one.plots import chosen_and_all_rates, lines_over_points
from optreport.course.part_one.two_classes import Samples
from optreport.course.summaries import chosen_row
from optreport.functions.margin_losses import HingeLoss
from optreport.solvers.fit import Status


@experiment
@options(config="hinge_descent", outputs=("tables/hinge_rates.csv", "curves/hinge_curves.csv"))
def hinge_descent(
    single_dataset: Samples, learning_rates: Sequence[float], iterations: int
) -> dict[str, DataFrame]:
    """Subgradient descent on the mean hinge loss at each rate."""
    training = single_dataset["training"]
    loss = HingeLoss(training.design, training.labels)
    rates, curves = try_rates(loss, learning_rates, iterations, "error", split_of(single_dataset))
    return {"hinge_rates": rates, "hinge_curves": curves}


@table
def svm_boundaries(single_dataset: Samples, svm_programme: DataFrame, hinge_rates: DataFrame) -> DataFrame:
    """The SVM by both methods, on the same training and test rows."""
    exact = solved_on(svm_programme, "training split")
    return side_by_side(
        {"linear programme": exact, "hinge descent": chosen_row(hinge_rates)}, single_dataset["test"]
    )


@table
def hinge_models(single_dataset: Samples, svm_programme: DataFrame, hinge_rates: DataFrame) -> DataFrame:
    """The linear programme, the chosen run and, if it is another, the run with the lowest loss."""
    models = {"linear programme": solved_on(svm_programme, "training split")}
    if (best := chosen_row(hinge_rates)) is not None:
        models["chosen run"] = best
        lowest = hinge_rates.loc[hinge_rates.objective.idxmin()]
        if lowest.objective < best.objective:
            models["lowest run"] = lowest
    rates = [model.get("learning_rate", math.nan) for model in models.values()]
    return side_by_side(models, single_dataset["test"]).assign(learning_rate=rates)


@figure
def hinge_losses(hinge_curves: DataFrame, hinge_rates: DataFrame, svm_boundaries: DataFrame) -> Figure:
    return chosen_and_all_rates(hinge_curves, hinge_rates, svm_boundaries.objective[0], "mean hinge loss")


@figure
def svm_lines(hinge_models: DataFrame, class_points: DataFrame) -> Figure:
    return lines_over_points(hinge_models, class_points)


@finding
def hinge_rate_chosen(hinge_rates: DataFrame) -> Evidence:
    """A run of subgradient descent did not diverge, so a rate was chosen."""
    return rate_choice(hinge_rates, "error")


@finding
def hinge_converged(hinge_rates: DataFrame, hinge_curves: DataFrame, svm_boundaries: DataFrame) -> Evidence:
    """The chosen run has made all but a sliver of the possible decrease of the hinge loss."""
    return chosen_progress(hinge_rates, hinge_curves, svm_boundaries.objective[0])


@finding
def some_hinge_run_converged(
    hinge_rates: DataFrame, hinge_curves: DataFrame, svm_boundaries: DataFrame
) -> Evidence:
    """The run with the lowest hinge loss, chosen or not, has made all but a sliver of the decrease."""
    if chosen_row(hinge_rates) is None:
        return Evidence(False)
    rate, minimum = hinge_rates.learning_rate[hinge_rates.objective.idxmin()], svm_boundaries.objective[0]
    gap = hinge_rates.objective.min() - minimum
    return progress(hinge_curves[hinge_curves.learning_rate == rate], minimum, rate=rate, gap=gap)


@finding
def hinge_keeps_hopping(hinge_rates: DataFrame, hinge_curves: DataFrame) -> Evidence:
    """At the largest rate that did not diverge, the loss still rises at times in the run’s last fifth."""
    finished = hinge_rates[hinge_rates.status != Status.DIVERGED]
    if finished.empty:
        return Evidence(False)
    run = finished.iloc[-1]
    curve = hinge_curves[hinge_curves.learning_rate == run.learning_rate]
    rise = curve.loss[curve.step >= 0.8 * curve.step.max()].diff().max()
    return compare(rise, ">", ROUNDING, rate=run.learning_rate, swing=run.late_swing)


@finding
def hinge_reaches_programme(svm_boundaries: DataFrame) -> Evidence:
    """Subgradient descent ends at the linear programme's mean hinge loss."""
    if len(svm_boundaries) == 1:
        return Evidence(False)
    exact, descent = svm_boundaries.objective
    miss = svm_boundaries[PARAMETERS].diff().abs().max(axis=None)
    limit = SAME_OBJECTIVE * exact + ROUNDING
    return compare(
        descent - exact,
        "≤",
        limit,
        separable=bool(exact < ROUNDING),
        parameter_miss=miss,
        parameters_differ=bool(miss > SAME_PARAMETERS),
    )


@finding
def svms_classify_alike(svm_boundaries: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The chosen run classifies nearly every test row as the linear programme does."""
    return alike(svm_boundaries.disagreement[1:].max(), split_sizes.test[0])


@finding
def lowest_run_classifies_closer(hinge_models: DataFrame, hinge_converged: Evidence) -> Evidence:
    """The chosen run has not converged, and the lowest run's predictions are clearly nearer the LP's."""
    if len(hinge_models) < 3 or hinge_converged:
        return Evidence(False)
    _, chosen_run, lowest_run = hinge_models.disagreement
    return compare(chosen_run, ">", CLEARLY * lowest_run, lowest=lowest_run)
