"""Conformal prediction intervals, from the misses on held-out rows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from optreport.arrays import Array
from optreport.errors import InputError

_MOST_KEPT = 1999
_MOST_BANDS = 8
_ROWS_IN_BAND = 150  # enough that a band's own mean flatters its misses very little
_NARROWEST = 0.05  # of the mean miss


@dataclass(frozen=True)
class Intervals:
    """The usual miss is `sizes` where the prediction is `predictions`, and linear in between.

    `misses` are the held-out ones in that unit, in rising order. Of many, evenly spaced ones are kept.
    """

    predictions: Array
    sizes: Array
    misses: Array

    @classmethod
    def fit(cls, predicted: Array, truth: Array) -> Self:
        misses, rows = np.abs(truth - predicted), len(truth)
        bands = min(_MOST_BANDS, max(1, rows // _ROWS_IN_BAND))
        band = np.searchsorted(np.quantile(predicted, np.arange(1, bands) / bands), predicted)
        members = [band == place for place in np.unique(band)]
        predictions = np.array([np.median(predicted[inside]) for inside in members])
        sizes = np.maximum([misses[inside].mean() for inside in members], _NARROWEST * misses.mean() or 1)
        ranked, kept = np.sort(misses / np.interp(predicted, predictions, sizes)), min(rows, _MOST_KEPT)
        return cls(predictions, sizes, ranked[(np.arange(1, kept + 1) * (rows + 1) - 1) // (kept + 1)])

    @property
    def highest_level(self) -> float:
        return len(self.misses) / (len(self.misses) + 1)

    def around(self, predicted: Array, level: float, floor: float | None) -> tuple[Array, Array]:
        """Returns the lower and upper ends."""
        if not 0 < level < 1:
            raise InputError(f"an interval's level must be between 0 and 1, such as 0.9; not {level:g}")
        rank = max(1, math.ceil(level * (len(self.misses) + 1) - 1e-9))
        if rank > len(self.misses):
            most = math.floor(self.highest_level * 1e4) / 1e4
            raise InputError(f"this model's held-out misses support intervals up to {most:g}, not {level:g}")
        reach = self.misses[rank - 1] * np.interp(predicted, self.predictions, self.sizes)
        return np.maximum(predicted - reach, -np.inf if floor is None else floor), predicted + reach
