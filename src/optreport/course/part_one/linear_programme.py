"""The linear SVM as a linear programme, and its boundary beside those of logistic regression."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame, Series

from optreport import Evidence, compare, experiment, figure, finding, table
from optreport.course.limits import CLEARLY, SAME_PARAMETERS, error_noise
from optreport.course.part_one.boundaries import alike, side_by_side
from optreport.course.part_one.fits import Row, parameters_of, scored
from optreport.course.part_one.plots import lines_over_points
from optreport.course.part_one.two_classes import Samples
from optreport.course.summaries import chosen_row
from optreport.functions.margin_losses import HingeLoss

ON_THE_MARGIN = 1e-6  # ten times HiGHS's feasibility tolerance


@experiment
def svm_programme(single_dataset: Samples) -> Iterator[Row]:
    """The SVM on the whole sample from both forms of the programme, and on the training split."""
    from optreport.solvers.svm_lp import svm_lp, svm_lp_primal

    whole = {"training": single_dataset["whole"], "test": single_dataset["whole_test"]}
    split = {"training": single_dataset["training"], "test": single_dataset["test"]}
    for form, solver, data, parts in (
        ("primal", svm_lp_primal, "whole sample", whole),
        ("dual", svm_lp, "whole sample", whole),
        ("dual", svm_lp, "training split", split),
    ):
        training = parts["training"]
        fit = solver(HingeLoss(training.design, training.labels))
        yield {"form": form, "data": data, "rows": len(training)} | scored(fit, "error", parts)


def solved_on(svm_programme: DataFrame, data: str) -> Series:
    return svm_programme[(svm_programme.form == "dual") & (svm_programme.data == data)].iloc[0]


def _sgd_run(sgd_work: DataFrame) -> Series | None:
    return None if sgd_work.empty else sgd_work.set_index("method").loc["SGD"]


@table
def classifier_boundaries(
    single_dataset: Samples, svm_programme: DataFrame, logistic_rates: DataFrame, sgd_work: DataFrame
) -> DataFrame:
    """The boundaries as Lee compares them, with the SVM trained on the whole sample."""
    models = {
        "SVM (LP)": solved_on(svm_programme, "whole sample"),
        "logistic (SGD)": _sgd_run(sgd_work),
        "logistic (GD)": chosen_row(logistic_rates),
    }
    return side_by_side(models, single_dataset["test"])


@table
def classifiers_compared(
    single_dataset: Samples,
    svm_programme: DataFrame,
    logistic_minimum: DataFrame,
    logistic_rates: DataFrame,
    sgd_work: DataFrame,
) -> DataFrame:
    """The minimisers of both losses, and then the chosen runs, all on the same training and test rows."""
    models = {
        "SVM (LP)": solved_on(svm_programme, "training split"),
        "logistic (Newton)": logistic_minimum.iloc[0],
        "logistic (GD)": chosen_row(logistic_rates),
        "logistic (SGD)": _sgd_run(sgd_work),
    }
    return side_by_side(models, single_dataset["test"])


@table
def svm_margins(single_dataset: Samples, svm_programme: DataFrame) -> DataFrame:
    """How many training rows fall short of the SVM's margin of one, and how many just meet it."""
    training, svm = single_dataset["training"], solved_on(svm_programme, "training split")
    excess = training.labels * (training.design @ parameters_of(svm)) - 1
    return DataFrame(
        [{"short": np.sum(excess < -ON_THE_MARGIN), "met": np.sum(abs(excess) <= ON_THE_MARGIN)}]
    )


@figure
def classifier_lines(classifiers_compared: DataFrame, class_points: DataFrame) -> Figure:
    return lines_over_points(classifiers_compared, class_points)


@finding
def primal_and_dual_agree(svm_programme: DataFrame) -> Evidence:
    """Both forms of the linear programme reach the same mean slack."""
    primal, dual = svm_programme.objective[svm_programme.data == "whole sample"]
    return compare(abs(primal - dual), "<", SAME_PARAMETERS)


@finding
def slack_is_needed(svm_margins: DataFrame) -> Evidence:
    """Some training rows fall short of the margin, so no line separates the classes."""
    return compare(svm_margins.short[0], ">", 0, support_vectors=svm_margins.short[0] + svm_margins.met[0])


@finding
def svm_reaches_floor(svm_programme: DataFrame, floors: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The SVM's test error is within sampling error of the best straight boundary's."""
    error, floor = solved_on(svm_programme, "training split").test_error, floors.best_linear_error[0]
    return compare(abs(error - floor), "≤", error_noise(floor, split_sizes.test[0]) + SAME_PARAMETERS)


@finding
def losses_classify_alike(classifiers_compared: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The minimiser of the log-loss classifies nearly every test row as the SVM does."""
    return alike(classifiers_compared.disagreement[1], split_sizes.test[0])


@finding
def unfinished_runs_stray(classifiers_compared: DataFrame, logistic_converged: Evidence) -> Evidence:
    """The unconverged runs both differ from the SVM clearly more than the minimiser of their loss does."""
    _, minimiser, *runs = classifiers_compared.disagreement
    if not runs or logistic_converged:
        return Evidence(False)
    return compare(min(runs), ">", CLEARLY * minimiser, most=max(runs))
