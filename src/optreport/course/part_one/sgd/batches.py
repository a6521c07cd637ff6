"""Stochastic gradient descent on the log-loss: a grid of batch sizes, and one run beside gradient descent."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame, concat

from optreport import Evidence, compare, experiment, figure, finding, options, table
from optreport.course.limits import CLEARLY, NEAR, ROUNDING, SAME_PARAMETERS, error_noise
from optreport.course.part_one.boundaries import side_by_side
from optreport.course.part_one.fits import Row, choice, loss_curve, scored, split_of
from optreport.course.part_one.logistic import ChosenRate, log_loss
from optreport.course.part_one.plots import REFERENCE_LINE
from optreport.course.part_one.sweeps import ERRORS, SeedDataset, without_divergence
from optreport.course.part_one.two_classes import Samples, SeedDraws
from optreport.course.summaries import chosen_row, over_seeds
from optreport.plotting import BLUE, RED, panels
from optreport.solvers.fit import Fit, Stopping
from optreport.solvers.gradient_descent import gradient_descent
from optreport.solvers.sgd import sgd_grid

ZOOMED_STEPS = 200


def try_batch_sizes(
    single: Samples,
    draws: SeedDraws,
    rate: float,
    sizes: Sequence[int],
    iterations: int,
    record: Collection[int] = (),
) -> tuple[list[Fit], Samples]:
    """The fits, and the samples to score them on. A seed gives the batches and the test set only."""
    training, n = single["training"], len(single["whole"])
    batches = draws.stream_after(n).batches(len(training), max(sizes), iterations)
    fits = sgd_grid(
        log_loss(training), np.zeros(3), batches, learning_rates=rate, batch_sizes=sizes, record=record
    )
    return fits, split_of(single) | {"test": draws.samples(n)[1]}


@experiment
@options(config="sgd", memory_mb=700, minutes=0.1)
def sgd_sweep(
    single_dataset: Samples,
    seed_dataset: SeedDataset,
    logistic_rate: ChosenRate,
    batch_sizes: Sequence[int],
    iterations: int,
) -> Iterator[Row]:
    """SGD at the rate chosen for gradient descent, for each seed and batch size."""
    if not logistic_rate:
        return
    draws, rate = seed_dataset["draws"], logistic_rate["rate"]
    fits, parts = try_batch_sizes(single_dataset, draws, rate, batch_sizes, iterations)
    for size, fit in zip(batch_sizes, fits, strict=True):
        yield {"batch_size": size} | scored(fit, "error", parts)


@table
@options(minutes=3)
def sgd_batches(sgd_sweep: DataFrame) -> DataFrame:
    """SGD by batch size, over the seeds. A size at which a run diverged is never chosen."""
    sizes = over_seeds(sgd_sweep, ["batch_size"], ERRORS)
    if not sizes.empty:
        sizes["chosen"] = choice(
            sizes.mask(sizes.diverged > 0), "validation_error_mean", "training_error_mean"
        )
    return sizes


@table
@options(config="sgd", outputs=("tables/sgd_work.csv", "curves/sgd_curves.csv"))
def sgd_run(
    single_dataset: Samples,
    seed_dataset: Mapping[int, SeedDataset],
    logistic_rate: ChosenRate,
    logistic_minimum: DataFrame,
    sgd_batches: DataFrame,
    iterations: int,
    target_progress: float,
) -> dict[str, DataFrame]:
    """The last seed's run at the chosen batch size, step by step beside gradient descent."""
    if (best := chosen_row(sgd_batches)) is None:
        return {"sgd_work": DataFrame(), "sgd_curves": DataFrame()}
    draws, training = seed_dataset[max(seed_dataset)]["draws"], single_dataset["training"]
    rate, size, every_step = logistic_rate["rate"], int(best.batch_size), range(iterations + 1)
    (stochastic,), parts = try_batch_sizes(single_dataset, draws, rate, [size], iterations, every_step)
    full = gradient_descent(
        log_loss(training), np.zeros(3), Stopping(iterations), learning_rate=rate, record=every_step
    )

    start, minimum = logistic_minimum.start[0], logistic_minimum.objective[0]
    target, work, curves = start - target_progress * (start - minimum), [], []
    for method, fit, rows in (("GD", full, len(training)), ("SGD", stochastic, min(size, len(training)))):
        curves.append(curve := loss_curve(fit, method=method))
        steps = curve.step[curve.loss <= target].min()
        counts = {
            "rows_per_step": rows,
            "bytes_per_step": training.design[:rows].nbytes,
            "target_loss": target,
            "steps_to_target": steps,
            "rows_to_target": steps * rows,
            "uphill_steps": (curve.loss.diff() > ROUNDING).sum(),
        }
        work.append({"method": method, "seed": draws.seed} | counts | scored(fit, "error", parts))
    return {"sgd_work": DataFrame(work), "sgd_curves": concat(curves)}


