"""The dataset of each seed in Part I's sweeps, and the seeds that dominate a mean."""

from collections.abc import Sequence
from typing import Any

from pandas import DataFrame

from optreport import Evidence, compare, dataset, options
from optreport.course.limits import DOMINATED, SAME_PARAMETERS
from optreport.course.part_one.two_classes import Population, SeedDraws

SeedDataset = dict[str, SeedDraws]

ERRORS = ["training_error", "validation_error", "test_error"]
FEWEST_SEEDS_TO_TRIM = 5  # with fewer, the highest is no outlier


@dataset(seed=lambda first_seed, seeds: range(first_seed, first_seed + seeds))
@options(config=("data", "derived"), memory_mb=700, minutes=0.1)
def seed_dataset(seed: int, population: dict[str, Any], capacity: int, test_samples: int) -> SeedDataset:
    return {"draws": SeedDraws(Population(**population), seed, capacity, test_samples)}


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
