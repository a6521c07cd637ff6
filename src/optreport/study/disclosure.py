"""Summaries that a report can show without giving away a row of the table.

A report is passed around more freely than its table. So it names no category of under `FEWEST_SHOWN` rows,
and each value that it shows is either shared by that many rows, or the mean of that many.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from optreport.arrays import Array

FEWEST_SHOWN = 5
_REACH = FEWEST_SHOWN // 2  # of a mean, to either side of its middle value
_OUTERMOST = FEWEST_SHOWN - 1 + _REACH  # the rank nearest to an end whose mean holds no extreme value


def _rows_with(ranked: Array, rank: int) -> int:
    return int(np.searchsorted(ranked, ranked[rank], "right") - np.searchsorted(ranked, ranked[rank], "left"))


def _nearest_safe_rank(ranked: Array, rank: int) -> int:
    """Moves a rank away from the ends, where one outlier could be read from a mean."""
    if _rows_with(ranked, rank) >= FEWEST_SHOWN:
        return rank
    margin = min(_OUTERMOST, (len(ranked) - 1) // 2)
    return min(max(rank, margin), len(ranked) - 1 - margin)


def values_near(ranked: Array, ranks: Iterable[int]) -> Array:
    """Returns a value that may be shown for each place in the sorted values; NaN if they are too few."""
    shown = []
    for rank in ranks:
        if len(ranked) < FEWEST_SHOWN:
            shown.append(np.nan)
            continue
        middle = _nearest_safe_rank(ranked, rank)
        around = ranked[max(0, middle - _REACH) : middle + _REACH + 1]
        if _rows_with(ranked, middle) >= FEWEST_SHOWN:
            shown.append(ranked[middle])
        else:  # years and days stay whole
            shown.append(around.mean() if np.any(around % 1) else np.rint(around.mean()))
    return np.array(shown)


def usual_range(values: Array) -> Array:
    """Returns a low, the median and a high value. Up to six rows lie beyond each end."""
    return values_near(np.sort(values), (0, (len(values) - 1) // 2, len(values) - 1))


def quantile(values: Array, share: float) -> float:
    """Returns NaN if too few values lie beyond the quantile to show it."""
    ranked, rank = np.sort(values), round(share * (len(values) - 1))
    if len(ranked) < FEWEST_SHOWN or _nearest_safe_rank(ranked, rank) != rank:
        return np.nan
    return float(values_near(ranked, [rank])[0])


def shown_labels(labels: Sequence[str], rows: Iterable[int]) -> list[str]:
    """Replaces the labels of rare classes by "(rare class 1)" and so on."""
    shown, hidden = [], 0
    for label, count in zip(labels, rows, strict=True):
        hidden += count < FEWEST_SHOWN
        shown.append(f"(rare class {hidden})" if count < FEWEST_SHOWN else label)
    return shown
