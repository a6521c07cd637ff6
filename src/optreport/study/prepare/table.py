"""From the user's file to arrays, with a record of every decision made on the way."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from optreport.arrays import Array
from optreport.reader.options import Conventions
from optreport.reader.table import Table, read_table
from optreport.study.metrics import METRICS, NAMES
from optreport.study.prepare.calendar import Column, category_counts, useful_parts, with_calendar
from optreport.study.prepare.columns import Feature, interpret, read_times
from optreport.study.prepare.dataset import Dataset
from optreport.study.prepare.describe import describe_features, merged_labels, range_of, twin_columns
from optreport.study.prepare.hidden_groups import suspected_groups
from optreport.study.prepare.leaks import find_copies, tie_rows
from optreport.study.prepare.notes import reading_notes
from optreport.study.prepare.preprocessing import input_count
from optreport.study.prepare.records import (
    IDENTIFIERS,
    UNUSED_DATES,
    ClassRecord,
    ColumnRecord,
    Exclusion,
    TableProfile,
)
from optreport.study.prepare.split_plan import FEWEST_ROWS, in_time, stratify
from optreport.study.prepare.target import read_target
from optreport.study.settings import Study
from optreport.validation.splits import too_large_to_test

MOST_INPUTS = 500  # columns after one-hot encoding
MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class Prepared:
    """A table that is ready to be studied."""

    dataset: Dataset
    features: list[Feature]
    classes: list[str]  # empty for regression
    conventions: Conventions
    profile: TableProfile
    column_records: list[ColumnRecord]
    class_records: list[ClassRecord]
    left_out: dict[str, Exclusion]
    suspected_groups: dict[str, Array]  # by column: each row's group, or −1


@dataclass(frozen=True)
class _Roles:
    """The columns that the options name, by their places in the table."""

    target: int
    group: int | None
    time: int | None
    features: set[int]
    drop: set[int]
    categorical: set[int]

    def exclusion(self, index: int) -> Exclusion | None:
        if index == self.group:
            return Exclusion.GROUPS
        if index in self.drop or (self.features and index not in self.features):
            return Exclusion.ON_REQUEST
        return None


def _roles(table: Table, study: Study) -> _Roles:
    target = table.find(str(study.target))
    named = [set(table.find_all(names)) for names in (study.features, study.drop, study.categorical)]
    group, time = (None if name is None else table.find(str(name)) for name in (study.group, study.time))
    roles = _Roles(target, group, time, *named)
    if target in {*roles.features, *roles.drop, group, time}:
        table.fail(
            f"“{study.target}” is the target, so it cannot be in --features, --drop, --group or --time"
        )
    return roles


@dataclass
class _SortedColumns:
    used: list[tuple[Feature, Array]] = field(default_factory=list)
    left_out: dict[str, Exclusion] = field(default_factory=dict)
    identity: list[Array] = field(default_factory=list)  # the columns in which a copy of a row agrees
    ignored: list[str] = field(default_factory=list)  # and those in which it need not


def _sort_columns(table: Table, roles: _Roles) -> _SortedColumns:
    """Decides for each column but the target whether it is used."""
    result, distinct_rows = _SortedColumns(), table.distinct_rows()
    for index, name in enumerate(table.names):
        if index == roles.target:
            continue
        insist = index in roles.features or index == roles.time
        outcome = roles.exclusion(index) or interpret(
            table, index, distinct_rows, index in roles.categorical, insist
        )
        if isinstance(outcome, Exclusion):
            result.left_out[name] = outcome
            names_rows = outcome in IDENTIFIERS or (
                outcome is Exclusion.ON_REQUEST and len(set(table.columns[index])) == len(table.lines)
            )
            # A copy is still a copy under a new serial number, but not on another date.
            if names_rows:
                result.ignored.append(name)
            else:
                result.identity.append(table.codes(index))
            continue
        feature, values = outcome
        result.identity.append(values)
        if feature.dates and not insist:
            result.left_out[name] = Exclusion.DATES
        else:
            result.used.append(outcome)
    if not result.used:
        why = "".join(f"; “{name}”: {reason.value}" for name, reason in result.left_out.items())
        table.fail(f"no column is left to predict from{why}. --features keeps a column regardless")
    return result


def _possible_groups(table: Table, columns: _SortedColumns, roles: _Roles) -> dict[str, Array]:
    """A column of people counts though it is left out, since their height or address can stand in for it."""
    candidates = {
        name: table.codes(table.find(name))
        for name, reason in columns.left_out.items()
        if reason in (Exclusion.REPEATED, Exclusion.ON_REQUEST)
    }
    candidates |= {feature.name: values for feature, values in columns.used if not feature.dates}
    return {name: values for name, values in candidates.items() if table.find(name) != roles.time}


def _model_columns(table: Table, used: Sequence[tuple[Feature, Array]]) -> tuple[Array, list[Column], int]:
    """Returns the values, the columns as models see them, and the number of one-hot encoded inputs."""
    values = np.column_stack([column for _, column in used])
    columns = [
        Column(len(feature.categories or ()), useful_parts(column) if feature.dates else ())
        for feature, column in used
    ]
    inputs = input_count(with_calendar(values, columns), category_counts(columns))
    if inputs > MOST_INPUTS or inputs * len(values) > MOST_CELLS:
        table.fail(
            f"its {len(values):,} rows have {inputs} inputs after one-hot encoding; the limits are "
            f"{MOST_INPUTS} inputs and {MOST_CELLS:,} cells. Leave some out with --drop"
        )
    return values, columns, inputs


def prepare(file: Path, study: Study) -> Prepared:
    """Reads the file, decides what each column is, and plans the splits."""
    whole = read_table(file, study)
    roles = _roles(whole, study)
    whole_target = read_target(whole, roles.target, study.task)
    metrics = METRICS[whole_target.task]
    metric = study.metric or metrics[0]
    if metric not in metrics:
        whole.fail(f"this is {whole_target.task}, whose metrics are {', '.join(metrics)}; not {metric}")

    has_target = ~np.isnan(whole_target.values)
    times, times_are_dates = (None, False) if roles.time is None else read_times(whole, roles.time)
    kept = np.flatnonzero(has_target if times is None else has_target & ~np.isnan(times))
    if len(kept) < FEWEST_ROWS:
        needs = "a target" if times is None else "a target and a time"
        whole.fail(f"too few rows: {len(kept)} have {needs}, and a study needs at least {FEWEST_ROWS}")
    table, target = whole.take(kept.tolist()), replace(whole_target, values=whole_target.values[kept])

    columns = _sort_columns(table, roles)
    values, model_columns, inputs = _model_columns(table, columns.used)
    own_times = [] if times is None else [times[kept]]
    copies = find_copies([target.values, *columns.identity, *own_times])
    # In time, the order of the file's rows must not matter.
    order = np.lexsort([*values.T, target.values, *own_times]) if own_times else np.arange(len(kept))
    groupings = [copies.sets if copies else None, None if roles.group is None else table.codes(roles.group)]
    units = tie_rows(len(kept), [numbers[order] for numbers in groupings if numbers is not None])
    target = replace(target, values=target.values[order])
    strata, folds, class_records = stratify(table, target, units, study.folds, study.test_fraction)
    dataset = Dataset(
        values=values[order],
        columns=model_columns,
        target=target.values,
        classes=len(target.classes),
        metric=metric,
        inputs=inputs,
        units=units,
        strata=strata,
        folds=folds,
        test_fraction=study.test_fraction,
    )
    if own_times:
        dataset = in_time(table, dataset, own_times[0][order], study.split_seeds, study.folds)

    suspects = {}
    if roles.group is None:
        candidates = _possible_groups(table, columns, roles)
        suspects = suspected_groups({name: cells[order] for name, cells in candidates.items()}, dataset)

    features = [feature for feature, _ in columns.used]
    notes = reading_notes(whole, features, whole_target)
    records = describe_features(table, features, dataset)
    dates = [name for name, reason in columns.left_out.items() if reason in UNUSED_DATES]
    dates += [feature.name for feature in features if feature.dates]
    shown_classes = [record.label for record in class_records]
    profile = TableProfile(
        file=table.file,
        target=target.name,
        task=target.task,
        task_reason=target.reason,
        metric=metric,
        metric_name=NAMES[metric],
        classes=shown_classes,
        has_hidden_classes=shown_classes != target.classes,
        positive=min(class_records[::-1], key=lambda one: one.rows).label if dataset.classes == 2 else None,
        target_range=range_of(dataset.target),
        never_negative=bool(not dataset.classes and dataset.target.min() >= 0),
        notes=[{"text": note.text, "warning": note.warning} for note in notes],
        merged=merged_labels(table, target, features, columns.left_out),
        twins=twin_columns(features, dataset),
        rows=len(kept),
        rows_without_time=int(has_target.sum()) - len(kept),
        duplicates=copies.duplicates if copies else None,
        common_rows=copies.common if copies else 0,
        rows_never_tested=0 if own_times else too_large_to_test(units, strata, study.test_fraction),
        ignored_in_copies=columns.ignored,
        group=None if roles.group is None else table.names[roles.group],
        time=None if roles.time is None else table.names[roles.time],
        times_are_dates=times_are_dates,
        time_option=shlex.quote(dates[0]) if dates else None,
        units=len(strata),
        folds=dataset.folds,
        folds_asked=study.folds,
        has_rare_categories=any(record.rare for record in records),
        has_missing_numbers=any(record.missing and record.kind != "categories" for record in records),
    )
    return Prepared(
        dataset,
        features,
        target.classes,
        table.conventions(),
        profile,
        records,
        class_records,
        columns.left_out,
        suspects,
    )
