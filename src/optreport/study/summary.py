"""From every split's outcome to the study's scores and its saved model."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import mode
from typing import TypeVar

import numpy as np
import pandas as pd

from optreport.arrays import Array
from optreport.study.fit.final import Final
from optreport.study.fit.intervals import Intervals
from optreport.study.fit.selection import Outcome, pick
from optreport.study.fit.training import class_weights, held_out_truth
from optreport.study.metrics import as_loss
from optreport.study.prepare.dataset import Dataset
from optreport.study.prepare.table import Prepared
from optreport.study.saved.model import SavedModel
from optreport.study.settings import AVERAGE, SELECTED
from optreport.validation.significance import corrected_t_test, serial_t_test

FEWEST_SPLITS_TESTED = 3

Outcomes = Mapping[int, Outcome]  # by seed
Label = TypeVar("Label")
Content = TypeVar("Content")


def unpacked(cells: Mapping[Label, Mapping[str, Content]]) -> dict[Label, Content]:
    """Takes the one entry out of each cell of a dataset."""
    return {label: content for label, cell in cells.items() for content in cell.values()}


def mean_and_std(values: Iterable[float]) -> tuple[float, float]:
    """Over the splits where the score exists: a test set may lack a rare class."""
    known = [value for value in values if np.isfinite(value)] or [np.nan]
    return float(np.mean(known)), float(np.std(known))


def spread_columns(name: str, values: Sequence[float]) -> dict[str, float]:
    """For the report, in which one split has no spread."""
    mean, std = mean_and_std(values)
    return {f"{name}_mean": mean, f"{name}_std": std if len(values) > 1 else np.nan}


def test_scores(outcomes: Outcomes, names: Iterable[str]) -> pd.DataFrame:
    metrics = next(iter(outcomes.values())).scores[SELECTED]
    rows = [
        (name, metric, *mean_and_std(outcome.scores[name][metric] for outcome in outcomes.values()))
        for name in names
        for metric in metrics
    ]
    return pd.DataFrame(rows, columns=["model", "metric", "mean", "std"])


def split_scores(metric: str, outcomes: Outcomes, scores: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (name, label, seed, outcome.scores[name][metric])
        for name, label in zip(scores["model"], scores["label"], strict=True)
        for seed, outcome in outcomes.items()
    ]
    return pd.DataFrame(rows, columns=["model", "label", "seed", "score"])


def _test_losses(dataset: Dataset, outcomes: Outcomes, name: str) -> Array:
    return np.array([as_loss(dataset.metric, one.scores[name][dataset.metric]) for one in outcomes.values()])


def _lead_over(name: str, dataset: Dataset, outcomes: Outcomes) -> dict[str, float]:
    """Of each split's own choice, in which, unlike that of the overall winner, no test row has a say."""
    theirs = _test_losses(dataset, outcomes, name)
    gains = theirs - _test_losses(dataset, outcomes, SELECTED)
    gains[np.abs(gains) <= 1e-9 * theirs] = 0  # rounding is no lead
    gains, test_rows = gains[np.isfinite(gains)], float(np.mean([len(one.rows) for one in outcomes.values()]))
    if len(gains) < FEWEST_SPLITS_TESTED or name == SELECTED:
        p_value = np.nan
    elif dataset.times is None:
        p_value = corrected_t_test(gains, test_rows / (len(dataset.target) - test_rows), 1 / test_rows)
    else:
        p_value = serial_t_test(gains, 1 / test_rows)
    gain, loss = mean_and_std(gains)[0], mean_and_std(theirs)[0]
    return {
        "gain": gain,
        "relative_gain": gain / loss if loss else 0.0,
        "splits_behind": int(np.sum(gains > 0)),
        "p_value": p_value,
    }


def model_scores(
    dataset: Dataset, outcomes: Outcomes, finals: Mapping[str, Final], baseline: str
) -> pd.DataFrame:
    """A row for each model that ran, and a last one for what each split chose."""
    names = [name for name, final in finals.items() if final.choice]
    if len(names) > 2 and all(outcome.averaged for outcome in outcomes.values()):
        names.append(AVERAGE)
    losses = {name: [outcome.cv_losses[name] for outcome in outcomes.values()] for name in names}
    unfinished = {name: sum(outcome.unfinished[name] for outcome in outcomes.values()) for name in names}
    winner = pick(
        {name: float(np.mean(own)) for name, own in losses.items()},
        {name: bool(n) for name, n in unfinished.items()},
    )
    labels = {name: final.about.label for name, final in finals.items()} | {
        AVERAGE: "average of the best models",
        SELECTED: f"each {'split' if dataset.times is None else 'period'}’s own choice",
    }
    rows = []
    for name in (*names, SELECTED):
        scores = pd.DataFrame(outcome.scores[name] for outcome in outcomes.values())
        row = {
            "model": name,
            "label": labels[name],
            "chosen": name == winner,
            "headline": name == SELECTED,
            "baseline": name == baseline,
            "linear": name in finals and finals[name].about.linear,
            "splits_won": sum(one.winner == name for one in outcomes.values()) if name in names else None,
            "splits_unfinished": unfinished.get(name, 0),
            "cv_loss": mean_and_std(losses.get(name, ()))[0],
            **spread_columns("cv", [as_loss(dataset.metric, loss) for loss in losses.get(name, ())]),
            **spread_columns("test", scores[dataset.metric]),
        }
        for metric in (column for column in scores if ":" not in column):
            row |= spread_columns(metric, scores[metric])
        rows.append(row | _lead_over(name, dataset, outcomes))
    return pd.DataFrame(rows)


def winner_parts(outcomes: Outcomes, scores: pd.DataFrame) -> list[str]:
    """The winner; or if that is the average, the best models, as many as most splits averaged."""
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
