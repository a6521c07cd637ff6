"""Statistics over the seeds of a sweep, or over shuffles, and the row that a grid search chose."""

import math
from collections.abc import Sequence

from pandas import DataFrame, Series

from optreport import summarise

STATISTICS = ("mean", "std", "median", "q1", "q3", "trimmed_mean")


def chosen_row(rows: DataFrame) -> Series | None:
    """The row that is marked as chosen. There is none if no fit finished."""
    marked = rows if rows.empty else rows[rows.chosen == 1]
    return None if marked.empty else marked.iloc[0]


def highest_tenth(count: int) -> int:
    return math.ceil(count / 10) if count > 1 else 0


def trimmed_mean(values: Series) -> float:
    return values.nsmallest(values.count() - highest_tenth(values.count())).mean()


def over_seeds(runs: DataFrame, by: list[str], metrics: Sequence[str]) -> DataFrame:
    """`summarise` with Lee's deviation, which divides by n, and the mean without the highest tenth."""
    if runs.empty:
        return DataFrame()
    summary = summarise(runs, by, metrics, ddof=0).set_index(by)
    summary["trimmed"] = (summary.seeds - summary.diverged).map(highest_tenth)
    for metric in metrics:
        summary[f"{metric}_trimmed_mean"] = runs.groupby(by)[metric].agg(trimmed_mean)
    statistics = [f"{metric}_{name}" for metric in metrics for name in STATISTICS]
    return summary[["seeds", "diverged", "trimmed", *statistics]].reset_index()
