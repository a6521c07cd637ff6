"""Least squares and ridge regression by direct linear algebra."""

from collections.abc import Sequence

import numpy as np

from optreport.arrays import Array


def least_squares(design: Array, targets: Array, penalty: float = 0.0, cutoff: float | None = None) -> Array:
    """The shortest w that minimises ½‖Aw − y‖² + penalty·‖w‖², without squaring A's condition number.

    Singular values below `cutoff` times the largest count as zero.
    """
    if penalty:
        design = np.vstack([design, np.sqrt(2 * penalty) * np.eye(design.shape[1])])
        targets = np.concatenate([targets, np.zeros(design.shape[1])])
    return np.linalg.lstsq(design, targets, rcond=cutoff)[0]


def ridge_path(gram: Array, correlations: Array, penalties: Sequence[float]) -> Array:
    """Row k minimises ½·wᵀGw − cᵀw + (penalties[k]/2)·‖w‖². One factorisation serves them all."""
    curvatures, directions = np.linalg.eigh(gram)
    curvatures = np.maximum(curvatures, 0)
    return (correlations @ directions / np.add.outer(penalties, curvatures)) @ directions.T
