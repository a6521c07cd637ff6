"""The options of `table(…)`, and the table that they ask for."""

from collections.abc import Mapping
from typing import Any

from optreport.errors import InputError
from optreport.typeset.jinja.filters import defined
from optreport.typeset.results import Results
from optreport.typeset.tables import cells
from optreport.typeset.tables.model import Cell, ComputedTable, ShownColumn
from optreport.typeset.values import Record

MOST_ROWS = 1_000


def computed_table(
    results: Results,
    source: Any,
    columns: Any = None,
    *,
    where: Mapping[str, Any] | None = None,
    lowest: str = "",
    highest: str = "",
    mark: str = "",
    digits: int | Mapping[str, int] | None = None,
) -> ComputedTable:
    if isinstance(defined(source), list):
        if not source or not all(isinstance(r, Record) and r.table_ is source[0].table_ for r in source):
            raise InputError("a list that is shown as a table needs at least one row, all from one table")
        table, rows = source[0].table_, source
    else:
        table, rows = results.table(source), results.rows(source, **where or {})
    if len(rows) > MOST_ROWS:
        raise InputError(
            f"{table.name} has {len(rows):,} rows, and a table shows at most {MOST_ROWS:,}. "
            "Summarise it in a step, or choose rows with where="
        )
    if not isinstance(columns, Mapping):
        keys = [columns] if isinstance(columns, str) else columns
        columns = dict.fromkeys(keys or cells.default_keys(table, rows, mark))
    shown = []
    for key, asked in columns.items():
        asked = asked if isinstance(asked, cells.Column) else cells.Column(defined(asked))
        places = digits.get(key) if isinstance(digits, Mapping) else digits
        kind, texts = cells.texts(table, rows, asked.of or key, asked, places)
        header = key.replace("_", " ") if asked.header is None else asked.header
        shown.append(ShownColumn(asked.of or key, header, kind, list(map(Cell, texts, rows))))
    marked = [False] * len(rows)
    if mark:
        marked = [bool(cell) and not cells.is_missing(cell) for cell in cells.values(table, rows, mark)]
    elif lowest or highest:
        marked = cells.best(table, rows, lowest or highest, min if lowest else max)
    return ComputedTable(table.name, shown, marked)
