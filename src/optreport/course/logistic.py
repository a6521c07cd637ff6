"""Logistic regression by gradient descent: a grid of rates, the true minimum, and a range of sizes."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import dataset, experiment, figure, options, table
from optreport.course.boundaries import side_by_side
from optreport.course.fits import Row, chosen, scored, split_of, try_rates
from optreport.course.plots import chosen_and_all_rates, learning_curve
from optreport.course.sweeps import ERRORS, SeedDataset, over_seeds
from optreport.course.two_classes import Sample, Samples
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
