"""Means, spreads and intervals over seeds."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from optreport.analysis import columns
from optreport.analysis.columns import Names
from optreport.analysis.quartiles import quartiles
from optreport.arrays import Array
from optreport.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


def summarise(
    rows: "DataFrame",
    by: Names,
    metrics: Names,
    *,
    ddof: int = 1,
    interval: float | None = None,
    seed: Names = "seed",
) -> "DataFrame":
    """Returns a row of statistics for each group of runs, in order of appearance.

        summarise(final, by="method", metrics=["loss", "seconds"], interval=0.95)

    Each metric is summarised by itself. METRIC_mean and METRIC_std are those of its finite values, which
    METRIC_runs counts. METRIC_median, METRIC_q1 and METRIC_q3 also take in the infinite values, which
    METRIC_infinite counts. `seeds` is the number of runs in the group. Of those, `failed` raised an error or
    timed out (if the rows have an `outcome`), `not_reached` missed their target (if the rows come from
    `to_target`), and `diverged` are the others with a metric that is not finite.

    Args:
        rows: One row for each run.
        by: The columns that name a group.
        metrics: The columns to summarise.
        ddof: The standard deviation divides by the number of runs less this.
        interval: A confidence level. It adds METRIC_low and METRIC_high, a t interval of the mean.
        seed: The column or columns that tell a group's runs apart.
    """
    import pandas as pd

    keys, names = columns.existing(rows, by), columns.existing(rows, metrics)
    columns.refuse_repeated_seeds(rows, keys, columns.seed_columns(rows, seed, keys), names)
    if interval is not None:
        columns.refuse_outside_0_and_1("interval", interval)
    groups = columns.group_numbers(rows, keys)
    labels = rows[keys].iloc[columns.first_rows(groups)].reset_index(drop=True)
    statistics = _counts(rows, names, groups)
    for name in names:
        found = _statistics(columns.numbers(rows, name), groups, ddof, interval)
        statistics |= {f"{name}_{kind}": column for kind, column in found.items()}
    if clashing := [name for name in keys if name in statistics]:
        raise InputError(f"the summary has a column {clashing[0]} of its own; rename yours to group by it")
    if columns.OUTCOME in rows.columns and columns.OUTCOME not in keys:
        _warn_of_dropped_runs(labels, statistics["seeds"])
    return labels.assign(**pd.DataFrame(statistics))


def _count(marked: Array, groups: Array) -> Array:
    return np.bincount(groups, weights=marked).astype(int)


def _counts(rows: "DataFrame", metrics: list[str], groups: Array) -> dict[str, Array]:
    failed, missed = columns.failed(rows), columns.not_reached(rows)
    lacking = np.zeros(len(rows), bool)
    for name in metrics:
        lacking |= ~np.isfinite(columns.numbers(rows, name))
    counts = {"seeds": np.bincount(groups), "diverged": _count(lacking & ~failed & ~missed, groups)}
    if columns.OUTCOME in rows.columns:
        counts["failed"] = _count(failed, groups)
    if columns.REACHED in rows.columns:
        counts["not_reached"] = _count(missed & ~failed, groups)
    return counts


def _statistics(values: Array, groups: Array, ddof: int, interval: float | None) -> dict[str, Array]:
    import pandas as pd

    finite = pd.Series(np.where(np.isfinite(values), values, np.nan)).groupby(groups)
    mean, runs = finite.mean().to_numpy(), finite.count().to_numpy()
    q1, median, q3 = quartiles(values, groups, len(runs))
    found = {"mean": mean, "std": finite.std(ddof=ddof).to_numpy(), "median": median, "q1": q1, "q3": q3}
    if interval is not None:
        from scipy.special import stdtrit  # scipy.stats takes a second to import

        margin = finite.sem().to_numpy() * stdtrit(runs - 1, (1 + interval) / 2)
        found |= {"low": mean - margin, "high": mean + margin}
    return found | {"runs": runs, "infinite": _count(np.isinf(values), groups)}


def _warn_of_dropped_runs(labels: "DataFrame", seeds: Array) -> None:
    """A failed run has no step, so `rows[rows.step == last]` drops it, and its group looks the better."""
    if len(set(seeds)) > 1:
        warnings.warn(
            f"{columns.described(labels, labels.columns, int(seeds.argmin()))} has {seeds.min()} runs, and "
            f"another group has {seeds.max()}. If a filter dropped failed runs, they are not counted; "
            "groupby(…).tail(1) keeps the last row of every run",
            stacklevel=3,
        )
