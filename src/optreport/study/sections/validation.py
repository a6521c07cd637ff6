"""The saved model's scores on further files, and their audit."""

import numpy as np
import pandas as pd

from optreport import Evidence, finding, options, table
from optreport.arrays import Array
from optreport.study.metrics import all_scores, as_loss, metrics_of, score
from optreport.study.prepare.records import NoteRecord, Profile
from optreport.study.prepare.validation_file import ValidationSet
from optreport.study.saved.reading import Document, from_document
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import tested_once, unpacked
from optreport.validation.audit import balance_p_value, distribution_p_value, is_leak, shared_rows, verdict

AUDIT_LEVEL = 0.01
CLEARLY_WORSE = 1.1  # times the headline's loss, besides two of its standard deviations
_SHUFFLES, _MOST_SHUFFLED = 999, 1000  # the second is of each side's rows

Predicted = tuple[Array, Array]  # the targets of some rows, and their predictions


def worse_p_value(metric: str, own: Predicted, further: Predicted, class_weights: Array) -> float:
    """Returns the chance that a fair sample of the file's size scores as badly, by a permutation test."""
    generator = np.random.default_rng(0)
    theirs, ours = (generator.permutation(len(side[0]))[:_MOST_SHUFFLED] for side in (further, own))
    truth, predicted = (np.concatenate([a[theirs], b[ours]]) for a, b in zip(further, own, strict=True))
    draws = [np.arange(len(theirs))]
    draws += [generator.permutation(len(truth))[: len(theirs)] for _ in range(_SHUFFLES)]
    losses = np.array([as_loss(metric, score(metric, truth[d], predicted[d], class_weights)) for d in draws])
    if np.isnan(losses[0]):
        return np.nan
    return float(np.mean(losses[~np.isnan(losses)] >= losses[0] * (1 - 1e-9)))


@table
@options(config=(), outputs=("validation.csv", "validation_notes.json"), memory_mb=2000, minutes=3)
def study_validation(
    study_data: StudyData, study_choice: StudyChoices, model: Document, validation_sets: list[ValidationSet]
) -> dict[str, pd.DataFrame | list[NoteRecord]]:
    """The saved model on each further file, which is also checked for shared rows and skewed targets."""
    saved, dataset, rows = from_document(model), study_data["table"].dataset, []
    tested, notes = tested_once(dataset, unpacked(study_choice)), []
    for further in validation_sets:
        values, target, predicted = further.values, further.target, saved.predict(further.values)
        own, theirs = np.column_stack([dataset.values, dataset.target]), np.column_stack([values, target])
        shared, leaked = shared_rows(own, theirs), is_leak(own, theirs, AUDIT_LEVEL)
        p_value = (balance_p_value if saved.classes else distribution_p_value)(dataset.target, target)
        scores = all_scores(target, predicted, saved.classes, saved.class_weights)
        rows.append(
            {"file": further.file, "rows": len(target), "test": scores[dataset.metric]}
            | {metric: scores[metric] for metric in metrics_of(bool(saved.classes))}
            | {
                "worse_p_value": worse_p_value(
                    dataset.metric, tested, (target, predicted), saved.class_weights
                )
            }
            | verdict(shared, p_value, AUDIT_LEVEL, leaked)
            | {"level": AUDIT_LEVEL, "unknown_labels": np.count_nonzero(target < 0) if saved.classes else 0}
        )
        notes += [NoteRecord(text=note.text, warning=note.warning) for note in further.notes]
    return {"validation": pd.DataFrame(rows), "validation_notes": notes}


@finding
def validation_is_worse(validation: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile) -> Evidence:
    """A further file scores worse than the study's own test rows, by more than its size can explain."""
    headline = model_scores[model_scores["headline"]].iloc[0]
    loss = as_loss(profile["metric"], headline["test_mean"])
    limit = np.fmax(CLEARLY_WORSE * loss, loss + 2 * headline["test_std"])
    beyond, clear = (
        as_loss(profile["metric"], validation["test"]) > limit,
        validation["worse_p_value"] < AUDIT_LEVEL,
    )
    return Evidence(
        (beyond & clear).any(),
        files=validation.loc[beyond & clear, "file"].tolist(),
        could_be_chance=validation.loc[beyond & ~clear, "file"].tolist(),
        limit=as_loss(profile["metric"], limit),
        level=AUDIT_LEVEL,
    )


@finding
def validation_is_leaked(validation: pd.DataFrame) -> Evidence:
    """A further file shares rows with the table."""
    return Evidence(validation["leaked"].any(), files=validation.loc[validation["leaked"], "file"].tolist())


@finding
def validation_is_skewed(validation: pd.DataFrame) -> Evidence:
    """A further file's targets are distributed otherwise than the table's."""
    return Evidence(validation["skewed"].any(), files=validation.loc[validation["skewed"], "file"].tolist())
