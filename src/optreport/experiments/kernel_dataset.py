"""The kernel SVM's training, validation and test sets: generated, or read from the user's files.

Each is an array with the label last. Nothing in the output says how a validation set was made.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.data.labels import UNSEEN, encode, find_levels
from optreport.data.recipes import Blobs
from optreport.data.table import Table, read_table
from optreport.job import run_job

MOST_ROWS = 5000  # a kernel matrix of 200 MB


def read_sets(train: str, validation: Sequence[str]) -> tuple[Array, list[Array], list[str]]:
    """The training set, the validation sets, and the labels that became −1 and +1."""
    first = read_table(Path(train))
    if len(first.names) < 2:
        first.fail("it needs at least one feature and then the label")
    levels = find_levels(first.columns[-1])
    if len(levels) != 2:
        first.fail(f"its last column, “{first.names[-1]}”, must hold two labels but holds {len(levels)}")

    def as_array(table: Table) -> Array:
        if len(table.lines) > MOST_ROWS:
            table.fail(f"it has more rows than the limit of {MOST_ROWS:,}")
        *features, label = (table.find(name) for name in first.names)
        codes = encode(table.columns[label], levels)
        for row in np.flatnonzero(codes == UNSEEN).tolist():
            table.fail(
                f"line {table.lines[row]}: the label “{table.columns[label][row]}” is not in {first.file}"
            )
        rows = np.column_stack([*map(table.numbers, features), 2 * codes - 1])
        for row in np.flatnonzero(np.isnan(rows).any(axis=1)).tolist():
            table.fail(f"line {table.lines[row]} has a missing value")
        return rows

    return as_array(first), [as_array(read_table(Path(path))) for path in validation], levels


def _generate(
    seed: int,
    features: int,
    centres: int,
    centre_width: float,
    samples: int,
    validation_kinds: Sequence[str],
    validation_samples: int,
    skew_pool: int,
    test_samples: int,
) -> tuple[Array, list[Array], Array]:
    # A stream for each set, so that changing one leaves the others as they are.
    for_centres, for_training, for_test, *for_sets = np.random.default_rng(seed).spawn(
        3 + len(validation_kinds)
    )
    blobs = Blobs(for_centres.uniform(-1, 1, (centres, features)), centre_width)
    training, sets = blobs.draw(for_training, samples), []
    for kind, generator in zip(validation_kinds, for_sets, strict=True):
        pool = (
            training
            if kind == "leaked"
            else blobs.draw(generator, skew_pool if kind == "skewed" else validation_samples)
        )
        if kind == "skewed":
            pool = pool[np.argsort(pool[:, -1], kind="stable")]
        sets.append(pool[:validation_samples])
    return training, sets, blobs.draw(for_test, test_samples)


def kernel_dataset(train: str | None = None, validation: Sequence[str] = (), **recipe: Any) -> dict[str, Any]:
    if train:
        training, sets, levels = read_sets(train, validation)
        test = training[:0]
    else:
        (training, sets, test), levels = _generate(**recipe), ["−1", "+1"]
    owners = np.repeat(np.arange(1, len(sets) + 1), [len(rows) for rows in sets])
    summary = {"rows": len(training), "features": training.shape[1] - 1, "test_rows": len(test)}
    balance = {"negative": levels[0], "positive": levels[1], "positive_share": np.mean(training[:, -1] > 0)}
    return {
        "dataset": {
            "training": training,
            "validation": np.vstack(sets),
            "validation_set": owners,
            "test": test,
        },
        "kernel_data": [summary | balance],
    }


if __name__ == "__main__":
    run_job(kernel_dataset)
