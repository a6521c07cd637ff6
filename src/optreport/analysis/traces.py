"""Internal: the rows that runs record on their way, sorted into runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from optreport.analysis import columns
from optreport.arrays import Array
from optreport.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


def refuse_mixed_runs(rows: "DataFrame", keys: Sequence[str], x: str, metrics: Sequence[str]) -> None:
    """Refuses rows in which `keys` name several runs at once, as when a rate is left out of them.

    Steps then repeat. Measured times do not, but they start again just where that other column changes.
    """
    columns.refuse_repeats(rows, [*keys, x], metrics)
    runs = columns.group_numbers(rows, keys)
    order = np.argsort(runs, kind="stable")
    same_run = np.diff(runs[order]) == 0
    restarts = same_run & (np.diff(columns.numbers(rows, x)[order]) < 0)
    if not restarts.any() or 3 * restarts.sum() > same_run.sum():  # shuffled rows restart every other time
        return
    for name in rows.columns.drop([*keys, x, *metrics]):
        changes = same_run & (np.diff(columns.group_numbers(rows, [name])[order]) != 0)
        if np.array_equal(changes, restarts):
            run = columns.described(rows, keys, order[restarts.argmax()])
            raise InputError(f"the {x} starts again within the rows of {run}; {columns.advice_on(name)}")


@dataclass(frozen=True)
class Traces:
    """Several runs as step functions: each keeps a value until it records the next, and its last for ever."""

    runs: Array  # the run of each point, numbered from 0
    x: Array  # NaN in the one row of a run that failed
    y: Array

    def at(self, grid: Array, before_start: float) -> Array:
        """Returns the value of each run (a row) at each place of the rising `grid` (a column)."""
        order = np.argsort(self.x, kind="stable")
        # A point counts from the first place that is not before it. A last column takes any later ones.
        latest = np.full((self.runs.max() + 1, len(grid) + 1), -1)
        places = np.searchsorted(grid, self.x[order])
        np.maximum.at(latest, (self.runs[order], places), np.arange(len(order)))
        return np.append(self.y[order], before_start)[np.maximum.accumulate(latest[:, :-1], axis=1)]
