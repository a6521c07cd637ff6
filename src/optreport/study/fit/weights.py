"""A linear model's weights, under the names of the table's columns and categories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from optreport.arrays import Array
from optreport.study.disclosure import FEWEST_SHOWN
from optreport.study.fit.member import Member
from optreport.study.predictor import Predictor
from optreport.study.prepare.calendar import PART_LABELS, with_calendar
from optreport.study.prepare.table import Prepared

_ROUNDING = 1e-9  # of the largest weight


@dataclass(frozen=True)
class Weight:
    """For a number, the change per standard deviation. For a category, the difference from `reference`."""

    output: str  # the class, or the target's name
    feature: str
    part: str  # of a date, such as its weekday
    category: str = ""
    reference: str = ""  # the column's commonest category
    weight: float = 0.0
    per_unit: float = np.nan


def _contrasts(
    column: Weight, categories: Sequence[str], slots: list[int], codes: Array, weights: Array
) -> Iterator[Weight]:
    """Only the differences between a column's indicators mean anything, since one of them is always set."""
    taken = np.take(slots, codes.astype(int))
    rows = np.bincount(taken[taken >= 0], minlength=len(weights))
    pool = slots[-1]
    names = ["(rare ones)" if slot == pool else categories[slots.index(slot)] for slot in range(len(weights))]
    shown = [slot for slot in range(len(weights)) if rows[slot] >= FEWEST_SHOWN]
    shown.sort(key=lambda slot: (slot == pool, -rows[slot]))
    for slot in shown[1:]:
        difference = weights[slot] - weights[shown[0]]
        yield replace(column, category=names[slot], reference=names[shown[0]], weight=difference)


def _weights_of(output: str, weights: Array, member: Member, prepared: Prepared) -> Iterator[Weight]:
    assert member.preprocessor is not None
    features, dataset = prepared.features, prepared.dataset
    inputs = [(Weight(output, feature.name, ""), feature.categories) for feature in features]
    inputs += [
        (Weight(output, feature.name, part), PART_LABELS[part])
        for feature, column in zip(features, dataset.columns, strict=True)
        for part in column.calendar
    ]
    start, values = 0, with_calendar(dataset.values, dataset.columns)
    for (column, categories), slots, own in zip(inputs, member.preprocessor.slots, values.T, strict=True):
        known, end = own[~np.isnan(own)], start + (1 if slots is None else max(slots) + 1)
        if slots is not None and categories is not None:
            yield from _contrasts(column, categories, slots, known, weights[start:end])
        elif np.sum(known != np.median(known)) >= FEWEST_SHOWN:  # or else it singles out a few rows
            per_unit = weights[start] * member.preprocessor.factors[start]
            yield replace(column, weight=weights[start], per_unit=per_unit)
        start = end


def linear_weights(member: Member, prepared: Prepared) -> list[Weight]:
    """Returns each output's weights, largest first, without those that rest on too few rows to be shown."""
    assert isinstance(member.predictor, Predictor)
    profile, weights = prepared.profile, member.predictor.weights
    outputs = profile["classes"] or [profile["target"]]
    if profile["positive"] is not None:  # the one score is for the second class
        outputs, weights = [profile["positive"]], weights if profile["positive"] == outputs[1] else -weights
    weights = np.where(np.abs(weights) > _ROUNDING * np.abs(weights).max(initial=0), weights, 0.0)
    rows = []
    for output, own in zip(outputs, weights.T, strict=True):
        found = _weights_of(output, own, member, prepared)
        # Rounding must not reorder ties.
        rows += sorted(found, key=lambda one: -abs(float(f"{one.weight:.9g}")))
    return rows
