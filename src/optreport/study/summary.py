"""From every split's outcome to the study's scores and its saved model."""

from collections.abc import Iterable, Mapping
from statistics import mode
from typing import TypedDict, TypeVar

import numpy as np
import pandas as pd

from optreport.arrays import Array
from optreport.study.fit.final import Final
from optreport.study.fit.intervals import Intervals
from optreport.study.fit.selection import Outcome, pick
from optreport.study.fit.training import can_be_scored, class_weights, held_out_truth
from optreport.study.metrics import as_loss, metrics_of
from optreport.study.prepare.dataset import Dataset
from optreport.study.prepare.table import Prepared
from optreport.study.saved.model import SavedModel
from optreport.study.settings import AVERAGE, SELECTED
from optreport.validation.significance import (
    corrected_t_test,
    corrected_variance,
    serial_t_test,
    serial_variance,
    upper_bound,
)

FEWEST_SPLITS_TESTED = 3
SIGNIFICANCE = 0.05
NEARLY_EVERY = 0.8  # the share of the splits that must show an effect, for it to count as steady

Outcomes = Mapping[int, Outcome]  # by seed
Label = TypeVar("Label")
Content = TypeVar("Content")


def unpacked(cells: Mapping[Label, Mapping[str, Content]]) -> dict[Label, Content]:
    """Takes the one entry out of each cell of a dataset."""
    return {label: content for label, cell in cells.items() for content in cell.values()}


def mean_and_std(values: Iterable[float]) -> tuple[float, float]:
    """Leaves out the splits where a score does not exist, such as an AUC of one class. Infinity counts."""
    known = [value for value in values if not np.isnan(value)] or [np.nan]
    return float(np.mean(known)), float(np.std(known)) if np.isfinite(known).all() else np.nan


def over_splits(splits: pd.DataFrame, by: str) -> pd.DataFrame:
    """Summarises a table with the columns `by` and seed, in which the HTML then finds each mean's splits.

    One split has no spread. A score that some splits lack is printed with their count, as in "(1 of 2)".
    """
    rows = []
    for label, own in splits.groupby(by, sort=False):
        row = {by: label, "seeds": len(own)}
        for name in splits.columns.drop([by, "seed"]):
            (mean, std), runs = mean_and_std(own[name]), int(own[name].count())
            row |= {
                f"{name}_mean": mean,
                f"{name}_std": std if runs > 1 else np.nan,
                f"{name}_runs": runs or None,
            }
        rows.append(row)
    return pd.DataFrame(rows)


def test_scores(outcomes: Outcomes, names: Iterable[str]) -> pd.DataFrame:
    metrics = next(iter(outcomes.values())).scores[SELECTED]
    rows = [
        (name, metric, *mean_and_std(outcome.scores[name][metric] for outcome in outcomes.values()))
        for name in names
        for metric in metrics
    ]
    return pd.DataFrame(rows, columns=["model", "metric", "mean", "std"])


def compared_models(outcomes: Outcomes, finals: Mapping[str, Final]) -> list[str]:
    """Names the models that ran in every split, and their average if every split has one."""
    names = [name for name, final in finals.items() if final.choice]
    if len(names) > 2 and all(outcome.averaged for outcome in outcomes.values()):
        names.append(AVERAGE)
    return names


def split_scores(dataset: Dataset, outcomes: Outcomes, names: Iterable[str]) -> pd.DataFrame:
    """Returns a row for each model and split. `cv` and `test` are in the metric that models are chosen by."""
    rows = []
    for name in (*names, SELECTED):
        for seed, outcome in outcomes.items():
            scores = {metric: outcome.scores[name][metric] for metric in metrics_of(bool(dataset.classes))}
            cv_loss = outcome.cv_losses[name] if outcome.cv_scored and name != SELECTED else np.nan
            own = {"cv": as_loss(dataset.metric, cv_loss), "test": scores[dataset.metric]}
            rows.append({"model": name, "seed": seed} | own | scores)
    return pd.DataFrame(rows)


class Lead(TypedDict):
    """How far each split's own choice, in which no test row had a say, is ahead of one model."""

    gain: float  # in the test loss
    relative_gain: float  # as a share of that model's loss
    largest_relative_gain: float  # that the splits leave possible, with 95% confidence
    splits_compared: int
    splits_behind: int
    p_value: float


