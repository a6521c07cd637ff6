"""A model with all that it needs to predict from a table's values."""

from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array
from optreport.reader.options import Conventions
from optreport.study.fit.intervals import Intervals
from optreport.study.fit.member import Member, predict
from optreport.study.metrics import decide
from optreport.study.prepare.calendar import Column
from optreport.study.prepare.columns import Feature


@dataclass(frozen=True)
class SavedModel:
    """One from a file of version 1 has no ranges, calibration or intervals."""

    label: str
    target: str
    classes: list[str]  # empty for regression
    features: list[Feature]
    columns: list[Column]
    ranges: list[tuple[float, float] | None]  # of each feature's numbers in training
    conventions: Conventions
    members: list[Member]
    class_weights: Array
    intervals: Intervals | None

    @property
    def has_probabilities(self) -> bool:
        return self.members[0].calibration is not None

    def predict(self, values: Array) -> Array:
        """Returns a number for each row, or a probability for each row and class."""
        return predict(self.members, values, self.columns)

    def outputs(self, values: Array) -> Array:
        """Works as `predict` does, but gives scores for a classifier of version 1."""
        if self.classes and not self.has_probabilities:
            return self.members[0].scores(values)
        return self.predict(values)

    def decide(self, outputs: Array) -> Array:
        """Returns each row's place among the classes."""
        if self.has_probabilities:
            return decide(outputs, self.class_weights)
        return outputs.argmax(axis=1) if len(self.classes) > 2 else (outputs[:, 0] > 0).astype(int)

    def far_outside(self, values: Array) -> Array:
        """Tells for each value whether it is beyond the training range by more than half that range."""
        lowest, highest = np.array([limits or (-np.inf, np.inf) for limits in self.ranges]).T
        margin = (highest - lowest) / 2
        return (values < lowest - margin) | (values > highest + margin)
