"""Logistic regression by gradient descent: a grid of rates and beyond, the true minimum, and sample sizes."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, compare, dataset, experiment, figure, finding, options, table
from optreport.course.limits import (
    CLEARLY,
    CONVERGED,
    ROUNDING,
    SAME_PARAMETERS,
    STANDARD_ERRORS,
    error_noise,
    ratio,
)
from optreport.course.part_one.boundaries import alike, side_by_side
from optreport.course.part_one.fits import (
    PARAMETERS,
    Row,
    chosen_progress,
    loss_curve,
    parameters_of,
    rate_choice,
    scored,
    split_of,
    try_rates,
)
from optreport.course.part_one.plots import chosen_and_all_rates
from optreport.course.part_one.sweeps import ERRORS, SeedDataset, without_divergence
from optreport.course.part_one.two_classes import Sample, Samples
from optreport.course.summaries import chosen_row, over_seeds
from optreport.functions.margin_losses import LogisticLoss
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent, gradient_descent_grid
from optreport.solvers.newton import newton

ChosenRate = dict[str, float]  # empty if every run diverged

# Far below anything that the report prints.
REFERENCE_ACCURACY = Stopping(200, tolerance=1e-9, check_every=1)
SAME_DIRECTION = 0.99  # the cosine of the angle between two parameter vectors is at least this


def log_loss(training: Sample) -> LogisticLoss:
    return LogisticLoss(training.design, training.labels)


def rates_from_the_top(learning_rates: Sequence[float], larger_rates: Sequence[float]) -> list[float]:
    """The largest rate of the grid, and those of `larger_rates` that lie above it."""
    top = max(learning_rates)
    return [top, *(rate for rate in larger_rates if rate > top)]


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
    models = {"Newton’s method": logistic_minimum.iloc[0], "gradient descent": chosen_row(logistic_rates)}
    return side_by_side(models, single_dataset["test"])


@table
def logistic_curvature(single_dataset: Samples, logistic_minimum: DataFrame) -> DataFrame:
    """The largest curvature of the log-loss, and the stability limit that it sets, at two points."""
    loss = log_loss(single_dataset["training"])
    points = {"start": np.zeros(3), "minimum": parameters_of(logistic_minimum.iloc[0])}
    largest = {name: np.linalg.eigvalsh(loss.hessian_at(theta))[-1] for name, theta in points.items()}
    return DataFrame(
        {"point": name, "largest_curvature": curvature, "stability_limit": ratio(2, curvature)}
        for name, curvature in largest.items()
    )


@experiment
@options(config="logistic_regression")
def logistic_larger_rates(
    single_dataset: Samples, learning_rates: Sequence[float], larger_rates: Sequence[float], iterations: int
) -> Iterator[Row]:
    """Gradient descent at the top of the grid and above it, with the highest loss along each run."""
    rates = rates_from_the_top(learning_rates, larger_rates)
    loss, parts = log_loss(single_dataset["training"]), split_of(single_dataset)
    fits = gradient_descent_grid(
        loss, np.zeros(3), iterations, learning_rates=rates, record=range(iterations + 1)
    )
    for rate, fit in zip(rates, fits, strict=True):
        yield {"learning_rate": rate, "highest_loss": loss_curve(fit).loss.max()} | scored(
            fit, "error", parts
        )


@dataset
def logistic_rate(logistic_rates: DataFrame) -> ChosenRate:
    """The choice alone, so that the sweeps rerun only when it changes."""
    best = chosen_row(logistic_rates)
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
    return alike(logistic_models.disagreement[1], split_sizes.test[0])


@finding
def only_the_scale_is_left(logistic_models: DataFrame) -> Evidence:
    """The chosen run's parameters point the way that Newton's do, but are clearly shorter."""
    if len(logistic_models) == 1:
        return Evidence(False)
    exact, run = logistic_models[PARAMETERS].to_numpy(float)
    exact_length, run_length = math.hypot(*exact), math.hypot(*run)
    cosine, scale = ratio(exact @ run, exact_length * run_length), ratio(exact_length, run_length)
    return Evidence(cosine >= SAME_DIRECTION and scale > CLEARLY, cosine=cosine, scale=scale)


@finding
def larger_rate_gets_closer(logistic_larger_rates: DataFrame, logistic_minimum: DataFrame) -> Evidence:
    """A rate above the grid ends clearly nearer the minimum than the largest rate of the grid."""
    start, minimum = logistic_minimum.start[0], logistic_minimum.objective[0]
    top, above = logistic_larger_rates.iloc[0], logistic_larger_rates[1:].dropna(subset="objective")
    if above.empty:
        return Evidence(False)
    converged = above[above.objective - minimum < CONVERGED * (start - minimum)]
    best = converged.iloc[0] if len(converged) else above.loc[above.objective.idxmin()]
    return compare(
        top.objective - minimum,
        ">",
        CLEARLY * (best.objective - minimum) + SAME_PARAMETERS,
        rate=best.learning_rate,
        end=best.objective,
        converged=len(converged) > 0,
        climbs=bool(best.highest_loss > start + ROUNDING),
        highest=best.highest_loss,
    )


@finding
def flattening_allows_the_rate(larger_rate_gets_closer: Evidence, logistic_curvature: DataFrame) -> Evidence:
    """That larger rate is above the stability limit at the start, and below the one at the minimum."""
    at_start, at_minimum = logistic_curvature.stability_limit
    allowed = larger_rate_gets_closer and at_start < larger_rate_gets_closer.rate < at_minimum
    return Evidence(allowed, at_start=at_start, at_minimum=at_minimum)


@finding
def logistic_reaches_floor(logistic_rates: DataFrame, floors: DataFrame, split_sizes: DataFrame) -> Evidence:
    """The chosen run's test error is within sampling error of the best straight boundary's."""
    if (best := chosen_row(logistic_rates)) is None:
        return Evidence(False)
    floor = floors.best_linear_error[0]
    return compare(
        abs(best.test_error - floor), "≤", error_noise(floor, split_sizes.test[0]) + SAME_PARAMETERS
    )


@finding
def logistic_overfits_few_rows(
    logistic_sizes: DataFrame, floors: DataFrame, split_sizes: DataFrame
) -> Evidence:
    """With the fewest rows, the fit trains as well as the best straight line, and tests clearly worse."""
    sizes, floor = without_divergence(logistic_sizes), floors.best_linear_error[0]
    if sizes.empty:
        return Evidence(False, sizes=[])
    fewest = sizes.iloc[0]
    above = fewest.test_error_mean > floor + error_noise(floor, split_sizes.test[0]) + SAME_PARAMETERS
    training_noise = STANDARD_ERRORS * fewest.training_error_std / math.sqrt(fewest.seeds)
    no_worse = fewest.training_error_mean <= floor + training_noise
    return Evidence(above and no_worse, sizes=sizes.samples.tolist())


@finding
def more_rows_reach_the_floor(
    logistic_sizes: DataFrame, floors: DataFrame, split_sizes: DataFrame
) -> Evidence:
    """From some sample size on, the mean test error is within sampling error of the best straight line's."""
    sizes, floor = without_divergence(logistic_sizes), floors.best_linear_error[0]
    if sizes.empty:
        return Evidence(False)
    limit = floor + error_noise(floor, split_sizes.test[0]) + SAME_PARAMETERS
    worst_from_here_on = sizes.test_error_mean[::-1].cummax()[::-1]
    enough = sizes.training_rows[worst_from_here_on <= limit].min()
    return compare(sizes.test_error_mean.iloc[-1], "≤", limit, enough=float(enough))


@finding
def few_rows_validate_badly(logistic_sizes: DataFrame) -> Evidence:
    """With the fewest rows, the validation error varies clearly more over the seeds than the test error."""
    sizes = without_divergence(logistic_sizes)
    if sizes.empty:
        return Evidence(False)
    fewest = sizes.iloc[0]
    limit = CLEARLY * fewest.test_error_std + SAME_PARAMETERS
    return compare(fewest.validation_error_std, ">", limit, rows=int(fewest.samples - fewest.training_rows))
