"""The dataset of each seed in Part I's sweeps, and the summaries of their runs."""

import math
from collections.abc import Sequence
from typing import Any

from pandas import DataFrame, Series

from optreport import Evidence, compare, dataset, options, summarise
from optreport.course.limits import DOMINATED, SAME_PARAMETERS
from optreport.course.two_classes import Population, SeedDraws

SeedDataset = dict[str, SeedDraws]

ERRORS = ["training_error", "validation_error", "test_error"]
STATISTICS = ("mean", "std", "median", "q1", "q3", "trimmed_mean")
FEWEST_SEEDS_TO_TRIM = 5  # with fewer, the highest is no outlier


@dataset(seed=lambda first_seed, seeds: range(first_seed, first_seed + seeds))
@options(config=("data", "derived"), memory_mb=700, minutes=0.1)
def seed_dataset(seed: int, population: dict[str, Any], capacity: int, test_samples: int) -> SeedDataset:
    return {"draws": SeedDraws(Population(**population), seed, capacity, test_samples)}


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


def outliers(summary: DataFrame, key: str, metrics: Sequence[str]) -> Evidence:
    """Whether a mean owes much to its highest seeds, with the worst case."""
    cases = [
        {
            "at": row[key],
            "metric": metric.replace("_", " ").replace("mse", "MSE"),
            "drop": 1 - row[f"{metric}_trimmed_mean"] / row[f"{metric}_mean"],
            "trimmed": row["trimmed"],
        }
        | {name: row[f"{metric}_{name}"] for name in ("mean", "trimmed_mean")}
        for row in summary.to_dict("records")
        for metric in metrics
        if row["seeds"] - row["diverged"] >= FEWEST_SEEDS_TO_TRIM and row[f"{metric}_mean"] > SAME_PARAMETERS
    ]
    worst = max(cases, key=lambda case: case["drop"], default={"drop": 0})
    diverged = 0 if summary.empty else int(summary.diverged.sum())
    return compare(worst.pop("drop"), ">", DOMINATED, diverged=diverged, **worst)
