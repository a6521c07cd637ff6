"""A study's table as arrays, and its splits. They depend on the seed alone, so every model gets the same."""

from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array
from optreport.study.prepare.calendar import Column
from optreport.validation.splits import forward_blocks, grouped_split, stratified_sample

TESTED_IN_TIME = 0.5  # at most this share of the rows is in test blocks, or in the folds of a training set

Fold = tuple[Array, Array]  # the rows to fit on, and the rows held out


@dataclass(frozen=True)
class Split:
    training: Array
    test: Array
    folds: list[Fold]


@dataclass(frozen=True)
class Dataset:
    """`values` has numbers, places among a column's categories, or days since 1970; NaN where missing."""

    values: Array
    columns: list[Column]
    target: Array  # numbers, or places among the classes
    classes: int  # none for regression
    metric: str
    inputs: int  # after one-hot encoding
    units: Array  # each row's; a unit stays on one side of every split
    strata: Array  # each unit's
    folds: int
    test_fraction: float
    times: Array | None = None
    blocks: dict[int, Array] | None = None  # with times: each seed's test rows

    def split(self, seed: int) -> Split:
        if self.blocks is None:
            return self.random_split(seed, self.test_fraction)
        training = self._before(self.blocks[seed], np.arange(len(self.target)))
        return Split(training, self.blocks[seed], self._forward_folds(training))

    def random_split(self, seed: int, test_fraction: float) -> Split:
        generator = np.random.default_rng(seed)
        test, held_out = grouped_split(self.units, self.strata, test_fraction, self.folds, generator)
        training = np.sort(np.concatenate(held_out))
        folds = [(np.setdiff1d(training, rows, assume_unique=True), rows) for rows in held_out]
        return Split(training, test, folds)

    def whole(self) -> Split:
        """Puts all rows in folds and tests on none, for the model that is saved."""
        if self.times is None:
            return self.random_split(0, test_fraction=0)
        rows = np.arange(len(self.target))
        return Split(rows, rows[:0], self._forward_folds(rows))

    def sample(self, rows: Array, most: int | None, seed: int) -> Array:
        """Draws at most `most` of the rows, with every class in proportion."""
        if most is None or len(rows) <= most:
            return rows
        strata = self.target[rows] if self.classes else np.zeros(len(rows))
        return rows[stratified_sample(strata, most, np.random.default_rng(seed))]

    def samples_of_folds(self, split: Split, most: int | None, seed: int) -> list[Array]:
        """Returns the rows to fit on in each fold.

        If a sample fits inside one fold, it is drawn from there and serves all the other folds, which saves
        their fits; a second sample serves that fold.
        """
        blocks = [held_out for _, held_out in split.folds[:2]]
        if most and self.times is None and all(len(np.unique(self.units[rows])) >= most for rows in blocks):
            first, second = (self.sample(rows, most, seed) for rows in blocks)
            return [second, *[first] * (len(split.folds) - 1)]
        return [self.sample(fitted_on, most, seed) for fitted_on, _ in split.folds]

    def _before(self, block: Array, rows: Array) -> Array:
        """Returns those of the rows that are earlier than the block and share no unit with it."""
        assert self.times is not None
        earlier = rows[self.times[rows] < self.times[block].min()]
        return earlier[~np.isin(self.units[earlier], self.units[block])]

    def _forward_folds(self, rows: Array) -> list[Fold]:
        assert self.times is not None
        held_out = [rows[block] for block in forward_blocks(self.times[rows], self.folds, TESTED_IN_TIME)]
        return [(earlier, block) for block in held_out if len(earlier := self._before(block, rows))]
