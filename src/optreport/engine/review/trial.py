"""Computes chosen cells with the real jobs, into a store that is then thrown away."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from optreport.engine.axes import Cell
from optreport.engine.plan.keys import Holdings, Keys
from optreport.engine.plan.model import ProjectPlan, StepPlan, spell
from optreport.engine.plan.schedule import Schedule
from optreport.engine.plan.survey import StepState, received
from optreport.engine.project import Request
from optreport.engine.review.compare import Comparer
from optreport.engine.review.published import PublishedCell
from optreport.engine.run.publishing import stored_rows
from optreport.engine.run.reports import failure_summary
from optreport.engine.run.runner import run_jobs
from optreport.engine.run.worker import Workers
from optreport.engine.store.shelves import Shelf, Store, Stored
from optreport.errors import InputError
from optreport.paths import CACHE


@dataclass
class Trial:
    request: Request
    project: ProjectPlan  # with logs and markers apart from the build's
    workers: Workers
    cores: int
    scratch: Store
    datasets: Store  # where datasets are looked for, and where those that are missing are put

    def make_datasets(self, step: StepPlan, cells: Sequence[Cell]) -> None:
        """Makes those that these cells of a step receive."""
        self._run(datasets_for(step, cells), None)

    def compute(self, step: StepPlan, cells: Sequence[Cell]) -> tuple[Shelf, dict[Cell, Stored]]:
        """Raises InputError if any cell fails."""
        self._run(datasets_for(step, cells) | {step: list(cells)}, step)
        keys, holdings, found = Keys(Holdings(self.datasets).facts), Holdings(self.scratch), {}
        for cell in cells:
            if not ((key := keys.of(step, cell)) and (stored := holdings.stored(step, key))):
                raise InputError(f"an input of {step.name} changed meanwhile; run the command again")
            found[cell] = stored
        return holdings.shelf(step), found

    def check(
        self, step: StepPlan, cells: Mapping[Cell, PublishedCell], tolerance: float
    ) -> dict[Cell, Stored]:
        """Computes an experiment's cells again. Raises InputError with the first difference."""
        shelf, found = self.compute(step, list(cells))
        comparer = Comparer(tolerance, step.options.timed)
        for cell, stored in found.items():
            old = cells[cell]
            if difference := comparer.cells(
                old.rows, old.facts, stored_rows(shelf, stored), stored.record.facts
            ):
                raise InputError(f"at ({spell(step.labels(cell))}), {difference}" if cell else difference)
        return found

    def _run(self, wanted: Mapping[StepPlan, list[Cell]], tried: StepPlan | None) -> None:
        schedule = Schedule(self.request, self.project, self.cores)
        for step, cells in wanted.items():
            target = self.scratch if step is tried else self.datasets
            schedule.add(StepState(step, due=dict.fromkeys(cells)), stores=(self.datasets, target))
        if failure := failure_summary(run_jobs(schedule.jobs, self.workers, self.cores)):
            raise InputError(failure)


def datasets_for(step: StepPlan, cells: Sequence[Cell]) -> dict[StepPlan, list[Cell]]:
    """Gives the datasets' cells that these cells need, directly or not, each after those that it needs."""
    wanted = {step: dict.fromkeys(cells)}
    for receiver in (step, *reversed(step.upstream)):
        for dataset in receiver.datasets if receiver in wanted else ():
            wanted.setdefault(dataset, {}).update(
                dict.fromkeys(received(receiver, wanted[receiver], dataset))
            )
    return {dataset: list(wanted[dataset]) for dataset in step.upstream if dataset in wanted}


@contextmanager
def trial(
    request: Request, project: ProjectPlan, workers: Workers, cores: int, *, stores_datasets: bool
) -> Iterator[Trial]:
    """With `stores_datasets`, datasets come from the real store and go to it. Otherwise all are new."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="trial-", dir=CACHE) as name:
        folder = Path(os.path.relpath(name))
        scratch = Store(folder / "store", folder / "cells")
        apart = replace(
            project, home_pattern=str(folder / "steps"), logs_pattern=f"{project.logs_pattern}/.trials"
        )
        yield Trial(request, apart, workers, cores, scratch, project.store if stores_datasets else scratch)