def _lead_over(name: str, dataset: Dataset, outcomes: Outcomes) -> Lead:
    # With a few large groups, seeds can draw the same test rows, and the repeats are no further evidence.
    distinct = {outcome.rows.tobytes(): outcome for outcome in outcomes.values()}.values()
    compared = [one for one in distinct if can_be_scored(dataset, dataset.target[one.rows])]
    theirs, ours = (
        as_loss(dataset.metric, np.array([one.scores[model][dataset.metric] for one in compared]))
        for model in (name, SELECTED)
    )
    gains = np.subtract(theirs, ours, out=np.zeros(len(ours)), where=~np.isclose(theirs, ours, 1e-9, 0))
    gain, loss, p_value, largest = mean_and_std(gains)[0], mean_and_std(theirs)[0], np.nan, np.nan
    if len(gains) >= FEWEST_SPLITS_TESTED and name != SELECTED and np.isfinite(gains).all():
        test_rows = float(np.mean([len(one.rows) for one in compared]))
        one_row = (1 if dataset.classes else loss or 1) / test_rows  # what one test row can change
        if dataset.times is None:
            ratio = test_rows / (len(dataset.target) - test_rows)
            p_value, variance = (
                corrected_t_test(gains, ratio, one_row),
                corrected_variance(gains, ratio, one_row),
            )
        else:
            p_value, variance = serial_t_test(gains, one_row), serial_variance(gains, one_row)
        largest = upper_bound(gains, variance)
    return Lead(
        gain=gain,
        relative_gain=gain / loss if loss else 0.0,
        largest_relative_gain=largest / loss if loss else np.nan,
        splits_compared=len(gains),
        splits_behind=int(np.sum(gains > 0)),
        p_value=p_value,
    )


def model_scores(
    dataset: Dataset, outcomes: Outcomes, finals: Mapping[str, Final], splits: pd.DataFrame, baseline: str
) -> pd.DataFrame:
    """Returns a row for each model in `splits`, which is `split_scores`.

    The last is for what each split chose.
    """
    names = compared_models(outcomes, finals)
    losses = {name: float(np.mean([one.cv_losses[name] for one in outcomes.values()])) for name in names}
    unfinished = {name: sum(one.unfinished[name] for one in outcomes.values()) for name in names}
    winner = pick(losses, {name: count > 0 for name, count in unfinished.items()})
    labels = {name: final.about.label for name, final in finals.items()} | {
        AVERAGE: "average of the best models",
        SELECTED: f"each {'split' if dataset.times is None else 'period'}’s own choice",
    }
    rows = [
        {
            "model": name,
            "label": labels[name],
            "chosen": name == winner,
            "headline": name == SELECTED,
            "baseline": name == baseline,
            "linear": name in finals and finals[name].about.linear,
            "splits_won": sum(one.winner == name for one in outcomes.values()) if name in names else None,
            "splits_unfinished": unfinished.get(name, 0),
            "cv_loss": losses.get(name, np.nan),
            **_lead_over(name, dataset, outcomes),
        }
        for name in (*names, SELECTED)
    ]
    return pd.DataFrame(rows).merge(over_splits(splits, "model"), on="model")


def winner_parts(outcomes: Outcomes, scores: pd.DataFrame) -> list[str]:
    """Names the winner. If that is the average, it names the best models, as many as most splits averaged."""
    (winner,) = scores.loc[scores["chosen"], "model"]
    if winner != AVERAGE:
        return [winner]
    rivals = scores[~scores["baseline"] & ~scores["model"].isin([AVERAGE, SELECTED])]
    ranked = rivals.assign(unfinished=rivals["splits_unfinished"] > 0).sort_values(
        ["unfinished", "cv_loss"], kind="stable"
    )
    return ranked["model"].tolist()[: mode(outcome.averaged for outcome in outcomes.values())]


def winning_model(
    prepared: Prepared, outcomes: Outcomes, finals: Mapping[str, Final], scores: pd.DataFrame
) -> SavedModel:
    dataset = prepared.dataset
    split = dataset.whole()
    choices = [choice for name in winner_parts(outcomes, scores) if (choice := finals[name].choice)]
    held_out = np.mean([choice.held_out for choice in choices], axis=0)
    ranges = [
        None if column.categories else (float(np.nanmin(values)), float(np.nanmax(values)))
        for column, values in zip(dataset.columns, dataset.values.T, strict=True)
    ]
    return SavedModel(
        scores.loc[scores["chosen"], "label"].item(),
        prepared.profile["target"],
        prepared.classes,
        prepared.features,
        dataset.columns,
        ranges,
        prepared.conventions,
        [member for choice in choices for member in choice.members],
        class_weights(dataset, split),
        None if dataset.classes else Intervals.fit(held_out, held_out_truth(dataset, split)),
    )


def pooled(dataset: Dataset, outcomes: Outcomes) -> tuple[Array, Array]:
    """Returns the targets and the predictions of all splits' test rows, one split after another."""
    rows = np.concatenate([outcome.rows for outcome in outcomes.values()])
    return dataset.target[rows], np.concatenate([outcome.predicted for outcome in outcomes.values()])


def tested_once(dataset: Dataset, outcomes: Outcomes) -> tuple[Array, Array]:
    """Works as `pooled` does, but keeps only the first prediction of each row."""
    _, first = np.unique(np.concatenate([outcome.rows for outcome in outcomes.values()]), return_index=True)
    truth, predicted = pooled(dataset, outcomes)
    return truth[first], predicted[first]
