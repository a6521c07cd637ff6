"""The calls of the text that wrap a caption or a sentence: claim, table, figure and listing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from optreport.errors import InputError
from optreport.typeset.faults import Place
from optreport.typeset.jinja import listings
from optreport.typeset.jinja.filters import defined, to_markdown
from optreport.typeset.jinja.marks import (
    BLOCK,
    BLOCK_SLOT,
    CLAIM_EDGE,
    Claim,
    ClaimEnd,
    Markdown,
    Slots,
    without_places,
)
from optreport.typeset.jinja.prose import here
from optreport.typeset.reading import Reader
from optreport.typeset.results import Results
from optreport.typeset.tables.model import ComputedTable
from optreport.typeset.tables.options import computed_table
from optreport.typeset.values import Finding

Caller = Callable[[], str] | None

# A claim's slots must stay out of the way of Markdown's blocks.
_LINE_START = re.compile(r"\s*(?:(?:[-+*>]|\d+[.)]|#+)[ \t]+)*")
_BLOCK_LINE = re.compile(
    rf"{_LINE_START.pattern}(?::\s+)?"
    r"(?:\$\$|\\begin|\\end|\\newpage|\{\{<|```|~~~|:::|---+$|\||\[\^[^\]]+\]:|!\[.*\)(?:\{.*\})?$|"
    rf"{BLOCK_SLOT.pattern})"
)


@dataclass(frozen=True)
class Block:
    name: str
    label: str
    caption: str
    place: Place
    wide: bool


@dataclass(frozen=True)
class TableBlock(Block):
    table: ComputedTable
    headers: list[str]
    dense: bool


@dataclass(frozen=True)
class FigureBlock(Block):
    path: Path
    description: str
    width: str


@dataclass(frozen=True)
class ListingBlock(Block):
    code: str


@dataclass(frozen=True)
class Calls:
    results: Results
    slots: Slots
    reader: Reader
    claims: list[Claim] = field(default_factory=list)  # each is tested, whatever becomes of its text

    def _block(self, block: Block) -> Markdown:
        return Markdown(f"\n\n{self.slots.add(block)}{BLOCK}\n\n")

    def claim(self, finding: Any, caller: Caller = None) -> Markdown:
        if caller is None:
            raise InputError("write {% call claim(…) %}the sentence{% endcall %}")
        place = here()
        if isinstance(defined(finding), str):
            finding = self.results.finding(finding)
        elif not isinstance(finding, Finding):
            finding = Finding("", bool(finding))
        self.claims.append(claim := Claim(finding, place))
        start, end = (CLAIM_EDGE + self.slots.add(edge) + CLAIM_EDGE for edge in (claim, ClaimEnd(claim)))
        text = caller()
        lines, body = without_places(text).strip().split("\n"), text.rstrip()
        if _BLOCK_LINE.match(lines[0]):
            opened = f"{start}\n\n{body}"
        else:
            opened = _LINE_START.sub(lambda markers: markers[0] + start, body, count=1)
        apart = _BLOCK_LINE.match(lines[-1]) or re.search(r"\{[#.-][^}]*\}$", lines[-1])
        return Markdown(f"{opened}\n\n{end}\n" if apart else opened + end + text[len(body) :])

    def table(
        self,
        *arguments: Any,
        label: str = "",
        dense: bool = False,
        wide: bool = False,
        caller: Caller = None,
        **options: Any,
    ) -> Markdown:
        place, table = here(), computed_table(self.results, *arguments, **options)
        headers = [to_markdown(self.slots, c.header, place, "", written=True) for c in table.columns]
        label = f"tbl-{label or table.result}"
        return self._block(
            TableBlock(table.result, label, _text(caller), place, wide, table, list(headers), dense)
        )

    def figure(
        self,
        name: str,
        *,
        label: str = "",
        alt: str = "",
        width: str = "",
        wide: bool = False,
        caller: Caller = None,
    ) -> Markdown:
        path, label = self.results.path(name, "figure"), f"fig-{label or name}"
        return self._block(
            FigureBlock(name, label, _text(caller), here(), wide, path, self.slots.plain(alt), str(width))
        )

    def listing(
        self, label: str, module: str, *names: str, wide: bool = False, caller: Caller = None
    ) -> Markdown:
        path, file = listings.module_file(module, self.reader)
        code = listings.definitions(self.reader.text(path), file, names)
        return self._block(ListingBlock(file, f"lst-{label}", _text(caller), here(), wide, code))


def _text(caller: Caller) -> str:
    return caller().strip() if caller else ""
