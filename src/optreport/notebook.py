"""Internal: `optreport.load`, which gives results to a notebook."""

import pickle
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import chdir, closing
from os import PathLike
from pathlib import Path
from typing import Any

from optreport.csv_files import read_csv
from optreport.documents.build import make_plan, unfinished_build
from optreport.engine.kinds import KINDS, VALUE
from optreport.engine.plan.keys import Holdings
from optreport.engine.plan.model import Plan, ProjectPlan, StepPlan, label_for
from optreport.engine.plan.survey import Survey
from optreport.engine.review.trial import trial
from optreport.engine.run.publishing import join_rows
from optreport.engine.run.worker import Workers
from optreport.engine.store.lock_file import LOCK_FILE, read_lock
from optreport.errors import InputError, suggestion
from optreport.last_build import last_requests


def load(step: str | Callable[..., Any], /, folder: str | PathLike[str] = ".", **labels: Any) -> Any:
    """Gives an experiment's finished rows, a table, a finding, or a dataset's value.

    These are the results of the last build, or of the one that is running, as far as it has come.

    Args:
        step: The step's name, or its function.
        folder: The paper's folder.
        **labels: Only the rows or cells with these labels. A dataset gives its value if they name one cell,
            and otherwise a dict by the labels of its other axes.

    Example:
        rows = optreport.load("race", "my-paper", method="adam")
        problem = optreport.load("problem", "my-paper", seed=3)
    """
    name, typed_in = str(getattr(step, "__name__", step)), Path.cwd()
    if not Path(folder).is_dir():
        raise InputError(f"there is no folder {folder}")
    with chdir(folder), closing(Workers(saves_reports=False)) as workers:
        if unfinished := unfinished_build():
            plan = unfinished[0].steps
        elif (value := _published(name)) is not None:
            return _chosen_rows(value, name, labels)
        else:
            plan = make_plan(last_requests(typed_in)[0], workers).steps
        project, found = plan.step(name)
        if not found.kind.is_published:
            return _datasets(plan, project, found, labels, workers)
        if not found.kind.can_be_received:
            raise InputError(f"{name} is a {found.kind.name}; its file is {found.outputs[name]}")
        if name not in found.outputs:
            raise InputError(f"{name} has several outputs{suggestion('', found.outputs)}")
        survey = Survey(project)
        if survey.states[found].is_done:
            return _chosen_rows(found.kind.read(found.outputs[name]), name, labels)
        if not found.kind.joins_rows:
            raise InputError(f"{name} has not been made yet; `optreport status` says what it waits for")
        return _finished_rows(survey, found, name, labels)


def _published(name: str) -> Any:
    """Reads a finished paper's result without its code, whose libraries may not be installed."""
    lock = read_lock(Path(LOCK_FILE))
    for entry in lock.steps.values():
        for path in map(Path, entry.files):
            if path.stem == name and entry.kind in KINDS and KINDS[entry.kind].can_be_received:
                return KINDS[entry.kind].read(path) if entry.is_intact else None
    # Version 0.1 wrote no lock file.
    path = Path("results/tables", f"{name}.csv")
    return read_csv(path) if not lock.steps and name.isidentifier() and path.is_file() else None


def _chosen_rows(table: Any, name: str, labels: Mapping[str, Any]) -> Any:
    import pandas as pd

    for column, given in labels.items():
        if column not in (columns := getattr(table, "columns", ())):
            raise InputError(f"{name} has no column {column}{suggestion(column, columns)}")
        known = [None if pd.isna(value) else value for value in table[column].drop_duplicates().tolist()]
        label = label_for(given, known, f"{name}.{column}")
        chosen = table[column].isna() if label is None else table[column].isin([label])
        table = table[chosen].reset_index(drop=True)
    return table


def _finished_rows(survey: Survey, step: StepPlan, output: str, labels: Mapping[str, Any]) -> Any:
    keys, holdings = survey.states[step].keys, survey.holdings
    cells = {c: s for c in step.chosen_cells(labels) if c in keys and (s := holdings.stored(step, keys[c]))}
    with tempfile.TemporaryDirectory() as scratch:
        join_rows(step, holdings.shelf(step), cells, {output: Path(scratch, "rows.csv")})
        return read_csv(Path(scratch, "rows.csv"))


def _datasets(
    plan: Plan, project: ProjectPlan, step: StepPlan, labels: Mapping[str, Any], workers: Workers
) -> Any:
    """One that is not in the store, as in a fresh clone, is made for this call alone."""
    cells, survey, holdings = step.chosen_cells(labels), Survey(project), Holdings(project.store)
    keys = survey.states[step].keys
    stored = {cell: found for cell in cells if cell in keys and (found := holdings.stored(step, keys[cell]))}
    pickles = {cell: holdings.shelf(step).read(found, VALUE) for cell, found in stored.items()}
    if missing := [cell for cell in cells if cell not in stored]:
        if waiting := [s.name for s in step.upstream if s.kind.is_published and not survey.states[s].is_done]:
            raise InputError(f"{step.name} needs {waiting[0]}, which has not been made yet")
        with trial(plan.request, project, workers, cores=1, stores_datasets=False) as attempt:
            shelf, made = attempt.compute(step, missing)
            pickles |= {cell: shelf.read(found, VALUE) for cell, found in made.items()}
    sys.path.insert(0, here := str(Path.cwd()))  # a value may be of a class in the paper's own modules
    try:
        values = {cell: pickle.loads(pickles.pop(cell)) for cell in cells}
    finally:
        sys.path.remove(here)
    if not (free := [place for place, axis in enumerate(step.axes) if axis not in labels]):
        return values[cells[0]]
    return {tuple(c[p] for p in free) if len(free) > 1 else c[free[0]]: value for c, value in values.items()}
