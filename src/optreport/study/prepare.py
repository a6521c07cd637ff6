"""A study's first job: from the user's file to arrays, with a record of every decision made on the way."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.data.labels import encode, find_levels, merged_spellings
from optreport.data.preprocessing import MOST_CATEGORIES, common_from
from optreport.data.table import Layout, Table, read_table
from optreport.job import run_job
from optreport.rows import Row
from optreport.study.columns import Feature, interpret
from optreport.study.leaks import GIVEAWAY, copies, error_left, tie_rows
from optreport.study.target import Target, read_target
from optreport.validation.splits import holdout_count

FEWEST_ROWS = 10
FEWEST_IN_CLASS = 3  # one to test on, and two for two folds
MOST_INPUTS = 500  # columns after one-hot encoding
MOST_CELLS = 20_000_000


def _indices(table: Table, names: Sequence[str]) -> set[int]:
    """`--drop a,b` means two columns, unless one has that very name."""
    return {table.find(part) for name in names for part in ([name] if table.has(name) else name.split(","))}


def _rows_with_target(table: Table, target: Target) -> tuple[Table, Target]:
    kept = np.flatnonzero(~np.isnan(target.values)).tolist()
    if len(kept) < FEWEST_ROWS:
        table.fail(f"too few rows: {len(kept)} have a target, and a study needs at least {FEWEST_ROWS}")
    if len(kept) < len(table.lines):
        columns: list[Sequence[str]] = [[column[row] for row in kept] for column in table.columns]
        table = replace(table, columns=columns, lines=[table.lines[row] for row in kept])
    return table, replace(target, values=target.values[kept])


def _describe(feature: Feature, values: Array, target: Target) -> Row:
    known = values[~np.isnan(values)]
    left = error_left(values, feature.categories is None, target.values, len(target.classes))
    row = {
        "column": feature.name,
        "missing": len(values) - len(known),
        "error_left": left,
        "giveaway": left <= GIVEAWAY,
    }
    if feature.categories is None:
        numbers = {"mean": known.mean(), "std": known.std(), "lowest": known.min(), "highest": known.max()}
        return row | {"kind": "numbers", **numbers, "categories": 0, "rare": 0}
    common = min(MOST_CATEGORIES, int(np.sum(np.bincount(known.astype(int)) >= common_from(len(values)))))
    counts = {"categories": len(feature.categories), "rare": len(feature.categories) - common}
    return row | {"kind": "categories", **dict.fromkeys(("mean", "std", "lowest", "highest")), **counts}


def _plan_splits(
    table: Table, target: Target, units: Array, folds: int, test_fraction: float
) -> tuple[Array, int, list[Row]]:
    """Each unit's stratum, the number of folds that the rarest class allows, and a row for each class."""
    count = units.max() + 1
    if count < FEWEST_ROWS // 2:
        table.fail(
            f"too few rows: they form {count} groups or sets of copies, and {FEWEST_ROWS // 2} are needed"
        )
    members = np.zeros((count, max(1, len(target.classes))), dtype=int)
    np.add.at(members, (units, target.values.astype(int) if target.classes else 0 * units), 1)
    holding = np.count_nonzero(members, axis=0)
    if target.classes and np.count_nonzero(holding >= FEWEST_IN_CLASS) < 2:
        table.fail(
            f"too few rows: two classes of “{target.name}” need {FEWEST_IN_CLASS} independent rows each"
        )
    # A unit counts for its rarest class, which most needs spreading over the splits.
    strata = np.where(members > 0, holding, np.inf).argmin(axis=1)
    held_out = [holdout_count(size, test_fraction) for size in np.bincount(strata).tolist()]
    if not any(held_out):
        table.fail("too few rows: the groups leave none to test on")
    # No number of folds helps a class of one row.
    trained_on = [size - holdout_count(size, test_fraction) for size in holding.tolist() if size > 1]
    classes = [
        {"label": label, "rows": rows, "share": rows / len(units), "independent": independent}
        for label, rows, independent in zip(target.classes, members.sum(axis=0), holding, strict=False)
    ]
    return strata, int(max(2, min(folds, *trained_on, count - sum(held_out)))), classes


