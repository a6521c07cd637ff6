"""The dataset of each seed in Part I's sweeps."""

from typing import Any

from pandas import DataFrame

from optreport import dataset, options
from optreport.course.part_one.two_classes import Population, SeedDraws

SeedDataset = dict[str, SeedDraws]

ERRORS = ["training_error", "validation_error", "test_error"]


@dataset(seed=lambda first_seed, seeds: range(first_seed, first_seed + seeds))
@options(config=("data", "derived"), memory_mb=700, minutes=0.1)
def seed_dataset(seed: int, population: dict[str, Any], capacity: int, test_samples: int) -> SeedDataset:
    return {"draws": SeedDraws(Population(**population), seed, capacity, test_samples)}


def without_divergence(summary: DataFrame) -> DataFrame:
    """The settings at which every run finished. The others' statistics leave out their worst runs."""
    return summary if summary.empty else summary[summary.diverged == 0]
