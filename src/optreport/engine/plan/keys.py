"""A cell's key, and whether a record under that key still holds. This alone defines "out of date"."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path

from optreport.csv_files import Cell as Label
from optreport.csv_files import fields, header, parse_field, split_rows
from optreport.engine.axes import Cell
from optreport.engine.fingerprint.entries import current_digest
from optreport.engine.plan.model import StepPlan, spell
from optreport.engine.rows import cell_name
from optreport.engine.store.digests import result_bytes, result_digest
from optreport.engine.store.records import Facts, Outcome
from optreport.engine.store.shelves import Shelf, Store, Stored
from optreport.errors import suggestion
from optreport.files import bytes_digest, text_digest


def identity(key: str, facts: Facts) -> str:
    """Gives what stands for a finished dataset in the keys of the cells that receive it."""
    return facts.identity or (text_digest(repr([key, sorted(facts.reads.items())])) if facts.reads else key)


class Holdings:
    """Finds finished cells in a store. It remembers what it has read, so it serves one survey or one job."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.shelves: dict[StepPlan, Shelf] = {}
        self.changed_reads: set[str] = set()  # the reads that made it pass over a record
        self._current_digest = cache(current_digest)
        self._written = cache(lambda step: self.shelf(step).written())

    def shelf(self, step: StepPlan, only: Collection[str] | None = None) -> Shelf:
        if step not in self.shelves:
            self.shelves[step] = self.store.shelf(step.name, step.code, only)
        return self.shelves[step]

    def outdated_reads(self, facts: Facts) -> list[str]:
        return [entry for entry, digest in facts.reads.items() if self._current_digest(entry) != digest]

    def accepts(self, step: StepPlan, facts: Facts, written: Collection[str] = ()) -> bool:
        """Tells whether a cell with these facts is a result of the step as it is now."""
        if changed := self.outdated_reads(facts):
            changed = [entry for entry in changed if entry not in (*written, *self._written(step))]
            self.changed_reads.update(changed)
        if changed or facts.outcome == Outcome.FAILED:
            return False
        if facts.outcome != Outcome.OK and not step.options.allow_failures:
            return False
        if facts.outcome == Outcome.TIMEOUT and facts.timeout < (step.options.timeout or math.inf):
            return False
        return has_its_files(facts)

    def stored(self, step: StepPlan, key: str, *, with_result: bool = True) -> Stored | None:
        """Gives the latest good record. A dataset's may be known without its value, as in a fresh clone."""
        shelf = self.shelf(step)
        good = [stored for stored in shelf.standing(key) if self.accepts(step, stored.record.facts)]
        if not with_result:
            return good[0] if good else None
        for stored in good:
            facts = stored.record.facts
            has_result = step.kind.is_published or stored.record.contents
            if has_result and facts.identity == good[0].record.facts.identity and shelf.is_whole(stored):
                return stored
        return None

    def facts(self, step: StepPlan, key: str) -> Facts | None:
        """Gives the facts of a finished cell. A dataset needs its value only once a receiver must run."""
        stored = self.stored(step, key, with_result=step.kind.is_published)
        return stored.record.facts if stored else None


def has_its_files(facts: Facts) -> bool:
    return all(result_digest(Path(facts.folder, file)) == digest for file, digest in facts.files.items())


class Keys:
    """Computes keys from the plan, the published tables and the datasets that `find` knows to be finished."""

    def __init__(self, find: Callable[[StepPlan, str], Facts | None]) -> None:
        self._find = find
        self._received: dict[tuple[StepPlan, str], str | None] = {}
        self._matched: dict[tuple[Path, tuple[str, ...]], MatchedTable] = {}
        self.table_digest = cache(result_digest)

    def of(self, step: StepPlan, cell: Cell) -> str | None:
        """Gives None while a dataset that the cell receives is unfinished."""
        labels = step.labels(cell)
        parts = [step.code, cell_name(labels)]
        if step.values:
            parts += [value.digest for value in step.values_of(cell)]
        for name, needed in step.inputs.items():
            if name in step.options.match:
                parts.append(bytes_digest(self.matched_rows(step, name, labels)))
            elif needed.kind.is_published:
                parts.append(self.table_digest(needed.outputs[name]))
            elif received := self._of_datasets(needed, labels):
                parts.append(received)
            else:
                return None
        return text_digest("\n".join(parts))

    def _of_datasets(self, dataset: StepPlan, labels: Mapping[str, Label]) -> str | None:
        shared = repr([(axis, labels[axis]) for axis in dataset.axes if axis in labels])
        if (dataset, shared) not in self._received:
            identities = [self._identity(dataset, cell) for cell in dataset.cells_for(labels)]
            gathered = [axis for axis in dataset.axes if axis not in labels]
            is_known = None not in identities
            self._received[dataset, shared] = text_digest(repr([gathered, identities])) if is_known else None
        return self._received[dataset, shared]

    def _identity(self, dataset: StepPlan, cell: Cell) -> str | None:
        key = self.of(dataset, cell)
        facts = self._find(dataset, key) if key else None
        return identity(key, facts) if key and facts else None

    def matched_rows(self, step: StepPlan, name: str, labels: Mapping[str, Label]) -> bytes:
        """Gives, as CSV, the rows of a table that `match` gives the cell with these labels."""
        path, columns = step.inputs[name].outputs[name], step.options.match[name]
        if (path, columns) not in self._matched:
            self._matched[path, columns] = MatchedTable(step, name, result_bytes(path))
        table = self._matched[path, columns]
        if not (lines := table.lines.get(tuple(_comparable(labels[column]) for column in columns))):
            wanted = spell({column: labels[column] for column in columns})
            raise step.fault(f"{step.name} matches {name} to its cells, and {name} has no row with {wanted}")
        return (table.header + "".join(lines)).encode()


class MatchedTable:
    def __init__(self, step: StepPlan, name: str, content: bytes) -> None:
        columns, lines = split_rows(content)
        for column in step.options.match[name]:
            if column not in columns:
                cause = f"{step.name} matches {name} on {column}, and {name} has no such column"
                raise step.fault(cause + suggestion(column, columns))
        places = [columns.index(column) for column in step.options.match[name]]
        self.header = header(columns)
        self.lines: dict[tuple[Label, ...], list[str]] = {}
        for line in lines:
            parts = fields(line)
            self.lines.setdefault(tuple(_comparable(parse_field(parts[p])) for p in places), []).append(line)


def _comparable(label: Label) -> Label:
    """pandas turns the label None into NaN."""
    return None if isinstance(label, float) and math.isnan(label) else label
