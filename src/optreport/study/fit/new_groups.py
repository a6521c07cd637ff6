"""Predicts a split's test rows again, as if their person or site had never been seen."""

from collections.abc import Sequence

import numpy as np

from optreport.arrays import Array
from optreport.study.fit.member import Member, predict
from optreport.study.fit.training import class_weights, retrained
from optreport.study.metrics import all_scores
from optreport.study.model import Model
from optreport.study.prepare.dataset import Dataset

_FOLDS = 5


def scores_on_new_groups(
    parts: Sequence[tuple[Model, Member]], dataset: Dataset, groups: Array, seed: int, classes: Sequence[str]
) -> dict[str, float] | None:
    """Scores the split's choice on the same test rows, each after a refit that leaves its group out.

    `parts` are the chosen model, or those of the chosen average. `groups` is −1 for a row that is alone.
    It returns None if too few rows are left to fit on, or a fit diverges.
    """
    split, generator = dataset.split(seed), np.random.default_rng(seed)
    fold_of_group = generator.permutation(groups.max() + 1) % _FOLDS
    folds = np.where(groups >= 0, fold_of_group[groups], generator.integers(_FOLDS, size=len(groups)))
    tested, predicted = [], []
    for fold in np.unique(folds[split.test]):
        training = split.training[folds[split.training] != fold]
        if len(training) < 2:
            return None
        members = [
            one for model, member in parts if (one := retrained(model, member, dataset, training, seed))
        ]
        if len(members) < len(parts):
            return None
        tested.append(split.test[folds[split.test] == fold])
        predicted.append(predict(members, dataset.values[tested[-1]], dataset.columns))
    truth = dataset.target[np.concatenate(tested)]
    return all_scores(truth, np.concatenate(predicted), classes, class_weights(dataset, split))
