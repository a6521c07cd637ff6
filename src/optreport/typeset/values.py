"""Results as the text sees them: plain numbers, text and records that remember where they came from."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from optreport.typeset.lost_runs import Runs, instead_of, runs_behind

_LONGEST_OPERATION = 300  # characters


@dataclass(frozen=True)
class Origin:
    result: str
    column: str  # or the path to a value in a finding or a JSON file
    value: Any
    std: float | None = None
    row: int | None = None
    where: str = ""  # how the text asked for the row
    parts: tuple["Origin", ...] = ()  # of a number that the text works out, which has no result itself
    operation: str = ""  # how it is worked out, as in "1 - (0.3 / 0.05)"
    runs: Runs | None = None  # behind a statistic that leaves some out
    words: str = ""  # to print in place of an infinite or empty cell, such as "not reached"

    @property
    def count_of_runs(self) -> str:
        """What follows the printed number, as in " (1 of 5)". Arithmetic does not shed it."""
        counts = dict.fromkeys(str(part.runs) for part in self.parts or [self] if part.runs)
        return f" ({'; '.join(counts)})" if counts else ""


class Real(float):
    origin: Origin


class Whole(int):
    origin: Origin


class Text(str):
    origin: Origin | None = None
    exact: str  # what it was before a filter


class Formatted(Text):
    """A number as it is shown."""


class Spread(Real):
    """A mean that is shown with its standard deviation, and compares as the mean."""

    mean: float
    std: float
    peers: tuple[list[Any], list[Any]]  # the table's means and deviations, which settle the default digits


def traced(value: Any, origin: Origin) -> Any:
    kind = {float: Real, int: Whole, str: Text}.get(type(value))
    if kind is None:
        return value
    value = kind(value)
    value.origin = origin
    return value


def _as_operand(operand: Any) -> str:
    origin = getattr(operand, "origin", None)
    if origin and origin.operation:
        return f"({origin.operation})"
    if not isinstance(operand, int | float):
        return "…"
    return f"({operand})" if operand < 0 else str(operand)


def worked_out(value: Any, form: str, *operands: Any) -> Any:
    """Gives a number the origins of its operands. `form` shows the operation, with {} for each operand."""
    origins = [origin for operand in operands if (origin := getattr(operand, "origin", None))]
    parts = tuple(dict.fromkeys(part for origin in origins for part in origin.parts or [origin]))
    if not parts or isinstance(value, str):
        return value
    operation = form.format(*map(_as_operand, operands))
    if len(operation) > _LONGEST_OPERATION:
        operation = "…" + operation[-_LONGEST_OPERATION:]
    return traced(value, Origin("", "", value, parts=parts, operation=operation))


def traced_throughout(value: Any, result: str, path: str = "") -> Any:
    if isinstance(value, dict):
        return {key: traced_throughout(v, result, f"{path}.{key}".lstrip(".")) for key, v in value.items()}
    if isinstance(value, list):
        return [traced_throughout(v, result, f"{path}[{i}]") for i, v in enumerate(value)]
    return traced(value, Origin(result, path, value))


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, list[Any]]
    numbers: list[int]  # of the rows in the file, from 0; −1 for a row that the text has altered

    def has_spread(self, key: str) -> bool:
        return key not in self.columns and f"{key}_mean" in self.columns and f"{key}_std" in self.columns

    def names(self) -> list[str]:
        stems = (name.removesuffix("_mean") for name in self.columns)
        return [*filter(self.has_spread, stems), *self.columns]

    def column_of(self, key: str) -> str:
        """A metric's name stands for its mean."""
        return f"{key}_mean" if self.has_spread(key) else key

    def row(self, index: int) -> dict[str, Any]:
        return {name: cells[index] for name, cells in self.columns.items()}

    def runs(self, key: str, index: int) -> Runs | None:
        """The runs behind a cell, if it is a statistic that leaves some out."""
        return runs_behind(self.row(index), self.column_of(key)) if "seeds" in self.columns else None

    def words(self, key: str, index: int) -> str:
        """What to print for a cell that is no finite number, if its row says why."""
        cell = self.columns[self.column_of(key)][index]
        if cell is None or (isinstance(cell, float) and not math.isfinite(cell)):
            return instead_of(self.row(index), self.column_of(key))
        return ""

    @cached_property
    def naming_columns(self) -> list[str]:
        """The first columns, as far as they tell the rows apart."""
        keys: list[str] = []
        distinct = 1
        for key in self.columns:
            if distinct >= len(self.numbers):
                break
            if (more := len(set(zip(*(self.columns[k] for k in [*keys, key]), strict=True)))) > distinct:
                keys, distinct = [*keys, key], more
        return keys

    def label(self, index: int) -> str:
        """As in "method=adam, rate=0.1"."""
        cells = ((key, self.columns[key][index]) for key in self.naming_columns)
        return ", ".join(
            f"{key}={cell:.12g}" if isinstance(cell, float) else f"{key}={cell}" for key, cell in cells
        )


@dataclass(frozen=True, eq=False)
class Record(Mapping[str, Any]):
    """A row. The fields' names are out of the way of the columns'."""

    table_: Table
    index_: int
    where_: str = ""

    def __getitem__(self, key: str) -> Any:
        table, number = self.table_, self.table_.numbers[self.index_]
        origin = partial(
            Origin,
            table.name,
            key,
            row=number,
            where=self.where_,
            runs=table.runs(key, self.index_),
            words=table.words(key, self.index_),
        )
        if not table.has_spread(key):
            cell = table.columns[key][self.index_]
            return traced(cell, origin(cell))
        peers = table.columns[f"{key}_mean"], table.columns[f"{key}_std"]
        mean, std = (float("nan" if cells[self.index_] is None else cells[self.index_]) for cells in peers)
        spread = Spread(mean)
        spread.mean, spread.std, spread.peers = self[f"{key}_mean"], self[f"{key}_std"], peers
        spread.origin = origin(mean, std)
        return spread

    def __iter__(self) -> Iterator[str]:
        return iter(self.table_.columns)

    def __len__(self) -> int:
        return len(self.table_.columns)


@dataclass(frozen=True)
class Finding:
    name_: str
    holds: bool
    evidence_: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.holds

    def __contains__(self, key: str) -> bool:
        return key in self.evidence_

    def __getitem__(self, key: str) -> Any:
        return traced_throughout(self.evidence_[key], self.name_, key)
