"""A model that is linear in some basis, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from optreport.arrays import Array
from optreport.functions.features import monomials
from optreport.functions.kernels import gaussian_bumps, gaussian_kernel

_TERMS_AT_ONCE = 2**16  # stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Basis:
    """Gaussian bumps of width `sigma` on the `centres` if there are any, else monomials up to `degree`."""

    degree: int = 1
    centres: Array | None = None
    sigma: float = 1.0

    def __call__(self, features: Array) -> Array:
        if self.centres is not None:
            return gaussian_kernel(features, self.centres, self.sigma)
        return features if self.degree == 1 else monomials(features, self.degree)


LINEAR = Basis()


@dataclass(frozen=True)
class Predictor:
    """scores = basis(features) @ weights + intercepts, with one column for each output."""

    weights: Array
    intercepts: Array
    basis: Basis = LINEAR

    def rescaled(self, scale: float, offsets: Array, outputs: Array) -> Self:
        """Makes the scores `offsets`, plus `scale` times the present ones in the columns `outputs`."""
        weights, intercepts = np.zeros((len(self.weights), len(offsets))), offsets.copy()
        weights[:, outputs] = scale * self.weights
        intercepts[outputs] += scale * self.intercepts
        return replace(self, weights=weights, intercepts=intercepts)

    @staticmethod
    def scores_of(predictors: Sequence["Predictor"], features: Array) -> Array:
        """Returns scores by predictor, row and output. Predictors that share a basis share its evaluation."""
        scores = np.empty((len(predictors), len(features), len(predictors[0].intercepts)))
        for basis in dict.fromkeys(predictor.basis for predictor in predictors):
            sharing = [index for index, predictor in enumerate(predictors) if predictor.basis is basis]
            weights = np.hstack([predictors[index].weights for index in sharing])
            if basis.centres is not None and (used := weights.any(axis=1)).any():  # the support vectors
                basis, weights = replace(basis, centres=basis.centres[used]), weights[used]
            expand = basis if basis.centres is None else gaussian_bumps(basis.centres, basis.sigma)
            rows = max(32, _TERMS_AT_ONCE // max(1, len(weights)))
            for start in range(0, len(features), rows):
                block = expand(features[start : start + rows]) @ weights
                by_predictor = block.reshape(len(block), len(sharing), -1).swapaxes(0, 1)
                scores[sharing, start : start + rows] = by_predictor
        return scores + np.array([predictor.intercepts for predictor in predictors])[:, None]
