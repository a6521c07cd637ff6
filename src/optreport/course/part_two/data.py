"""Part II's opening: the checks on the user's files, and the generated data to hand out."""

from pathlib import Path

import numpy as np
from pandas import DataFrame

from optreport import Evidence, compare, finding, options, table
from optreport.course.handouts import plain_csv
from optreport.course.part_two.kernel_sets import Sets, sets_in
from optreport.course.part_two.points import POLE_DISTANCE, points_in
from optreport.course.settings import Config, check_kernel_rows
from optreport.reader.table import read_table


def check(config: Config) -> None:
    """Read the user's files before any job runs, so that a fault in one is the only message."""
    svm = config["kernel_svm"]
    if config["polynomial"]["data"]:
        points_in(read_table(config["polynomial"]["data"]))
    if svm["train"]:
        sets = sets_in(read_table(svm["train"]), [read_table(path) for path in svm["validation"]])
        check_kernel_rows(len(sets["training"]), svm["folds"], svm["holdout"])


@finding
@options(config=("polynomial", "kernel_svm"))
def reading_left_notes(data: Path | None, train: Path | None, validation: list[Path]) -> Evidence:
    """Something in the user's files was skipped or reinterpreted."""
    tables = [read_table(path) for path in dict.fromkeys([data, train, *validation]) if path]
    notes = [{"file": table.file, "text": note.text} for table in tables for note in table.notes]
    return Evidence(bool(notes), notes=notes)


@finding
@options(config="polynomial")
def true_curve_is_known(polynomial_points: DataFrame, data: Path | None, half_width: float) -> Evidence:
    """The points were generated, so a fit can be scored between them."""
    return Evidence(data is None, points=len(polynomial_points), pole=half_width + POLE_DISTANCE)


@finding
def there_is_a_test_set(kernel_data: DataFrame) -> Evidence:
    """The SVM's data were generated, with fresh rows to test on."""
    return compare(kernel_data.test_rows[0], ">", 0)


@table
@options(config="polynomial", outputs=lambda data: [] if data else ["data/polynomial.csv"])
def points_handout(polynomial_points: DataFrame, data: Path | None) -> str | dict[str, str]:
    return {} if data else plain_csv(["x", "y"], polynomial_points.to_numpy())


def _set_files(train: Path | None, validation_kinds: list[str]) -> list[str]:
    names = ["train", *(f"validation_{n}" for n in range(1, len(validation_kinds) + 1)), "test"]
    return [] if train else [f"data/svm_{name}.csv" for name in names]


@table
@options(config="kernel_svm", outputs=_set_files)
def sets_handout(
    kernel_dataset: Sets, train: Path | None, validation_kinds: list[str], seed: int
) -> dict[str, str]:
    if train:
        return {}
    sets = {"train": kernel_dataset["training"], "test": kernel_dataset["test"]}
    for (number, rows), kind in zip(kernel_dataset["validation"].items(), validation_kinds, strict=True):
        # A fair set is in random order already. The others' order would give them away.
        shuffled = np.random.default_rng([seed, 0, number]).permutation(rows)
        sets[f"validation_{number}"] = rows if kind == "fair" else shuffled
    names = [f"x{column}" for column in range(1, sets["train"].shape[1])]
    return {f"svm_{name}": plain_csv([*names, "label"], rows) for name, rows in sets.items()}
