"""Scores of predictions. A prediction is a number, or for classes a row of probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array

# The first of each task is its default.
METRICS = {
    "regression": ("rmse", "mse", "mae"),
    "classification": ("error_rate", "balanced_error", "log_loss", "auc"),
}
NAMES = {
    "rmse": "RMSE",
    "mse": "MSE",
    "mae": "MAE",
    "r2": "R²",
    "error_rate": "error rate",
    "balanced_error": "balanced error",
    "log_loss": "log loss",
    "auc": "ROC AUC",
}
ERROR_RATES = ("error_rate", "balanced_error")  # shares of rows, which move in steps of one row
_LEAST_PROBABILITY = 1e-12


def _misses(truth: Array, predicted: Array) -> Array:
    """A prediction that overflowed misses by infinity. A score of NaN would be left out of the means."""
    return np.where(np.isnan(predicted), np.inf, np.abs(predicted - truth))


def mse(truth: Array, predicted: Array) -> float:
    return float(np.mean(_misses(truth, predicted) ** 2))


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.sqrt(mse(truth, predicted)))


def mae(truth: Array, predicted: Array) -> float:
    return float(np.mean(_misses(truth, predicted)))


def r2(truth: Array, predicted: Array) -> float:
    return 1 - mse(truth, predicted) / float(np.var(truth)) if np.ptp(truth) else np.nan


def error_rate(truth: Array, labels: Array) -> float:
    return float(np.mean(labels != truth))


def balanced_error(truth: Array, labels: Array) -> float:
    """Returns the mean error rate of the classes that occur."""
    return float(np.mean([np.mean(labels[truth == label] != label) for label in np.unique(truth)]))


def log_loss(truth: Array, probabilities: Array) -> float:
    """A class that the model does not know, numbered −1, had no probability."""
    given = np.where(truth < 0, 0, probabilities[np.arange(len(truth)), truth.astype(int)])
    return float(-np.mean(np.log(np.maximum(given, _LEAST_PROBABILITY))))


def auc(truth: Array, probabilities: Array) -> float:
    """Returns the chance that a row of a class outranks one of the rest, averaged over the classes."""
    areas = []
    for label, column in enumerate(probabilities.T):
        inside, outside = column[truth == label], np.sort(column[truth != label])
        if len(inside) and len(outside):
            below = np.searchsorted(outside, inside, "left") + np.searchsorted(outside, inside, "right")
            areas.append(below.mean() / 2 / len(outside))
    return float(np.mean(areas)) if areas else np.nan


def decide(probabilities: Array, class_weights: Array | float) -> Array:
    return (probabilities * class_weights).argmax(axis=1)


def balancing_weights(truth: Array, classes: int) -> Array:
    """Returns the class weights that minimise the balanced error.

    They are just short of 1/share, so that ties go to the commoner class.
    """
    counts = np.bincount(truth.astype(int), minlength=classes)  # smoothed below as the baseline's shares are
    return ((counts + 1 / classes) / len(truth)) ** (1e-9 - 1)


def score(metric: str, truth: Array, predicted: Array, class_weights: Array | float = 1.0) -> float:
    if metric in ERROR_RATES:
        predicted = decide(predicted, class_weights)
    return _FUNCTIONS[metric](truth, predicted)


def as_loss(metric: str, value: Any) -> Any:
    """Turns a score into a loss, for which lower is better and zero is perfect, or a loss into a score."""
    return 1 - value if metric == "auc" else value


def metrics_of(has_classes: bool) -> tuple[str, ...]:
    return METRICS["classification"] if has_classes else (*METRICS["regression"], "r2")


def all_scores(
    truth: Array, predicted: Array, classes: Sequence[str], class_weights: Array
) -> dict[str, float]:
    scores = {name: score(name, truth, predicted, class_weights) for name in metrics_of(bool(classes))}
    for place, label in enumerate(classes):
        found = decide(predicted[truth == place], class_weights) == place
        scores[f"recall:{label}"] = float(found.mean()) if len(found) else np.nan
    return scores


_FUNCTIONS = {
    "rmse": rmse,
    "mse": mse,
    "mae": mae,
    "r2": r2,
    "error_rate": error_rate,
    "balanced_error": balanced_error,
    "log_loss": log_loss,
    "auc": auc,
}
