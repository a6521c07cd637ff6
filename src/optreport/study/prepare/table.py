"""From the user's file to arrays, with a record of every decision made on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.reader.table import ReadingOptions, Table, read_table
from optreport.study.metrics import METRICS
from optreport.study.names import named_columns
from optreport.study.prepare.calendar import Column, category_counts, useful_parts, with_calendar
from optreport.study.prepare.columns import IDENTIFIERS, Feature, interpret, read_times
from optreport.study.prepare.dataset import Dataset
from optreport.study.prepare.describe import describe_features, merged_labels
from optreport.study.prepare.leaks import copies, tie_rows
from optreport.study.prepare.notes import reading_notes
from optreport.study.prepare.preprocessing import input_count
from optreport.study.prepare.split_plan import FEWEST_ROWS, in_time, stratify
from optreport.study.prepare.target import read_target

MOST_INPUTS = 500  # columns after one-hot encoding
MOST_CELLS = 20_000_000
DATES, ON_REQUEST, GROUPS = "dates or times", "on request", "the groups"


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    features: list[Feature]
    profile: dict[str, Any]  # plain data
    tables: dict[str, list[dict[str, Any]]]  # columns, left_out and classes


@dataclass
class _Sorted:
    """The columns, sorted into those used and those left out."""

    used: list[tuple[Feature, Array]] = field(default_factory=list)
    left_out: list[dict[str, Any]] = field(default_factory=list)
    identity: list[Array] = field(default_factory=list)  # the columns in which a copy of a row agrees
    ignored: list[str] = field(default_factory=list)  # and those in which it need not


def _sort_columns(
    table: Table, reasons: Mapping[int, str | None], picked: set[int], coded: set[int]
) -> _Sorted:
    """`reasons` has each column but the target, and why the user left it out, if so."""
    result, distinct_rows = _Sorted(), table.distinct_rows()
    for index, reason in reasons.items():
        outcome = reason or interpret(table, index, distinct_rows, index in coded, insist=index in picked)
        if not isinstance(outcome, str) and (index in picked or not outcome[0].dates):
            result.used.append(outcome)
            result.identity.append(outcome[1])
            continue
        name, reason = table.names[index], outcome if isinstance(outcome, str) else DATES
        result.left_out.append({"column": name, "reason": reason, "asked": reasons[index] is not None})
        # A copy is still a copy under a new serial number, but not on another date.
        if reason in IDENTIFIERS or (
            reason == ON_REQUEST and len(set(table.columns[index])) == len(table.lines)
        ):
            result.ignored.append(name)
        else:
            result.identity.append(table.codes(index) if isinstance(outcome, str) else outcome[1])
    if not result.used:
        why = "".join(f"; “{row['column']}”: {row['reason']}" for row in result.left_out)
        table.fail(f"no column is left to predict from{why}. --features keeps a column regardless")
    return result


def _model_columns(table: Table, used: Sequence[tuple[Feature, Array]]) -> tuple[Array, list[Column], int]:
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


def prepare(
    file: Path,
    target: str,
    *,
    layout: Mapping[str, Any],
    task: str | None = None,
    metric: str | None = None,
    features: Sequence[str] = (),
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    block_seeds: Sequence[int] = (),
    folds: int = 5,
    test_fraction: float = 0.2,
) -> Prepared:
    """`block_seeds` name the test blocks of a table that is split by `time`."""
    whole = read_table(file, ReadingOptions(**layout))
    target_index = whole.find(target)
    picked, dropped, coded = (set(named_columns(whole, names)) for names in (features, drop, categorical))
    group_index, time_index = (None if name is None else whole.find(name) for name in (group, time))
    if target_index in {*picked, *dropped, group_index, time_index}:
        whole.fail(f"“{target}” is the target, so it cannot be in --features, --drop, --group or --time")
    whole_target = read_target(whole, target_index, task)
    metrics = METRICS[whole_target.task]
    if metric not in (None, *metrics):
        whole.fail(f"this is {whole_target.task}, whose metrics are {', '.join(metrics)}; not {metric}")

    has_target = ~np.isnan(whole_target.values)
    times, times_are_dates = (None, False) if time_index is None else read_times(whole, time_index)
    kept = np.flatnonzero(has_target if times is None else has_target & ~np.isnan(times))
    if len(kept) < FEWEST_ROWS:
        needs = "a target" if times is None else "a target and a time"
        whole.fail(f"too few rows: {len(kept)} have {needs}, and a study needs at least {FEWEST_ROWS}")
    table, goal = whole.take(kept.tolist()), replace(whole_target, values=whole_target.values[kept])

    reasons = {
        index: GROUPS
        if index == group_index
        else ON_REQUEST
        if index in dropped or (picked and index not in picked)
        else None
        for index in range(len(table.names))
        if index != target_index
    }
    columns = _sort_columns(table, reasons, picked if time_index is None else picked | {time_index}, coded)
    values, model_columns, inputs = _model_columns(table, columns.used)
    own_times = [] if times is None else [times[kept]]
    same = copies([goal.values, *columns.identity, *own_times])
    # In time, the order of the file's rows must not matter.
    order = np.lexsort([*values.T, goal.values, *own_times]) if own_times else np.arange(len(kept))
    groupings = [same, None if group_index is None else table.codes(group_index)]
    units = tie_rows(len(kept), [numbers[order] for numbers in groupings if numbers is not None])
    goal = replace(goal, values=goal.values[order])
    strata, usable_folds, classes = stratify(table, goal, units, folds, test_fraction)
    dataset = Dataset(
        values[order],
        model_columns,
        goal.values,
        len(goal.classes),
        metric or metrics[0],
        inputs,
        units,
        strata,
        usable_folds,
        test_fraction,
    )
    if own_times:
        dataset = in_time(table, dataset, own_times[0][order], block_seeds, folds)

    used = [feature for feature, _ in columns.used]
    profile = {
        "file": table.file,
        "target": goal.name,
        "task": goal.task,
        "reason": goal.reason,
        "classes": goal.classes,
        # Of two classes, the report follows the rarer.
        "positive": min(classes[::-1], key=lambda row: row["rows"])["label"] if len(classes) == 2 else None,
        "notes": [asdict(note) for note in reading_notes(whole, used, whole_target)],
        "conventions": asdict(table.conventions()),
        "merged": merged_labels(table, goal, used, columns.left_out),
        "rows": len(kept),
        "rows_without_time": int(has_target.sum()) - len(kept),
        "duplicates": None if same is None else int(len(kept) - same.max() - 1),
        "ignored_in_copies": columns.ignored,
        "group": None if group_index is None else table.names[group_index],
        "time": None if time_index is None else table.names[time_index],
        "times_are_dates": times_are_dates,
        "units": len(strata),
        "folds": dataset.folds,
        "folds_asked": folds,
    }
    described = describe_features(table, used, dataset)
    return Prepared(
        dataset, used, profile, {"columns": described, "left_out": columns.left_out, "classes": classes}
    )
