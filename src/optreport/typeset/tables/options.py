"""The options of `table(…)`, and the table that they ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from optreport.errors import InputError, suggestion
from optreport.typeset.formats import NOTHING
from optreport.typeset.jinja.filters import as_text, defined
from optreport.typeset.results import Results, no_column
from optreport.typeset.tables import across as layout
from optreport.typeset.tables import cells
from optreport.typeset.tables.model import Cell, ComputedTable, ShownColumn
from optreport.typeset.values import Record, Table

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
    spread: str = "std",
    across: str = "",
    of: str = "",
) -> ComputedTable:
    table, rows = _rows(results, source, where)
    if spread not in cells.SPREADS:
        raise InputError(f"there is no spread “{spread}”{suggestion(spread, cells.SPREADS)}")
    if bool(across) != bool(of):
        raise InputError('across= and of= go together, as in across="task", of="error"')
    options = _Options(table, lowest, highest, mark, digits, spread)
    if across:
        shown, marked = _across(options, rows, _asked(columns), across, of)
    else:
        asked = _asked(columns) or _asked(cells.default_keys(table, rows, mark))
        shown = [options.column(rows, key, column) for key, column in asked.items()]
        marked = options.marked(rows)
    return ComputedTable(table.name, shown, marked, _notes(shown))


def _rows(results: Results, source: Any, where: Mapping[str, Any] | None) -> tuple[Table, list[Record]]:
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
    return table, rows


def _asked(columns: Any) -> dict[str, cells.Column]:
    if not isinstance(columns, Mapping):
        columns = dict.fromkeys([columns] if isinstance(columns, str) else columns or ())
    return {
        key: asked if isinstance(asked, cells.Column) else cells.Column(defined(asked))
        for key, asked in columns.items()
    }


@dataclass(frozen=True)
class _Options:
    table: Table
    lowest: str
    highest: str
    mark: str
    digits: int | Mapping[str, int] | None
    spread: str

    def _centre(self, key: str) -> str:
        """Between quartiles, a metric's name stands for its median."""
        return f"{key}_median" if self.spread == "quartiles" and self.table.has_spread(key) else key

    def column(self, rows: Sequence[Record], key: str, asked: cells.Column) -> ShownColumn:
        name = asked.of or key
        places = self.digits.get(key) if isinstance(self.digits, Mapping) else self.digits
        ends = cells.ends_of(self.table, name, self.spread)
        kind, texts = cells.texts(self.table, rows, self._centre(name), asked, places, ends)
        header = key.replace("_", " ") if asked.header is None else asked.header
        names_row = name in self.table.naming_columns
        return ShownColumn(self._centre(name), header, kind, list(map(Cell, texts, rows)), names_row)

    def marked(self, rows: Sequence[Record]) -> list[bool]:
        if self.mark:
            return [bool(c) and not cells.is_missing(c) for c in cells.values(self.table, rows, self.mark)]
        if key := self.lowest or self.highest:
            return cells.best(self.table, rows, self._centre(key), min if self.lowest else max)
        return [False] * len(rows)


def _across(
    options: _Options, rows: Sequence[Record], asked: dict[str, cells.Column], across: str, of: str
) -> tuple[list[ShownColumn], list[bool]]:
    """A column for each value of `across`. Each has its own notation and its own best."""
    table = options.table
    for name in (across, of):
        if name not in table.names():
            raise no_column(table, name)
    metric = asked.pop(of, cells.Column())
    asked.pop(across, None)
    asked = asked or _asked(layout.line_columns(table, rows, across, of))
    firsts, by_label = layout.arranged(table, rows, [c.of or key for key, c in asked.items()], across)
    shown = []
    for key, column in asked.items():
        naming = options.column(firsts, key, column)
        shown.append(ShownColumn(naming.key, naming.header, naming.kind, naming.cells, names_row=True))
    for label, by_line in by_label.items():
        own = list(by_line.values())
        filled = options.column(own, of, metric)
        found = dict(zip(by_line, map(Cell, filled.texts, own, options.marked(own)), strict=True))
        lacking = Cell("0" if filled.kind == "bar" else NOTHING, None)
        header = label if isinstance(label, str) else f"{across.replace('_', ' ')} = {as_text(label)}"
        lines = [found.get(line, lacking) for line in range(len(firsts))]
        shown.append(ShownColumn(filled.key, header, filled.kind, lines))
    return shown, [False] * len(firsts)


def _notes(shown: Sequence[ShownColumn]) -> list[str]:
    """The first count of runs that the table shows is explained under it."""
    for column in shown:
        for cell in column.cells if column.kind == "number" else ():
            runs = cell.row and cell.row.table_.runs(column.key, cell.row.index_)
            if runs and runs.kept:
                return [f"“{runs}” counts the runs behind a value. The others gave no finite number."]
    return []
