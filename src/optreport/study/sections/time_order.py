"""A study that is tested on the future: its blocks, and what random splits would have hidden."""

import pandas as pd

from optreport import Evidence, finding, options, table
from optreport.study.disclosure import values_near
from optreport.study.metrics import as_loss
from optreport.study.prepare.describe import as_written
from optreport.study.prepare.records import Profile
from optreport.study.settings import SELECTED
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import unpacked

FLATTERING = 1.1  # times the loss under random splits


@table
@options(config=())
def blocks(study_data: StudyData, study_choice: StudyChoices, baseline: str) -> pd.DataFrame:
    """Each test period's start and scores."""
    dataset, is_date = study_data["table"].dataset, study_data["table"].profile["times_are_dates"]
    assert dataset.times is not None
    rows = []
    for period, (seed, outcome) in enumerate(unpacked(study_choice).items(), 1):
        (start,) = values_near(dataset.times, [outcome.rows.min()])  # the rows are in the order of time
        rows.append(
            {
                "period": period,
                "start": as_written(start, is_date, digits=15),
                "training_rows": len(dataset.split(seed).training),
                "test_rows": len(outcome.rows),
                "score": outcome.scores[SELECTED][dataset.metric],
                "baseline_score": outcome.scores[baseline][dataset.metric],
            }
        )
    return pd.DataFrame(rows)


@finding
def random_splits_flatter(methods: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile) -> Evidence:
    """The best single model looks clearly better on random splits than it does on later rows."""
    best = (
        methods.merge(model_scores, on="model", suffixes=("", "_again"))
        .query("saved")
        .sort_values("cv_loss")
        .iloc[0]
    )
    in_time = as_loss(profile["metric"], best["test_mean"])
    return Evidence(
        in_time > FLATTERING * best["loss_at_random"],
        label=best["label"],
        in_time=best["test_mean"],
        at_random=as_loss(profile["metric"], best["loss_at_random"]),
    )
