"""Logistic regression by gradient descent: a grid of rates, the true minimum, and a range of sizes."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, compare, dataset, experiment, figure, finding, options, table
from optreport.course.limits import CLEARLY, SAME_PARAMETERS, error_noise
from optreport.course.part_one.boundaries import alike, side_by_side
from optreport.course.part_one.fits import (
    PARAMETERS,
    Row,
    chosen,
    chosen_progress,
    rate_choice,
    scored,
    split_of,
    try_rates,
)
from optreport.course.part_one.plots import chosen_and_all_rates, learning_curve
from optreport.course.part_one.sweeps import ERRORS, SeedDataset, outliers
from optreport.course.part_one.two_classes import Sample, Samples
from optreport.course.summaries import over_seeds
from optreport.functions.margin_losses import LogisticLoss
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent
from optreport.solvers.newton import newton

ChosenRate = dict[str, float]  # empty if every run diverged

# Far below anything that the report prints.
REFERENCE_ACCURACY = Stopping(200, tolerance=1e-9, check_every=1)


def log_loss(training: Sample) -> LogisticLoss:
    return LogisticLoss(training.design, training.labels)


@experiment
@options(config="logistic_regression", outputs=("tables/logistic_rates.csv", "curves/logistic_curves.csv"))
def logistic_descent(
    single_dataset: Samples, learning_rates: Sequence[float], iterations: int
) -> dict[str, DataFrame]:
    """Gradient descent on the log-loss at each rate."""
    loss = log_loss(single_dataset["training"])
    rates, curves = try_rates(loss, learning_rates, iterations, "error", split_of(single_dataset))
    return {"logistic_rates": rates, "logistic_curves": curves}


@experiment
def logistic_minimum(single_dataset: Samples) -> Iterator[Row]:
    """The minimum of the log-loss, by Newton's method."""
    loss, start, parts = log_loss(single_dataset["training"]), np.zeros(3), split_of(single_dataset)
    sizes = {f"{name}_rows": len(part) for name, part in parts.items()}
    yield scored(newton(loss, start, REFERENCE_ACCURACY), "error", parts) | {"start": loss(start)} | sizes


@table
def logistic_models(
    single_dataset: Samples, logistic_minimum: DataFrame, logistic_rates: DataFrame
) -> DataFrame:
    """The minimiser and the chosen run, on the same rows."""
    models = {"Newton’s method": logistic_minimum.iloc[0], "gradient descent": chosen(logistic_rates)}
    return side_by_side(models, single_dataset["test"])


@dataset
def logistic_rate(logistic_rates: DataFrame) -> ChosenRate:
    """The choice alone, so that the sweeps rerun only when it changes."""
    best = chosen(logistic_rates)
    return {} if best is None else {"rate": float(best.learning_rate)}


@experiment
@options(config=("logistic_regression", "data"), memory_mb=700, minutes=0.1)
def logistic_sweep(
    seed_dataset: SeedDataset,
    logistic_rate: ChosenRate,
    sample_sizes: Sequence[int],
    iterations: int,
    training_fraction: float,
) -> Iterator[Row]:
    """Logistic regression at the chosen rate, for each seed and sample size."""
    if not logistic_rate:
        return
    draws, rate = seed_dataset["draws"], logistic_rate["rate"]
    for n in sample_sizes:
        sample, test = draws.samples(n)
        training, validation = sample.split(draws.stream_after(n), training_fraction)
        fit = gradient_descent(log_loss(training), np.zeros(3), Stopping(iterations), learning_rate=rate)
        scores = scored(fit, "error", {"training": training, "validation": validation, "test": test})
        yield {"samples": n, "training_rows": len(training)} | scores


@table
@options(minutes=3)
def logistic_sizes(logistic_sweep: DataFrame) -> DataFrame:
    """Logistic regression by sample size, over the seeds."""
    return over_seeds(logistic_sweep, ["samples", "training_rows"], ERRORS)


@figure
def logistic_losses(
    logistic_curves: DataFrame, logistic_rates: DataFrame, logistic_minimum: DataFrame
) -> Figure:
    minimum = logistic_minimum.objective[0]
    return chosen_and_all_rates(logistic_curves, logistic_rates, minimum, "mean log-loss")


@figure
def logistic_learning_curve(logistic_sizes: DataFrame, floors: DataFrame) -> Figure:
    # Means: on a handful of rows most seeds make no error, and the medians are zero.
    curves = {f"{part}_error_mean": part for part in ("training", "test", "validation")}
    floor = floors.best_linear_error[0]
    drawing, axes = learning_curve(logistic_sizes, "training_rows", curves, floor, "best straight line")
    axes.set_ylabel("mean error rate")
    return drawing


@finding
def logistic_rate_chosen(logistic_rates: DataFrame) -> Evidence:
    """A run of gradient descent on the log-loss did not diverge, so a rate was chosen."""
    return rate_choice(logistic_rates, "error")


@finding
def logistic_converged(
    logistic_rates: DataFrame, logistic_curves: DataFrame, logistic_minimum: DataFrame
) -> Evidence:
    """The chosen run has made all but a sliver of the possible decrease of the log-loss."""
    return chosen_progress(logistic_rates, logistic_curves, logistic_minimum.objective[0])


@finding
def training_rows_overlap(logistic_minimum: DataFrame) -> Evidence:
    """No line separates the classes of the training rows, so the log-loss has a minimum."""
    return compare(logistic_minimum.training_error[0], ">", 0)


@finding
def logistic_boundary_settled(logistic_models: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The chosen run classifies nearly every test row as Newton's solution does."""
    if len(logistic_models) == 1:
        return Evidence(False)
    exact, run = (logistic_models[PARAMETERS] ** 2).sum(axis="columns") ** 0.5
    return alike(logistic_models, split_sizes.test[0], shorter=bool(CLEARLY * run < exact))


@finding
def logistic_reaches_floor(logistic_rates: DataFrame, floors: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The chosen run's test error is within sampling error of the best straight boundary's."""
    if (best := chosen(logistic_rates)) is None:
        return Evidence(False)
    floor = floors.best_linear_error[0]
    return compare(
        abs(best.test_error - floor), "≤", error_noise(floor, split_sizes.test[0]) + SAME_PARAMETERS
    )


@finding
def logistic_overfits_few_rows(logistic_sizes: DataFrame) -> Evidence:
    """With the fewest rows, the mean test error is well above the mean training error."""
    usable = logistic_sizes.dropna()
    if usable.empty:
        return Evidence(False, sizes=[])
    overfits = usable.test_error_mean > CLEARLY * usable.training_error_mean + SAME_PARAMETERS
    fewest = usable.iloc[0]
    return Evidence(
        bool(overfits.iloc[0]),
        sizes=usable.samples.tolist(),
        stops=len(usable) > 1 and not overfits.iloc[-1],
        validation_rows=int(fewest.samples - fewest.training_rows),
        noisy_validation=bool(fewest.validation_error_std > CLEARLY * fewest.test_error_std),
    )


@finding
def logistic_outliers(logistic_sizes: DataFrame) -> Evidence:
    """A few seeds dominate a mean of the logistic sweep."""
    return outliers(logistic_sizes, "samples", ERRORS)
