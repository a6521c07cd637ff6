"""Ways in which a table can make a model look better than it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from optreport.arrays import Array
from optreport.validation.audit import chance_of_equal_rows

_BY_CHANCE = 3  # times the expected repeats, which allows for related columns
_FEWEST_COMMON, _TIMES_USUAL, _LARGE_SHARE = 10, 5, 0.05  # for a set of equal rows to be a common case
GIVEAWAY = 0.02  # of the baseline's error is left by one feature alone
_EXACT = 1e-4  # of the variance is left by a formula: rounding, where noise would leave more


@dataclass(frozen=True)
class Copies:
    sets: Array  # a number for each row, equal for copies of one record; NaN for a common row
    duplicates: int  # the rows that copy an earlier one
    common: int  # the rows that are equal to so many others that they are taken as separate cases


def find_copies(columns: Sequence[Array]) -> Copies | None:
    """Finds the rows that agree in every column.

    It returns None if the columns have so few values that rows repeat by chance: those are not copies, and
    holding them out together would hide whole combinations from training.
    """
    frame = pd.DataFrame(dict(enumerate(columns)))
    numbers = frame.groupby(list(frame), sort=False, dropna=False).ngroup().to_numpy()
    sizes = np.bincount(numbers)
    # Pairs of equal rows: those found, and those that independent columns would give.
    found = np.sum(sizes * (sizes - 1)) / 2
    expected = math.comb(len(frame), 2) * chance_of_equal_rows(columns)
    unavoidable = math.prod(frame.nunique(dropna=False).tolist()) <= len(frame)
    if unavoidable or (expected >= 1 and found <= _BY_CHANCE * expected):
        return None
    common = _are_common(sizes)
    sets = np.where(common[numbers], np.nan, numbers)
    return Copies(sets, int(np.sum(sizes[~common] - 1)), int(np.sum(sizes[common])))


def _are_common(sizes: Array) -> Array:
    """Tells, from the sizes of the sets of equal rows, which are an everyday case such as all zeros.

    Such a set stands out from the other sets. Where records were copied on purpose, as in oversampling,
    many sets are of one size.
    """
    usual_repeats = np.quantile(np.append(2, sizes[sizes > 1]), 0.5, method="lower")
    stands_out = (sizes > _TIMES_USUAL * usual_repeats) | (sizes > _LARGE_SHARE * sizes.sum())
    return stands_out & (sizes >= _FEWEST_COMMON) & (sizes > _TIMES_USUAL * sizes.mean())


def tie_rows(rows: int, groupings: Sequence[Array]) -> Array:
    """Returns each row's unit: rows that share a number in any of the groupings share a unit.

    NaN ties nothing.
    """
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
    """Returns the share of the baseline's error that remains when the target is read off this one feature."""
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


def formula_columns(values: Array, target: Array) -> list[int]:
    """Finds the fewest columns of which the target is a weighted sum or a product."""
    columns = np.flatnonzero(np.isnan(values).mean(axis=0) <= 0.2)
    rows = np.column_stack([values[:, columns], target])
    rows = rows[~np.isnan(rows).any(axis=1)]
    if found := _sum_terms(rows):
        return columns[found].tolist()
    rows = rows[rows[:, -1] > 0]
    positive = (rows > 0).all(axis=0)
    return columns[positive[:-1]][_sum_terms(np.log(rows[:, positive]))].tolist()


def _sum_terms(rows: Array) -> list[int]:
    """Finds the fewest columns of which the last one is a weighted sum."""
    if len(rows) < 10 + 2 * rows.shape[1] or not np.ptp(rows[:, -1]):
        return []
    centred = rows - rows.mean(axis=0)
    centred /= np.where(np.ptp(rows, axis=0) > 0, np.linalg.norm(centred, axis=0), np.inf)
    gram = centred.T @ centred

    def weights(terms: list[int]) -> Array:
        return np.linalg.solve(gram[np.ix_(terms, terms)] + 1e-10 * np.eye(len(terms)), gram[terms, -1])

    def is_exact(terms: list[int]) -> bool:
        return bool(1 - weights(terms) @ gram[terms, -1] <= _EXACT)

    terms = list(range(rows.shape[1] - 1))
    if not is_exact(terms):
        return []
    for weakest in np.argsort(np.abs(weights(terms))).tolist():
        if is_exact(rest := [term for term in terms if term != weakest]):
            terms = rest
    return terms
