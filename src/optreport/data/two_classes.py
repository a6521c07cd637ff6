"""Part I's data: two Gaussian classes in the plane, and a noisy linear target."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from optreport.arrays import Array
from optreport.data.matlab_stream import MatlabStream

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

    def to_arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}_{field}": array for field, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        return cls(arrays[f"{name}_design"], arrays[f"{name}_targets"], arrays[f"{name}_labels"])


def make_sample(population: Mapping[str, Any], normals: Array) -> Sample:
    """Turn standard normal draws into rows, class by class and column by column as MATLAB fills them."""
    n = len(normals) // NORMALS_PER_ROW
    columns, noise = np.ones((3, n)), np.empty(n)
    classes = zip(population["class_means"], population["class_variances"], strict=True)
    for (first, last), (mean, variance) in zip(((0, n // 2), (n // 2, n)), classes, strict=True):
        draws = normals[NORMALS_PER_ROW * first : NORMALS_PER_ROW * last].reshape(NORMALS_PER_ROW, -1)
        columns[1:, first:last] = np.reshape(mean, (2, 1)) + draws[:2] * np.sqrt(variance)[:, None]
        noise[first:last] = draws[2]
    targets = np.dot(population["coefficients"], columns) + np.sqrt(population["noise_variance"]) * noise
    return Sample(columns.T, targets, np.repeat([-1.0, 1.0], [n // 2, n - n // 2]))


def draw(population: Mapping[str, Any], stream: MatlabStream, n: int) -> Sample:
    return make_sample(population, stream.randn(NORMALS_PER_ROW * n))


def cut_samples(dataset: Mapping[str, Array], n: int) -> tuple[Sample, Sample, int]:
    """From one seed's dataset: the first n rows drawn, the test set after them, and the stream's position."""
    middle, end = NORMALS_PER_ROW * n, NORMALS_PER_ROW * (n + int(dataset["test_samples"]))
    normals = dataset["normals"]
    position = int(dataset["pairs_used"][:end].sum())
    return make_sample(dataset, normals[:middle]), make_sample(dataset, normals[middle:end]), position
