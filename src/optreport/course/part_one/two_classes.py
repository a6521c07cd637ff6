"""Part I's data: two Gaussian classes in the plane, and a noisy linear target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.course.part_one.matlab_stream import MatlabStream

NORMALS_PER_ROW = 3  # two features and the target's noise


@dataclass(frozen=True)
class Sample:
    design: Array  # rows (1, x₁, x₂)
    targets: Array
    labels: Array  # −1 for the first class, +1 for the second

    def __len__(self) -> int:
        return len(self.labels)

    def split(self, stream: MatlabStream, training_fraction: float) -> tuple["Sample", "Sample"]:
        order = stream.randperm(len(self))
        cut = int(training_fraction * len(self) + 1e-9)  # 0.29 · 100 is just under 29 in binary
        return self._take(order[:cut]), self._take(order[cut:])

    def _take(self, rows: Array) -> "Sample":
        return Sample(self.design[rows], self.targets[rows], self.labels[rows])

    def mse(self, theta: Array) -> float:
        return float(np.mean((self.design @ theta - self.targets) ** 2))

    def error_rate(self, theta: Array) -> float:
        return np.count_nonzero((self.design @ theta >= 0) != (self.labels > 0)) / len(self)


Samples = Mapping[str, Sample]
Pairs = Sequence[Sequence[float]]  # one pair of features for each class


@dataclass(frozen=True)
class Population:
    class_means: Pairs
    class_variances: Pairs
    coefficients: Sequence[float]
    noise_variance: float

    def sample(self, normals: Array) -> Sample:
        """Turn standard normal draws into rows, class by class and column by column as MATLAB fills them."""
        n = len(normals) // NORMALS_PER_ROW
        columns, noise = np.ones((3, n)), np.empty(n)
        classes = zip(((0, n // 2), (n // 2, n)), self.class_means, self.class_variances, strict=True)
        for (first, last), mean, variance in classes:
            draws = normals[NORMALS_PER_ROW * first : NORMALS_PER_ROW * last].reshape(NORMALS_PER_ROW, -1)
            columns[1:, first:last] = np.reshape(mean, (2, 1)) + draws[:2] * np.sqrt(variance)[:, None]
            noise[first:last] = draws[2]
        targets = np.dot(self.coefficients, columns) + np.sqrt(self.noise_variance) * noise
        return Sample(columns.T, targets, np.repeat([-1.0, 1.0], [n // 2, n - n // 2]))

    def draw(self, stream: MatlabStream, n: int) -> Sample:
        return self.sample(stream.randn(NORMALS_PER_ROW * n))


class SeedDraws:
    """One seed's samples of any size up to `capacity`, each followed by a test set.

    Every size starts the stream anew, so all of them share one run of normal draws.
    """

    def __init__(self, population: Population, seed: int, capacity: int, test_samples: int) -> None:
        self.population, self.seed, self.test_samples = population, seed, test_samples
        count = NORMALS_PER_ROW * (capacity + test_samples)
        self._normals, positions = MatlabStream(seed).randn_with_positions(count)
        self._pairs_used = np.diff(positions, prepend=0).astype(np.uint8)

    def samples(self, n: int) -> tuple[Sample, Sample]:
        """The first n rows drawn, and the test set after them."""
        rows, test, _ = np.split(self._normals, NORMALS_PER_ROW * np.array([n, n + self.test_samples]))
        return self.population.sample(rows), self.population.sample(test)

    def stream_after(self, n: int) -> MatlabStream:
        """The stream as `samples(n)` leaves it."""
        end = NORMALS_PER_ROW * (n + self.test_samples)
        return MatlabStream(self.seed, int(self._pairs_used[:end].sum()))


def best_linear_error(means: Array, variances: Array) -> float:
    """The lowest error of any straight boundary between two equally likely Gaussian classes."""
    from scipy.optimize import minimize
    from scipy.special import ndtr

    unit = np.sqrt(variances.mean(axis=0))
    means, variances = (means - means.mean(axis=0)) / unit, variances / unit**2

    def error(line: Any) -> Any:
        angle, offset = line
        normal = np.stack([np.cos(angle), np.sin(angle)], axis=-1)
        margins = (normal @ means.T - np.expand_dims(offset, -1)) / np.sqrt(normal**2 @ variances.T)
        return ndtr(margins * [1, -1]).mean(axis=-1)

    # The error has local minima, so a coarse search picks the start.
    reach = np.linalg.norm(means[0]) + 4
    lines = np.reshape(np.meshgrid(np.linspace(0, 2 * np.pi, 181), np.linspace(-reach, reach, 201)), (2, -1))
    start = lines[:, error(lines).argmin()]
    return float(minimize(error, start, method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-14}).fun)
