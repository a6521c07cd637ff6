"""Internal: medians and quartiles in which infinite values count."""

import numpy as np

from optreport.arrays import Array


def quartiles(values: Array, groups: Array, count: int) -> tuple[Array, Array, Array]:
    """Returns the lower quartile, median and upper quartile of each of `count` groups, leaving out NaN.

    Of finite values they are pandas' to the last bit. Next to an infinity pandas may give NaN.
    """
    known = ~np.isnan(values)
    values, groups = values[known], groups[known]
    sizes = np.bincount(groups, minlength=count)
    ranked = np.append(values[np.lexsort((values, groups))], np.nan)
    starts = np.cumsum(sizes) - sizes

    def quantile(share: float) -> Array:
        place = np.where(sizes > 0, starts + share * (sizes - 1), len(values))
        below, above = ranked[np.floor(place).astype(int)], ranked[np.ceil(place).astype(int)]
        with np.errstate(invalid="ignore"):
            between = (below + above) / 2 if share == 0.5 else below + (above - below) * (place % 1)
            return np.where(np.isinf(below) | np.isinf(above), below + above, between)

    return quantile(0.25), quantile(0.5), quantile(0.75)
