"""The report's config, checked before any job runs."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import reduce
from operator import getitem
from pathlib import Path
from types import NoneType
from typing import Any

import msgspec

from optreport.config import convert, read_yaml
from optreport.course.part_one.two_classes import Population
from optreport.course.schema import Course
from optreport.course.variants import varied
from optreport.errors import InputError

Config = dict[str, Any]
Find = Callable[[str, str], Path]

GRIDS = ("learning_rates", "larger_rates", "sample_sizes", "batch_sizes", "degrees", "penalties", "sigmas")
# A floor on the rows that a seed draws, so that an edit to one sweep's sizes seldom touches the others.
LEAST_CAPACITY = 10_000


def resolved(settings: Mapping[str, Any], find: Find) -> Config:
    """Plain data, with sorted grids, a variant's seeds, and paths for the user's files."""
    require(type(settings["variant"]) in (str, int, NoneType), "variant", "must be text; put it in quotes")
    course = convert(settings, Course, "")
    _check_part_one(course)
    _check_part_two(course)
    config = msgspec.json.decode(msgspec.json.encode(course))
    for section in config.values():
        if isinstance(section, dict):
            section |= {key: sorted(set(section[key])) for key in GRIDS if key in section}
    if isinstance(config["sections"], str):
        config["sections"] = [name.strip() for name in config["sections"].split(",")]

    polynomial, svm = config["polynomial"], config["kernel_svm"]
    polynomial["data"] = find(polynomial["data"], "polynomial.data") if polynomial["data"] else None
    svm["train"] = find(svm["train"], "kernel_svm.train") if svm["train"] else None
    svm["validation"] = [find(file, "kernel_svm.validation") for file in svm["validation"]]
    if config["variant"] is not None:
        require(str(config["variant"]).strip(), "variant", "must not be blank")
        config = varied(config)
    return config | {"derived": _derived(config)}


def _derived(config: Config) -> Config:
    """What steps need of several keys at once."""
    data = config["data"]
    sizes = [*config["linear_regression"]["sample_sizes"], *config["logistic_regression"]["sample_sizes"]]
    return {
        "population": {field.name: data[field.name] for field in fields(Population)},
        "capacity": max(LEAST_CAPACITY, data["samples"], *sizes),
        "unpublished": [
            key
            for key, published in read_yaml("published.yaml").items()
            if reduce(getitem, key.split("."), config) != published
        ],
    }


def users_files(config: Config) -> list[Path]:
    svm = config["kernel_svm"]
    return [path for path in (config["polynomial"]["data"], svm["train"], *svm["validation"]) if path]


def require(holds: object, key: str, cause: str) -> None:
    if not holds:
        raise InputError(f"config: {key} {cause}")


def _check_part_one(course: Course) -> None:
    data, descent = course.data, course.gradient_descent
    smallest = min(course.logistic_regression.sample_sizes)
    for key, n in (("data.samples", data.samples), ("logistic_regression.sample_sizes", smallest)):
        split = f"of {n} leaves no training or no validation rows at this data.training_fraction"
        require(1 <= data.training_fraction * n + 1e-9 < n, key, split)
    require(data.small_samples < data.samples, "data.small_samples", "must be less than data.samples")
    require(
        descent.long_iterations > descent.iterations,
        "gradient_descent.long_iterations",
        "must be more than gradient_descent.iterations",
    )


def _check_part_two(course: Course) -> None:
    svm = course.kernel_svm
    if svm.train:
        require(svm.validation, "kernel_svm.validation", "must list a file, as kernel_svm.train is one")
        return
    require(not svm.validation, "kernel_svm.validation", "needs kernel_svm.train as well")
    check_kernel_rows(svm.samples, svm.folds, svm.holdout)
    for kind, key in (("leaked", "samples"), ("skewed", "skew_pool")):
        enough = kind not in svm.validation_kinds or getattr(svm, key) >= svm.validation_samples
        require(enough, f"kernel_svm.{key}", f"must be at least validation_samples to make a {kind} set")


def check_kernel_rows(rows: int, folds: int, holdout: int) -> None:
    require(folds <= rows, "kernel_svm.folds", f"is {folds}, more than the {rows} training rows")
    require(
        holdout < rows, "kernel_svm.holdout", f"is {holdout}, which leaves none of the {rows} training rows"
    )
