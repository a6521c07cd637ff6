"""Fitting a model on some rows of a table, and cross-validating it. Other rows are never looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from optreport.arrays import Array
from optreport.solvers.fit import Status
from optreport.study.fit.calibration import CERTAIN, Calibration
from optreport.study.fit.member import Member, scores_of, to_predictions
from optreport.study.metrics import as_loss, balancing_weights, score
from optreport.study.model import Model, Problem, Setting, Trained
from optreport.study.predictor import Predictor
from optreport.study.prepare.calendar import category_counts, with_calendar
from optreport.study.prepare.dataset import Dataset, Split
from optreport.study.prepare.preprocessing import Preprocessor
from optreport.validation.splits import stratified_sample

_CALIBRATED_IN_CLASS = 3000


@dataclass(frozen=True)
class HeldOut:
    """How one setting did on the rows that the folds held out, in the folds' order."""

    status: str
    loss: float
    predicted: Array
    calibration: Calibration | None
    floor: float | None


def train(
    model: Model,
    grid: Sequence[Setting],
    dataset: Dataset,
    rows: Array,
    seed: int,
    keep_history: bool = False,
) -> tuple[Preprocessor | None, list[Trained]]:
    """Fits the model at each setting. The predictors are in the target's own units."""
    rows = dataset.sample(rows, model.most_rows, seed)
    features = with_calendar(dataset.values.take(rows, axis=0), dataset.columns)
    categories = category_counts(dataset.columns)
    preprocessor, target = None, dataset.target[rows, None]
    if model.encoding != "native":
        (preprocessor, features), categories = Preprocessor.fit(features, categories), []
    if dataset.classes:
        outputs = np.where(target == (np.arange(dataset.classes) if dataset.classes > 2 else 1), 1.0, -1.0)
        centre, scale, constants = 0.0, 1.0, CERTAIN * outputs[0]
    else:
        centre, scale, constants = target.mean(), target.std() or 1.0, target[0]
        outputs = (target - centre) / scale
    varies = np.ptp(outputs, axis=0) > 0
    offsets = np.where(varies, centre, constants)
    if not varies.any():
        if preprocessor is None:  # a constant is a linear model, which cannot take missing values
            preprocessor, features = Preprocessor.fit(features, categories)
        constant = Predictor(np.zeros((features.shape[1], len(offsets))), offsets)
        return preprocessor, [Trained(constant)] * len(grid)
    problem = Problem(features, outputs[:, varies], seed, keep_history, categories, bool(dataset.classes))
    places = np.flatnonzero(varies)
    return preprocessor, [
        replace(one, predictor=one.predictor.rescaled(scale, offsets, places))
        for one in model.fit(problem, grid)
    ]


def retrained(model: Model, member: Member, dataset: Dataset, rows: Array, seed: int) -> Member | None:
    """Fits these rows with the member's setting and calibration. It returns None if the solver diverges."""
    preprocessor, (trained,) = train(model, [member.setting], dataset, rows, seed)
    if trained.status == Status.DIVERGED:
        return None
    return replace(member, preprocessor=preprocessor, predictor=trained.predictor)


def class_weights(dataset: Dataset, split: Split) -> Array:
    """Returns the factors on the probabilities; the class with the highest product is predicted."""
    if dataset.metric == "balanced_error":
        return balancing_weights(dataset.target[split.training], dataset.classes)
    return np.ones(dataset.classes)


def held_out_truth(dataset: Dataset, split: Split) -> Array:
    return dataset.target[np.concatenate([rows for _, rows in split.folds])]


def can_be_scored(dataset: Dataset, truth: Array) -> bool:
    """Rows of a single class have no AUC."""
    return dataset.metric != "auc" or bool(np.ptp(truth))


def loss_of(dataset: Dataset, truth: Array, predicted: Array, weights: Array) -> float:
    """Rows that cannot be scored favour no model: each gets the loss of guessing, which is never reported."""
    if not can_be_scored(dataset, truth):
        return 0.5
    return as_loss(dataset.metric, score(dataset.metric, truth, predicted, weights))


def _calibration_rows(truth: Array) -> Array:
    """Samples no more rows than it takes to pin down a slope and the intercepts."""
    rarest = int(np.unique(truth, return_counts=True)[1].min())
    return stratified_sample(truth, len(truth) * _CALIBRATED_IN_CLASS // rarest, np.random.default_rng(0))


def cross_validate(
    model: Model, grid: Sequence[Setting], dataset: Dataset, split: Split, seed: int
) -> list[HeldOut]:
    by_fold, statuses = [], []
    samples = dataset.samples_of_folds(split, model.most_rows, seed)
    for place, (_, held_out) in enumerate(split.folds):
        if not place or samples[place] is not samples[place - 1]:
            preprocessor, trained = train(model, grid, dataset, samples[place], seed)
        inputs = with_calendar(dataset.values[held_out], dataset.columns)
        by_fold.append(scores_of([one.predictor for one in trained], preprocessor, inputs))
        statuses.append([one.status for one in trained])

    truth, weights = held_out_truth(dataset, split), class_weights(dataset, split)
    known = dataset.target[split.training]
    floor = 0.0 if not dataset.classes and known.min() >= 0 else None
    sample = _calibration_rows(truth) if dataset.classes else None
    results = []
    for scores, own in zip(np.concatenate(by_fold, axis=1), zip(*statuses, strict=True), strict=True):
        status, calibration = max(own, key=list(Status).index), None
        if status == Status.DIVERGED or not np.isfinite(scores).all():
            results.append(HeldOut(Status.DIVERGED, np.nan, scores, None, None))
            continue
        if dataset.classes and model.baseline:
            calibration = Calibration.constant(known, dataset.classes)
        elif dataset.classes:
            calibration = Calibration.fit(scores[sample], truth[sample], dataset.classes)
        predicted = to_predictions(scores, calibration, floor)
        results.append(
            HeldOut(status, loss_of(dataset, truth, predicted, weights), predicted, calibration, floor)
        )
    return results
