"""The steps that compute a study. The tables, figures and findings of its report are in `sections`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from optreport import dataset, options, table
from optreport.study import summary
from optreport.study.fit.final import run_final
from optreport.study.fit.selection import select
from optreport.study.fit.tuning import run_split
from optreport.study.model import Model
from optreport.study.prepare.table import prepare
from optreport.study.saved.writing import to_json

Value = Mapping[str, Any]  # what one cell of a dataset holds


@table
@options(config=(), outputs="owner.json")
def study_owner(claim: dict[str, str]) -> dict[str, str]:
    """The file and target that the study's name stays with."""
    return claim


@dataset()
@options(config=(), memory_mb=2000, minutes=5)
def study_data(file: Path, reading: dict[str, Any]) -> Value:
    """The table as arrays, and what was decided in reading it."""
    return vars(prepare(file, **reading))


@dataset(learner=lambda learners: learners, seed=lambda split_seeds: split_seeds)
@options(memory_mb=2000, minutes=20)
def study_split(study_data: Value, learner: Model, seed: int) -> Value:
    """One model in one split."""
    return {"tuned": run_split(learner, study_data["dataset"], seed)}


@dataset()
@options(gather=("seed",), split=("learner",), memory_mb=2000, minutes=5)
def study_final(study_data: Value, study_split: Mapping[int, Value], learner: Model) -> Value:
    """One model on all rows."""
    runs = {seed: cell["tuned"] for seed, cell in study_split.items()}
    return {"final": run_final(learner, study_data["dataset"], runs)}


@dataset()
@options(config=(), gather=("learner",), memory_mb=2000, minutes=2)
def study_choice(study_data: Value, study_split: Mapping[str, Value], seed: int, baseline: str) -> Value:
    """The model that one split's cross-validation chooses, and how it does on that split's test rows."""
    choices = {name: choice for name, cell in study_split.items() if (choice := cell["tuned"].choice)}
    return {
        "outcome": select(study_data["dataset"], seed, choices, baseline, study_data["profile"]["classes"])
    }


@table
@options(
    config=(),
    outputs=("summary.csv", "model_scores.csv", "split_scores.csv", "model.json"),
    memory_mb=1000,
    minutes=3,
)
def study_summary(
    study_data: Value, study_choice: Mapping[int, Value], study_final: Mapping[str, Value], baseline: str
) -> dict[str, Any]:
    """Every model's scores, and the winner as a saved model."""
    outcomes, finals = summary.unpacked(study_choice, "outcome"), summary.unpacked(study_final, "final")
    scores = summary.model_scores(study_data["dataset"], outcomes, finals, baseline)
    return {
        "summary": summary.test_scores(outcomes, scores["model"]),
        "model_scores": scores,
        "split_scores": summary.split_scores(study_data["dataset"].metric, outcomes, scores),
        "model": to_json(summary.winning_model(study_data, outcomes, finals, scores)),
    }
