"""Internal: medians and quartiles in which infinite values count."""

import numpy as np

from optreport.arrays import Array


def quartiles(values: Array, groups: Array, count: int) -> tuple[Array, Array, Array]:
    """Returns the lower quartile, median and upper quartile of each of `count` groups, leaving out NaN.

    They are NumPy's linear quantiles. NumPy and pandas give NaN next to an infinity, even at a weight of 0.
    """
    known = ~np.isnan(values)
    values, groups = values[known], groups[known]
    sizes = np.bincount(groups, minlength=count)
    ranked = np.append(values[np.lexsort((values, groups))], np.nan)
    starts = np.cumsum(sizes) - sizes

    def quantile(share: float) -> Array:
        place = np.where(sizes > 0, starts + share * (sizes - 1), len(values))
        below, above = ranked[np.floor(place).astype(int)], ranked[np.ceil(place).astype(int)]
        weight = place % 1
        with np.errstate(invalid="ignore"):
            return np.where(below == above, below, (1 - weight) * below + weight * above)

    return quantile(0.25), quantile(0.5), quantile(0.75)
