"""Whether one model's lead over another is more than the luck of the splits."""

import math

import numpy as np
from scipy.special import stdtr

from optreport.arrays import Array


def corrected_t_test(differences: Array, test_to_training: float) -> float:
    """The two-sided p-value of paired differences from overlapping splits (Nadeau and Bengio, 2003).

    The variance of their mean is s²·(1/J + n_test/n_train). With one split there is no test: NaN.
    """
    splits = len(differences)
    if splits < 2:
        return math.nan
    mean, variance = np.mean(differences), np.var(differences, ddof=1) * (1 / splits + test_to_training)
    if variance == 0:
        return 1.0 if mean == 0 else 0.0
    return float(2 * stdtr(splits - 1, -abs(mean) / math.sqrt(variance)))
