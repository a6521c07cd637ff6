"""Whether a validation set is a fair sample, judged from the data alone."""

import numpy as np
from scipy import stats

from optreport.arrays import Array
from optreport.rows import Row

_MATCHED_BITS = 40  # about twelve digits: a copy saved by a spreadsheet still matches


def _keys(rows: Array) -> list[bytes]:
    fraction, exponent = np.frexp(np.nan_to_num(rows, nan=np.inf, posinf=np.inf))
    rounded = np.ldexp(np.rint(fraction * 2.0**_MATCHED_BITS), exponent - _MATCHED_BITS) + 0.0  # −0 becomes 0
    return [row.tobytes() for row in rounded]


def shared_rows(training: Array, validation: Array) -> int:
    """How many validation rows also stand in the training set."""
    known = set(_keys(training))
    return sum(key in known for key in _keys(validation))


def balance_p_value(training_labels: Array, labels: Array) -> float:
    """Fisher's two-sided exact test of each class's share, Bonferroni-corrected beyond two classes."""
    classes = np.union1d(training_labels, labels)
    tested = classes if len(classes) > 2 else classes[:1]
    tables = (
        [[np.sum(y == label), np.sum(y != label)] for y in (training_labels, labels)] for label in tested
    )
    return min(1.0, len(tested) * min(float(stats.fisher_exact(table).pvalue) for table in tables))


def distribution_p_value(training_targets: Array, targets: Array) -> float:
    """The two-sample Kolmogorov–Smirnov test, for a numeric target."""
    return float(stats.ks_2samp(training_targets, targets, method="asymp").pvalue)


def verdict(shared: int, p_value: float, level: float) -> Row:
    faults = {"leaked": shared > 0, "skewed": p_value < level}
    words = " and ".join(fault for fault, found in faults.items() if found) or "cleared"
    return {"shared_rows": shared, "p_value": p_value, **faults, "verdict": words}
