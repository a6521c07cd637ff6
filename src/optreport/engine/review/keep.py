"""`optreport keep`: carries cells over an edit that should not change them, after checking a sample."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from optreport.engine.axes import Cell
from optreport.engine.fingerprint.entries import current_digest
from optreport.engine.kinds import Experiment
from optreport.engine.plan.bookkeeping import adopt_published
from optreport.engine.plan.keys import Holdings, Keys
from optreport.engine.plan.model import ProjectPlan, StepPlan
from optreport.engine.plan.schedule import Schedule
from optreport.engine.plan.survey import Survey
from optreport.engine.review.published import PublishedCell, published_cells, sample
from optreport.engine.review.trial import Trial, datasets_for
from optreport.engine.rows import Rows
from optreport.engine.run.reports import failure_summary
from optreport.engine.run.runner import run_jobs
from optreport.engine.store.lock_file import Entry
from optreport.engine.store.records import Facts, Outcome, Record
from optreport.engine.store.shelves import Journal, Stored
from optreport.errors import InputError
from optreport.wording import counted


@dataclass
class Keeper:
    project: ProjectPlan
    trial: Trial
    size: int  # of the sample; 0 checks nothing
    tolerance: float
    say: Callable[[str], None]
    old_names: Mapping[str, str] = field(default_factory=dict)  # of renamed steps, by their new ones

    def keep(self, chosen: Collection[StepPlan]) -> list[str]:
        """Gives the steps that could not be kept. A dataset stands for the experiments that receive it."""
        adopt_published(Survey(self.project), running=())
        refused: list[StepPlan] = []
        for step in self.project.steps.values():
            if step.kind.joins_rows and any(s in chosen for s in (step, *datasets_for(step, []))):
                try:
                    if earlier := [s.name for s in step.upstream if s in refused]:
                        raise InputError(f"it comes after {earlier[0]}")
                    self._keep_step(step)
                except InputError as cause:
                    refused.append(step)
                    self.say(f"{step.name} is NOT kept: {cause}")
        return [step.name for step in refused]

    def _keep_step(self, step: StepPlan) -> None:
        survey = self._published(step.upstream)
        state, old_name = survey.states[step], self.old_names.get(step.name, step.name)
        if not state.due:
            return self.say(f"{step.name}: no cell is out of date")
        if old_name == step.name and not (
            survey.entries[step.name] or all(path.exists() for path in step.files.values())
        ):
            return self.say(
                f"{step.name}: there are no earlier rows. If it was renamed, write OLD={step.name}"
            )
        if waiting := [s.name for s in step.upstream if s.kind.is_published and not survey.states[s].is_done]:
            raise InputError(f"it needs {waiting[0]}, which has cells to run; keep or build that first")
        published, entry = published_cells(survey, step, old_name)
        cells = {cell: published[name] for cell in state.due if (name := step.name_of(cell)) in published}
        if not cells:
            return self.say(f"{step.name}: its {counted(len(state.due), 'cell')} to run have no earlier rows")

        chosen = sample(cells, self.size, _changed_functions(step, entry)) if self.size else []
        checked = (
            self.trial.check(step, {cell: cells[cell] for cell in chosen}, self.tolerance) if chosen else {}
        )
        for dataset, own in datasets_for(step, list(cells)).items():
            self._carry_datasets(survey, dataset, own)
        self._carry(step, cells, checked, entry)
        self._published([step])
        new = (
            f"; {len(state.due) - len(cells):,} new ones are left to run"
            if len(state.due) > len(cells)
            else ""
        )
        times = (
            f"; its times ({', '.join(step.options.timed)}) were carried over" if step.options.timed else ""
        )
        kept = f"kept {counted(len(cells), 'cell')}, {len(checked):,} of them checked"
        return self.say(f"{step.name}: {kept}{times}{new}")

    def _published(self, steps: Collection[StepPlan]) -> Survey:
        """Publishes those of the steps that need no experiment's cell to run, and surveys the result."""
        survey = Survey(self.project)
        for step in steps:
            state = survey.states[step]
            is_ready = all(survey.states[s].is_done for s in step.upstream if s.kind.is_published)
            if (
                step.kind.is_published
                and is_ready
                and not state.is_done
                and not (step.kind.joins_rows and state.due)
            ):
                self.trial.make_datasets(step, list(state.due))
                (schedule := Schedule(self.trial.request, self.project, cores=1)).add(state)
                if failure := failure_summary(run_jobs(schedule.jobs, self.trial.workers)):
                    raise InputError(failure)
                survey = Survey(self.project)
        return survey

    def _carry_datasets(self, survey: Survey, dataset: StepPlan, cells: list[Cell]) -> None:
        """Records a dataset's cells without their values, which is enough for their receivers' keys."""
        holdings = Holdings(self.project.store)
        keys, entry = (
            Keys(holdings.facts),
            survey.lock.steps.get(self.old_names.get(dataset.name, dataset.name)),
        )
        old = {name: facts for name, _, facts in entry} if entry else {}
        known = {cell: key for cell in cells if (key := keys.of(dataset, cell))}
        made = {cell: facts for cell, key in known.items() if (facts := holdings.facts(dataset, key))}
        pairs = [(old.get(dataset.name_of(cell), Facts()), facts) for cell, facts in made.items()]
        reads, journal = _Reads(dataset, pairs), Journal(holdings.shelf(dataset))
        for cell in (cell for cell in known if cell not in made):
            journal.add(Record(known[cell], Facts(reads=reads.of(old.get(dataset.name_of(cell), Facts())))))

    def _carry(
        self,
        step: StepPlan,
        cells: Mapping[Cell, PublishedCell],
        checked: Mapping[Cell, Stored],
        entry: Entry | None,
    ) -> None:
        """Even a checked cell keeps its old rows, so that nothing after it changes."""
        holdings = Holdings(self.project.store)
        keys, shelf = Keys(holdings.facts), holdings.shelf(step)
        shelf.note_written(
            [*self.trial.scratch.shelf(step.name, step.code).written(), *(entry.written if entry else ())]
        )
        reads = _Reads(step, [(cells[cell].facts, stored.record.facts) for cell, stored in checked.items()])
        note = f"kept; {len(checked):,} of {counted(len(cells), 'cell')} checked"
        is_exact, journal = not (self.tolerance or step.options.timed), Journal(shelf)
        for cell, old in cells.items():
            facts = replace(
                old.facts, reads=reads.of(old.facts), kept="" if is_exact and cell in checked else note
            )
            rows = {output: old.rows.get(output, Rows()) for output in step.outputs}
            if key := keys.of(step, cell):
                result = Experiment.encode(rows) if facts.outcome == Outcome.OK else {}
                journal.add(Record(key, facts, seconds=old.seconds), journal.put(result))


class _Reads:
    """A carried cell depends on what it once read, and on whatever else the checked cells now read."""

    def __init__(self, step: StepPlan, checked: Iterable[tuple[Facts, Facts]]) -> None:
        added = [new.reads.keys() - old.reads.keys() for old, new in checked]
        self._added = set().union(*added) if added else set(step.named_files)
        self._digests: dict[str, str] = {}

    def of(self, old: Facts) -> dict[str, str]:
        entries = sorted({*old.reads, *self._added})
        self._digests |= {entry: current_digest(entry) for entry in entries if entry not in self._digests}
        return {entry: self._digests[entry] for entry in entries}


def _changed_functions(step: StepPlan, entry: Entry | None) -> list[tuple[int, object]]:
    old = entry.functions if entry else {}
    return [
        (list(step.axes).index(axis), label)
        for (axis, label), value in step.values.items()
        if value.is_function and old.get(f"{axis}={label}") != value.digest
    ]
