"""Looks up every cell of a project, among the published results and in the store. It writes nothing."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from optreport.engine.axes import Cell
from optreport.engine.plan.keys import Holdings, Keys
from optreport.engine.plan.model import ProjectPlan, StepPlan
from optreport.engine.store.digests import result_digest
from optreport.engine.store.lock_file import Entry, Lock, grouped, read_lock
from optreport.engine.store.records import Facts, Outcome
from optreport.engine.store.shelves import Shelf, refuse_other_versions
from optreport.errors import InputError
from optreport.files import MISSING, text_digest


@dataclass(eq=False)
class StepState:
    step: StepPlan
    keys: dict[Cell, str] = field(default_factory=dict)  # of the cells whose inputs are finished
    finished: dict[Cell, Facts] = field(default_factory=dict)
    due: dict[Cell, None] = field(default_factory=dict)  # a job must run these, or find them finished
    current: Entry | None = None  # if its published files are those of exactly these cells
    changed_reads: set[str] = field(default_factory=set)
    forced: bool = False

    @property
    def is_done(self) -> bool:
        return not self.due and self.current is not None


def layout(step: StepPlan, keys: Collection[str]) -> str:
    files = list(map(str, step.files.values()))
    return text_digest(repr([list(step.axes), files, step.options.allow_failures]) + "".join(keys))


def entry_for(step: StepPlan, shelf: Shelf, keys: dict[Cell, str], finished: dict[Cell, Facts]) -> Entry:
    """Describes the step's files, which must have been published from these cells."""
    return Entry(
        kind=step.kind.name,
        code=step.code,
        layout=layout(step, keys.values()),
        axes=list(step.axes),
        has_outcome=step.options.allow_failures,
        functions={f"{axis}={label}": v.digest for (axis, label), v in step.values.items() if v.is_function},
        files={str(path): result_digest(path) for path in step.files.values()},
        written=sorted(shelf.written()),
        cells=grouped((step.name_of(cell), keys[cell], facts) for cell, facts in finished.items()),
    )


def receipt_path(home: Path, step: str) -> Path:
    """A job leaves its step's entry here, until the end of the build moves it to the lock file."""
    return home / step / "published.json"


def entries(home: Path, lock: Lock, step: str) -> list[Entry]:
    """Gives what is on record about a step's published files, the latest first."""
    found = []
    with suppress(OSError, ValueError):
        found.append(msgspec.json.decode(receipt_path(home, step).read_bytes(), type=Entry))
    return [*found, lock.steps[step]] if step in lock.steps else found


class Survey:
    def __init__(self, project: ProjectPlan, forced: Collection[str] = ()) -> None:
        """The cells of the steps named in `forced` count as missing."""
        refuse_other_versions()
        self.project, self.lock = project, read_lock(project.lock_file)
        self.entries = {name: entries(project.home, self.lock, name) for name in project.steps}
        self.holdings = Holdings(project.store)
        self.states: dict[StepPlan, StepState] = {}
        self._finished: dict[str, Facts] = {}  # the datasets' cells, by key
        self._keys = Keys(lambda _, key: self._finished.get(key))
        for step in project.steps.values():
            self.states[step] = self._look_up(StepState(step, forced=step.name in forced))
        for state in reversed(self.states.values()):
            self._ask_for_datasets(state)

    def _look_up(self, state: StepState) -> StepState:
        step = state.step
        if all(self.states[needed].is_done for needed in step.tables.values()):
            for cell in step.cells:
                with suppress(InputError):  # from `match`; the job meets it again, and reports it
                    if key := self._keys.of(step, cell):
                        state.keys[cell] = key
        self.holdings.changed_reads.clear()
        if not state.forced:
            self._find_finished(state)
        if len(state.finished) < len(step.cells):
            state.changed_reads = set(self.holdings.changed_reads)
        state.due = dict.fromkeys(cell for cell in step.cells if cell not in state.finished)
        if not step.kind.is_published:
            self._finished |= {state.keys[cell]: facts for cell, facts in state.finished.items()}
            if not (state.due or state.current):
                state.current = entry_for(step, self.holdings.shelf(step), state.keys, state.finished)
        return state

    def _find_finished(self, state: StepState) -> None:
        step, published = state.step, dict[str, Facts]()
        wanted = layout(step, state.keys.values())
        for entry in self.entries[step.name]:
            if entry.code == step.code and entry.is_intact:
                good = [
                    group for group in entry.cells if self.holdings.accepts(step, group.facts, entry.written)
                ]
                own = {key: group.facts for group in good for key in group.keys.values()}
                if entry.layout == wanted and all(state.keys.get(cell) in own for cell in step.cells):
                    state.current, published = entry, own
                    break
                published = own | published
        for cell, key in state.keys.items():
            if facts := published.get(key) or self.holdings.facts(step, key):
                state.finished[cell] = facts

    def _ask_for_datasets(self, state: StepState) -> None:
        """A dataset whose value is not in the store is made again, but only for a cell that is due."""
        for dataset in state.step.datasets:
            giver = self.states[dataset]
            for cell in received(state.step, state.due, dataset):
                if cell not in giver.due and not self.holdings.stored(dataset, giver.keys[cell]):
                    giver.due[cell] = None

    @property
    def is_done(self) -> bool:
        return all(state.is_done for state in self.states.values())

    def failure(self, state: StepState, cell: Cell) -> str | None:
        """Gives the cause, if the last attempt at an unfinished cell failed."""
        history = self.holdings.shelf(state.step).history(state.keys.get(cell, ""))
        return (
            history[0].record.cause if history and history[0].record.facts.outcome == Outcome.FAILED else None
        )

    def edited_files(self) -> Iterator[str]:
        """Gives the published files that are not as any build left them."""
        for state in self.states.values():
            known = self.entries[state.step.name]
            for file in map(str, () if state.current else state.step.files.values()):
                recorded = [entry.files[file] for entry in known if file in entry.files]
                if recorded and result_digest(Path(file)) not in (*recorded, MISSING):
                    yield file

    def unrecorded_files(self) -> list[Path]:
        """Gives the experiments' files that have cells to run and no entry, as in a folder of version 0.1."""
        steps = [s.step for s in self.states.values() if s.step.kind.joins_rows and s.due and not s.finished]
        return [
            path for s in steps if not self.entries[s.name] for path in s.files.values() if path.is_file()
        ]

    def changed_reads(self) -> set[str]:
        """Gives what unfinished cells once read, and is now different."""
        return {entry for state in self.states.values() for entry in state.changed_reads}

    def damaged_files(self) -> list[Path]:
        return sorted(path for shelf in self.holdings.shelves.values() for path in shelf.damaged)


def received(step: StepPlan, cells: Collection[Cell], dataset: StepPlan) -> list[Cell]:
    """Gives the cells of a dataset that these cells of a step receive."""
    shared = [axis for axis in step.axes if axis in dataset.axes]
    places = [list(step.axes).index(axis) for axis in shared]
    distinct = dict.fromkeys(tuple(cell[place] for place in places) for cell in cells)
    return [cell for labels in distinct for cell in dataset.cells_for(dict(zip(shared, labels, strict=True)))]
