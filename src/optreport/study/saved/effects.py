"""Partial dependence: the mean prediction when one column is given the same value in every row."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from optreport.arrays import Array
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


def _sweeps(saved: SavedModel, place: int, values: Array, own: Array) -> Iterator[tuple[str, list[Point]]]:
    """Each way of moving the column. `values` are those of all rows, and `own` of the rows that are moved."""
    feature, known = saved.features[place], values[~np.isnan(values)]
    if feature.categories is not None:
        codes, counts = np.unique(known, return_counts=True)
        commonest = np.sort(codes[np.argsort(-counts, kind="stable")[:_CATEGORIES]])
        yield (
            "categories",
            [(i, shortened(feature.categories[int(code)], 22), code) for i, code in enumerate(commonest)],
        )
        return
    grid = np.unique(known)
    if len(grid) > _POINTS:
        grid = np.unique(np.quantile(known, np.linspace(0.025, 0.975, _POINTS), method="nearest"))
    calendar = saved.columns[place].calendar
    # Along time, whole cycles are skipped so that each row keeps its hour and weekday.
    cycle = 7 if "weekday" in calendar else 1 if "hour" in calendar else 0
    yield feature.kind, [(x, "", own + cycle * np.rint((x - own) / cycle) if cycle else x) for x in grid]
    for part in calendar:
        now, points = calendar_part(own, part), []
        for x in np.unique(calendar_part(known, part)):
            days = (x - now) * CYCLE_DAYS[part] / len(PART_LABELS[part])
            points.append(
                (x, PART_LABELS[part][int(x)], own + (7 * np.rint(days / 7) if part == "month" else days))
            )
        yield part, points


def effect_of(saved: SavedModel, dataset: Dataset, place: int) -> list[EffectPoint]:
    """A date is moved along time or round a cycle, whichever changes the prediction most."""
    rows = dataset.values[dataset.sample(np.arange(len(dataset.target)), _ROWS, seed=0)]
    curves = []
    for kind, points in _sweeps(saved, place, dataset.values[:, place], rows[:, place]):
        moved = np.tile(rows, (len(points), 1))
        moved[:, place] = np.concatenate([np.broadcast_to(new, len(rows)) for _, _, new in points])
        curves.append((kind, points, saved.predict(moved).reshape(len(points), len(rows), -1).mean(axis=1)))
    kind, points, means = max(curves, key=lambda curve: np.ptp(curve[2], axis=0).max())
    return [
        {
            "column": saved.features[place].name,
            "kind": kind,
            "x": float(x),
            "label": label,
            "output": output,
            "mean": mean,
        }
        for (x, label, _), line in zip(points, means, strict=True)
        for output, mean in zip(saved.classes or [saved.target], line, strict=True)
    ]