def prepare(
    file: str,
    layout: dict[str, Any],
    target: str,
    task: str | None,
    features: Sequence[str],
    drop: Sequence[str],
    categorical: Sequence[str],
    group: str | None,
    folds: int,
    test_fraction: float,
) -> dict[str, Any]:
    whole = read_table(Path(file), Layout(**layout))
    target_index = whole.find(target)
    picked, dropped, coded = (_indices(whole, names) for names in (features, drop, categorical))
    group_index = None if group is None else whole.find(group)
    if target_index in {*picked, *dropped, group_index}:
        whole.fail(f"“{target}” is the target, so it cannot be in --features, --drop or --group")
    table, goal = _rows_with_target(whole, read_target(whole, target_index, task))
    rows, distinct_rows = len(table.lines), len(set(zip(*table.columns, strict=True)))

    used: list[tuple[Feature, Array]] = []
    left_out, identity = [], [goal.values]
    for index, name in enumerate(table.names):
        if index == target_index:
            continue
        if index == group_index or index in dropped or (picked and index not in picked):
            outcome: Any = "the groups" if index == group_index else "on request"
        else:
            outcome = interpret(table, index, distinct_rows, index in coded, insist=index in picked)
        if isinstance(outcome, str):
            left_out.append({"column": name, "reason": outcome})
            # A copy is still a copy under a new serial number, but not on another date.
            if (
                outcome not in ("serial numbers", "nearly unique text")
                and len(set(table.columns[index])) < rows
            ):
                identity.append(encode(table.columns[index], find_levels(table.columns[index])))
        else:
            used.append(outcome)
            identity.append(outcome[1])
    if not used:
        reasons = "".join(f"; “{row['column']}”: {row['reason']}" for row in left_out)
        table.fail(f"no column is left to predict from{reasons}. --features keeps a column regardless")
    categories = [len(feature.categories or ()) for feature, _ in used]
    inputs = sum(min(count, MOST_CATEGORIES + 1) or 1 for count in categories)
    if inputs > MOST_INPUTS or inputs * rows > MOST_CELLS:
        table.fail(
            f"its {rows:,} rows have {inputs} inputs after one-hot encoding; the limits are "
            f"{MOST_INPUTS} inputs and {MOST_CELLS:,} cells. Leave some out with --drop"
        )

    same = copies(identity)
    groupings = [] if same is None else [same]
    if group_index is not None:
        groupings.append(encode(table.columns[group_index], find_levels(table.columns[group_index])))
    units = tie_rows(rows, groupings)
    strata, usable_folds, classes = _plan_splits(table, goal, units, folds, test_fraction)
    labelled = [goal.name] * bool(goal.classes) + [feature.name for feature, _ in used if feature.categories]
    labelled += [row["column"] for row in left_out if row["reason"] == "constant"]
    profile = {
        "file": table.file,
        "target": goal.name,
        "task": goal.task,
        "reason": goal.reason,
        "classes": goal.classes,
        "features": [asdict(feature) for feature, _ in used],
        "merged": [
            {"column": name, "spellings": spellings}
            for name in labelled
            if (spellings := merged_spellings(table.columns[table.find(name)]))
        ],
        "rows": rows,
        "inputs": inputs,
        "rows_without_target": len(whole.lines) - rows,
        "duplicates": None if same is None else int(rows - same.max() - 1),
        "group": None if group_index is None else table.names[group_index],
        "units": len(strata),
        "folds": usable_folds,
        "folds_asked": folds,
        "test_fraction": test_fraction,
        "target_summary": {
            name: float(getattr(np, name)(goal.values)) for name in ("mean", "std", "min", "max")
        },
    }
    values = np.column_stack([column for _, column in used])
    return {
        "data": {
            "values": values,
            "categories": categories,
            "target": goal.values,
            "units": units,
            "strata": strata,
        },
        "profile": profile,
        "columns": [_describe(feature, column, goal) for feature, column in used],
        "left_out": left_out,
        "classes": classes,
    }


if __name__ == "__main__":
    run_job(prepare)
