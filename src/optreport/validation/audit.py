"""Whether a validation set is a fair sample, judged from the data alone."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from optreport.arrays import Array

_FEWEST_FOR_ASYMPTOTIC = 25  # rows; the quick approximation calls a file of one row skewed
_MATCHED_BITS = 40  # about twelve digits: a copy saved by a spreadsheet still matches


def _keys(rows: Array) -> list[bytes]:
    fraction, exponent = np.frexp(np.nan_to_num(rows, nan=np.inf, posinf=np.inf))
    rounded = np.ldexp(np.rint(fraction * 2.0**_MATCHED_BITS), exponent - _MATCHED_BITS) + 0.0  # −0 becomes 0
    return [row.tobytes() for row in rounded]


def shared_rows(training: Array, validation: Array) -> int:
    """How many validation rows also stand in the training set."""
    known = set(_keys(training))
    return sum(key in known for key in _keys(validation))


def chance_of_equal_rows(columns: Iterable[Array]) -> float:
    """The chance that two rows agree in every column, were the columns independent. Measurements give 0."""
    counts = (np.unique(column, return_counts=True)[1] for column in columns)
    return float(np.prod([n @ (n - 1) / (n.sum() * (n.sum() - 1) or 1) for n in counts]))


def is_leak(training: Array, validation: Array, level: float) -> bool:
    """Whether the sets share more rows than chance explains.

    Where the columns have few values, a fresh row matches a training row about as often as one training row
    matches another, and only a share significantly above that is a leak.
    """
    from scipy import stats

    shared = shared_rows(training, validation)
    if len(training) * len(validation) * chance_of_equal_rows(training.T) < level:
        return shared > 0
    repeated = sum(count for count in Counter(_keys(training)).values() if count > 1)
    counts = [[shared, len(validation) - shared], [repeated, len(training) - repeated]]
    return bool(stats.fisher_exact(counts, alternative="greater").pvalue < level)


def balance_p_value(training_labels: Array, labels: Array) -> float:
    """Fisher's two-sided exact test of each class's share, Bonferroni-corrected beyond two classes."""
    from scipy import stats

    classes = np.union1d(training_labels, labels)
    tested = classes if len(classes) > 2 else classes[:1]
    tables = (
        [[np.sum(y == label), np.sum(y != label)] for y in (training_labels, labels)] for label in tested
    )
    return min(1.0, len(tested) * min(float(stats.fisher_exact(table).pvalue) for table in tables))


def distribution_p_value(training_targets: Array, targets: Array) -> float:
    """The two-sample Kolmogorov–Smirnov test, for a numeric target."""
    from scipy import stats

    method = "exact" if len(targets) < _FEWEST_FOR_ASYMPTOTIC else "asymp"
    return float(stats.ks_2samp(training_targets, targets, method=method).pvalue)


def verdict(shared: int, p_value: float, level: float, leaked: bool | None = None) -> dict[str, Any]:
    """Unless `leaked` says otherwise, one shared row is a leak."""
    faults = {"leaked": shared > 0 if leaked is None else leaked, "skewed": p_value < level}
    words = " and ".join(fault for fault, found in faults.items() if found) or "cleared"
    return {"shared_rows": shared, "p_value": p_value, **faults, "verdict": words}
