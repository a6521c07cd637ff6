"""The saved model's scores on further files, and their audit."""

from typing import Any

import numpy as np
import pandas as pd

from optreport import Evidence, finding, options, table
from optreport.study.metrics import all_scores, as_loss
from optreport.study.prepare.records import NoteRecord, Profile
from optreport.study.prepare.validation_file import ValidationSet
from optreport.study.saved.reading import from_document
from optreport.study.steps import StudyData
from optreport.validation.audit import balance_p_value, distribution_p_value, is_leak, shared_rows, verdict

AUDIT_LEVEL = 0.01
CLEARLY_WORSE = 1.1  # times the headline's loss, besides two of its standard deviations


@table
@options(config=(), outputs=("validation.csv", "validation_notes.json"), memory_mb=2000, minutes=3)
def study_validation(
    study_data: StudyData, model: dict[str, Any], validation_sets: list[ValidationSet]
) -> dict[str, pd.DataFrame | list[NoteRecord]]:
    """The saved model on each further file, which is also checked for shared rows and skewed targets."""
    saved, dataset, rows = from_document(model), study_data["table"].dataset, []
    notes: list[NoteRecord] = []
    for further in validation_sets:
        values, target = further.values, further.target
        own, theirs = np.column_stack([dataset.values, dataset.target]), np.column_stack([values, target])
        shared, leaked = shared_rows(own, theirs), is_leak(own, theirs, AUDIT_LEVEL)
        p_value = (balance_p_value if saved.classes else distribution_p_value)(dataset.target, target)
        scores = all_scores(target, saved.predict(values), saved.classes, saved.class_weights)
        rows.append(
            {"file": further.file, "rows": len(target), "test": scores[dataset.metric]}
            | {name: value for name, value in scores.items() if ":" not in name}
            | verdict(shared, p_value, AUDIT_LEVEL, leaked)
            | {"level": AUDIT_LEVEL, "unknown_labels": np.count_nonzero(target < 0) if saved.classes else 0}
        )
        notes += [NoteRecord(text=note.text, warning=note.warning) for note in further.notes]
    return {"validation": pd.DataFrame(rows), "validation_notes": notes}


@finding
def validation_is_worse(validation: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile) -> Evidence:
    """A further file scores clearly worse than the study's own test rows."""
    headline = model_scores[model_scores["headline"]].iloc[0]
    loss = as_loss(profile["metric"], headline["test_mean"])
    limit = np.fmax(CLEARLY_WORSE * loss, loss + 2 * headline["test_std"])
    files = validation.loc[as_loss(profile["metric"], validation["test"]) > limit, "file"].tolist()
    return Evidence(bool(files), files=files, limit=as_loss(profile["metric"], limit))


@finding
def validation_is_leaked(validation: pd.DataFrame) -> Evidence:
    """A further file shares rows with the table."""
    return Evidence(validation["leaked"].any(), files=validation.loc[validation["leaked"], "file"].tolist())


@finding
def validation_is_skewed(validation: pd.DataFrame) -> Evidence:
    """A further file's targets are distributed otherwise than the table's."""
    return Evidence(validation["skewed"].any(), files=validation.loc[validation["skewed"], "file"].tolist())
