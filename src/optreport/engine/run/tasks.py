"""The job of a step: it computes some of its cells, publishes its files, or both."""

import fcntl
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar

from optreport.engine.axes import Cell
from optreport.engine.graph import Node
from optreport.engine.plan.keys import Holdings, Keys
from optreport.engine.plan.model import ProjectPlan, StepPlan
from optreport.engine.plan.planner import load
from optreport.engine.project import Request
from optreport.engine.run.arguments import Arguments
from optreport.engine.run.batch import Batch
from optreport.engine.run.cell import CellRunner
from optreport.engine.run.publishing import publish
from optreport.engine.run.reports import Report
from optreport.engine.run.worker import STEPS, thread_limits
from optreport.engine.store.shelves import Store
from optreport.errors import InputError
from optreport.files import text_digest
from optreport.paths import INTERNAL


@dataclass(frozen=True)
class StepTask:
    worker: ClassVar[str] = STEPS

    request: Request
    project: str
    step: str
    signature: str
    source: Store  # of its datasets
    target: Store  # of its own cells. `keep` and `verify` give it one that they throw away.
    cells: Sequence[Cell] = ()
    publishes: bool = False
    forced: bool = False
    has_results: bool = False  # some of the step's cells are finished
    shares_machine: bool = False  # with the cells of a timed step

    def _loaded(self) -> tuple[ProjectPlan, StepPlan, Node]:
        loaded = load(self.request)
        project = loaded.plan.projects[self.project]
        if self.step not in project.steps or project.steps[self.step].signature != self.signature:
            raise InputError(
                f"the code, settings or files of {self.step} changed after the build was planned; "
                "run the command again"
            )
        return project, project.steps[self.step], loaded.nodes[self.project][self.step]

    def prepare(self) -> None:
        _, step, node = self._loaded()
        if not self.cells:
            return
        if step.tables or not step.kind.has_axes:
            _preload("pandas")
        if step.kind.draws:
            _preload_figures()
        for dependencies in node.all_dependencies:
            for module in sorted(dependencies.lazy_imports):
                _preload(module)
            if "numba" in dependencies.libraries:
                _preload_numba()

    def run(self, report: Report, isolated: bool) -> None:
        project, step, node = self._loaded()
        sources = Holdings(self.source)
        keys = Keys(sources.facts)
        if self.cells:
            report.counts_cells = step.kind.has_axes
            with _turn_on_machine(alone=bool(step.options.timed)) if self.shares_machine else nullcontext():
                self._compute(node, step, sources, keys, report, isolated)
        is_whole = not (report.failures or report.untried or report.blocked)
        # Whoever receives a dataset can still go on with its other cells.
        report.holds_back = step.kind.is_published and not is_whole
        if self.publishes and is_whole and step.kind.is_published:
            self._publish(project, step, keys)

    def _compute(
        self, node: Node, step: StepPlan, sources: Holdings, keys: Keys, report: Report, isolated: bool
    ) -> None:
        known = {cell: key for cell in self.cells if (key := keys.of(step, cell))}
        holdings = Holdings(self.target)
        holdings.shelf(step, only=known.values())
        missing = {cell: key for cell, key in known.items() if not holdings.stored(step, key) or self.forced}
        arguments = Arguments(node, step, sources, keys)
        ready = {cell: key for cell, key in missing.items() if arguments.are_ready(cell)}
        report.reused = len(known) - len(missing)
        report.blocked = len(self.cells) - report.reused - len(ready)
        if ready:
            arguments.read_tables()
            if isolated and step.options.threads > 1:
                allow_threads(step.options.threads)
            runner = CellRunner(node, step, arguments, holdings)
            Batch(node, step, runner, report, self.has_results or bool(report.reused)).compute(
                ready, isolated
            )

    def _publish(self, project: ProjectPlan, step: StepPlan, keys: Keys) -> None:
        holdings, cells = Holdings(self.target), {}
        for cell in step.cells:
            key = keys.of(step, cell)
            if not (key and (stored := holdings.stored(step, key))):
                raise InputError(f"the inputs of {step.name} changed during the build; run the command again")
            cells[cell] = stored
        publish(project, step, holdings.shelf(step), cells)


@contextmanager
def _turn_on_machine(alone: bool) -> Iterator[None]:
    """Timed cells wait until no other cell runs on this machine, and then keep the others waiting."""
    path = Path(INTERNAL, "machines", text_digest(socket.gethostname()))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield


def allow_threads(threads: int) -> None:
    """The worker loads the code with one thread, since OpenMP's threads would not survive its forks."""
    from threadpoolctl import threadpool_limits

    os.environ.update(thread_limits(threads))
    threadpool_limits(threads)


def preload_common_libraries() -> None:
    """Loads what nearly every build needs, in a worker that waits for the next one."""
    for module in ("numpy.random", "pandas", "scipy.special"):
        _preload(module)
    _preload_figures()


@cache
def _preload(module: str) -> None:
    with suppress(Exception):  # the cell meets the fault itself, and says where
        import_module(module)


@cache
def _preload_figures() -> None:
    from optreport.plotting import warm_up

    warm_up()


@cache
def _preload_numba() -> None:
    """Its first call of a compiled function loads its tables of operations, even when that is cached."""
    with suppress(Exception):
        import_module("numba.core.registry").cpu_target.target_context.refresh()
