"""Fitting a model on some rows of a table, and cross-validating it. Other rows are never looked at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.data.preprocessing import Preprocessor
from optreport.solvers.fit import Status
from optreport.study.metrics import METRICS
from optreport.study.model import Model, Problem, Setting, Trained
from optreport.study.predictor import Predictor, decide, scores_of
from optreport.validation.selection import first_best
from optreport.validation.splits import grouped_split

_CERTAIN = 1e9  # the score of a class that all training rows have, or none


@dataclass(frozen=True)
class Dataset:
    """The arrays that `prepare` wrote, its profile, and the metric that fits are judged by."""

    arrays: Mapping[str, Array]
    profile: Mapping[str, Any]
    metric: str

    @property
    def classes(self) -> int:
        return len(self.profile["classes"])

    def split(self, seed: int) -> tuple[Array, list[Array]]:
        """Test rows and folds. They depend on the seed alone, so every model gets the same."""
        sizes = self.profile["test_fraction"], self.profile["folds"]
        return grouped_split(self.arrays["units"], self.arrays["strata"], *sizes, np.random.default_rng(seed))


@dataclass(frozen=True)
class Pipeline:
    """A preprocessor, and the model at each setting, in the target's own units."""

    dataset: Dataset
    preprocessor: Preprocessor
    trained: list[Trained]

    def predict(self, rows: Array) -> Array:
        """By setting and row."""
        features = self.preprocessor.transform(self.dataset.arrays["values"][rows])
        with np.errstate(invalid="ignore", over="ignore"):  # a diverged setting is ruled out by its status
            return decide(scores_of([one.predictor for one in self.trained], features), self.dataset.classes)


def train(
    model: Model,
    grid: Sequence[Setting],
    dataset: Dataset,
    rows: Array,
    seed: int,
    keep_history: bool = False,
) -> Pipeline:
    if model.most_rows and len(rows) > model.most_rows:
        rows = np.sort(np.random.default_rng(seed).permutation(rows)[: model.most_rows])
    preprocessor, features = Preprocessor.fit(
        dataset.arrays["values"][rows], dataset.arrays["categories"].tolist()
    )
    target = dataset.arrays["target"][rows, None]
    if dataset.classes:
        outputs = np.where(target == (np.arange(dataset.classes) if dataset.classes > 2 else 1), 1.0, -1.0)
        centre, scale, constants = 0.0, 1.0, _CERTAIN * outputs[0]
    else:
        centre, scale, constants = target.mean(), target.std() or 1.0, target[0]
        outputs = (target - centre) / scale
    varies = np.ptp(outputs, axis=0) > 0

    def in_target_units(one: Trained) -> Trained:
        weights, intercepts = np.zeros((len(one.predictor.weights), len(varies))), constants.astype(float)
        weights[:, varies], intercepts[varies] = (
            scale * one.predictor.weights,
            centre + scale * one.predictor.intercepts,
        )
        return replace(one, predictor=replace(one.predictor, weights=weights, intercepts=intercepts))

    if varies.any():
        trained = model.fit(Problem(features, outputs[:, varies], seed, keep_history), grid)
        if dataset.metric == "balanced_error":
            trained = _with_balanced_thresholds(trained, features, outputs[:, varies])
    else:
        trained = [Trained(Predictor(np.zeros((features.shape[1], 0)), np.zeros(0)))] * len(grid)
    return Pipeline(dataset, preprocessor, [in_target_units(one) for one in trained])


@np.errstate(invalid="ignore", over="ignore")
def _with_balanced_thresholds(trained: list[Trained], features: Array, labels: Array) -> list[Trained]:
    """Move each intercept to where a class and the rest are missed equally little in the training rows."""
    shares = labels / np.where(labels > 0, np.sum(labels > 0, axis=0), np.sum(labels < 0, axis=0))
    moved = []
    for one, scores in zip(trained, scores_of([one.predictor for one in trained], features), strict=True):
        order = np.argsort(scores, axis=0)
        ranked = np.take_along_axis(scores, order, axis=0)
        cost = np.cumsum(np.take_along_axis(shares, order, axis=0), axis=0)[:-1]  # of a cut after each row
        cost[np.diff(ranked, axis=0) <= 1e-9] = np.inf
        cuts = np.take_along_axis((ranked[:-1] + ranked[1:]) / 2, cost.argmin(axis=0)[None], axis=0)[0]
        intercepts = one.predictor.intercepts - np.where(cost.min(axis=0) < 0, cuts, 0)
        moved.append(replace(one, predictor=replace(one.predictor, intercepts=intercepts)))
    return moved


def cross_validate(
    model: Model, grid: Sequence[Setting], dataset: Dataset, folds: Sequence[Array], seed: int
) -> tuple[Array, list[str]]:
    """For each setting: the score of its held-out predictions of all folds, and its worst status."""
    predictions, statuses = [], []
    for index, fold in enumerate(folds):
        pipeline = train(
            model, grid, dataset, np.sort(np.concatenate([*folds[:index], *folds[index + 1 :]])), seed
        )
        predictions.append(pipeline.predict(fold))
        statuses.append([one.status for one in pipeline.trained])
    worst = [max(column, key=list(Status).index) for column in zip(*statuses, strict=True)]
    scores = METRICS[dataset.metric](dataset.arrays["target"][np.concatenate(folds)], np.hstack(predictions))
    return np.where(np.array(worst) == Status.DIVERGED, np.nan, scores), worst


def choose(scores: Sequence[float], unfinished: Sequence[bool]) -> int | None:
    """The best setting. One that spent its budget is taken only if there is no other."""
    best = first_best([np.nan if skip else score for score, skip in zip(scores, unfinished, strict=True)])
    return first_best(scores) if best is None else best
