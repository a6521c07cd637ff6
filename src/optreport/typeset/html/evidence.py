"""The data behind the HTML's numbers, claims, tables and figures, within bounds. evidence.js shows them."""

import base64
import gzip
import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from optreport.csv_files import header, line, to_cell
from optreport.typeset import provenance, tree
from optreport.typeset.html.behind import behind, inputs_of, metric_of
from optreport.typeset.manuscript import Manuscript
from optreport.typeset.records import evidence_text
from optreport.typeset.results import Results
from optreport.typeset.tables.model import ComputedTable
from optreport.typeset.values import Finding, Origin

MOST_RUNS = 100  # behind one mean
MOST_RUNS_IN_ALL = 30_000
_MOST_PARTS = 8  # of a number that the text works out
LARGEST_FILE = 1_000_000  # bytes of a CSV file that the page offers
LARGEST_FILES = 3_000_000


def _exact(cell: Any) -> str:
    return "" if cell is None else str(cell)


@lru_cache(maxsize=256)
def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, compresslevel=4, mtime=0)).decode()


class _Evidence:
    def __init__(self, manuscript: Manuscript, results: Results) -> None:
        self._results, self._private = results, manuscript.private
        self._public = manuscript.variables.get("public_tables", ())
        self._runs_left, self._bytes_left = MOST_RUNS_IN_ALL, LARGEST_FILES
        self.data: dict[str, dict[Any, Any]] = {
            key: {} for key in ("values", "results", "steps", "blocks", "files")
        }

    def _is_open(self, name: str) -> bool:
        return not self._private or name in self._public

    def _allowed(self, name: str, columns: Iterable[str], shown: list[str]) -> list[str]:
        named = {part for key in shown for part in (key, f"{key}_mean", f"{key}_std")}
        return [column for column in columns if self._is_open(name) or column in named]

    def result(self, name: str) -> dict[str, Any]:
        if name not in self.data["results"]:
            source, kind = self._results.sources[name], self._results.kind(name)
            self.data["steps"][source.step] = {"file": source.file, "code": source.code}
            entry: dict[str, Any] = {
                "kind": kind,
                "step": source.step,
                "path": source.path,
                "about": source.description,
            }
            entry["notes"] = provenance.notes(self._results.sources, name)
            known = self._results.sources
            entry["inputs"] = [known[other].path for other in source.inputs if other in known]
            extra = self._test(self._results.finding(name)) if kind == "finding" else {"rows": {}, "runs": {}}
            self.data["results"][name] = entry | extra
        return self.data["results"][name]

    def _test(self, finding: Finding) -> dict[str, Any]:
        evidence = finding.evidence_
        if self._private:  # a list or a text might quote the table
            evidence = {k: v for k, v in evidence.items() if isinstance(v, int | float) or k == "comparison"}
        exact = [[key, f"{value!s:.400}"] for key, value in evidence.items()]
        test = evidence_text(Finding("", finding.holds, evidence))
        return {"holds": finding.holds, "test": test[:400], "evidence": exact}

    def number(self, origin: Origin) -> dict[str, Any]:
        exact = _exact(origin.value) + (f" ± {origin.std}" if origin.std is not None else "")
        if origin.parts:
            parts = list(map(self.number, origin.parts[:_MOST_PARTS]))
            return {"exact": exact, "operation": origin.operation, "parts": parts}
        self.result(origin.result)
        if origin.row is not None:
            self.row(origin.result, origin.row, [origin.column], shown=False)
        return {"exact": exact, "name": origin.result, "column": origin.column, "row": origin.row}

    def row(self, name: str, number: int, keys: list[str], shown: bool) -> None:
        """The row's cells, and the runs behind those under `keys`."""
        entry, table = self.result(name), self._results.table(name)
        if number < 0 or not (shown or self._is_open(name)):
            return
        cells = entry["rows"].setdefault(number, {})
        cells |= {key: _exact(table.columns[key][number]) for key in self._allowed(name, table.columns, keys)}
        for key in keys:
            if f"{number} {key}" not in entry["runs"] and (runs := self._runs(name, number, key)):
                entry["runs"][f"{number} {key}"] = runs

    def _runs(self, name: str, number: int, key: str) -> dict[str, Any] | None:
        table = self._results.table(name)
        metric = metric_of(key)
        for source in filter(self._is_open, inputs_of(self._results, name)):
            if self._results.has_column(source, metric) and (
                found := behind(table, number, metric, self._results.table(source))
            ):
                by, labels, cells = found
                most = min(MOST_RUNS, self._runs_left, len(cells))
                self._runs_left -= most
                self.result(source)
                pairs = list(zip(map(_exact, labels[:most]), map(_exact, cells[:most]), strict=True))
                return {"name": source, "by": by, "metric": metric, "values": pairs, "count": len(cells)}
        return None

    def _whole_file(self, name: str) -> list[list[str | None]]:
        """Offers a table's own file: with its name and its key, or its path alone if it is too large."""
        if (
            name not in self._results.sources
            or self._results.kind(name) != "table"
            or not self._is_open(name)
        ):
            return []
        path = Path(self._results.sources[name].path)
        size = path.stat().st_size
        if name not in self.data["files"] and size <= min(LARGEST_FILE, self._bytes_left):
            self.data["files"][name] = _packed(path.read_bytes())
            self._bytes_left -= size
        return [[path.name, name] if name in self.data["files"] else [path.as_posix(), None]]

    def table(self, label: str, table: ComputedTable) -> None:
        self.result(table.result)
        keys, rows = list(dict.fromkeys(column.key for column in table.columns)), table.rows
        numbers = [row.table_.numbers[row.index_] for row in rows]
        for number in numbers:
            self.row(table.result, number, keys, shown=True)
        files = self._whole_file(table.result)
        if (
            table.result not in self.data["files"]
            or sorted(numbers) != self._results.table(table.result).numbers
        ):
            # A part of a file must not go by that file's name.
            names = self._allowed(table.result, rows[0] if rows else (), keys)
            lines = (line(to_cell(row.table_.columns[name][row.index_]) for name in names) for row in rows)
            self.data["files"][label] = _packed((header(names) + "".join(lines)).encode())
            files.append([f"{label.removeprefix('tbl-')}-as-shown.csv", label])
        self.data["blocks"][label] = {"result": table.result, "files": files}

    def figure(self, label: str, result: str) -> None:
        self.result(result)
        files = [file for name in self._results.sources[result].inputs for file in self._whole_file(name)]
        self.data["blocks"][label] = {"result": result, "files": files}


def as_json(document: tree.Document, manuscript: Manuscript, results: Results) -> str:
    """Safe within a script element."""
    evidence = _Evidence(manuscript, results)
    for index, value in enumerate(document.values):
        if value.numeric and value.origin:
            evidence.data["values"][index] = evidence.number(value.origin)
    for claim in document.claims:
        if claim.finding.name_:
            evidence.result(claim.finding.name_)
    for shown in document.floats:
        assert shown.target
        if table := shown.computed:
            evidence.table(shown.target.key, table)
        else:
            evidence.figure(shown.target.key, shown.result)
    # As an escape, a < cannot close the element.
    return json.dumps(evidence.data, separators=(",", ":")).replace("<", "\\u003c")
