"""How much a fitted model leans on each of the table's columns."""

import math
from collections.abc import Sequence

import numpy as np

from optreport.arrays import Array
from optreport.study.fit.member import Member, predict
from optreport.study.metrics import score
from optreport.study.prepare.dataset import Dataset, Split

MOST_ROWS = 2000
_MOST_SHUFFLES = 5
_ENOUGH_ROWS = 500  # over all shuffles of a column


def permutation_importance(members: Sequence[Member], dataset: Dataset, split: Split, seed: int) -> Array:
    """Returns the rise in the test loss when one column is shuffled.

    A date takes its calendar parts along.
    """
    rows, generator = dataset.sample(split.test, MOST_ROWS, seed), np.random.default_rng(seed)
    shuffles = min(_MOST_SHUFFLES, math.ceil(_ENOUGH_ROWS / len(rows)))
    # An error rate moves only when a label flips, which is too coarse to rank columns by.
    metric = "log_loss" if dataset.classes else dataset.metric
    if dataset.times is None:
        donors = np.concatenate([generator.permutation(rows) for _ in range(shuffles)])
    else:  # the season or the year hardly varies within one block, so its values come from the past as well
        donors = generator.choice(np.concatenate([split.training, split.test]), shuffles * len(rows))
    rows = np.tile(rows, shuffles)

    def loss(values: Array) -> float:
        return score(metric, dataset.target[rows], predict(members, values, dataset.columns))

    unshuffled, rises = loss(dataset.values[rows]), []
    for column in range(len(dataset.columns)):
        values = dataset.values[rows]
        values[:, column] = dataset.values[donors, column]
        rises.append(loss(values) - unshuffled)
    return np.array(rises)
