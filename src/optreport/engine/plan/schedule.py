"""Shares the cells that are due among jobs. How they are shared has no bearing on keys or on the store."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from optreport.csv_files import Cell as Label
from optreport.engine.axes import Cell
from optreport.engine.plan.jobs import Job, Rule
from optreport.engine.plan.model import ProjectPlan, StepPlan
from optreport.engine.plan.survey import StepState, Survey, received
from optreport.engine.project import Request
from optreport.engine.run.tasks import StepTask
from optreport.engine.store.shelves import Store
from optreport.files import text_digest

# Snakemake spends some hundredths of a second on a job, and a cluster far more.
MOST_JOBS, MOST_JOBS_ON_REQUEST = 32, 1024
_WORTH_A_JOB = 0.2  # seconds


def plain_rule(project: ProjectPlan, name: str, outputs: Sequence[str] = ()) -> Rule:
    """Gives a rule with one job."""
    marker, log = f"{project.home_pattern}/{name}/done", f"{project.logs_pattern}/{name}.log"
    return Rule(project.rule_name(name), marker, log, list(outputs))


def wildcards_of(project: ProjectPlan) -> dict[str, str]:
    return {"scope": project.scope} if project.scope else {}


def step_rules(project: ProjectPlan, step: StepPlan) -> list[Rule]:
    """Gives the step's own rule, and the one that joins its rows if several jobs compute them."""
    options, rule = step.options, plain_rule(project, step.name, step.patterns)
    if options.memory_mb:
        rule.resources["mem_mb"] = math.ceil(options.memory_mb)
    if options.minutes:
        rule.resources["runtime"] = math.ceil(options.minutes)
    if options.threads > 1:  # Snakemake would cut its threads down to the profile's cores
        rule.resources["cpus_per_task"] = options.threads
    rule.threads, rule.local = options.threads, not (step.kind.has_axes or rule.resources)
    if not step.axes:
        return [rule]
    rule.marker = f"{project.home_pattern}/{step.name}/{{batch}}.done"
    rule.log, rule.outputs = f"{project.logs_pattern}/{step.name}/{{batch}}.log", []
    return [rule, plain_rule(project, f"{step.name}_csv", step.patterns)] if step.kind.joins_rows else [rule]


def refuse_taken_names(projects: Collection[ProjectPlan], taken: Collection[str]) -> None:
    """`taken` has the names of the rules and results that are no step's."""
    steps = [(project, step) for project in projects for step in project.steps.values()]
    ours = {*taken, *(rule.name for project, step in steps for rule in step_rules(project, step)[1:])}
    first: dict[str, StepPlan] = {}
    for project, step in steps:
        if (name := project.rule_name(step.name)) in ours or not name.isidentifier():
            raise step.fault(f"a step cannot be called {name}, which the workflow uses itself")
        if (other := first.setdefault(name.casefold(), step)).place != step.place:
            raise step.fault(f"{name} differs from {other.name} only in case")


