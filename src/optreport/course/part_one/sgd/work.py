"""The rows that gradient descent and SGD read to reach one loss, by learning rate and batch size."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product, repeat

import numpy as np
from pandas import DataFrame, Series

from optreport import Evidence, compare, experiment, finding, options, table
from optreport.arrays import Array
from optreport.course.limits import CLEARLY
from optreport.course.part_one.fits import Row
from optreport.course.part_one.logistic import ChosenRate, log_loss, rates_from_the_top
from optreport.course.part_one.two_classes import Samples
from optreport.functions.margin_losses import LogisticLoss

STEPS_TO_HOLD = 10  # a noisy run can touch the goal by luck, and leave it at once
AS_MANY_STEPS = 0.1  # two counts of steps are about the same if they differ by at most this share


def _steps_to_goal(loss: LogisticLoss, rate: float, batches: Iterable[Array], goal: float) -> float:
    """The first step from which the loss on all rows stays at or below the goal for a while, or infinity."""
    theta, steps_held = np.zeros(3), 0
    for step, batch in enumerate(batches, 1):
        theta = theta - loss.batch_gradient(theta, batch, rate / len(batch))
        steps_held = steps_held + 1 if loss(theta) <= goal else 0
        if steps_held == STEPS_TO_HOLD:
            return step - STEPS_TO_HOLD + 1
    return math.inf


@experiment
@options(config=("sgd", "logistic_regression"), minutes=5)
def sgd_costs(
    single_dataset: Samples,
    logistic_rate: ChosenRate,
    logistic_minimum: DataFrame,
    learning_rates: Sequence[float],
    larger_rates: Sequence[float],
    batch_sizes: Sequence[int],
    iterations: int,
    target_progress: float,
    work_runs: int,
    seed: int,
) -> Iterator[Row]:
    """The median steps and rows to the goal. A run that never gets there counts as infinite.

    Batches are drawn with replacement, which costs nothing for the rows that a step does not read.
    """
    if not logistic_rate:
        return
    loss, n = log_loss(single_dataset["training"]), len(single_dataset["training"])
    start, minimum = logistic_minimum.start[0], logistic_minimum.objective[0]
    goal = start - target_progress * (start - minimum)
    rates = sorted({logistic_rate["rate"], *rates_from_the_top(learning_rates, larger_rates)})

    def runs(size: int) -> Iterator[Iterable[Array]]:
        if size == n:
            yield repeat(np.arange(n), iterations)
            return
        for run in range(work_runs):
            generator = np.random.default_rng([seed, size, run])
            yield (generator.integers(n, size=size) for _ in range(iterations))

    for rate, size in product(rates, [*(size for size in batch_sizes if size < n), n]):
        steps = np.array([_steps_to_goal(loss, rate, batches, goal) for batches in runs(size)])
        median = np.quantile(steps, 0.5, method="higher")
        yield {
            "method": "GD" if size == n else "SGD",
            "batch_size": size,
            "learning_rate": rate,
            "goal": goal,
            "steps_held": STEPS_TO_HOLD,
            "runs": len(steps),
            "not_reached": np.isinf(steps).sum(),
            "steps": median,
            "rows": median * size,
        }


@table
def sgd_savings(sgd_costs: DataFrame) -> DataFrame:
    """Each batch size at the smallest rate at which GD reaches the goal, and at the size's own best rate.

    The best rate is the one with the fewest runs that missed the goal, and then the fewest steps.
    """
    if sgd_costs.empty:
        return DataFrame()
    full = sgd_costs[(sgd_costs.method == "GD") & (sgd_costs.not_reached == 0)]
    if full.empty:
        return DataFrame()
    common = sgd_costs[sgd_costs.learning_rate == full.learning_rate.iloc[0]].set_index("batch_size")
    ranked = sgd_costs.sort_values(["not_reached", "steps"], kind="stable")
    best = ranked.drop_duplicates("batch_size").set_index("batch_size")
    best = best[["learning_rate", "not_reached", "steps", "rows"]].add_prefix("best_")
    return common.assign(share=common.rows / full.rows.iloc[0]).join(best).reset_index()


def _by_method(sgd_savings: DataFrame) -> tuple[Series, DataFrame]:
    return sgd_savings[sgd_savings.method == "GD"].iloc[0], sgd_savings[sgd_savings.method == "SGD"]


@finding
def saving_is_the_batch_share(sgd_savings: DataFrame) -> Evidence:
    """At one rate, some batch sizes take about as many steps as GD, so their work is their share of rows."""
    if sgd_savings.empty:
        return Evidence(False)
    full, batches = _by_method(sgd_savings)
    as_many = (batches.steps / full.steps - 1).abs() <= AS_MANY_STEPS
    sizes = batches.batch_size[as_many & (batches.not_reached == 0)].tolist()
    return compare(len(sizes), ">", 0, sizes=sizes)


@finding
def larger_rate_saves_work(sgd_savings: DataFrame) -> Evidence:
    """GD itself reaches the goal in clearly fewer steps at a larger rate."""
    if sgd_savings.empty:
        return Evidence(False)
    full, _ = _by_method(sgd_savings)
    return compare(full.steps / full.best_steps, ">", CLEARLY)


@finding
def sgd_saves_work(sgd_savings: DataFrame) -> Evidence:
    """With each at its best rate, SGD reads clearly fewer rows than GD, and all its runs reach the goal."""
    if sgd_savings.empty:
        return Evidence(False)
    full, batches = _by_method(sgd_savings)
    reliable = batches[batches.best_not_reached == 0]
    if reliable.empty:
        return Evidence(False)
    cheapest = reliable.loc[reliable.best_rows.idxmin()]
    return compare(cheapest.best_rows / full.best_rows, "<", 1 / CLEARLY, batch_size=cheapest.batch_size)
