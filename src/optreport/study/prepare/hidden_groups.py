"""Finds columns that may name people, sites or devices whose rows a model can learn by heart.

This is only a quick screen. `fit.new_groups` then measures whether the score carries over to new ones.
"""

from collections.abc import Mapping

import numpy as np

from optreport.arrays import Array
from optreport.study.prepare.dataset import Dataset

MOST_SUSPECTS = 2
_FEWEST_GROUPS = 10
_FEWEST_REPEATS = 20  # rows whose value stands in an earlier row
_LARGEST_GROUP = 0.2  # of the rows; a commoner value is a default such as zero, and names nobody
_LEAST_SHARE = 0.1  # of the target's variance


def _group_numbers(values: Array) -> Array:
    """Numbers the recurring values in rising order, and gives the other rows −1."""
    _, places, sizes = np.unique(values, return_inverse=True, return_counts=True)
    recurs = ~np.isnan(values) & (sizes[places] > 1) & (sizes[places] <= _LARGEST_GROUP * len(values))
    groups = np.full(len(values), -1)
    groups[recurs] = np.unique(places[recurs], return_inverse=True)[1]
    return groups


def _memorisable_share(groups: Array, outputs: Array) -> float:
    """Returns the share of the variance that a row's group tells, and the next value's does not.

    Neighbouring ages have similar outcomes, so an age scores nothing. Neighbouring patient numbers do not.
    """
    grouped = groups >= 0
    groups, outputs = groups[grouped], outputs[grouped]
    sizes = np.bincount(groups)
    if len(sizes) < _FEWEST_GROUPS or len(groups) - len(sizes) < _FEWEST_REPEATS:
        return 0.0
    means = np.column_stack([np.bincount(groups, output) for output in outputs.T]) / sizes[:, None]
    squares = np.bincount(groups, np.sum((outputs - means[groups]) ** 2, axis=1))
    within, variances = squares.sum() / (len(groups) - len(sizes)), squares / sizes
    # Half the mean squared difference between a row of one group and a row of the next.
    steps = (np.sum(np.diff(means, axis=0) ** 2, axis=1) + variances[1:] + variances[:-1]) / 2
    total = outputs.var(axis=0).sum()
    between = min(total, np.average(steps, weights=sizes[1:] + sizes[:-1]))
    return float(grouped.mean() * (between - within) / total) if total else 0.0


def suspected_groups(columns: Mapping[str, Array], dataset: Dataset) -> dict[str, Array]:
    """Returns the likeliest columns, each as its rows' group numbers, with −1 for a row that is alone.

    Of columns that group the rows alike, such as a person's number and height, the first is kept.
    """
    outputs = dataset.target[:, None]
    if dataset.classes:
        outputs = (outputs == np.arange(dataset.classes)).astype(float)
    originals = np.unique(dataset.units, return_index=True)[1]  # copies are kept together already
    shares = {
        name: _memorisable_share(_group_numbers(values[originals]), outputs[originals])
        for name, values in columns.items()
    }
    suspects: dict[str, Array] = {}
    for name in sorted(shares, key=lambda name: -round(shares[name], 1)):
        if shares[name] >= _LEAST_SHARE and len(suspects) < MOST_SUSPECTS:
            groups = _group_numbers(columns[name])
            if not any(_nearly_alike(groups, other) for other in suspects.values()):
                suspects[name] = groups
    return suspects


def _nearly_alike(first: Array, second: Array) -> bool:
    pairs = len(np.unique(np.column_stack([first, second]), axis=0))
    return pairs <= 1.25 * min(len(np.unique(first)), len(np.unique(second)))
