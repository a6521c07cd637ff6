"""From a table's values to model inputs. Everything here is learnt from training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from optreport.arrays import Array

MOST_CATEGORIES = 30
NO_SLOT = -1


def common_from(rows: int) -> int:
    """Returns the number of training rows that a category needs to escape pooling."""
    return min(5, 2 + rows // 50)


def _slots(codes: Array, categories: int) -> list[int]:
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=categories)
    commonest = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
    kept = np.sort(commonest[counts[commonest] >= common_from(len(codes))])
    slots = np.full(categories + 1, len(kept) if counts.sum() > counts[kept].sum() else NO_SLOT)
    slots[kept] = np.arange(len(kept))
    return slots.tolist()


def _expand(values: Array, slots: Sequence[list[int] | None]) -> Array:
    """Keeps numbers as they are and one-hot encodes categories, with NaN for all that is unknown."""
    if not any(slots):
        return values
    blocks = []
    for column, places in zip(values.T, slots, strict=True):
        if places is None:
            blocks.append(column[:, None])
        else:
            found = np.take(places, np.nan_to_num(column).astype(int))
            place = np.where(np.isnan(column), NO_SLOT, found)[:, None]
            blocks.append(np.where(place == NO_SLOT, np.nan, place == np.arange(max(places) + 1)))
    return np.hstack(blocks)


@dataclass(frozen=True)
class Preprocessor:
    """Numbers are standardised, indicators are centred, and what is unknown becomes the training mean.

    For a column of categories, `slots` gives each category's indicator; its last entry is for unseen ones.
    Rare categories share an indicator, and unseen ones join them. For a column of numbers it is None.
    """

    slots: list[list[int] | None]
    means: Array
    factors: Array

    @classmethod
    def fit(cls, values: Array, categories: Sequence[int]) -> tuple[Self, Array]:
        """Returns the preprocessor, and the transformed rows.

        `categories` is zero for a column of numbers.
        """
        slots = [
            _slots(column, count) if count else None
            for column, count in zip(values.T, categories, strict=True)
        ]
        raw = _expand(values, slots)
        means, known = np.ones(len(raw)) @ raw / len(raw), np.full(raw.shape[1], len(raw))
        gappy = np.flatnonzero(np.isnan(means))
        known[gappy] = np.maximum(1, np.sum(~np.isnan(raw[:, gappy]), axis=0))
        means[gappy] = np.nansum(raw[:, gappy], axis=0) / known[gappy]
        centred = raw - means
        centred[:, gappy] = np.nan_to_num(centred[:, gappy])
        spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / known)
        is_number = np.repeat([places is None for places in slots], [max(p) + 1 if p else 1 for p in slots])
        # A column that is constant in these rows is switched off, not blown up from its rounding noise.
        factors = np.where(is_number, 1 / np.where(spreads > 1e-12 * np.abs(means), spreads, np.inf), 1)
        centred *= factors
        return cls(slots, means, factors), centred

    def transform(self, values: Array) -> Array:
        features = _expand(values, self.slots) - self.means
        features *= self.factors
        np.copyto(features, 0, where=np.isnan(features))
        return features


def input_count(values: Array, categories: Sequence[int]) -> int:
    """Returns how many inputs a preprocessor of these rows would give."""
    return sum(
        max(_slots(column, count)) + 1 if count else 1
        for column, count in zip(values.T, categories, strict=True)
    )
