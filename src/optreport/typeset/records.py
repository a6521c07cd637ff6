"""What a build keeps about its text: the findings, the source of each table and figure, and each number."""

import json
import re
from collections.abc import Iterator
from typing import Any

from optreport.csv_files import header, line
from optreport.typeset.document import Document
from optreport.typeset.faults import Place
from optreport.typeset.jinja.calls import ListingBlock, TableBlock
from optreport.typeset.jinja.filters import as_text
from optreport.typeset.manuscript import Manuscript
from optreport.typeset.results import Results
from optreport.typeset.values import Finding

_COMPARED = ("value", "comparison", "limit")


def _summary(value: Any) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} = {_summary(item)}" for key, item in value.items()) + ")"
    if isinstance(value, list):
        return "[" + ", ".join([*map(_summary, value[:6]), *["…"] * (len(value) > 6)]) + "]"
    return str(as_text(value)).replace("\u00a0", " ")


def evidence_text(finding: Finding) -> str:
    """As in "needs 0.31 < 0.05; seeds = 10"."""
    evidence, parts = dict(finding.evidence_), []
    if all(key in evidence for key in _COMPARED):
        parts = ["needs " * (not finding) + " ".join(_summary(evidence.pop(key)) for key in _COMPARED)]
    return "; ".join([*parts, *(f"{key} = {_summary(value)}" for key, value in evidence.items())])


def findings_csv(results: Results) -> str:
    rows = []
    for finding in map(results.finding, results.names("finding")):
        compared = [finding.evidence_.get(key) for key in _COMPARED]
        compared = [json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in compared]
        about = results.sources[finding.name_].description, evidence_text(finding)
        rows.append(line([finding.name_, *compared, int(finding.holds), *about]))
    return header(["finding", *_COMPARED, "holds", "description", "evidence"]) + "".join(rows)


def sources_csv(document: Document, manuscript: Manuscript) -> str:
    rows = []
    for name, block in document.blocks:
        if not isinstance(block, ListingBlock) and (source := manuscript.results.get(block.name)):
            read = [manuscript.results[i].path for i in source.inputs if i in manuscript.results]
            paths = read if source.stage == "figure" else [source.path]
            files = ", ".join(path.removeprefix("results/") for path in paths)
            rows.append(line([name.replace("\u00a0", " "), files, block.label, source.step]))
    return header(["item", "source", "label", "step"]) + "".join(rows)


def _value(place: Place, what: str, text: str, exact: object, **key: str) -> dict[str, Any]:
    known = {"file": place.file, "line": place.line, "what": what, "text": str(text), "exact": str(exact)}
    return known | {"expression": "", "where": "", "row": ""} | key


def _printed(document: Document, results: Results) -> Iterator[dict[str, Any]]:
    for value in document.printed:
        key = {"expression": value.expression}
        if (origin := value.origin) is None or origin.parts:
            if value.expression:
                yield _value(value.place, value.expression, value.text, value.exact, **key)
            continue
        if origin.row is not None and origin.row >= 0:
            key |= {"where": origin.where, "row": results.table(origin.result).label(origin.row)}
        exact = origin.value, origin.std
        yield _value(value.place, f"{origin.result}.{origin.column}", value.text, exact, **key)


def _cells(block: TableBlock) -> Iterator[dict[str, Any]]:
    labels = [row.table_.label(row.index_) for row in block.table.rows]
    if marked := "; ".join(label for label, bold in zip(labels, block.table.marked, strict=True) if bold):
        yield _value(block.place, f"the bold row of @{block.label}", marked, marked)
    for column in block.table.columns:
        if column.kind not in ("bar", "markdown"):
            for row, label, text in zip(block.table.rows, labels, column.texts, strict=True):
                parts = (column.key, f"{column.key}_mean", f"{column.key}_std")
                exact = [cells[row.index_] for part in parts if (cells := row.table_.columns.get(part))]
                yield _value(block.place, f"@{block.label}, {column.key}", text, exact, row=label)


def record(document: Document, results: Results, prose: dict[str, str]) -> dict[str, Any]:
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
    tables = (block for _, block in document.blocks if isinstance(block, TableBlock))
    cells = [cell for block in tables for cell in _cells(block)]
    return {"findings": findings, "values": list(_printed(document, results)), "cells": cells}
