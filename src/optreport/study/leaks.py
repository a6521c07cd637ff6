"""Two ways in which a table can make a model look better than it is."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from optreport.arrays import Array

_BY_CHANCE = 3  # times the expected repeats, which allows for related columns
GIVEAWAY = 0.02  # of the baseline's error is left by one feature alone


def copies(columns: Sequence[Array]) -> Array | None:
    """A number for each row, equal for rows that agree in every column.

    None if the columns have so few values that rows repeat by chance: those are not copies, and holding them
    out together would hide whole combinations from training.
    """
    frame = pd.DataFrame(dict(enumerate(columns)))
    numbers = frame.groupby(list(frame), sort=False, dropna=False).ngroup().to_numpy()
    sizes, shares = (
        np.bincount(numbers),
        [frame[key].value_counts(normalize=True, dropna=False) for key in frame],
    )
    # Pairs of equal rows: those found, and those that independent columns would give.
    found = np.sum(sizes * (sizes - 1)) / 2
    expected = math.comb(len(frame), 2) * math.prod((share**2).sum() for share in shares)
    unavoidable = math.prod(map(len, shares)) <= len(frame)
    return None if unavoidable or (expected >= 1 and found <= _BY_CHANCE * expected) else numbers


def tie_rows(rows: int, groupings: Sequence[Array]) -> Array:
    """Each row's unit: rows that share a number in any of the groupings share a unit. NaN ties nothing."""
    links = [np.tile(np.arange(rows), (2, 1))]
    for numbers in groupings:
        known = np.flatnonzero(~np.isnan(numbers))
        _, first, group = np.unique(numbers[known], return_index=True, return_inverse=True)
        links.append(np.stack([known, known[first][group]]))
    pairs = np.hstack(links)
    return connected_components(
        coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(rows, rows)), directed=False
    )[1]


def error_left(values: Array, is_number: bool, target: Array, classes: int) -> float:
    """The share of the baseline's error that remains when the target is read off this one feature."""
    frame = pd.DataFrame({"value": np.nan_to_num(values, nan=np.inf), "target": target})
    few_values = frame["value"].nunique() <= len(frame) / 5
    if not (few_values or is_number):
        return 1.0  # a table of nearly one category a row fits anything
    if classes:
        distinct, places = np.unique(frame["value"], return_inverse=True)
        counts = np.zeros((len(distinct), classes))
        np.add.at(counts, (places, target.astype(int)), 1)
        # Along a measurement, each change of class beyond the necessary ones is as good as a mistake.
        changes = 0 if few_values else max(0, int(np.count_nonzero(np.diff(counts.argmax(axis=1)))) - classes)
        return (len(frame) - counts.max(axis=1).sum() + changes) / (len(frame) - counts.sum(axis=0).max())
    if few_values:
        return float(
            (target - frame.groupby("value")["target"].transform("mean")).var() / frame["target"].var()
        )
    known = frame[np.isfinite(frame["value"])]
    if len(known) < len(frame) / 2 or known["target"].nunique() < 2:
        return 1.0
    return float(1 - max(abs(known.corr().iloc[0, 1]), abs(known.rank().corr().iloc[0, 1])) ** 2)
