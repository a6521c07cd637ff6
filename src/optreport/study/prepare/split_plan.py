"""Whether a table has rows enough to split, and how many folds and blocks it allows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from optreport.arrays import Array
from optreport.reader.table import Table
from optreport.study.disclosure import shown_labels
from optreport.study.prepare.dataset import TESTED_IN_TIME, Dataset
from optreport.study.prepare.records import ClassRecord
from optreport.study.prepare.target import Target
from optreport.validation.splits import forward_blocks, holdout_count

FEWEST_ROWS = 10
FEWEST_IN_CLASS = 3  # one to test on, and two for two folds
FEWEST_IN_BLOCK = 5


def stratify(
    table: Table, target: Target, units: Array, folds: int, test_fraction: float
) -> tuple[Array, int, list[ClassRecord]]:
    """Returns each unit's stratum, the folds that the rarest class allows, and a record of each class."""
    count = units.max() + 1
    if count < FEWEST_ROWS // 2:
        table.fail(
            f"too few rows: they form {count} groups or sets of copies, and {FEWEST_ROWS // 2} are needed"
        )
    members = np.zeros((count, max(1, len(target.classes))), dtype=int)
    np.add.at(members, (units, target.values.astype(int) if target.classes else np.zeros_like(units)), 1)
    holding = np.count_nonzero(members, axis=0)
    if target.classes and np.count_nonzero(holding >= FEWEST_IN_CLASS) < 2:
        table.fail(
            f"too few rows: two classes of “{target.name}” need {FEWEST_IN_CLASS} independent rows each"
        )
    # A unit counts for its rarest class, which most needs spreading over the splits.
    strata = np.where(members > 0, holding, np.inf).argmin(axis=1)
    held_out = [holdout_count(size, test_fraction) for size in np.bincount(strata).tolist()]
    if not any(held_out):
        table.fail("too few rows: the groups leave none to test on")
    # No number of folds helps a class of one row.
    trained_on = [size - holdout_count(size, test_fraction) for size in holding.tolist() if size > 1]
    counts = members.sum(axis=0)[: len(target.classes)].tolist()
    classes = [
        ClassRecord(label, rows, rows / len(units), int(independent))
        for label, rows, independent in zip(
            shown_labels(target.classes, counts), counts, holding, strict=False
        )
    ]
    return strata, int(max(2, min(folds, *trained_on, count - sum(held_out)))), classes


def in_time(table: Table, dataset: Dataset, times: Array, seeds: Sequence[int], folds: int) -> Dataset:
    """Returns the dataset with a test block for each seed, or for as many as the times allow."""
    count = max(1, min(len(seeds), int(len(times) * TESTED_IN_TIME) // FEWEST_IN_BLOCK))
    blocks = forward_blocks(times, count, min(TESTED_IN_TIME, count * dataset.test_fraction), earlier_times=2)
    if not blocks:
        table.fail("--time needs three different times: one to fit on, one to choose by and one to test on")
    dataset = replace(dataset, folds=folds, times=times, blocks=dict(zip(seeds, blocks, strict=False)))
    if not all(split.folds for split in (*map(dataset.split, seeds[: len(blocks)]), dataset.whole())):
        table.fail(
            "with --time and --group, no earlier rows of other groups are left to train on. "
            "To predict the future of the same groups, leave --group out"
        )
    return dataset
