"""What it costs each run to reach a target."""

import math
from typing import TYPE_CHECKING

import numpy as np

from optreport.analysis import columns
from optreport.analysis.columns import Names
from optreport.analysis.traces import refuse_mixed_runs
from optreport.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


def to_target(
    rows: "DataFrame",
    by: Names,
    x: Names,
    y: str,
    target: float,
    *,
    higher_is_better: bool = False,
    seed: Names = "seed",
) -> "DataFrame":
    """Returns a row for each run, with `x` at the first point where `y` reaches the target.

        to_target(traces, by="solver", x=["iteration", "seconds"], y="gap", target=1e-6)

    The column `reached` says whether it did. Where it did not, `x` is infinite, and `summarise`, tables and
    the text call that run "not reached". A run that failed has not reached it, and keeps its `outcome`.

    Args:
        rows: One row for each point that a run recorded.
        by: The columns that name a group. With the seed, they name a run.
        x: The column of the cost so far, or several. The first puts a run's points in order.
        y: The column that is compared with the target. A value that is not finite never reaches it.
        target: The value that `y` must be at most.
        higher_is_better: Whether `y` must be at least the target instead.
        seed: The column or columns that tell a group's runs apart.
    """
    keys, costs = columns.existing(rows, by), columns.existing(rows, x)
    keys += columns.seed_columns(rows, seed, keys)
    if not costs:
        raise InputError("x must name at least one column")
    if not isinstance(target, int | float | np.number) or not math.isfinite(target):
        raise InputError(f"the target must be a finite number, not {target!r}")
    progress, scores = columns.numbers(rows, costs[0]), columns.finite(rows, y)
    refuse_mixed_runs(rows, keys, costs[0], [y, *costs[1:]])

    runs = columns.group_numbers(rows, keys)
    there = np.flatnonzero((scores >= target if higher_is_better else scores <= target) & ~np.isnan(progress))
    there = there[np.argsort(progress[there], kind="stable")]
    arrivals = there[columns.first_rows(runs[there])]

    kept = [*keys, columns.OUTCOME] if columns.OUTCOME in rows.columns.drop(keys) else keys
    found = rows[kept].iloc[columns.first_rows(runs)].reset_index(drop=True)
    for name in costs:
        cost = np.full(len(found), np.inf)
        cost[runs[arrivals]] = columns.numbers(rows, name)[arrivals]
        found[name] = cost
    found[columns.REACHED] = np.isin(np.arange(len(found)), runs[arrivals])
    return found
