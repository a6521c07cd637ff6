"""The kernel SVM's training, validation and test sets: generated, or read from the user's files.

Each is an array with the label last. Nothing in the dataset says how a validation set was made.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from optreport import dataset, options, table
from optreport.arrays import Array
from optreport.course.part_two.recipes import Blobs
from optreport.reader.labels import UNSEEN, encode, find_levels
from optreport.reader.table import Table, read_table

MOST_ROWS = 5000  # a kernel matrix of 200 MB


class Sets(TypedDict):
    training: Array
    validation: dict[int, Array]  # numbered from 1
    test: Array  # without rows, if the sets are the user's
    levels: list[str]  # the labels that became −1 and +1
    truth: Blobs | None


def sets_in(train: Table, validation: Sequence[Table]) -> Sets:
    if len(train.names) < 2:
        train.fail("it needs at least one feature and then the label")
    levels = find_levels(train.columns[-1])
    if len(levels) != 2:
        train.fail(f"its last column, “{train.names[-1]}”, must hold two labels but holds {len(levels)}")

    def as_array(file: Table) -> Array:
        if len(file.lines) > MOST_ROWS:
            file.fail(f"it has more rows than the limit of {MOST_ROWS:,}")
        *features, label = (file.find(name) for name in train.names)
        codes = encode(file.columns[label], levels)
        for row in np.flatnonzero(codes == UNSEEN).tolist():
            file.fail(
                f"line {file.lines[row]}: the label “{file.columns[label][row]}” is not in {train.file}"
            )
        rows = np.column_stack([*map(file.numbers, features), 2 * codes - 1])
        for row in np.flatnonzero(np.isnan(rows).any(axis=1)).tolist():
            file.fail(f"line {file.lines[row]} has a missing value")
        return rows

    training = as_array(train)
    sets = dict(enumerate(map(as_array, validation), 1))
    return Sets(training=training, validation=sets, test=training[:0], levels=levels, truth=None)


@dataset
@options(config="kernel_svm")
def kernel_dataset(
    train: Path | None,
    validation: list[Path],
    seed: int,
    features: int,
    centres: int,
    centre_width: float,
    samples: int,
    validation_kinds: list[str],
    validation_samples: int,
    skew_pool: int,
    test_samples: int,
) -> Sets:
    if train:
        return sets_in(read_table(train), [read_table(path) for path in validation])
    # A stream for each set, so that changing one leaves the others as they are.
    for_centres, for_training, for_test, *for_sets = np.random.default_rng(seed).spawn(
        3 + len(validation_kinds)
    )
    truth = Blobs(for_centres.uniform(-1, 1, (centres, features)), centre_width)
    training, sets = truth.draw(for_training, samples), {}
    for number, (kind, generator) in enumerate(zip(validation_kinds, for_sets, strict=True), 1):
        if kind == "leaked":
            pool = training
        elif kind == "skewed":
            pool = truth.draw(generator, skew_pool)
            pool = pool[np.argsort(pool[:, -1], kind="stable")]
        else:
            pool = truth.draw(generator, validation_samples)
        sets[number] = pool[:validation_samples]
    test = truth.draw(for_test, test_samples)
    return Sets(training=training, validation=sets, test=test, levels=["−1", "+1"], truth=truth)


@table
def kernel_data(kernel_dataset: Sets) -> list[dict[str, Any]]:
    training, (negative, positive) = kernel_dataset["training"], kernel_dataset["levels"]
    size = {
        "rows": len(training),
        "features": training.shape[1] - 1,
        "test_rows": len(kernel_dataset["test"]),
    }
    return [
        size | {"negative": negative, "positive": positive, "positive_share": np.mean(training[:, -1] > 0)}
    ]
