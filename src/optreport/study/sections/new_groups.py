"""Whether the score carries over to people, sites or devices that the table does not have."""

import shlex

import pandas as pd

from optreport import Evidence, finding, table
from optreport.study.metrics import as_loss, metrics_of
from optreport.study.prepare.records import Profile
from optreport.study.settings import SELECTED
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import NEARLY_EVERY, over_splits, unpacked

CLEARLY_WORSE = 1.1  # times the headline's loss
LEAD_LOST = 0.2  # of the headline's lead over the baseline


@table
def split_new_groups(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """Each split's test scores when a row's value in one column is kept out of training."""
    dataset, rows = study_data["table"].dataset, []
    metrics = metrics_of(bool(dataset.classes))
    for seed, outcome in unpacked(study_choice).items():
        for column, scores in outcome.new_groups.items():
            test, usual = scores[dataset.metric], outcome.scores[SELECTED][dataset.metric]
            rise = as_loss(dataset.metric, test) - as_loss(dataset.metric, usual)
            rows.append((column, seed, test, rise, *(scores[metric] for metric in metrics)))
    return pd.DataFrame(rows, columns=["column", "seed", "test", "rise", *metrics])


@table
def new_groups(study_data: StudyData, split_new_groups: pd.DataFrame) -> pd.DataFrame:
    """The mean of those scores for each suspected column, and how many of its values recur."""
    if split_new_groups.empty:
        return pd.DataFrame(columns=["column"])
    means, suspects = over_splits(split_new_groups, "column"), study_data["table"].suspected_groups
    return means.assign(
        groups=[suspects[name].max() + 1 for name in means["column"]],
        option=means["column"].map(shlex.quote),
    )


@finding
def worse_on_new_groups(
    new_groups: pd.DataFrame, split_new_groups: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile
) -> Evidence:
    """Much of the lead over the baseline is lost on rows whose value in some column is new."""
    loss = as_loss(profile["metric"], model_scores.loc[model_scores["headline"], "test_mean"].item())
    lead = model_scores.loc[model_scores["baseline"], "gain"].item()
    limit, worse, all_lost = max((CLEARLY_WORSE - 1) * loss, LEAD_LOST * lead), [], []
    for row in new_groups.itertuples():
        rises = split_new_groups.loc[split_new_groups["column"] == row.column, "rise"].dropna()
        if lead > 0 and row.rise_mean > limit and (rises > 0).mean() >= NEARLY_EVERY:
            worse.append(row.column)
            if row.rise_mean >= lead:
                all_lost.append(row.column)
    return Evidence(bool(worse), columns=worse, all_lost=all_lost, lead=lead, limit=limit)