@table
def sgd_models(single_dataset: Samples, sgd_work: DataFrame) -> DataFrame:
    """Both of those runs on the test set that the other sections use. `sgd_work` has the seed's own."""
    if sgd_work.empty:
        return DataFrame()
    return side_by_side({run.method: run for _, run in sgd_work.iterrows()}, single_dataset["test"])


@figure
def sgd_losses(sgd_curves: DataFrame, logistic_minimum: DataFrame) -> Figure:
    drawing, (whole, zoom) = panels(2, height=2.2)
    if not sgd_curves.empty:
        for method, colour, dashes in (("SGD", RED, "-"), ("GD", BLUE, "--")):
            run = sgd_curves[sgd_curves.method == method]
            end = run.tail(min(ZOOMED_STEPS, len(run) // 2) + 1)
            whole.plot(run.step, run.loss, dashes, color=colour, linewidth=1, label=method)
            zoom.plot(end.step, end.loss, dashes, color=colour, linewidth=1)
    whole.axhline(logistic_minimum.objective[0], label="minimum", **REFERENCE_LINE)
    whole.set(title="The whole run", xlabel="step", ylabel="mean log-loss", ylim=(0, None))
    zoom.set(title="The last steps, magnified", xlabel="step", ylabel="mean log-loss")
    whole.legend()
    return drawing


@finding
def small_batches_are_erratic(sgd_batches: DataFrame) -> Evidence:
    """The training error varies much more over the seeds with the smallest batch than with the largest."""
    sizes = without_divergence(sgd_batches)
    if sizes.empty:
        return Evidence(False)
    small, large = sizes.iloc[0], sizes.iloc[-1]
    limit = CLEARLY * large.training_error_std + SAME_PARAMETERS
    return compare(small.training_error_std, ">", limit, small=small.batch_size, large=large.batch_size)


@finding
def sgd_classifies_like_gd(sgd_models: DataFrame, split_sizes: DataFrame) -> Evidence:
    """On one test set, the errors of SGD and gradient descent differ by no more than sampling explains."""
    if sgd_models.empty:
        return Evidence(False)
    full, stochastic = sgd_models.test_error
    return compare(abs(stochastic - full), "≤", error_noise(full, split_sizes.test[0]))


@finding
def sgd_keeps_pace(sgd_work: DataFrame) -> Evidence:
    """After as many steps, each on fewer rows, SGD's loss is near that of gradient descent."""
    if sgd_work.empty:
        return Evidence(False)
    full, stochastic = sgd_work.itertuples()
    near = math.isclose(stochastic.objective, full.objective, rel_tol=NEAR)
    share = stochastic.rows_per_step / full.rows_per_step
    return Evidence(near and share < 1, share=share)


@finding
def sgd_goes_uphill(sgd_work: DataFrame) -> Evidence:
    """More of SGD's steps raise the loss than of gradient descent's."""
    if sgd_work.empty:
        return Evidence(False)
    full, stochastic = sgd_work.uphill_steps
    return compare(stochastic, ">", full)
