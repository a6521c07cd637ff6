"""What a build writes before and after its jobs: it saves the published cells, and updates the lock file."""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from optreport.engine.kinds import KINDS, Experiment
from optreport.engine.plan.model import Ingredients, ProjectPlan, StepPlan
from optreport.engine.plan.survey import Survey, entries, receipt_path
from optreport.engine.rows import CellRows, Rows, rows_by_cell
from optreport.engine.store.digests import result_bytes, result_digest
from optreport.engine.store.lock_file import VERSION, Entry, Lock, grouped, write_lock
from optreport.engine.store.records import Facts, Outcome, Record
from optreport.engine.store.shelves import Journal, Shelf, Stored
from optreport.files import bytes_digest, write_atomically

REPLACED = Path("results/replaced")


def published_rows(
    files: Mapping[str, Path], axes: list[str], has_outcome: bool
) -> dict[str, CellRows] | None:
    """Gives the rows in an experiment's files, by cell and output. None if the files have other axes."""
    cells: dict[str, CellRows] = {}
    for output, path in files.items():
        if (by_cell := rows_by_cell(result_bytes(path), axes, has_outcome)) is None:
            return None
        for name, rows in by_cell.items():
            cells.setdefault(name, {})[output] = rows
    return cells


def adopt_published(survey: Survey, running: Collection[str]) -> None:
    """Copies published cells to the store, so that jobs find them there and no new result can lose them.

    They are there already, unless they came by git or the store was damaged. `running` names the steps that
    have a job to run.
    """
    project = survey.project
    staying = {
        step.name
        for step, state in survey.states.items()
        if step.kind.is_published and state.current and step.name not in running
    }
    for path in survey.unrecorded_files():  # these cannot be told apart into cells, and may have taken days
        shutil.copyfile(path, _replaced(path))
    for name in {*survey.lock.steps, *project.steps} - staying:
        for entry in reversed(entries(project.home, survey.lock, name)):
            if entry.kind in KINDS and entry.is_intact:
                _adopt(entry, project.store.shelf(name, entry.code))


def _replaced(path: Path) -> Path:
    REPLACED.mkdir(parents=True, exist_ok=True)
    return REPLACED / f"{path.stem}-{result_digest(path)[:8]}{path.suffix}"


def _adopt(entry: Entry, shelf: Shelf) -> None:
    kind, journal = KINDS[entry.kind], Journal(shelf)
    shelf.note_written(entry.written)
    files = {Path(file).stem: Path(file) for file in entry.files}
    rows = (published_rows(files, entry.axes, entry.has_outcome) if kind.joins_rows else None) or {}
    for name, key, facts in entry:
        result: dict[str, bytes] = {}
        if not kind.joins_rows:
            result = {Path(file).name: result_bytes(Path(file)) for file in entry.files}
        elif facts.outcome == Outcome.OK:
            result = Experiment.encode({output: rows.get(name, {}).get(output, Rows()) for output in files})
        alike = (stored for stored in shelf.standing(key) if stored.record.facts.reads == facts.reads)
        if not ((latest := next(alike, None)) and _holds(shelf, latest, facts, result)):
            journal.add(Record(key, facts), journal.put(result))


def _holds(shelf: Shelf, stored: Stored, facts: Facts, result: Mapping[str, bytes]) -> bool:
    """Tells whether a record has these facts and this result."""
    if stored.record.facts != facts or not result.keys() <= stored.record.contents.keys():
        return False
    if result and not shelf.is_whole(stored):
        return False
    return all(stored.record.contents[name].digest == bytes_digest(part) for name, part in result.items())


def withdraw(survey: Survey, forced: Collection[str]) -> None:
    """Makes the forced steps' cells missing, so that a stopped build cannot mix old ones with new."""
    project, steps = survey.project, _standing_entries(survey)
    for step in map(project.steps.__getitem__, forced):
        shelf, keys = project.store.shelf(step.name, step.code), set(survey.states[step].keys.values())
        journal = Journal(shelf)
        for key in sorted(keys):
            if shelf.standing(key):
                journal.add(Record(key, Facts(Outcome.WITHDRAWN)))
        if entry := steps.get(step.name):
            steps[step.name] = replace(entry, cells=grouped(cell for cell in entry if cell[1] not in keys))
    record(survey, replace(survey.lock, steps=steps, outdated=sorted({*survey.lock.outdated, *forced})))


def _standing_entries(survey: Survey) -> dict[str, Entry]:
    """An unfinished step keeps the entry of the files that it still has."""
    steps = {} if survey.is_done else dict(survey.lock.steps)
    for step, state in survey.states.items():
        if entry := state.current or next((e for e in survey.entries[step.name] if e.is_intact), None):
            steps[step.name] = entry
    return steps


def new_lock(survey: Survey, config: Mapping[str, Any], document: dict[str, Any]) -> Lock:
    """Describes the results as they stand."""
    project, steps = survey.project, _standing_entries(survey)
    if not survey.is_done:
        outdated = sorted(state.step.name for state in survey.states.values() if not state.is_done)
        return replace(survey.lock, outdated=outdated, steps=steps)
    return Lock(
        version=VERSION,
        config=json.loads(json.dumps(config, default=str)),
        libraries=project.libraries,
        sources=project.sources,
        steps=steps,
        document=document,
    )


def record(survey: Survey, lock: Lock) -> None:
    """Writes the lock file, which takes the place of the jobs' receipts."""
    project = survey.project
    if lock != survey.lock:
        write_lock(project.lock_file, lock)
    for name in project.steps:
        receipt_path(project.home, name).unlink(missing_ok=True)
    known = last_ingredients(project)
    current = {step.name: all_ingredients(step) for step, state in survey.states.items() if state.is_done}
    if known | current != known:
        write_atomically(project.home / "ingredients.json", json.dumps(known | current).encode())


def all_ingredients(step: StepPlan) -> Ingredients:
    parts: Iterable[Ingredients] = (*(value.ingredients for value in step.values.values()), step.ingredients)
    return {name: digest for part in parts for name, digest in part.items()}


def last_ingredients(project: ProjectPlan) -> dict[str, Ingredients]:
    """Those of each step's last results tell a dry run what has changed."""
    with suppress(OSError, ValueError):
        return json.loads((project.home / "ingredients.json").read_bytes())
    return {}
