"""What the report says about each feature."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from optreport.arrays import Array
from optreport.reader.labels import merged_spellings
from optreport.reader.table import Table
from optreport.study.disclosure import FEWEST_SHOWN, usual_range
from optreport.study.prepare.columns import Feature, missing_count
from optreport.study.prepare.dataset import Dataset
from optreport.study.prepare.leaks import GIVEAWAY, error_left, formula_columns
from optreport.study.prepare.preprocessing import MOST_CATEGORIES, common_from
from optreport.study.prepare.records import ColumnRecord, Exclusion, MergedSpellings, Range
from optreport.study.prepare.target import Target

_DIGITS = 4
_CATEGORIES_NAMED = 4
_LONGEST_LABEL = 28


def as_written(value: float, is_date: bool = False, digits: int = _DIGITS) -> str:
    """Returns a value of the user's as the user would write it: a year has no comma, and a day no time."""
    if is_date:
        moment = datetime(1970, 1, 1) + timedelta(seconds=round(value * 86_400))
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
    rounded = (
        float(f"{value:.{digits}g}") + 0.0 if not 1e4 <= abs(value) < 1e15 or digits > 10 else round(value)
    )
    return (f"{rounded:,.15g}" if abs(value) >= 1e4 else f"{rounded:.{max(digits, 5)}g}").replace("-", "−")


def range_of(known: Array, is_date: bool = False) -> Range | None:
    """Writes the usual range with digits enough to tell its ends apart; None if there are too few values."""
    usual = usual_range(known)
    if np.isnan(usual).any():
        return None
    offset = np.abs(usual).max() / (np.ptp(usual) or np.inf)
    digits = min(15, max(_DIGITS, 2 + len(f"{offset:.0f}")))
    low, median, high = (as_written(value, is_date, digits) for value in usual)
    return Range(low=low, median=median, high=high)


def shortened(label: str, most: int = _LONGEST_LABEL) -> str:
    label = " ".join(label.split())
    return label if len(label) <= most else label[: most - 1] + "…"


def _summary_of_numbers(known: Array, is_date: bool, calendar: Sequence[str]) -> str:
    usual = range_of(known, is_date)
    if usual is None:
        return "too few to show"
    if usual["low"] == usual["high"]:
        return f"about {usual['median']}"
    span = f"{usual['low']} to {usual['high']}"
    if calendar:
        return f"{span}; also as {', '.join(calendar)}"
    return span if is_date else f"{span}, median {usual['median']}"


def _summary_of_categories(categories: Sequence[str], counts: Array) -> str:
    commonest = np.argsort(-counts, kind="stable")[:_CATEGORIES_NAMED]
    named = [shortened(categories[place]) for place in commonest if counts[place] >= FEWEST_SHOWN]
    rest = len(counts) - len(named)
    if not named:
        return f"{rest:,} rare ones"
    return ", ".join(named) + (f" and {rest:,} more" if rest else "")


def describe_features(table: Table, features: Sequence[Feature], dataset: Dataset) -> list[ColumnRecord]:
    records = []
    for feature, values, column in zip(features, dataset.values.T, dataset.columns, strict=True):
        known, pooled = values[~np.isnan(values)], 0
        if feature.categories is None:
            summary = _summary_of_numbers(known, feature.dates, column.calendar)
        else:
            counts = np.bincount(known.astype(int), minlength=len(feature.categories))
            summary = _summary_of_categories(feature.categories, counts)
            pooled = len(counts) - min(MOST_CATEGORIES, int(np.sum(counts >= common_from(len(known)))))
        left = float(error_left(values, feature.categories is None, dataset.target, dataset.classes))
        missing = missing_count(table, feature)
        records.append(
            ColumnRecord(feature.name, feature.kind, missing, summary, pooled, left, left <= GIVEAWAY, False)
        )
    numbers = [place for place, one in enumerate(records) if one.kind == "numbers" and not one.giveaway]
    if numbers and not dataset.classes:
        for term in formula_columns(dataset.values[:, numbers], dataset.target):
            records[numbers[term]] = replace(records[numbers[term]], in_formula=True)
    return records


def twin_columns(features: Sequence[Feature], dataset: Dataset) -> list[list[str]]:
    """Finds columns that group the rows alike, such as a port's code and its name."""
    by_grouping: dict[bytes, list[str]] = {}
    for feature, values in zip(features, dataset.values.T, strict=True):
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        if len(distinct) <= MOST_CATEGORIES and FEWEST_SHOWN * len(distinct) <= len(values):
            by_grouping.setdefault(codes.astype(np.uint8).tobytes(), []).append(feature.name)
    return [names for names in by_grouping.values() if len(names) > 1]


def merged_labels(
    table: Table, target: Target, features: Sequence[Feature], left_out: Mapping[str, Exclusion]
) -> list[MergedSpellings]:
    """Gives an example for each column in which several spellings count as one label."""
    names = [target.name] if target.classes else []
    names += [feature.name for feature in features if feature.categories]
    names += [name for name, reason in left_out.items() if reason is Exclusion.CONSTANT]
    merged = []
    for name in names:
        column = table.columns[table.find(name)]
        if merged_spellings(column):
            merged.append(
                MergedSpellings(column=name, spellings=merged_spellings(column, fewest_rows=FEWEST_SHOWN))
            )
    return merged
