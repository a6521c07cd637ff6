"""What the report says about each feature."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.reader.labels import merged_spellings
from optreport.reader.table import Table
from optreport.study.prepare.columns import Feature, missing_count
from optreport.study.prepare.dataset import Dataset
from optreport.study.prepare.leaks import GIVEAWAY, error_left, formula_columns
from optreport.study.prepare.preprocessing import MOST_CATEGORIES, common_from
from optreport.study.prepare.target import Target

_DIGITS = 4
_CATEGORIES_NAMED = 4
_LONGEST_LABEL = 28


def as_written(value: float, is_date: bool = False, digits: int = _DIGITS) -> str:
    """A value of the user's as the user would write it: a year has no comma, and a day no time."""
    if is_date:
        moment = datetime(1970, 1, 1) + timedelta(seconds=round(value * 86_400))
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
    rounded = (
        float(f"{value:.{digits}g}") + 0.0 if not 1e4 <= abs(value) < 1e15 or digits > 10 else round(value)
    )
    return (f"{rounded:,.15g}" if abs(value) >= 1e4 else f"{rounded:.{max(digits, 5)}g}").replace("-", "−")


def range_of(known: Array, is_date: bool = False) -> dict[str, str]:
    """With digits enough to tell the ends apart."""
    offset = np.abs(known).max() / (np.ptp(known) or np.inf)
    digits = min(15, max(_DIGITS, 2 + len(f"{offset:.0f}")))
    values = (
        as_written(value, is_date, digits) for value in np.quantile(known, (0, 0.5, 1), method="nearest")
    )
    return dict(zip(("lowest", "median", "highest"), values, strict=True))


def shortened(label: str, most: int = _LONGEST_LABEL) -> str:
    label = " ".join(label.split())
    return label if len(label) <= most else label[: most - 1] + "…"


def _values_of(feature: Feature, known: Array, calendar: Sequence[str]) -> dict[str, Any]:
    if feature.categories is None:
        lowest, median, highest = range_of(known, feature.dates).values()
        more = (
            f"; also as {', '.join(calendar)}" if calendar else "" if feature.dates else f", median {median}"
        )
        return {"values": f"{lowest} to {highest}{more}", "rare": 0}
    counts = np.bincount(known.astype(int), minlength=len(feature.categories))
    named = [
        shortened(feature.categories[place])
        for place in np.argsort(-counts, kind="stable")[:_CATEGORIES_NAMED]
    ]
    rest = len(counts) - len(named)
    rare = len(counts) - min(MOST_CATEGORIES, int(np.sum(counts >= common_from(len(known)))))
    return {"values": ", ".join(named) + (f" and {rest:,} more" if rest else ""), "rare": rare}


def describe_features(table: Table, features: Sequence[Feature], dataset: Dataset) -> list[dict[str, Any]]:
    rows = []
    for feature, values, column in zip(features, dataset.values.T, dataset.columns, strict=True):
        left = error_left(values, feature.categories is None, dataset.target, dataset.classes)
        rows.append(
            {"column": feature.name, "kind": feature.kind, "missing": missing_count(table, feature)}
            | _values_of(feature, values[~np.isnan(values)], column.calendar)
            | {"error_left": left, "giveaway": bool(left <= GIVEAWAY), "in_formula": False}
        )
    numbers = [place for place, row in enumerate(rows) if row["kind"] == "numbers" and not row["giveaway"]]
    if numbers and not dataset.classes:
        for term in formula_columns(dataset.values[:, numbers], dataset.target):
            rows[numbers[term]]["in_formula"] = True
    return rows


def merged_labels(
    table: Table, target: Target, features: Sequence[Feature], left_out: Sequence[Mapping[str, str]]
) -> list[dict[str, Any]]:
    """For each column in which several spellings count as one label, an example."""
    names = [target.name] * bool(target.classes) + [
        feature.name for feature in features if feature.categories
    ]
    names += [row["column"] for row in left_out if row["reason"] == "constant"]
    found = {name: merged_spellings(table.columns[table.find(name)]) for name in names}
    return [{"column": name, "spellings": spellings} for name, spellings in found.items() if spellings]
