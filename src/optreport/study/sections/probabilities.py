"""For classes: which are mistaken for which, and how far the probabilities can be trusted."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from optreport import Evidence, compare, figure, finding, table
from optreport.plotting import BLUE, GREY, panels
from optreport.study.disclosure import FEWEST_SHOWN
from optreport.study.prepare.records import Profile
from optreport.study.sections.comparison import as_percent
from optreport.study.settings import SELECTED
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import over_splits, pooled, unpacked

THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
BINS = 10
CALIBRATED = 0.05  # the mean gap between stated and observed shares


@table
def split_recalls(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """The share of each class that is recognised in each split's test rows."""
    prepared = study_data["table"]
    rows = [
        (shown, seed, outcome.scores[SELECTED][f"recall:{label}"])
        for label, shown in zip(prepared.classes, prepared.profile["classes"], strict=True)
        for seed, outcome in unpacked(study_choice).items()
    ]
    return pd.DataFrame(rows, columns=["label", "seed", "recall"])


@table
def classes(study_data: StudyData, split_recalls: pd.DataFrame) -> pd.DataFrame:
    """Each class's rows, and the mean share of them that is recognised."""
    return pd.DataFrame(study_data["table"].class_records).merge(over_splits(split_recalls, "label"))


@table
def confusion(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """Over all test sets: a row for each actual class, and a column for each predicted one."""
    labels = study_data["table"].profile["classes"]
    outcomes = unpacked(study_choice)
    truth, _ = pooled(study_data["table"].dataset, outcomes)
    predicted = np.concatenate([outcome.labels for outcome in outcomes.values()])
    counts = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(counts, (truth.astype(int), predicted), 1)
    places = range(1, len(labels) + 1)
    return pd.DataFrame(
        {"place": places, "actual": labels} | {f"predicted_{i}": counts[:, i - 1] for i in places}
    )


@finding
def makes_mistakes(confusion: pd.DataFrame) -> Evidence:
    """Some test row is given the wrong class."""
    counts = confusion.filter(like="predicted_").to_numpy() * (1 - np.eye(len(confusion), dtype=int))
    actual, predicted = np.unravel_index(counts.argmax(), counts.shape)
    labels = confusion["actual"].tolist()
    return compare(
        counts.sum(), ">", 0, commonest=counts.max(), actual=labels[actual], predicted=labels[predicted]
    )


@table
def reliability(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """Test predictions in bands of stated probability, and how often they came true."""
    prepared, outcomes = study_data["table"], unpacked(study_choice)
    classes, positive = prepared.profile["classes"], prepared.profile["positive"]
    truth, probabilities = pooled(prepared.dataset, outcomes)
    places = [place for place, label in enumerate(classes) if positive in (None, label)]
    stated, happened = probabilities[:, places].ravel(), (truth[:, None] == places).ravel()
    rows = np.repeat(np.concatenate([outcome.rows for outcome in outcomes.values()]), len(places))
    bands = pd.DataFrame({"stated": stated, "observed": happened, "row": rows}).groupby(
        np.minimum(stated * BINS // 1, BINS - 1)
    )
    means = bands[["stated", "observed"]].mean().assign(predictions=bands.size())
    return means[bands["row"].nunique() >= FEWEST_SHOWN].reset_index(drop=True)


@finding
def probabilities_are_calibrated(reliability: pd.DataFrame) -> Evidence:
    """Stated probabilities are close to the shares that were observed."""
    gaps = (reliability["stated"] - reliability["observed"]).abs()
    gap = np.average(gaps, weights=reliability["predictions"]) if len(gaps) else np.nan
    return compare(gap, "≤", CALIBRATED, points=100 * gap)


@figure
def reliability_plot(reliability: pd.DataFrame) -> Figure:
    """The observed share against the stated probability, and the number of predictions in each band."""
    drawing, (curve, counts) = panels(2, height=2.4, sharex=True)
    curve.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle="--")
    areas = 4 + 60 * np.sqrt(reliability["predictions"] / reliability["predictions"].max())
    curve.scatter(
        reliability["stated"], reliability["observed"], areas, color=BLUE, linewidths=0, clip_on=False
    )
    curve.set(xlabel="stated probability", ylabel="share that came true", xlim=(0, 1), ylim=(0, 1))
    centres = (np.minimum(reliability["stated"] * BINS // 1, BINS - 1) + 0.5) / BINS
    counts.bar(centres, reliability["predictions"], width=0.9 / BINS, color=BLUE)
    counts.set(xlabel="stated probability", ylabel="predictions")
    for axis in (curve.xaxis, curve.yaxis):
        axis.set_major_formatter(as_percent)
    return drawing


@table
def thresholds(study_data: StudyData, study_choice: StudyChoices, profile: Profile) -> pd.DataFrame:
    """Of two classes: what flagging every row from some probability of the rarer one finds and misses."""
    columns = ["threshold", "flagged", "found", "missed", "false_alarms", "precision"]
    if profile["positive"] is None:
        return pd.DataFrame(columns=columns)
    place = profile["classes"].index(profile["positive"])
    truth, probabilities = pooled(study_data["table"].dataset, unpacked(study_choice))
    inside, rows = pd.Series(truth == place), []
    for threshold in (one for one in THRESHOLDS if one >= inside.mean() / 4):
        flagged = pd.Series(probabilities[:, place] >= threshold)
        found = flagged[inside].mean()
        rows.append(
            (threshold, flagged.mean(), found, 1 - found, flagged[~inside].mean(), inside[flagged].mean())
        )
    return pd.DataFrame(rows, columns=columns)