class Schedule:
    """The jobs of one project, each after those that it needs.

    A rule with published files has its job even if that is not due, since Snakemake may be asked for them.
    """

    def __init__(self, request: Request, project: ProjectPlan, cores: int) -> None:
        self.jobs: list[Job] = []
        self._request, self._project, self._cores = request, project, cores
        self._computing: dict[StepPlan, dict[Cell, Job]] = {}
        self._publishing: dict[StepPlan, Job] = {}
        self._has_timed_steps = any(step.options.timed for step in project.steps.values())

    def add_due(self, survey: Survey) -> "Schedule":
        for state in survey.states.values():
            self.add(state)
        return self

    def add(self, state: StepState, stores: tuple[Store, Store] | None = None) -> None:
        """Adds the jobs for a step's due cells, and the one that publishes it.

        A trial gives `stores`: one to take datasets from, and one for the cells. It publishes nothing.
        """
        step, project, due = state.step, self._project, list(state.due)
        rules = step_rules(project, step)
        source, target = stores or (project.store, project.store)
        task = StepTask(
            request=self._request,
            project=project.name,
            step=step.name,
            signature=step.signature,
            source=source,
            target=target,
            forced=state.forced,
            has_results=bool(state.finished or stores),
            shares_machine=self._has_timed_steps,
        )
        self._computing[step], computing = {}, []
        for batch, (cells, blocks) in self._batches(step, due).items() if step.axes and due else ():
            job = self._add_job(rules[0], step, replace(task, cells=cells), self._needs(step, cells), batch)
            if step.options.minutes:
                job.resources["runtime"] = math.ceil(step.options.minutes * max(1, blocks))
            self._computing[step] |= dict.fromkeys(cells, job)
            computing.append(job)
        if not step.axes:
            job = self._add_job(
                rules[0], step, replace(task, cells=[()], publishes=not stores), self._needs(step, due)
            )
            self._computing[step] = dict.fromkeys(due, job)
        elif step.kind.is_published and not stores:
            job = self._add_job(rules[1], step, replace(task, publishes=True), computing)
        else:
            return
        job.is_due = bool(due) or (step.kind.is_published and not state.current)
        self._publishing[step] = job

    def _add_job(self, rule: Rule, step: StepPlan, task: StepTask, needs: list[Job], batch: str = "") -> Job:
        wildcards = wildcards_of(self._project) | ({"batch": batch} if batch else {})
        job = Job(rule, self._project.name, step.name, wildcards, task, needs=needs)
        job.resources = dict(rule.resources)
        self.jobs.append(job)
        return job

    def _needs(self, step: StepPlan, cells: Collection[Cell]) -> list[Job]:
        jobs = [self._publishing[needed] for needed in step.tables.values() if needed in self._publishing]
        for dataset in step.datasets:
            makers = self._computing.get(dataset, {})
            jobs += [makers[cell] for cell in received(step, cells, dataset) if cell in makers]
        return [job for job in dict.fromkeys(jobs) if job.is_due]

    def _batches(self, step: StepPlan, due: list[Cell]) -> dict[str, tuple[list[Cell], float]]:
        """Gives each job's name, its cells, and how many times `minutes` they may take."""
        options = step.options
        default_split = ["seed"] if "seed" in step.axes else list(step.axes)[:1]
        split = default_split if options.split is None else options.split
        places = [list(step.axes).index(axis) for axis in split]
        slices: dict[Cell, list[Cell]] = {}
        for cell in due:
            slices.setdefault(tuple(cell[place] for place in places), []).append(cell)

        is_default = options.split is None and options.block is None
        block, most = options.block or 1, MOST_JOBS if is_default else MOST_JOBS_ON_REQUEST
        size = block * math.ceil(len(slices) / block / most)
        parts = self._parts(step, len(slices), len(due)) if options.split is None and size == 1 else 1
        batches, labels = {}, list(slices)
        for group in (labels[start : start + size] for start in range(0, len(labels), size)):
            name = ("from_" if size > 1 else "") + _file_name(dict(zip(split, group[0], strict=True)))
            cells = [cell for one in group for cell in slices[one]]
            count = min(parts, len(cells))
            for part in range(count):
                batches[name if count == 1 else f"{name}-part_{part + 1}"] = (
                    cells[part::count],
                    len(group) / block,
                )
        return batches

    def _parts(self, step: StepPlan, slices: int, cells: int) -> int:
        """Few slices are cut into parts, so that slow cells use all cores."""
        wanted = min(MOST_JOBS, 2 * self._cores)
        if self._cores == 1 or slices >= wanted or cells == slices or step.options.timed:
            return 1
        if (seconds := self._project.store.typical_seconds(step.name, step.code)) is not None:
            wanted = min(wanted, math.ceil(cells * seconds / _WORTH_A_JOB))
        return max(1, math.ceil(wanted / slices))


def _file_name(labels: Mapping[str, Label]) -> str:
    """Gives a safe name, which is readable where the labels allow."""
    text = "-".join(f"{name}_{label}" for name, label in labels.items()) or "all"
    if text.isascii() and len(text) < 80 and all(type(label) is int for label in labels.values()):
        return text
    return f"{re.sub('[^A-Za-z0-9_-]+', '_', text)[:60]}-{text_digest(repr(labels))[:8]}"
