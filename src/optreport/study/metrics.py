"""Scores of predictions. Each takes the truth, and predictions in the last axis of an array."""

from typing import Any

import numpy as np

from optreport.arrays import Array


def mse(truth: Array, predicted: Array) -> Any:
    return np.mean((predicted - truth) ** 2, axis=-1)


def rmse(truth: Array, predicted: Array) -> Any:
    return np.sqrt(mse(truth, predicted))


def mae(truth: Array, predicted: Array) -> Any:
    return np.mean(np.abs(predicted - truth), axis=-1)


def r2(truth: Array, predicted: Array) -> Any:
    return 1 - mse(truth, predicted) / np.var(truth) if np.ptp(truth) else np.nan


def error_rate(truth: Array, predicted: Array) -> Any:
    return np.mean(predicted != truth, axis=-1)


def balanced_error(truth: Array, predicted: Array) -> Any:
    """The mean error rate of the classes that occur."""
    return np.mean(
        [np.mean(predicted[..., truth == label] != label, axis=-1) for label in np.unique(truth)], axis=0
    )


METRICS = {metric.__name__: metric for metric in (rmse, mse, mae, r2, error_rate, balanced_error)}


def all_scores(truth: Array, predicted: Array, classes: list[str]) -> dict[str, float]:
    names = ("error_rate", "balanced_error") if classes else ("rmse", "mse", "mae", "r2")
    scores = {name: float(METRICS[name](truth, predicted)) for name in names}
    for place, label in enumerate(classes):
        found = predicted[truth == place] == place
        scores[f"recall:{label}"] = float(found.mean()) if len(found) else np.nan
    return scores
