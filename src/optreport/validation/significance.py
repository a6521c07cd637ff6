"""Whether one model's lead over another is more than the luck of the splits."""

import math

import numpy as np
from scipy.special import stdtr

from optreport.arrays import Array


def corrected_t_test(differences: Array, test_to_training: float, resolution: float) -> float:
    """The two-sided p-value of paired differences from overlapping splits (Nadeau and Bengio, 2003).

    The variance of their mean is s²·(1/J + n_test/n_train). With one split there is no test: NaN. Error rates
    come in steps and can tie in every split; s is then taken as one step, `resolution`, and not as zero.
    """
    splits = len(differences)
    if splits < 2:
        return math.nan
    spread = (
        np.std(differences, ddof=1) if np.ptp(differences) > 1e-9 * np.abs(differences).max() else resolution
    )
    t = np.mean(differences) / (spread * math.sqrt(1 / splits + test_to_training))
    return float(2 * stdtr(splits - 1, -abs(t)))
