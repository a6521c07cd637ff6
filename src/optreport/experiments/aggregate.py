"""Mean ± standard deviation, and more robust summaries, of the runs of many seeds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from optreport.job import run_job
from optreport.rows import Row, Rows
from optreport.validation.selection import mark_chosen

STATISTICS = ("mean", "std", "median", "q1", "q3", "trimmed_mean")


def describe(values: Sequence[float]) -> Row:
    """The deviation divides by the number of values. The trimmed mean leaves out the highest tenth."""
    if not values:
        return dict.fromkeys(STATISTICS, math.nan)
    lower = sorted(values)[: len(values) - _highest_tenth(len(values))]
    numbers = (np.mean(values), np.std(values), *np.percentile(values, [50, 25, 75]), np.mean(lower))
    return dict(zip(STATISTICS, map(float, numbers), strict=True))


def _highest_tenth(count: int) -> int:
    return math.ceil(count / 10) if count > 1 else 0


def aggregate(
    runs: Sequence[Rows], by: Sequence[str], metrics: Sequence[str], choose: bool = False
) -> dict[str, Any]:
    """One row for each value of `by[0]`; the other columns of `by` come along."""
    rows = []
    for group in Rows(row for seed_runs in runs for row in seed_runs).groups(by[0]).values():
        finished = group.without(status="diverged")
        row = {key: group[0][key] for key in by}
        row |= {
            "seeds": len(group),
            "diverged": len(group) - len(finished),
            "trimmed": _highest_tenth(len(finished)),
        }
        for metric in metrics:
            row |= {f"{metric}_{name}": value for name, value in describe(finished.column(metric)).items()}
        rows.append(row)
    if choose:
        mark_chosen(rows, "validation_error_mean", "training_error_mean", by[0])
    return {"table": rows}


if __name__ == "__main__":
    run_job(aggregate)
