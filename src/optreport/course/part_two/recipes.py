"""Part II's generated data, after the recipes of the FRTN50 course."""

from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array


def true_curve(t: Array, pole: float) -> Array:
    """A quartic with a ripple, two narrow bumps and a pole to the left of the data."""
    bumps = 4 * np.exp(-25 * t**2) + 5 * np.exp(-25 * (t - 1.15) ** 2)
    return t**4 / 2 + t**3 - 5 * t - 3 + np.sin(4 * t) - 1 / (t - pole) + bumps


def uneven_points(generator: np.random.Generator, count: int, half_width: float) -> Array:
    walk = np.cumsum(generator.random(count))
    return half_width * (2 * (walk - walk[0]) / (walk[-1] - walk[0]) - 1)


@dataclass(frozen=True)
class Blobs:
    """Uniform points in a cube, labelled by a vote of the centres: the first half −1, the rest +1."""

    centres: Array
    width: float

    def vote(self, features: Array) -> Array:
        """Each row's sum of votes, as a multiple of its nearest centre's weight."""
        # Squared distances less the nearest centre's, so that the votes cannot all underflow.
        farther = np.sum(self.centres**2, axis=1) - 2 * features @ self.centres.T
        farther -= farther.min(axis=1, keepdims=True)
        sides = np.where(np.arange(len(self.centres)) < len(self.centres) // 2, -1.0, 1.0)
        return np.exp(-farther / (2 * self.width**2)) @ sides

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Rows of features with the label last."""
        features = generator.uniform(-1, 1, (count, self.centres.shape[1]))
        return np.column_stack([features, np.where(self.vote(features) >= 0, 1.0, -1.0)])
