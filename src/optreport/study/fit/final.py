"""One model on all rows, and the curves that the report draws for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import fmean
from typing import Literal, TypedDict

import numpy as np

from optreport.solvers.fit import Status
from optreport.study.fit.member import Member, is_linear, predict
from optreport.study.fit.training import can_be_scored, class_weights, cross_validate, loss_of, retrained
from optreport.study.fit.tuning import Choice, Tuned, choose, grid_of, refit
from optreport.study.model import Model, Setting
from optreport.study.prepare.dataset import Dataset, Split

LEARNING_SHARES = (0.1, 0.2, 0.4, 0.7, 1)
LEARNING_SPLITS = 3
CLEARLY_BETTER = 0.95  # times the chosen setting's loss


@dataclass(frozen=True)
class About:
    """How a model's final fit went: a row of methods.csv."""

    label: str
    method: str
    subsample: int  # the rows that it is fitted on, or 0 for all
    skipped: Literal["", "too_many_inputs", "diverged"] = ""
    setting: str = ""
    at_edge: str = ""  # the axes whose first or last value was chosen
    status: str = ""
    iterations: float = np.nan
    cut_short: bool = False  # clearly better settings were passed over, since they ran out of steps
    linear: bool = False
    loss_at_random: float = np.nan  # for a table that is split by time


class CurvePoint(TypedDict):
    """The mean CV loss at one setting. `series` names the value of the other axis, if there is one."""

    axis: str
    value: float
    series: str
    loss: float
    unfinished: bool
    chosen: bool


class LearningPoint(TypedDict):
    rows: float
    splits: int
    loss: float


class SolverStep(TypedDict):
    step: int
    objective: float


@dataclass(frozen=True)
class Final:
    """One model on all rows, and what the report says about it. A skipped model has no `choice`."""

    about: About
    choice: Choice | None = None
    cv_curve: list[CurvePoint] = field(default_factory=list)
    learning: list[LearningPoint] = field(default_factory=list)
    history: list[SolverStep] = field(default_factory=list)


def run_final(model: Model, dataset: Dataset, runs: Mapping[int, Tuned]) -> Final:
    """Refits on all rows, at the setting with the best mean CV score. Folds of all rows calibrate it."""
    grid, most_rows = grid_of(model, dataset), model.most_rows or 0
    about = About(model.label, model.method, subsample=most_rows if len(dataset.target) > most_rows else 0)
    if not grid:
        return Final(replace(about, skipped="too_many_inputs"))
    scored = [run for run in runs.values() if run.scored]
    means = np.mean([run.losses for run in scored or runs.values()], axis=0).tolist()
    unfinished = np.any(
        [np.equal(run.statuses, Status.BUDGET_SPENT.value) for run in runs.values()], axis=0
    ).tolist()
    best = choose(means, unfinished)
    if best is None or any(run.choice is None for run in runs.values()):
        return Final(replace(about, skipped="diverged"))
    setting, split = grid[best], dataset.whole()
    (held_out,) = cross_validate(model, [setting], dataset, split, seed=0)
    choice, trained = refit(model, setting, held_out, dataset, split, seed=0)
    if choice is None:
        return Final(replace(about, skipped="diverged"))

    (member,) = choice.members
    without_solver = "closed form" if model.closed_form else ""
    about = replace(
        about,
        setting=_in_words(setting),
        at_edge=" and ".join(_axes_at_edge(setting, grid)),
        status=str(trained.status) if trained.fits else without_solver,
        iterations=max((fit.iterations for fit in trained.fits), default=np.nan),
        cut_short=bool(np.nanmin(means) < CLEARLY_BETTER * means[best]),
        linear=not model.baseline and is_linear(trained.predictor),
        loss_at_random=np.nan if dataset.times is None else _loss_at_random(model, member, dataset),
    )
    curve = []
    for place, one in enumerate(grid if model.axes and scored else []):
        *series, (axis, value) = one.items()
        curve.append(
            CurvePoint(
                axis=axis,
                value=value,
                series=_in_words(dict(series)),
                loss=means[place],
                unfinished=unfinished[place],
                chosen=place == best,
            )
        )
    history = trained.fits[0].history if trained.fits else None
    steps = zip(history.steps, history.objective, strict=True) if history else ()
    learning = _learning_curve(model, member, dataset, list(runs))
    return Final(about, choice, curve, learning, [SolverStep(step=n, objective=value) for n, value in steps])


def _axes_at_edge(setting: Setting, grid: Sequence[Setting]) -> list[str]:
    tried = {axis: list(dict.fromkeys(other[axis] for other in grid)) for axis in setting}
    return [
        axis for axis, values in tried.items() if len(values) > 2 and setting[axis] in (values[0], values[-1])
    ]


def _in_words(setting: Setting) -> str:
    return ", ".join(
        f"{axis} {np.format_float_positional(value, 6, fractional=False, trim='-')}"
        for axis, value in setting.items()
    )


def _mean_test_loss(model: Model, member: Member, dataset: Dataset, splits: Mapping[int, Split]) -> float:
    """Refits the member on each split's training rows. It is NaN if a fit diverges, or there is no split."""
    losses = []
    for seed, split in splits.items():
        refitted = retrained(model, member, dataset, split.training, seed)
        if refitted is None:
            return np.nan
        tested = predict([refitted], dataset.values[split.test], dataset.columns)
        losses.append(loss_of(dataset, dataset.target[split.test], tested, class_weights(dataset, split)))
    return float(np.mean(losses)) if losses else np.nan


def _loss_at_random(model: Model, member: Member, dataset: Dataset) -> float:
    """Returns what random splits would have claimed for a table that is split by time."""
    splits = {seed: dataset.random_split(seed, dataset.test_fraction) for seed in range(LEARNING_SPLITS)}
    scored = {seed: one for seed, one in splits.items() if can_be_scored(dataset, dataset.target[one.test])}
    return _mean_test_loss(model, member, dataset, scored)


def _learning_curve(model: Model, member: Member, dataset: Dataset, seeds: list[int]) -> list[LearningPoint]:
    """Uses the first few splits that can be scored, or the latest periods."""
    seeds = seeds if dataset.times is None else seeds[::-1]
    every = ((seed, dataset.split(seed)) for seed in seeds)
    scored = ((seed, one) for seed, one in every if can_be_scored(dataset, dataset.target[one.test]))
    splits, points = dict(islice(scored, LEARNING_SPLITS)), []
    for share in LEARNING_SHARES if splits else ():
        sizes = {seed: max(2, round(share * len(split.training))) for seed, split in splits.items()}
        smaller = {
            seed: replace(split, training=dataset.sample(split.training, sizes[seed], seed))
            for seed, split in splits.items()
        }
        loss = _mean_test_loss(model, member, dataset, smaller)
        points.append(LearningPoint(rows=fmean(sizes.values()), splits=len(splits), loss=loss))
    return points
