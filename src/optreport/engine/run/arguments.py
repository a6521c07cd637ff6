"""What a cell is called with. Each cell gets its own copies, so it cannot change another's."""

import pickle
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import lru_cache
from typing import Any

from optreport.csv_files import Cell as Label
from optreport.csv_files import parse_csv
from optreport.engine.axes import Cell
from optreport.engine.graph import Node
from optreport.engine.kinds import VALUE
from optreport.engine.plan.keys import Holdings, Keys
from optreport.engine.plan.model import StepPlan
from optreport.engine.store.digests import result_digest
from optreport.engine.store.shelves import Stored
from optreport.errors import InputError

_LARGEST_HELD = 20_000_000  # bytes. A larger dataset is read from its file for each cell.


class Arguments:
    def __init__(self, node: Node, step: StepPlan, holdings: Holdings, keys: Keys) -> None:
        self._node, self._step, self._holdings, self._keys = node, step, holdings, keys
        self._stored: dict[tuple[StepPlan, Cell], Stored | None] = {}
        self._tables: dict[str, Any] = {}
        self._held = lru_cache(4)(self._pickled)

    def are_ready(self, cell: Cell) -> bool:
        """Tells whether the datasets that the cell receives are in the store."""
        labels = self._step.labels(cell)
        return all(self._record(d, one) for d in self._step.datasets for one in d.cells_for(labels))

    def read_tables(self) -> None:
        """Reads the published inputs once for the whole job."""
        for name, needed in self._step.tables.items():
            if name not in self._step.options.match:
                path = needed.outputs[name]
                self._tables[name] = needed.kind.read(path)
                if result_digest(path) != self._keys.table_digest(path):
                    raise InputError(f"{path} changed during the build; run the command again")

    def of(self, cell: Cell) -> dict[str, Any]:
        node, step, labels = self._node, self._step, self._step.labels(cell)
        arguments = {name: deepcopy(value) for name, value in node.settings.items()}
        for axis, label in labels.items():
            if axis in node.defaults:
                is_plain = (axis, label) not in step.values
                arguments[axis] = label if is_plain else deepcopy(node.cells.axes[axis][label])
        for name, needed in step.inputs.items():
            if name in step.options.match:
                arguments[name] = parse_csv(self._keys.matched_rows(step, name, labels))
            elif needed.kind.is_published:
                arguments[name] = deepcopy(self._tables[name]) if step.axes else self._tables[name]
            elif needed.axes.keys() <= labels.keys():
                arguments[name] = self.dataset(needed, needed.cells_for(labels)[0])
            else:
                arguments[name] = Gathered(self, needed, labels)
        return arguments

    def dataset(self, dataset: StepPlan, cell: Cell) -> Any:
        if not (stored := self._record(dataset, cell)):
            raise InputError(f"the dataset {dataset.name} has not been made")
        if stored.record.contents[VALUE].size <= _LARGEST_HELD:
            return pickle.loads(self._held(dataset, cell))
        with self._holdings.shelf(dataset).open(stored, VALUE) as file:
            return pickle.load(file)

    def _pickled(self, dataset: StepPlan, cell: Cell) -> bytes:
        stored = self._stored[dataset, cell]
        assert stored
        return self._holdings.shelf(dataset).read(stored, VALUE)

    def _record(self, dataset: StepPlan, cell: Cell) -> Stored | None:
        if (dataset, cell) not in self._stored:
            key = self._keys.of(dataset, cell)
            self._stored[dataset, cell] = self._holdings.stored(dataset, key) if key else None
        return self._stored[dataset, cell]


class Gathered(Mapping[Any, Any]):
    """A dataset's values, by the labels of the axes that its receiver lacks. Each is read on demand."""

    def __init__(self, arguments: Arguments, dataset: StepPlan, labels: Mapping[str, Label]) -> None:
        self._arguments, self._dataset = arguments, dataset
        free = [place for place, axis in enumerate(dataset.axes) if axis not in labels]
        self._cells = {
            tuple(cell[place] for place in free) if len(free) > 1 else cell[free[0]]: cell
            for cell in dataset.cells_for(labels)
        }

    def __getitem__(self, labels: Any) -> Any:
        return self._arguments.dataset(self._dataset, self._cells[labels])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)
