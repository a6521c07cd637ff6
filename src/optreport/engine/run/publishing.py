"""Writes a step's files under results/ from its cells in the store."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import msgspec

from optreport.csv_files import header, line
from optreport.engine.axes import Cell
from optreport.engine.kinds import VALUE, Experiment
from optreport.engine.plan.model import ProjectPlan, StepPlan, spell
from optreport.engine.plan.survey import entry_for, receipt_path
from optreport.engine.rows import MOST_ROWS, OUTCOME, CellRows, key_difference, lines_in_order
from optreport.engine.store.records import Outcome
from optreport.engine.store.shelves import Shelf, Stored
from optreport.files import atomically, write_atomically


class RowCheck:
    """Sees that an experiment's rows have the same keys in all cells, and are not too many."""

    def __init__(self, step: StepPlan) -> None:
        self._step, self._count = step, 0
        self._first: dict[str, tuple[Cell, list[str]]] = {}

    def add(self, cell: Cell, shape: Mapping[str, tuple[list[str], int]]) -> None:
        step = self._step
        for name, (columns, count) in shape.items():
            if count:
                other, wanted = self._first.setdefault(name, (cell, columns))
                if columns != wanted and (difference := key_difference(columns, wanted)):
                    raise step.fault(
                        f"the rows of {step.name} ({spell(step.labels(cell))}) have {difference}, "
                        f"unlike those of ({spell(step.labels(other))})"
                    )
            self._count += count
        if self._count > MOST_ROWS:
            raise step.fault(f"{step.name} has more rows than the limit of {MOST_ROWS:,}")


def publish(project: ProjectPlan, step: StepPlan, shelf: Shelf, cells: Mapping[Cell, Stored]) -> None:
    if step.kind.joins_rows:
        join_rows(step, shelf, cells, step.outputs)
    else:
        for name, path in step.files.items():
            with shelf.open(cells[()], name) as content, atomically(path) as file:
                shutil.copyfileobj(content, file)
    records = {cell: stored.record for cell, stored in cells.items()}
    entry = entry_for(
        step, shelf, {c: r.key for c, r in records.items()}, {c: r.facts for c, r in records.items()}
    )
    write_atomically(receipt_path(project.home, step.name), msgspec.json.encode(entry))


def stored_rows(shelf: Shelf, stored: Stored) -> CellRows:
    """A failure that counts as a result has none."""
    return Experiment.decode(shelf.read(stored, VALUE)) if stored.record.contents else {}


def join_rows(step: StepPlan, shelf: Shelf, cells: Mapping[Cell, Stored], paths: Mapping[str, Path]) -> None:
    """Writes the cells' rows after their labels, a cell at a time."""
    columns, check = _own_columns(step, shelf, cells), RowCheck(step)
    has_outcome = step.options.allow_failures
    leading = [*step.axes, OUTCOME] if has_outcome else list(step.axes)
    with ExitStack() as stack:
        files = {name: stack.enter_context(atomically(path)) for name, path in paths.items()}
        for name, file in files.items():
            file.write(header(leading + columns[name]).encode())
        for cell, stored in cells.items():
            outcome, rows = stored.record.facts.outcome, stored_rows(shelf, stored)
            check.add(cell, {name: (part.columns, len(part.lines)) for name, part in rows.items()})
            labels = [*cell, outcome.value] if has_outcome else list(cell)
            for name, file in files.items():
                if outcome != Outcome.OK:
                    file.write(line([*labels, *(None for _ in columns[name])]).encode())
                elif rows[name].lines:
                    start = line(labels).removesuffix("\n") + ("," if labels and columns[name] else "")
                    file.write(
                        "".join(start + own for own in lines_in_order(rows[name], columns[name])).encode()
                    )


def _own_columns(step: StepPlan, shelf: Shelf, cells: Mapping[Cell, Stored]) -> dict[str, list[str]]:
    """Gives each output the columns of its first row, or else those of an empty frame."""
    columns: dict[str, list[str]] = {name: [] for name in step.outputs}
    unknown = set(columns)
    for stored in cells.values():
        for name, rows in stored_rows(shelf, stored).items():
            if name in unknown:
                columns[name] = rows.columns if rows.lines else rows.columns or columns[name]
                unknown -= {name} if rows.lines else set()
        if not unknown:
            break
    return columns
