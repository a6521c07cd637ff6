"""What a build keeps about its text: the findings, the source of each table and figure, and each number."""

import json
import re
from collections.abc import Iterator
from typing import Any

from optreport.csv_files import header, line
from optreport.typeset import provenance, tree
from optreport.typeset.faults import Place
from optreport.typeset.jinja.filters import as_text
from optreport.typeset.manuscript import Manuscript
from optreport.typeset.results import Results
from optreport.typeset.tables.model import ComputedTable
from optreport.typeset.values import Finding, Record

_COMPARED = ("value", "comparison", "limit")


def _summary(value: Any, exact: bool) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} = {_summary(item, exact)}" for key, item in value.items()) + ")"
    if isinstance(value, list):
        items = [_summary(item, exact) for item in (value if exact else value[:6])]
        return "[" + ", ".join(items if len(items) == len(value) else [*items, "…"]) + "]"
    if exact and type(value) in (int, float):
        return str(value)
    return str(as_text(value)).replace("\u00a0", " ")


def evidence_text(finding: Finding, exact: bool = False) -> str:
    """Gives a finding's evidence, as in "needs 0.31 < 0.05; seeds = 10". Unless `exact`, it is shortened."""
    evidence, parts = dict(finding.evidence_), []
    if all(key in evidence for key in _COMPARED):
        comparison = " ".join(_summary(evidence.pop(key), exact) for key in _COMPARED)
        parts = [comparison if finding else f"needs {comparison}"]
    return "; ".join([*parts, *(f"{key} = {_summary(value, exact)}" for key, value in evidence.items())])


def findings_csv(results: Results) -> str:
    rows = []
    for finding in map(results.finding, results.names("finding")):
        compared = [finding.evidence_.get(key) for key in _COMPARED]
        compared = [json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in compared]
        about = results.sources[finding.name_].description, evidence_text(finding, exact=True)
        rows.append(line([finding.name_, *compared, int(finding.holds), *about]))
    return header(["finding", *_COMPARED, "holds", "description", "evidence"]) + "".join(rows)


def sources_csv(document: tree.Document, manuscript: Manuscript) -> str:
    rows = []
    for shown in document.floats:
        assert shown.target
        source = manuscript.results[shown.result]
        read = [manuscript.results[i].path for i in source.inputs if i in manuscript.results]
        paths = read if shown.kind == "fig" else [source.path]
        files = ", ".join(path.removeprefix("results/") for path in paths)
        notes = "; ".join(provenance.notes(manuscript.results, shown.result))
        rows.append(
            line([shown.target.name.replace("\u00a0", " "), files, shown.target.key, source.step, notes])
        )
    return header(["item", "source", "label", "step", "notes"]) + "".join(rows)


def _value(place: Place, what: str, text: str, exact: object, **key: str) -> dict[str, Any]:
    known = {"file": place.file, "line": place.line, "what": what, "text": str(text), "exact": str(exact)}
    return known | {"expression": "", "where": "", "row": ""} | key


def _printed(document: tree.Document, results: Results) -> Iterator[dict[str, Any]]:
    for value in document.values:
        key = {"expression": value.expression}
        if (origin := value.origin) is None or origin.parts:
            if value.expression:
                yield _value(value.place, value.expression, value.text, value.exact, **key)
            continue
        if origin.row is not None and origin.row >= 0:
            key |= {"where": origin.where, "row": results.table(origin.result).label(origin.row)}
        exact = origin.value, origin.std
        yield _value(value.place, f"{origin.result}.{origin.column}", value.text, exact, **key)


def _cells(table: ComputedTable, label: str, place: Place) -> Iterator[dict[str, Any]]:
    shown = [
        (column, cell, cell.row, marked or cell.bold)
        for column in table.columns
        for cell, marked in zip(column.cells, table.marked, strict=True)
        if cell.row is not None
    ]
    if bold := "; ".join(dict.fromkeys(_name(row) for _, _, row, is_bold in shown if is_bold)):
        yield _value(place, f"the bold row of @{label}", bold, bold)
    for column, cell, row, _ in shown:
        if column.kind not in ("bar", "markdown"):
            parts = (column.key, f"{column.key}_mean", f"{column.key}_std")
            exact = [cells[row.index_] for part in parts if (cells := row.table_.columns.get(part))]
            yield _value(place, f"@{label}, {column.key}", cell.text, exact, row=_name(row))


def _name(row: Record) -> str:
    return row.table_.label(row.index_)


def _shape(table: ComputedTable, place: Place) -> dict[str, Any]:
    """Lists what the table holds, so that a row or column that comes or goes is told too."""

    def pairs(row: Record) -> list[str]:
        cells = ((key, cells[row.index_]) for key, cells in row.table_.columns.items())
        return [f"{key}={cell:.12g}" if isinstance(cell, float) else f"{key}={cell}" for key, cell in cells]

    return {
        "place": "{}:{}".format(*place),
        "rows": {_name(row): pairs(row) for row in table.rows},
        "columns": {column.key: [] for column in table.columns},
    }


def record(document: tree.Document, results: Results, prose: dict[str, str]) -> dict[str, Any]:
    """For `changes.between`. A finding's place is its first claim, or else where the prose first names it."""
    claimed = {claim.finding.name_: claim.place for claim in reversed(document.claims)}

    def place(name: str) -> str:
        if name in claimed:
            return "{}:{}".format(*claimed[name])
        for file, text in prose.items():
            if name in text and (found := re.search(rf"\b{re.escape(name)}\b", text)):
                line = text.count("\n", 0, found.start()) + 1
                return f"{file}:{line}"
        return results.sources[name].file

    findings = {
        finding.name_: {
            "holds": finding.holds,
            "evidence": evidence_text(finding),
            "place": place(finding.name_),
        }
        for finding in map(results.finding, results.names("finding"))
    }
    tables = [
        (one.computed, one.target.key, one.place) for one in document.floats if one.computed and one.target
    ]
    return {
        "findings": findings,
        "values": list(_printed(document, results)),
        "cells": [cell for table in tables for cell in _cells(*table)],
        "tables": {label: _shape(table, where) for table, label, where in tables},
    }
