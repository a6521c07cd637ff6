"""The linear SVM as a linear programme, and its boundary beside those of logistic regression."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame, Series

from optreport import Evidence, compare, experiment, figure, finding, table
from optreport.course.limits import SAME_PARAMETERS, error_noise
from optreport.course.part_one.boundaries import alike, side_by_side
from optreport.course.part_one.fits import Row, chosen, parameters_of, scored
from optreport.course.part_one.plots import lines_over_points
from optreport.course.part_one.two_classes import Samples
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


@table
def classifier_boundaries(
    single_dataset: Samples, svm_programme: DataFrame, logistic_rates: DataFrame, sgd_work: DataFrame
) -> DataFrame:
    """The boundaries of the SVM and of logistic regression, scored on one test set."""
    models = {
        "SVM (LP)": solved_on(svm_programme, "whole sample"),
        "logistic (SGD)": None if sgd_work.empty else sgd_work.set_index("method").loc["SGD"],
        "logistic (GD)": chosen(logistic_rates),
    }
    return side_by_side(models, single_dataset["test"])


@figure
def classifier_lines(classifier_boundaries: DataFrame, class_points: DataFrame) -> Figure:
    return lines_over_points(classifier_boundaries, class_points)


@finding
def primal_and_dual_agree(svm_programme: DataFrame) -> Evidence:
    """Both forms of the linear programme reach the same mean slack."""
    primal, dual = svm_programme.objective[svm_programme.data == "whole sample"]
    return compare(abs(primal - dual), "<", SAME_PARAMETERS)


@finding
def slack_is_needed(single_dataset: Samples, svm_programme: DataFrame) -> Evidence:
    """No line separates the classes of the whole sample."""
    whole, svm = single_dataset["whole"], solved_on(svm_programme, "whole sample")
    margins = whole.labels * (whole.design @ parameters_of(svm))
    support = int(np.count_nonzero(margins <= 1 + ON_THE_MARGIN))
    return compare(svm.objective, ">", ON_THE_MARGIN, support_vectors=support)


@finding
def svm_reaches_floor(svm_programme: DataFrame, floors: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The SVM's test error is within sampling error of the best straight boundary's."""
    error, floor = solved_on(svm_programme, "whole sample").test_error, floors.best_linear_error[0]
    return compare(abs(error - floor), "≤", error_noise(floor, split_sizes.test[0]) + SAME_PARAMETERS)


@finding
def losses_classify_alike(classifier_boundaries: DataFrame, split_sizes: DataFrame) -> Evidence:
    """Logistic regression classifies nearly every test row as the SVM does."""
    return alike(classifier_boundaries, split_sizes.test[0])
