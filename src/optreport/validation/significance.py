"""Whether one model's lead over another is more than the luck of the splits."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from optreport.arrays import Array


def _variance(differences: Array, resolution: float) -> float:
    """Error rates come in steps and can tie in every split; their spread is then one step, not zero."""
    tied = np.ptp(differences) <= 1e-9 * np.abs(differences).max()
    return resolution**2 if tied else float(np.var(differences, ddof=1))


def _two_sided(differences: Array, variance_of_mean: float) -> float:
    return float(2 * stdtr(len(differences) - 1, -abs(np.mean(differences)) / math.sqrt(variance_of_mean)))


def corrected_variance(differences: Array, test_to_training: float, resolution: float) -> float:
    """The variance of the mean of paired differences from overlapping splits (Nadeau and Bengio, 2003).

    It is s²·(1/J + n_test/n_train) for J splits, of which there must be two.
    """
    return _variance(differences, resolution) * (1 / len(differences) + test_to_training)


def serial_variance(differences: Array, resolution: float) -> float:
    """The same for three or more consecutive blocks of time, in the manner of Diebold and Mariano (1995).

    The blocks do not overlap, but neighbours can be alike. The variance of the mean counts their covariance,
    with Harvey, Leybourne and Newbold's (1997) correction for few blocks, and is never below the plain one.
    """
    blocks, centred = len(differences), differences - np.mean(differences)
    serial = (centred @ centred + 2 * centred[1:] @ centred[:-1]) / ((blocks - 1) * (blocks - 2))
    return max(float(serial), _variance(differences, resolution) / blocks)


def corrected_t_test(differences: Array, test_to_training: float, resolution: float) -> float:
    """The two-sided p-value with `corrected_variance`. With one split there is no test: NaN."""
    if len(differences) < 2:
        return math.nan
    return _two_sided(differences, corrected_variance(differences, test_to_training, resolution))


def serial_t_test(differences: Array, resolution: float) -> float:
    """The two-sided p-value with `serial_variance`. With under three blocks there is no test: NaN."""
    if len(differences) < 3:
        return math.nan
    return _two_sided(differences, serial_variance(differences, resolution))


def upper_bound(differences: Array, variance_of_mean: float, confidence: float = 0.95) -> float:
    """The one-sided confidence bound that the true mean of the differences stays under."""
    return float(
        np.mean(differences) + stdtrit(len(differences) - 1, confidence) * math.sqrt(variance_of_mean)
    )
