"""The first page: how good the predictions are, and what could make them look better than they are."""

import numpy as np
import pandas as pd

from optreport import Evidence, finding
from optreport.study.metrics import balanced_error
from optreport.study.prepare.leaks import GIVEAWAY
from optreport.study.prepare.records import Profile
from optreport.study.settings import SELECTED
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import FEWEST_SPLITS_TESTED, unpacked

SIGNIFICANCE = 0.05
LARGE_GAIN = 0.25  # of the baseline's loss
FEW_SPLITS = 5
AS_GOOD = 0.01  # a gap in the loss that nobody would notice
NEARLY_AS_GOOD = 0.05  # and one that matters little, if chance could explain it
BALANCE_GAIN = 0.1  # in the balanced error
MANY_DUPLICATES = 0.01  # of the rows, which puts them on the first page


def _baseline(model_scores: pd.DataFrame) -> pd.Series:
    return model_scores[model_scores["baseline"]].iloc[0]


@finding
def beats_baseline(model_scores: pd.DataFrame) -> Evidence:
    """What each split chose is significantly better than the baseline."""
    base = _baseline(model_scores)
    holds = base["gain"] > 0 and base["p_value"] < SIGNIFICANCE
    return Evidence(
        holds, gain=base["gain"], ahead=bool(base["gain"] > 0), p=base["p_value"], level=SIGNIFICANCE
    )


@finding
def lead_is_untested(model_scores: pd.DataFrame, profile: Profile, beats_baseline: Evidence) -> Evidence:
    """There is a lead over the baseline, but the splits are too few or too unlike to prove it."""
    base, splits = _baseline(model_scores), profile["splits"]
    large = base["relative_gain"] > LARGE_GAIN and base["splits_behind"] >= 0.8 * splits
    holds = not beats_baseline and base["gain"] > 0 and (splits < FEWEST_SPLITS_TESTED or large)
    return Evidence(
        holds,
        relative_gain=base["relative_gain"],
        splits_ahead=base["splits_behind"],
        too_few=splits < FEW_SPLITS,
    )


@finding
def no_better_than_baseline(beats_baseline: Evidence, lead_is_untested: Evidence) -> bool:
    """Nothing shows a lead over the baseline."""
    return not (beats_baseline or lead_is_untested)


@finding
def simple_model_suffices(model_scores: pd.DataFrame) -> Evidence:
    """The linear model with the best cross-validation does about as well as what each split chose."""
    linear = model_scores[model_scores["linear"]]
    if linear.empty:
        return Evidence(False, model=None)
    best = linear.sort_values(["chosen", "cv_loss"], ascending=[False, True], kind="stable").iloc[0]
    gap, clear = best["relative_gain"], bool(best["p_value"] < SIGNIFICANCE)
    holds = gap <= AS_GOOD or (gap <= NEARLY_AS_GOOD and not clear)
    return Evidence(holds, model=best["model"], gap=gap, clear=clear, p=best["p_value"])


@finding
def target_is_given_away(columns: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile) -> Evidence:
    """A feature alone leaves next to none of the baseline's error, and the others add little to it."""
    errors = model_scores.set_index("model")["error_rate_mean" if profile["classes"] else "mse_mean"]
    left = errors[SELECTED] / (errors[_baseline(model_scores)["model"]] or 1)
    # One that the other features still improve on is only a strong predictor.
    alone = columns["giveaway"] & (columns["error_left"] <= max(2 * left, GIVEAWAY / 10))
    names = columns.loc[alone, "column"].tolist()
    return Evidence(bool(names), columns=names, left_by_models=left, learnt=bool(left <= 10 * GIVEAWAY))


@finding
def target_is_a_formula(columns: pd.DataFrame) -> Evidence:
    """The target is a weighted sum or a product of some features, up to rounding."""
    names = columns.loc[columns["in_formula"], "column"].tolist()
    return Evidence(bool(names), columns=names)


@finding
def rare_class_is_missed(study_data: StudyData, study_choice: StudyChoices) -> Evidence:
    """Choosing by the balanced error would find far more of a rare class."""
    dataset, outcomes = study_data["table"].dataset, unpacked(study_choice).values()
    if not dataset.classes or dataset.metric == "balanced_error":
        return Evidence(False)
    truth = dataset.target[np.concatenate([outcome.rows for outcome in outcomes])]
    labels = np.concatenate([outcome.labels for outcome in outcomes])
    balanced = np.concatenate([outcome.balanced_labels for outcome in outcomes])
    gain = balanced_error(truth, labels) - balanced_error(truth, balanced)
    # Of the classes, the one that gains most.
    place = max(
        np.unique(truth),
        key=lambda one: np.mean(balanced[truth == one] == one) - np.mean(labels[truth == one] == one),
    )
    inside, rows = truth == place, int(np.sum(dataset.target == place))
    found, false_alarms = (
        np.mean(balanced[inside] == place),
        np.mean(balanced[~inside] == place) if not inside.all() else 1,
    )
    # Guessing finds as large a share of the class as of the rest, give or take this.
    luck = 2 * np.sqrt(false_alarms * (1 - false_alarms) / min(rows, inside.sum()))
    return Evidence(
        gain >= BALANCE_GAIN and found - false_alarms > luck,
        label=study_data["table"].profile["classes"][int(place)],
        share=rows / len(dataset.target),
        found_now=np.mean(labels[inside] == place),
        found=found,
        false_alarms=false_alarms,
    )


@finding
def has_duplicates(profile: Profile) -> Evidence:
    """Some rows repeat an earlier one, and not by chance."""
    rows = profile["duplicates"] or 0
    return Evidence(rows > 0, rows=rows, many=rows > MANY_DUPLICATES * profile["rows"])
