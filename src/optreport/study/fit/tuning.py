"""One model in one split: its setting is chosen on the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array
from optreport.solvers.fit import Status
from optreport.study.fit.member import Member, predict
from optreport.study.fit.training import HeldOut, can_be_scored, cross_validate, held_out_truth, train
from optreport.study.model import Model, Setting, Trained
from optreport.study.prepare.dataset import Dataset, Split
from optreport.validation.selection import first_best


@dataclass(frozen=True)
class Choice:
    """A model at its chosen setting, or an average of such, with its held-out and test predictions."""

    members: list[Member]
    cv_loss: float
    unfinished: bool
    held_out: Array
    tested: Array


@dataclass(frozen=True)
class Tuned:
    """One model in one split. Without a choice, no setting was admitted or all diverged."""

    losses: list[float]
    statuses: list[str]
    choice: Choice | None
    scored: bool  # false if the held-out rows cannot be scored, so that all losses are equal


def choose(losses: Sequence[float], unfinished: Sequence[bool]) -> int | None:
    """Returns the best of the candidates. One that spent its budget is taken only if there is no other."""
    best = first_best([np.nan if skip else loss for loss, skip in zip(losses, unfinished, strict=True)])
    return first_best(losses) if best is None else best


def grid_of(model: Model, dataset: Dataset) -> list[Setting]:
    rows, columns = dataset.values.shape
    return model.grid(dataset.inputs, rows, columns, dataset.classes if dataset.classes > 2 else 1)


def refit(
    model: Model, setting: Setting, held_out: HeldOut, dataset: Dataset, split: Split, seed: int
) -> tuple[Choice | None, Trained]:
    is_final = not len(split.test)
    preprocessor, (trained,) = train(model, [setting], dataset, split.training, seed, keep_history=is_final)
    member = Member(
        model.label, setting, preprocessor, trained.predictor, held_out.calibration, held_out.floor
    )
    if Status.DIVERGED in (trained.status, held_out.status):
        return None, trained
    tested = (
        held_out.predicted[:0] if is_final else predict([member], dataset.values[split.test], dataset.columns)
    )
    unfinished = held_out.status == Status.BUDGET_SPENT
    return Choice([member], held_out.loss, unfinished, held_out.predicted, tested), trained


def run_split(model: Model, dataset: Dataset, seed: int) -> Tuned:
    """Chooses a setting on the training rows, and applies that one setting to the test rows."""
    grid, split = grid_of(model, dataset), dataset.split(seed)
    results = cross_validate(model, grid, dataset, split, seed) if grid else []
    losses, statuses = [result.loss for result in results], [result.status for result in results]
    best = choose(losses, [status == Status.BUDGET_SPENT for status in statuses])
    choice = None if best is None else refit(model, grid[best], results[best], dataset, split, seed)[0]
    return Tuned(losses, statuses, choice, can_be_scored(dataset, held_out_truth(dataset, split)))
