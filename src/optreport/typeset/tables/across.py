"""Arranges rows so that each value of one column, such as each task, gets a column of the table."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from optreport.errors import InputError
from optreport.typeset.tables.cells import is_missing, values
from optreport.typeset.values import Record, Table

MOST_COLUMNS = 100


def line_columns(table: Table, rows: Sequence[Record], across: str, of: str) -> list[str]:
    """Returns the columns that name a line: of those before the results, all text, and numbers as needed.

    So a method has one line, though its tuned rate differs from task to task.
    """
    results = ("seeds", of, f"{of}_mean")
    leading = [name for name in takewhile(lambda name: name not in results, table.columns) if name != across]
    candidates = leading or [name for name in table.columns if name not in (across, *results)]
    chosen = [name for name in leading if any(isinstance(c, str) for c in values(table, rows, name))]
    for name in candidates:
        if _distinct(table, rows, [across, *chosen, name]) > _distinct(table, rows, [across, *chosen]):
            chosen.append(name)
    return [name for name in table.columns if name in (chosen or leading[:1])]


def arranged(
    table: Table, rows: Sequence[Record], naming: Sequence[str], across: str
) -> tuple[list[Record], dict[Any, dict[int, Record]]]:
    """Returns the first row of each line, and for each value of `across` its rows by their lines."""
    lines: dict[tuple[Any, ...], int] = {}
    firsts: list[Record] = []
    by_label: dict[Any, dict[int, Record]] = {}
    for row, (label, *names) in zip(rows, _labels(table, rows, [across, *naming]), strict=True):
        line = lines.setdefault(tuple(names), len(lines))
        if line == len(firsts):
            firsts.append(row)
        if (other := by_label.setdefault(label, {}).setdefault(line, row)) is not row:
            place = ", ".join(f"{k}={v}" for k, v in zip([*naming, across], [*names, label], strict=True))
            differing = next((k for k in table.columns if _distinct(table, [row, other], [k]) > 1), None)
            advice = f"Add {differing} to columns=, or choose one with where=" if differing else "Drop one"
            raise InputError(f"{table.name} has several rows with {place}, and a cell shows one. {advice}")
    if len(by_label) > MOST_COLUMNS:
        raise InputError(f"{across} has {len(by_label):,} values, and across= takes at most {MOST_COLUMNS}")
    return firsts, by_label


def _labels(table: Table, rows: Sequence[Record], names: Sequence[str]) -> list[tuple[Any, ...]]:
    columns = ([None if is_missing(cell) else cell for cell in values(table, rows, name)] for name in names)
    return list(zip(*columns, strict=True))


def _distinct(table: Table, rows: Sequence[Record], names: Sequence[str]) -> int:
    return len(set(_labels(table, rows, names)))
