"""The calls of the text that wrap a caption or a sentence: claim, table, figure and listing."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from optreport.errors import InputError
from optreport.typeset.faults import Place
from optreport.typeset.jinja import listings
from optreport.typeset.jinja.filters import defined, to_markdown
from optreport.typeset.jinja.marks import CLAIM_EDGE, Markdown, Slots, without_places
from optreport.typeset.jinja.prose import here
from optreport.typeset.reading import Reader
from optreport.typeset.results import Results
from optreport.typeset.tables import cells as tables
from optreport.typeset.values import Finding, Record

MOST_ROWS = 1_000
Caller = Callable[[], str] | None

# A claim's slots must stay out of the way of Markdown's blocks.
_LINE_START = re.compile(r"\s*(?:(?:[-+*>]|\d+[.)]|#+)[ \t]+)*")
_BLOCK_LINE = re.compile(r"\s*(?:\$\$|```|~~~|:::|\||\ue000\d+\ue001\ue009)")


@dataclass(frozen=True)
class Claim:
    finding: Finding
    place: Place


@dataclass(frozen=True)
class ClaimEnd:
    pass


@dataclass(frozen=True)
class Block:
    name: str
    label: str
    caption: str
    place: Place


@dataclass(frozen=True)
class TableBlock(Block):
    columns: list[tables.Cells]
    rows: list[Record]
    marked: list[bool]
    dense: bool


@dataclass(frozen=True)
class FigureBlock(Block):
    path: Path
    description: str


@dataclass(frozen=True)
class ListingBlock(Block):
    code: str


@dataclass(frozen=True)
class Calls:
    results: Results
    slots: Slots
    reader: Reader

    def _block(self, block: Block) -> Markdown:
        return Markdown(f"\n\n{self.slots.add(block)}\ue009\n\n")

    def claim(self, finding: Any, caller: Caller = None) -> Markdown:
        if caller is None:
            raise InputError("write {% call claim(…) %}the sentence{% endcall %}")
        place = here()
        if isinstance(defined(finding), str):
            finding = self.results.finding(finding)
        elif not isinstance(finding, Finding):
            finding = Finding("", bool(finding))
        start, end = (
            CLAIM_EDGE + self.slots.add(x) + CLAIM_EDGE for x in (Claim(finding, place), ClaimEnd())
        )
        text = caller()
        lines, body = without_places(text).strip().split("\n"), text.rstrip()
        cut = _LINE_START.match(body).end()  # type: ignore[union-attr]
        opened = f"{start}\n\n{body}" if _BLOCK_LINE.match(lines[0]) else body[:cut] + start + body[cut:]
        apart = _BLOCK_LINE.match(lines[-1]) or re.search(r"\{#[^}]*\}$", lines[-1])
        return Markdown(f"{opened}\n\n{end}\n" if apart else opened + end + text[len(body) :])

    def table(
        self,
        source: Any,
        columns: Any = None,
        *,
        where: Mapping[str, Any] | None = None,
        lowest: str = "",
        highest: str = "",
        mark: str = "",
        digits: int | Mapping[str, int] | None = None,
        label: str = "",
        dense: bool = False,
        caller: Caller = None,
    ) -> Markdown:
        place = here()
        if isinstance(defined(source), list):
            if not source or not all(isinstance(r, Record) and r.table_ is source[0].table_ for r in source):
                raise InputError("a list that is shown as a table needs at least one row, all from one table")
            table, rows = source[0].table_, source
        else:
            table, rows = self.results.table(source), self.results.rows(source, **where or {})
        if len(rows) > MOST_ROWS:
            raise InputError(
                f"{table.name} has {len(rows):,} rows, and a table shows at most {MOST_ROWS:,}. "
                "Summarise it in a step, or choose rows with where="
            )
        if not isinstance(columns, Mapping):
            keys = [columns] if isinstance(columns, str) else columns
            columns = dict.fromkeys(keys or tables.default_keys(table, rows, mark))
        shown = []
        for key, asked in columns.items():
            asked = asked if isinstance(asked, tables.Column) else tables.Column(defined(asked))
            places = digits.get(key) if isinstance(digits, Mapping) else digits
            cells = tables.cells(table, rows, asked.of or key, asked, places)
            if callable(asked.style):
                cells.texts.extend(asked.style(row).strip() for row in rows)
            header = key.replace("_", " ") if asked.header is None else asked.header
            shown.append(replace(cells, header=to_markdown(self.slots, header, place, "", written=True)))
        marked = [False] * len(rows)
        if mark:
            marked = [bool(cell) and not tables.is_missing(cell) for cell in tables.values(table, rows, mark)]
        elif lowest or highest:
            marked = tables.best(table, rows, lowest or highest, min if lowest else max)
        label = f"tbl-{label or table.name}"
        return self._block(TableBlock(table.name, label, _text(caller), place, shown, rows, marked, dense))

    def figure(self, name: str, *, label: str = "", alt: str = "", caller: Caller = None) -> Markdown:
        path = self.results.path(name, "figure")
        block = FigureBlock(name, f"fig-{label or name}", _text(caller), here(), path, self.slots.plain(alt))
        return self._block(block)

    def listing(self, label: str, module: str, *names: str, caller: Caller = None) -> Markdown:
        path, file = listings.module_file(module, self.reader)
        code = listings.definitions(self.reader.text(path), file, names)
        return self._block(ListingBlock(file, f"lst-{label}", _text(caller), here(), code))


def _text(caller: Caller) -> str:
    return caller().strip() if caller else ""
