"""What was read, what was used, and what was left out."""

import shlex
from typing import Any

import pandas as pd

from optreport import Evidence, compare, finding, options, table
from optreport.study.metrics import NAMES
from optreport.study.prepare.describe import range_of
from optreport.study.steps import Value


@table
@options(config=(), outputs=("profile.json", "columns.csv", "left_out.csv"))
def description(study_data: Value, split_seeds: list[int]) -> dict[str, Any]:
    """The table, its features and the columns that are left out."""
    dataset, tables = study_data["dataset"], study_data["tables"]
    dates = [row["column"] for row in tables["left_out"] if row["reason"].startswith("dates")]
    dates += [feature.name for feature in study_data["features"] if feature.dates]
    profile = study_data["profile"] | {
        "time_option": shlex.quote(dates[0]) if dates else None,
        "metric": dataset.metric,
        "metric_name": NAMES[dataset.metric],
        "splits": len(split_seeds),
        "test_rows": len(dataset.split(split_seeds[0]).test),
        "target_range": range_of(dataset.target),
        "never_negative": bool(not dataset.classes and dataset.target.min() >= 0),
        "has_rare_categories": any(column["rare"] for column in tables["columns"]),
        "has_missing_numbers": any(
            column["missing"] and column["kind"] != "categories" for column in tables["columns"]
        ),
    }
    left_out = pd.DataFrame(tables["left_out"], columns=["column", "reason", "asked"])
    return {"profile": profile, "columns": pd.DataFrame(tables["columns"]), "left_out": left_out}


@finding
def fewer_folds(study_data: Value) -> Evidence:
    """Cross-validation has fewer folds than were asked for."""
    profile = study_data["profile"]
    classes = [row for row in study_data["tables"]["classes"] if row["independent"] > 1]
    rarest: dict[str, Any] = min(classes, key=lambda row: row["independent"], default={})
    return compare(
        profile["folds"],
        "<",
        profile["folds_asked"],
        label=rarest.get("label"),
        rows=rarest.get("independent"),
    )
