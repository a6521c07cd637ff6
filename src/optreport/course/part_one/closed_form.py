"""Linear regression in closed form, on two samples and over a range of sample sizes."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, compare, experiment, figure, finding, options, table
from optreport.course.limits import CLEARLY, NEAR, SAME_PARAMETERS
from optreport.course.part_one.fits import PARAMETERS, Row, named
from optreport.course.part_one.plots import learning_curve
from optreport.course.part_one.sweeps import SeedDataset, outliers
from optreport.course.part_one.two_classes import Samples
from optreport.course.summaries import over_seeds
from optreport.solvers.closed_form import least_squares

MSES = ["training_mse", "test_mse"]


@experiment
@options(config="data")
def closed_form_fits(single_dataset: Samples, coefficients: Sequence[float]) -> Iterator[Row]:
    """Least squares on the large and on the small sample, beside the true coefficients."""
    whole, small, truth = single_dataset["whole"], single_dataset["small"], np.array(coefficients)
    for model, sample, theta in (
        ("large sample", whole, least_squares(whole.design, whole.targets)),
        ("small sample", small, least_squares(small.design, small.targets)),
        ("true coefficients", whole, truth),
    ):
        scores = {"training_mse": sample.mse(theta), "test_mse": single_dataset["whole_test"].mse(theta)}
        miss = np.abs(theta - truth).max()
        yield {"model": model, "samples": len(sample), **named(theta), "largest_miss": miss, **scores}


@experiment
@options(config="linear_regression", memory_mb=700, minutes=0.1)
def closed_form_sweep(seed_dataset: SeedDataset, sample_sizes: Sequence[int]) -> Iterator[Row]:
    """Least squares for each seed and sample size."""
    for n in sample_sizes:
        training, test = seed_dataset["draws"].samples(n)
        theta = least_squares(training.design, training.targets)
        yield {"samples": n, "training_mse": training.mse(theta), "test_mse": test.mse(theta)}


@table
@options(minutes=3)
def closed_form_sizes(closed_form_sweep: DataFrame) -> DataFrame:
    """Least squares by sample size, over the seeds."""
    return over_seeds(closed_form_sweep, ["samples"], MSES)


@figure
def regression_learning_curve(closed_form_sizes: DataFrame, floors: DataFrame) -> Figure:
    sizes, curves = closed_form_sizes, {"training_mse_median": "training", "test_mse_median": "test"}
    drawing, axes = learning_curve(sizes, "samples", curves, floors.noise_variance[0], "noise variance")
    for metric, median in zip(MSES, axes.lines, strict=False):
        quartiles = sizes[f"{metric}_q1"], sizes[f"{metric}_q3"]
        axes.fill_between(sizes.samples, *quartiles, color=median.get_color(), alpha=0.18, linewidth=0)
    axes.set_ylabel("mean squared error")
    return drawing


@finding
def small_sample_predicts_worse(closed_form_fits: DataFrame) -> Evidence:
    """The fit to the small sample has a higher test MSE than the fit to the large one."""
    large, small, _ = closed_form_fits.test_mse
    return compare(small, ">", (1 + NEAR) * large + SAME_PARAMETERS)


@finding
def few_rows_flatter_training(closed_form_sizes: DataFrame, floors: DataFrame) -> Evidence:
    """With the fewest rows, the median test MSE is well above the median training MSE."""
    fewest = closed_form_sizes.iloc[0]
    expected = floors.noise_variance[0] * max(0, 1 - len(PARAMETERS) / fewest.samples)
    limit = CLEARLY * fewest.training_mse_median + SAME_PARAMETERS
    return compare(fewest.test_mse_median, ">", limit, expected_training=expected)


@finding
def mses_reach_noise(closed_form_sizes: DataFrame, floors: DataFrame) -> Evidence:
    """With the most rows, the mean training and test MSE are both near the noise variance."""
    noise, sizes = floors.noise_variance[0], closed_form_sizes.set_index("samples")
    distance = (sizes[["training_mse_mean", "test_mse_mean"]] - noise).abs().max(axis="columns")
    limit = NEAR * noise + SAME_PARAMETERS
    near_from_here_on = distance[::-1].cummax() <= limit
    return compare(
        distance.iloc[-1], "≤", limit, enough=float(near_from_here_on[lambda near: near].index.min())
    )


@finding
def regression_outliers(closed_form_sizes: DataFrame) -> Evidence:
    """A few seeds dominate a mean of the regression sweep."""
    return outliers(closed_form_sizes, "samples", MSES)
