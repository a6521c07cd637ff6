"""The results that a text may ask for, read when it first does."""

import json
import math
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from optreport.csv_files import read_csv
from optreport.errors import InputError, suggestion
from optreport.files import file_digest
from optreport.typeset.manuscript import Source
from optreport.typeset.values import Finding, Record, Table, traced_throughout

if TYPE_CHECKING:
    from pandas import DataFrame


_LARGEST_SEARCHED = 5_000_000  # bytes of a table that is read only for the evidence


def _columns(frame: "DataFrame") -> dict[str, list[Any]]:
    """A gap in a column of whole numbers is None, where pandas has a value that cannot be compared."""
    return {
        str(key): (cells.to_numpy(object, na_value=None) if cells.dtype == "Int64" else cells).tolist()
        for key, cells in frame.items()
    }


@lru_cache(maxsize=256)
def _read(name: str, path: str, digest: str) -> tuple["DataFrame", Table]:
    """The digest is part of the key, so that a long-lived process sees a changed file."""
    frame = read_csv(Path(path))
    frame.attrs["name"] = name  # pandas hands it on to a selection of the rows
    return frame, Table(name, _columns(frame), list(range(len(frame))))


def same(cell: Any, wanted: Any) -> bool:
    if wanted is None or type(wanted).__name__ == "NAType":  # pandas makes NaN of a gap among texts or floats
        return cell is None or (isinstance(cell, float) and math.isnan(cell))
    if isinstance(cell, float) and isinstance(wanted, float):  # 0.3 finds the grid's 0.30000000000000004
        return math.isclose(cell, wanted, rel_tol=1e-12) or (math.isnan(cell) and math.isnan(wanted))
    return bool(cell == wanted)


class Results:
    def __init__(self, sources: dict[str, Source]) -> None:
        self.sources = sources
        self._tables: dict[str, tuple[DataFrame, Table]] = {}
        self._findings: dict[str, Finding] = {}

    def kind(self, name: str) -> str:
        source = self.sources[name]
        if source.stage in ("finding", "figure"):
            return source.stage
        return {".csv": "table", ".json": "record"}.get(Path(source.path).suffix, "file")

    def names(self, kind: str) -> list[str]:
        return [name for name in self.sources if self.kind(name) == kind]

    def path(self, name: str, kind: str) -> Path:
        if name not in self.sources:
            raise InputError(f"there is no {kind} “{name}”{suggestion(name, self.names(kind))}")
        if self.kind(name) != kind:
            raise InputError(f"“{name}” is a {self.kind(name)}, not a {kind}")
        return Path(self.sources[name].path)

    def _loaded(self, name: str) -> tuple["DataFrame", Table]:
        if name not in self._tables:
            path = self.path(name, "table")
            self._tables[name] = _read(str(name), str(path), file_digest(path))
        return self._tables[name]

    def table(self, table: Any) -> Table:
        """By its name, or from the data frame of that name or a selection from it."""
        if isinstance(table, str):
            return self._loaded(table)[1]
        if "name" not in getattr(table, "attrs", ()) or not hasattr(table, "columns"):
            raise InputError('give a table by its name in quotes, as in "scores"')
        frame, whole = self._loaded(table.attrs["name"])
        if table.equals(frame):
            return whole
        selected = table.equals(frame.reindex(index=table.index, columns=table.columns))
        return Table(whole.name, _columns(table), table.index.tolist() if selected else [-1] * len(table))

    def has_column(self, name: str, column: str) -> bool:
        """Told from the header, since a table of runs may be too large to read for nothing."""
        path = self.path(name, "table")
        with path.open("rb") as file:
            named = column.encode() in file.readline()
        return named and path.stat().st_size <= _LARGEST_SEARCHED and column in self.table(name).columns

    def finding(self, name: str) -> Finding:
        if name not in self._findings:
            stored = json.loads(self.path(name, "finding").read_bytes())
            self._findings[name] = Finding(str(name), stored["holds"], stored["evidence"])
        return self._findings[name]

    def variable(self, name: str) -> Any:
        match self.kind(name):
            case "table":
                return self._loaded(name)[0].copy(deep=False)
            case "finding":
                return self.finding(name)
            case "record":
                return traced_throughout(json.loads(self.path(name, "record").read_bytes()), name)
        return name

    def rows(self, table: Any, /, **where: Any) -> list[Record]:
        """A list among `where` allows any of its values."""
        table = self.table(table)
        indices = list(range(len(table.numbers)))
        for key, wanted in where.items() if table.columns else ():
            if key not in table.columns:
                raise no_column(table, key)
            cells, allowed = table.columns[key], wanted if isinstance(wanted, list | tuple) else [wanted]
            indices = [i for i in indices if any(same(cells[i], one) for one in allowed)]
        return [Record(table, i, _described(where)) for i in indices]

    def row(self, table: Any, /, **where: Any) -> Record:
        found = self.rows(table, **where)
        if len(found) == 1:
            return found[0]
        table = self.table(table)
        condition = f" with {_described(where)}" if where else ""
        if found:
            varying = [k for k, cells in table.columns.items() if len({cells[r.index_] for r in found}) > 1]
            hint = f". They differ in {', '.join(varying[:4])}" if varying else ""
            raise InputError(f"{table.name} has {len(found):,} rows{condition}, and one is needed{hint}")
        absent = (key for key in where if not self.rows(table.name, **{key: where[key]}))
        hints = (suggestion(where[key], map(repr, table.columns.get(key, ()))) for key in absent)
        raise InputError(f"{table.name} has no row{condition}{next(hints, '')}")

    def value(self, table: Any, column: str, /, **where: Any) -> Any:
        record = self.row(table, **where)
        if column not in record:
            raise no_column(record.table_, column)
        return record[column]


def no_column(table: Table, key: object) -> InputError:
    return InputError(f"{table.name} has no column “{key}”{suggestion(key, table.names())}")


def _described(where: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in where.items())
