"""Choosing among the models of one split. Test rows score the choice, and never make it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from optreport.arrays import Array
from optreport.study.fit.importance import permutation_importance
from optreport.study.fit.intervals import Intervals
from optreport.study.fit.training import can_be_scored, class_weights, held_out_truth, loss_of
from optreport.study.fit.tuning import Choice, choose
from optreport.study.metrics import all_scores, balancing_weights, decide, score
from optreport.study.prepare.dataset import Dataset, Split
from optreport.study.settings import AVERAGE, SELECTED

AVERAGED = (2, 3)
AVERAGE_MUST_GAIN = 0.005  # of the loss: less is not worth a model that is harder to explain
LEVELS = (0.5, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Outcome:
    """One split. The arrays are of its test rows, and for the model that it chose."""

    winner: str
    parts: list[str]  # the winner, or the models of the winning average
    cv_losses: dict[str, float]
    cv_scored: bool  # false if the held-out rows cannot be scored
    unfinished: dict[str, bool]
    scores: dict[str, dict[str, float]]  # by model and metric
    averaged: int  # how many models its average has
    rows: Array
    predicted: Array
    importance: Array
    bounds: dict[float, Array]  # for numbers: the lower and upper ends of the interval at each level
    labels: Array | None = None  # for classes
    balanced_labels: Array | None = None  # those of the model with the lowest balanced error in the folds
    new_groups: dict[str, dict[str, float]] = field(default_factory=dict)  # by suspected column and metric


def pick(losses: Mapping[str, float], unfinished: Mapping[str, bool]) -> str:
    """Returns the model with the lowest loss. Ties go to the earlier, and the average needs a margin."""
    handicapped = [
        loss / (1 - AVERAGE_MUST_GAIN) if name == AVERAGE else loss for name, loss in losses.items()
    ]
    return list(losses)[choose(handicapped, [unfinished[name] for name in losses]) or 0]


def average(choices: Sequence[Choice], dataset: Dataset, split: Split) -> Choice:
    held_out = np.mean([choice.held_out for choice in choices], axis=0)
    return Choice(
        [member for choice in choices for member in choice.members],
        loss_of(dataset, held_out_truth(dataset, split), held_out, class_weights(dataset, split)),
        any(choice.unfinished for choice in choices),
        held_out,
        np.mean([choice.tested for choice in choices], axis=0),
    )


def select(
    dataset: Dataset, seed: int, choices: Mapping[str, Choice], baseline: str, classes: Sequence[str]
) -> Outcome:
    split, choices = dataset.split(seed), dict(choices)
    truth, weights = dataset.target[split.test], class_weights(dataset, split)
    rivals = [name for name, choice in choices.items() if name != baseline and not choice.unfinished]
    rivals.sort(key=lambda name: float(f"{choices[name].cv_loss:.9g}"))  # rounding must not reorder ties
    ranked = [choices[name] for name in rivals]
    averages = [average(ranked[:size], dataset, split) for size in AVERAGED if size <= len(rivals)]
    if averages:
        choices[AVERAGE] = min(averages, key=lambda choice: choice.cv_loss)
    losses = {name: choice.cv_loss for name, choice in choices.items()}
    unfinished = {name: choice.unfinished for name, choice in choices.items()}
    winner = pick(losses, unfinished)
    chosen, known = choices[winner], held_out_truth(dataset, split)

    bounds, labels, balanced_labels = {}, None, None
    if classes:
        even = balancing_weights(dataset.target[split.training], dataset.classes)
        fairest = min(
            choices.values(), key=lambda choice: score("balanced_error", known, choice.held_out, even)
        )
        labels, balanced_labels = decide(chosen.tested, weights), decide(fairest.tested, even)
    else:
        intervals = Intervals.fit(chosen.held_out, known)
        bounds = {
            level: np.stack(intervals.around(chosen.tested, level, chosen.members[0].floor))
            for level in LEVELS
            if level <= intervals.highest_level
        }
    scores = {name: all_scores(truth, choice.tested, classes, weights) for name, choice in choices.items()}
    averaged = len(choices[AVERAGE].members) if averages else 0
    return Outcome(
        winner=winner,
        parts=rivals[:averaged] if winner == AVERAGE else [winner],
        cv_losses=losses,
        cv_scored=can_be_scored(dataset, known),
        unfinished=unfinished,
        scores=scores | {SELECTED: scores[winner]},
        averaged=averaged,
        rows=split.test,
        predicted=chosen.tested,
        importance=permutation_importance(chosen.members, dataset, split, seed),
        bounds=bounds,
        labels=labels,
        balanced_labels=balanced_labels,
    )
