"""Linear regression in closed form, on two samples and over a range of sample sizes."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, compare, experiment, figure, finding, options, table
from optreport.course.limits import CLEARLY, DOMINATED, NEAR, SAME_PARAMETERS, STANDARD_ERRORS
from optreport.course.part_one.fits import PARAMETERS, Row, named
from optreport.course.part_one.plots import COUNTS, REFERENCE_LINE
from optreport.course.part_one.sweeps import SeedDataset
from optreport.course.part_one.two_classes import Samples
from optreport.course.summaries import over_seeds
from optreport.plotting import logarithmic, panels
from optreport.solvers.closed_form import least_squares

MSES = ["training_mse", "test_mse"]
FEWEST_SEEDS_TO_TRIM = 5  # with fewer, the highest is no outlier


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
    drawing, (axes,) = panels(height=1.9)
    sizes = closed_form_sizes
    for part, marker in (("training", "o"), ("test", "s")):
        (median,) = axes.plot(sizes.samples, sizes[f"{part}_mse_median"], marker=marker, label=part)
        quartiles = sizes[f"{part}_mse_q1"], sizes[f"{part}_mse_q3"]
        axes.fill_between(sizes.samples, *quartiles, color=median.get_color(), alpha=0.18, linewidth=0)
    axes.axhline(floors.noise_variance[0], label="noise variance", **REFERENCE_LINE)
    logarithmic(axes, "x")
    axes.xaxis.set_major_formatter(COUNTS)
    axes.set(xlabel="training rows", ylabel="mean squared error")
    drawing.legend(loc="outside right center")
    return drawing


@finding
def small_sample_predicts_worse(closed_form_fits: DataFrame) -> Evidence:
    """The small sample gives parameters further from the truth than the large one, and a higher test MSE."""
    large, small, _ = closed_form_fits.itertuples()
    further = small.largest_miss > large.largest_miss
    worse = small.test_mse > (1 + NEAR) * large.test_mse + SAME_PARAMETERS
    return Evidence(further and worse, small=small.test_mse, large=large.test_mse)


@finding
def few_rows_flatter_training(closed_form_sizes: DataFrame, floors: DataFrame) -> Evidence:
    """With the fewest rows, the training MSE is clearly below the noise variance, the test MSE above."""
    fewest, noise = closed_form_sizes.iloc[0], floors.noise_variance[0]
    below = CLEARLY * fewest.training_mse_mean + SAME_PARAMETERS < noise
    return Evidence(below and fewest.test_mse_median > noise, training=fewest.training_mse_mean)


@finding
def fit_absorbs_noise(closed_form_sizes: DataFrame, floors: DataFrame) -> Evidence:
    """With the fewest rows, n, the mean training MSE is (n − 3)/n of the noise variance, up to sampling."""
    fewest, noise = closed_form_sizes.iloc[0], floors.noise_variance[0]
    freedom = max(0, fewest.samples - len(PARAMETERS))
    expected = noise * freedom / fewest.samples
    # The residuals' sum of squares is the noise variance times a χ² with that many degrees of freedom.
    standard_error = noise * math.sqrt(2 * freedom / fewest.seeds) / fewest.samples
    miss = abs(fewest.training_mse_mean - expected)
    return compare(miss, "<", STANDARD_ERRORS * standard_error, expected=expected)


@finding
def mses_reach_noise(closed_form_sizes: DataFrame, floors: DataFrame) -> Evidence:
    """With the most rows, the mean training and test MSE are both near the noise variance."""
    noise, sizes = floors.noise_variance[0], closed_form_sizes.set_index("samples")
    distance = (sizes[["training_mse_mean", "test_mse_mean"]] - noise).abs().max(axis="columns")
    limit = NEAR * noise + SAME_PARAMETERS
    worst_from_here_on = distance[::-1].cummax()
    enough = worst_from_here_on.index[worst_from_here_on <= limit].min()
    return compare(distance.iloc[-1], "≤", limit, enough=float(enough), within=NEAR)


@finding
def unlucky_seeds_dominate(closed_form_sizes: DataFrame) -> Evidence:
    """With the fewest rows, the mean test MSE owes much to the worst tenth of the seeds."""
    fewest = closed_form_sizes.iloc[0]
    if fewest.seeds < FEWEST_SEEDS_TO_TRIM or fewest.test_mse_mean < SAME_PARAMETERS:
        return Evidence(False)
    return compare(1 - fewest.test_mse_trimmed_mean / fewest.test_mse_mean, ">", DOMINATED)
