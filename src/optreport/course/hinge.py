"""The linear SVM by subgradient descent on the hinge loss, against the linear programme."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import experiment, figure, options, table
from optreport.course.boundaries import side_by_side
from optreport.course.fits import (
    chosen,
    split_of,
    try_rates,
)
from optreport.course.linear_programme import solved_on
from optreport.course.plots import chosen_and_all_rates, lines_over_points
from optreport.course.two_classes import Samples
from optreport.functions.margin_losses import HingeLoss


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
        {"linear programme": exact, "hinge descent": chosen(hinge_rates)}, single_dataset["test"]
    )


@figure
def hinge_losses(hinge_curves: DataFrame, hinge_rates: DataFrame, svm_boundaries: DataFrame) -> Figure:
    return chosen_and_all_rates(hinge_curves, hinge_rates, svm_boundaries.objective[0], "mean hinge loss")


@figure
def svm_lines(svm_boundaries: DataFrame, class_points: DataFrame) -> Figure:
    return lines_over_points(svm_boundaries, class_points)
