"""Part II's generated data, after the recipes of the FRTN50 course."""

from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array
from optreport.functions.kernels import gaussian_kernel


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

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Rows of features with the label last."""
        features = generator.uniform(-1, 1, (count, self.centres.shape[1]))
        votes = np.where(np.arange(len(self.centres)) < len(self.centres) // 2, -1.0, 1.0)
        labels = np.where(gaussian_kernel(features, self.centres, self.width) @ votes >= 0, 1.0, -1.0)
        return np.column_stack([features, labels])
