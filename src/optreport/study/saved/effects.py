"""Partial dependence: the mean prediction when one column is given the same value in every row."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from optreport.arrays import Array
from optreport.study.disclosure import FEWEST_SHOWN, values_near
from optreport.study.prepare.calendar import CYCLE_DAYS, PART_LABELS, calendar_part
from optreport.study.prepare.dataset import Dataset
from optreport.study.prepare.describe import shortened
from optreport.study.saved.model import SavedModel

_ROWS, _POINTS, _CATEGORIES = 300, 16, 8

Point = tuple[float, str, Array | float]  # its place on the axis, its label, and the column's new values


class EffectPoint(TypedDict):
    column: str
    kind: str  # of the column, or the calendar part that is moved
    x: float
    label: str
    output: str  # the class, or the target's name
    mean: float


def _common(values: Array) -> Array:
    """Returns the values that enough rows have to be shown, commonest first."""
    distinct, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return distinct[order][counts[order] >= FEWEST_SHOWN]


def _grid(known: Array) -> Array:
    """Returns the numbers to try: about every value if there are few, or else evenly spaced quantiles."""
    ranked = np.sort(known)
    _, ranks = np.unique(ranked, return_index=True)
    if len(ranks) > _POINTS:
        ranks = np.rint(np.linspace(0.025, 0.975, _POINTS) * (len(ranked) - 1)).astype(int)
    return np.unique(values_near(ranked, ranks))


def _sweeps(saved: SavedModel, place: int, values: Array, own: Array) -> Iterator[tuple[str, list[Point]]]:
    """Yields each way to move the column. `values` are of all rows, and `own` of the rows that are moved."""
    feature, known = saved.features[place], values[~np.isnan(values)]
    if feature.categories is not None:
        codes = np.sort(_common(known)[:_CATEGORIES])
        labels = [shortened(feature.categories[int(code)], 22) for code in codes]
        yield "categories", list(zip(range(len(codes)), labels, codes, strict=True))
        return
    calendar = saved.columns[place].calendar
    # Along time, whole cycles are skipped so that each row keeps its hour and weekday.
    cycle = max((CYCLE_DAYS[part] for part in calendar if part != "month"), default=0)
    yield (
        feature.kind,
        [(x, "", own + cycle * np.rint((x - own) / cycle) if cycle else x) for x in _grid(known)],
    )
    for part in calendar:
        now, points = calendar_part(own, part), []
        for x in np.sort(_common(calendar_part(known, part))):
            days = (x - now) * CYCLE_DAYS[part] / len(PART_LABELS[part])
            points.append(
                (x, PART_LABELS[part][int(x)], own + (7 * np.rint(days / 7) if part == "month" else days))
            )
        yield part, points


def effect_of(saved: SavedModel, dataset: Dataset, place: int, outputs: Sequence[str]) -> list[EffectPoint]:
    """Returns the curve of one column, or nothing if it has too few values that may be shown.

    A date is moved along time or round a cycle, whichever changes the prediction most. `outputs` are the
    names to give the classes, or the target's name.
    """
    rows = dataset.values[dataset.sample(np.arange(len(dataset.target)), _ROWS, seed=0)]
    curves = []
    for kind, points in _sweeps(saved, place, dataset.values[:, place], rows[:, place]):
        if len(points) > 1:
            moved = np.tile(rows, (len(points), 1))
            moved[:, place] = np.concatenate([np.broadcast_to(new, len(rows)) for _, _, new in points])
            means = saved.predict(moved).reshape(len(points), len(rows), -1).mean(axis=1)
            curves.append((kind, points, means))
    if not curves:
        return []
    kind, points, means = max(curves, key=lambda curve: np.ptp(curve[2], axis=0).max())
    name = saved.features[place].name
    return [
        EffectPoint(column=name, kind=kind, x=float(x), label=label, output=output, mean=mean)
        for (x, label, _), line in zip(points, means, strict=True)
        for output, mean in zip(outputs, line, strict=True)
    ]
