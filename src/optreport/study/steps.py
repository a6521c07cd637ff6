"""The steps that compute a study. The tables, figures and findings of its report are in `sections`."""

from collections.abc import Mapping

import pandas as pd

from optreport import dataset, options, table
from optreport.study import summary
from optreport.study.fit.final import Final, run_final
from optreport.study.fit.new_groups import scores_on_new_groups
from optreport.study.fit.selection import Outcome, select
from optreport.study.fit.tuning import Tuned, run_split
from optreport.study.model import Model
from optreport.study.names import Owner
from optreport.study.prepare.table import Prepared
from optreport.study.saved.writing import to_json

# Each dataset's cell is a mapping with one entry. These are the datasets as other steps receive them.
StudyData = Mapping[str, Prepared]  # under "table"
StudyChoices = Mapping[int, Mapping[str, Outcome]]  # by seed
StudyFinals = Mapping[str, Mapping[str, Final]]  # by model


@table
@options(config=(), outputs="owner.json")
def study_owner(claim: Owner) -> Owner:
    """The file and target that the study's name stays with."""
    return claim


@dataset()
@options(config=(), memory_mb=2000, minutes=5)
def study_data(prepared: Prepared) -> StudyData:
    """The table as arrays, and what was decided in reading it."""
    return {"table": prepared}


@dataset(learner=lambda learners: learners, seed=lambda split_seeds: split_seeds)
@options(memory_mb=2000, minutes=20)
def study_split(study_data: StudyData, learner: Model, seed: int) -> Mapping[str, Tuned]:
    """One model in one split."""
    return {"tuned": run_split(learner, study_data["table"].dataset, seed)}


@dataset()
@options(gather=("seed",), split=("learner",), memory_mb=2000, minutes=5)
def study_final(
    study_data: StudyData, study_split: Mapping[int, Mapping[str, Tuned]], learner: Model
) -> Mapping[str, Final]:
    """One model on all rows."""
    return {"final": run_final(learner, study_data["table"].dataset, summary.unpacked(study_split))}


@dataset()
@options(config=(), gather=("learner",), memory_mb=2000, minutes=10)
def study_choice(
    study_data: StudyData,
    study_split: Mapping[str, Mapping[str, Tuned]],
    seed: int,
    baseline: str,
    learners: Mapping[str, Model],
) -> Mapping[str, Outcome]:
    """The model that one split's cross-validation chooses, and how it does on that split's test rows."""
    choices = {name: tuned.choice for name, tuned in summary.unpacked(study_split).items() if tuned.choice}
    prepared = study_data["table"]
    outcome = select(prepared.dataset, seed, choices, baseline, prepared.classes)
    parts = [(learners[name], choices[name].members[0]) for name in outcome.parts]
    for column, groups in prepared.suspected_groups.items():
        if scores := scores_on_new_groups(parts, prepared.dataset, groups, seed, prepared.classes):
            outcome.new_groups[column] = scores
    return {"outcome": outcome}


@table
@options(memory_mb=1000, minutes=3)
def split_scores(study_data: StudyData, study_choice: StudyChoices, study_final: StudyFinals) -> pd.DataFrame:
    """Every model's scores in each split."""
    outcomes = summary.unpacked(study_choice)
    names = summary.compared_models(outcomes, summary.unpacked(study_final))
    return summary.split_scores(study_data["table"].dataset, outcomes, names)


@table
@options(config=(), outputs=("summary.csv", "model_scores.csv", "model.json"), memory_mb=1000, minutes=3)
def study_summary(
    study_data: StudyData,
    study_choice: StudyChoices,
    study_final: StudyFinals,
    split_scores: pd.DataFrame,
    baseline: str,
) -> dict[str, pd.DataFrame | bytes]:
    """Every model's mean scores, and the winner as a saved model."""
    prepared = study_data["table"]
    outcomes, finals = summary.unpacked(study_choice), summary.unpacked(study_final)
    scores = summary.model_scores(prepared.dataset, outcomes, finals, split_scores, baseline)
    return {
        "summary": summary.test_scores(outcomes, scores["model"]),
        "model_scores": scores,
        "model": to_json(summary.winning_model(prepared, outcomes, finals, scores)),
    }
