"""The first page: how good the predictions are, and what could make them look better than they are."""

import numpy as np
import pandas as pd

from optreport import Evidence, compare, finding
from optreport.study.metrics import as_loss, balanced_error
from optreport.study.predictor import Predictor
from optreport.study.prepare.leaks import GIVEAWAY
from optreport.study.prepare.records import Profile
from optreport.study.saved.reading import Document, from_document
from optreport.study.settings import SELECTED
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import FEWEST_SPLITS_TESTED, NEARLY_EVERY, SIGNIFICANCE, unpacked

NEGLIGIBLE_LEAD = 0.05  # of the baseline's loss
ENOUGH_PREDICTIONS = 100  # for it to mean something that no split shows a lead
ENOUGH_SPLITS = 10  # beyond these, the table's size limits the test, and more seeds add little
# A simple model's gap, as shares of its own loss and of the lead over the baseline.
AS_GOOD = 0.01, 0.05  # nobody would notice it
NEARLY_AS_GOOD = 0.05, 0.1  # it matters little, if chance could explain it
BALANCE_GAIN = 0.1  # in the balanced error
MANY_DUPLICATES = 0.01  # of the rows, which puts them on the first page


def _baseline(model_scores: pd.DataFrame) -> pd.Series:
    return model_scores[model_scores["baseline"]].iloc[0]


@finding
def beats_baseline(model_scores: pd.DataFrame) -> Evidence:
    """What each split chose is significantly better than the baseline."""
    base = _baseline(model_scores)
    holds = base["gain"] > 0 and base["p_value"] < SIGNIFICANCE
    return Evidence(holds, gain=base["gain"], p=base["p_value"], level=SIGNIFICANCE)


@finding
def no_better_than_baseline(
    model_scores: pd.DataFrame, profile: Profile, beats_baseline: Evidence
) -> Evidence:
    """The splits rule out a lead that would matter, or not one of several shows any lead."""
    base = _baseline(model_scores)
    ruled_out = bool(base["largest_relative_gain"] < NEGLIGIBLE_LEAD)
    never_ahead = (
        base["splits_behind"] == 0
        and base["splits_compared"] >= FEWEST_SPLITS_TESTED
        and min(profile["rows"], base["splits_compared"] * profile["test_rows"]) >= ENOUGH_PREDICTIONS
    )
    return Evidence(
        not beats_baseline and (ruled_out or never_ahead),
        ruled_out=ruled_out,
        largest_lead=base["largest_relative_gain"],
        negligible=NEGLIGIBLE_LEAD,
        splits_ahead=base["splits_behind"],
    )


@finding
def lead_is_undecided(
    model_scores: pd.DataFrame, profile: Profile, beats_baseline: Evidence, no_better_than_baseline: Evidence
) -> Evidence:
    """The splits neither show a lead over the baseline nor rule one out."""
    base = _baseline(model_scores)
    compared, ahead = base["splits_compared"], base["splits_behind"]
    return Evidence(
        not (beats_baseline or no_better_than_baseline),
        splits_compared=compared,
        splits_ahead=ahead,
        too_few=bool(compared < FEWEST_SPLITS_TESTED),
        promising=bool(base["gain"] > 0 and ahead >= NEARLY_EVERY * compared),
        more_seeds_help=profile["splits"] < ENOUGH_SPLITS,
        enough_seeds=ENOUGH_SPLITS,
    )


@finding
def estimate_is_unstable(
    split_scores: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile
) -> Evidence:
    """The test score varies so much between the splits that its mean is a poor guide."""
    scores = split_scores.loc[split_scores["model"] == SELECTED, "test"]
    loss, spread = as_loss(profile["metric"], scores.mean()), scores.std(ddof=0)
    baseline_loss = as_loss(profile["metric"], _baseline(model_scores)["test_mean"])
    # An error of 1% ± 1% is steady enough where the baseline's is 50%, and not where that is 3%.
    limit = np.clip(loss / 2, baseline_loss / 10, baseline_loss / 3)
    return compare(spread, ">", limit, lowest=scores.min(), highest=scores.max())


@finding
def simple_model_suffices(model_scores: pd.DataFrame) -> Evidence:
    """The linear model with the best cross-validation does about as well as what each split chose."""
    linear = model_scores[model_scores["linear"]]
    if linear.empty:
        return Evidence(False, model=None)
    best = linear.sort_values(["chosen", "cv_loss"], ascending=[False, True], kind="stable").iloc[0]
    gap, clear, lead = (
        best["relative_gain"],
        bool(best["p_value"] < SIGNIFICANCE),
        _baseline(model_scores)["gain"],
    )
    lost = best["gain"] / lead if lead > 0 else np.nan
    most_gap, most_lost = AS_GOOD if clear else NEARLY_AS_GOOD
    holds = gap <= 0 or (gap <= most_gap and lost <= most_lost)
    return Evidence(holds, model=best["model"], gap=gap, kept=1 - lost, clear=clear, p=best["p_value"])


@finding
def model_holds_rows(model: Document) -> Evidence:
    """The saved model has a Gaussian kernel, whose centres are rows of the table."""
    predictors = [member.predictor for member in from_document(model).members]
    centres = [one.basis.centres for one in predictors if isinstance(one, Predictor)]
    return compare(max((len(rows) for rows in centres if rows is not None), default=0), ">", 0)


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
def labels_lose_to_baseline(model_scores: pd.DataFrame, profile: Profile) -> Evidence:
    """The predicted classes have a higher error rate than always answering the commonest one."""
    if not profile["classes"]:
        return Evidence(False)
    errors = model_scores.set_index("model")["error_rate_mean"]
    return compare(errors[SELECTED], ">", errors[_baseline(model_scores)["model"]])


@finding
def has_duplicates(profile: Profile) -> Evidence:
    """Some rows repeat an earlier one, and not by chance."""
    rows = profile["duplicates"] or 0
    return Evidence(rows > 0, rows=rows, many=rows > MANY_DUPLICATES * profile["rows"])
