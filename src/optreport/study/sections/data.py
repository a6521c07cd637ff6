"""What was read, what was used, and what was left out."""

import pandas as pd

from optreport import Evidence, compare, finding, options, table
from optreport.study.prepare.records import Exclusion, Profile
from optreport.study.steps import StudyData


@table
@options(config=(), outputs=("profile.json", "columns.csv", "left_out.csv"))
def description(study_data: StudyData, split_seeds: list[int]) -> dict[str, Profile | pd.DataFrame]:
    """The table, its features and the columns that are left out."""
    prepared = study_data["table"]
    test_rows = len(prepared.dataset.split(split_seeds[0]).test)
    left_out = [
        (name, reason.name.lower(), reason.value, reason in (Exclusion.ON_REQUEST, Exclusion.GROUPS))
        for name, reason in prepared.left_out.items()
    ]
    return {
        "profile": Profile(**prepared.profile, splits=len(split_seeds), test_rows=test_rows),
        "columns": pd.DataFrame(prepared.column_records),
        "left_out": pd.DataFrame(left_out, columns=["column", "kind", "reason", "asked"]),
    }


@finding
def fewer_folds(study_data: StudyData) -> Evidence:
    """Cross-validation has fewer folds than were asked for."""
    prepared = study_data["table"]
    classes = [record for record in prepared.class_records if record.independent > 1]
    rarest = min(classes, key=lambda record: record.independent, default=None)
    return compare(
        prepared.profile["folds"],
        "<",
        prepared.profile["folds_asked"],
        label=rarest.label if rarest else None,
        rows=rarest.independent if rarest else None,
    )
