"""An experiment's cells as its CSV files have them, and the choice of a sample."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from optreport.csv_files import split_rows
from optreport.engine.axes import Cell
from optreport.engine.plan.bookkeeping import published_rows
from optreport.engine.plan.keys import has_its_files
from optreport.engine.plan.model import StepPlan
from optreport.engine.plan.survey import Survey, entries
from optreport.engine.rows import OUTCOME, CellRows
from optreport.engine.store.digests import result_bytes, result_digest
from optreport.engine.store.lock_file import Entry
from optreport.engine.store.records import Facts, Outcome
from optreport.errors import InputError
from optreport.files import MISSING, file_digest


@dataclass
class PublishedCell:
    rows: CellRows
    facts: Facts = field(default_factory=Facts)
    seconds: float = 0  # if the store remembers


def intact_entry(survey: Survey, name: str) -> Entry | None:
    """Gives the entry of a step's files, if there is one. Files that differ from it are refused."""
    known = entries(survey.project.home, survey.lock, name)
    if (entry := next((entry for entry in known if entry.is_intact), None)) or not known:
        return entry
    file = next(file for file, digest in known[0].files.items() if result_digest(Path(file)) != digest)
    raise InputError(
        f"{file} is missing"
        if result_digest(Path(file)) == MISSING
        else f"{file} was edited since it was computed"
    )


def published_cells(
    survey: Survey, step: StepPlan, old_name: str
) -> tuple[dict[str, PublishedCell], Entry | None]:
    """Gives the cells, by name, that were published when the step was called `old_name`."""
    entry, files = intact_entry(survey, old_name), dict(step.outputs)
    if old_name != step.name and step.name in files:
        files[step.name] = files[step.name].with_stem(old_name)
    for path in files.values():
        if not path.is_file() or (entry and str(path) not in entry.files):
            raise InputError(f"there is no {path} of an earlier build")
    if not entry:
        return _unrecorded_cells(survey, step, old_name, files), None
    rows = published_rows(files, entry.axes, entry.has_outcome) or {}
    shelf, cells = survey.project.store.shelf(old_name, entry.code), {}
    for name, key, facts in entry:
        if has_its_files(facts):
            seconds = max((stored.record.seconds for stored in shelf.history(key)), default=0)
            cells[name] = PublishedCell(rows.get(name, {}), facts, seconds)
    return cells, entry


def _unrecorded_cells(
    survey: Survey, step: StepPlan, old_name: str, files: Mapping[str, Path]
) -> dict[str, PublishedCell]:
    """Version 0.1 wrote no lock file, but its receipts still tell whether a file was edited."""
    for folder in (old_name, f"{old_name}_csv"):
        with suppress(OSError, json.JSONDecodeError, KeyError):
            digests = json.loads((survey.project.home / folder / "receipt.json").read_bytes())["published"]
            for path in files.values():
                if digests[str(path)] != file_digest(path):
                    raise InputError(f"{path} was edited since it was computed")
    columns, _ = split_rows(result_bytes(next(iter(files.values()))))
    has_outcome = step.options.allow_failures and columns[len(step.axes) :][:1] == [OUTCOME]
    rows = published_rows(files, list(step.axes), has_outcome) or {}
    # Without its entry, a failure cannot be carried: its row does not say how long it was given.
    return {
        name: PublishedCell(own)
        for name, own in rows.items()
        if not has_outcome or any(line.strip(",\n") for part in own.values() for line in part.lines)
    }


def sample(
    cells: Mapping[Cell, PublishedCell], size: int, required: Collection[tuple[int, object]] = ()
) -> list[Cell]:
    """Chooses cells that cover as many labels as they can, and are otherwise the cheapest.

    `required` has pairs of an axis's place and a label. They are covered even if that takes more than `size`.
    """
    waiting = sorted(cells, key=lambda cell: (cells[cell].facts.outcome != Outcome.OK, cells[cell].seconds))
    if size >= len(waiting):
        return waiting
    uncovered: set[tuple[int, object]] = {pair for cell in waiting for pair in enumerate(cell)}
    owed = uncovered.intersection(required)
    chosen: list[Cell] = []

    def gain(cell: Sequence[object]) -> tuple[int, int]:
        return len(owed.intersection(enumerate(cell))), len(uncovered.intersection(enumerate(cell)))

    while owed or len(chosen) < size:
        chosen.append(best := max(waiting, key=gain) if uncovered else waiting[0])
        waiting.remove(best)
        owed -= set(enumerate(best))
        uncovered -= set(enumerate(best))
    return chosen
