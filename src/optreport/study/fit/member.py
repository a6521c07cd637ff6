"""A model that is ready to predict: one fitted member, or the average of several."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.study.fit.calibration import Calibration
from optreport.study.forest import Forest
from optreport.study.model import Setting
from optreport.study.predictor import Predictor
from optreport.study.prepare.calendar import Column, with_calendar
from optreport.study.prepare.preprocessing import Preprocessor


def scores_of(predictors: Sequence[Any], preprocessor: Preprocessor | None, inputs: Array) -> Array:
    """Returns scores by predictor, row and output. The predictors must be of one kind."""
    features = inputs if preprocessor is None else preprocessor.transform(inputs)
    with np.errstate(invalid="ignore", over="ignore"):  # a diverged setting is ruled out by its status
        return predictors[0].scores_of(predictors, features)


@dataclass(frozen=True)
class Member:
    label: str
    setting: Setting
    preprocessor: Preprocessor | None  # None for the native encoding
    predictor: Predictor | Forest
    calibration: Calibration | None = None  # for classes
    floor: float | None = None  # for numbers: no prediction is lower

    def scores(self, inputs: Array) -> Array:
        return scores_of([self.predictor], self.preprocessor, inputs)[0]

    def predict(self, inputs: Array) -> Array:
        return to_predictions(self.scores(inputs), self.calibration, self.floor)


def is_linear(predictor: Predictor | Forest) -> bool:
    """Tells whether it has one weight for each input."""
    return (
        isinstance(predictor, Predictor) and predictor.basis.centres is None and predictor.basis.degree == 1
    )


def to_predictions(scores: Array, calibration: Calibration | None, floor: float | None) -> Array:
    if calibration is not None:
        return calibration(scores)
    return scores[:, 0] if floor is None else np.maximum(scores[:, 0], floor)


def predict(members: Sequence[Member], values: Array, columns: Sequence[Column]) -> Array:
    """Returns a number for each row, or a probability for each row and class."""
    inputs = with_calendar(values, columns)
    return np.mean([member.predict(inputs) for member in members], axis=0)
