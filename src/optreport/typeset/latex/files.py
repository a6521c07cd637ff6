"""report/latex/: tables, figures and macros for a manuscript that is kept in LaTeX."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from optreport.typeset.document import Document
from optreport.typeset.formats import PLUS_MINUS
from optreport.typeset.html.alignment import NUMBER, text_width
from optreport.typeset.html.page import THEME
from optreport.typeset.jinja.calls import Calls, TableBlock
from optreport.typeset.jinja.filters import as_text
from optreport.typeset.latex.text import escaped, from_markdown
from optreport.typeset.results import Results
from optreport.typeset.tables.model import ShownColumn

FOLDER = "report/latex"
_MOST_UNSHOWN_ROWS = 100

# A table that is too wide for the line is scaled, if graphicx is loaded.
_TABLE = r"""%% Made by optreport, which overwrites it. Needs \usepackage{booktabs}.
\begingroup\abovetopsep=4pt\sbox0{\begin{tabular}{%s}
\toprule
%s \\
\midrule
%s\bottomrule
\end{tabular}}%%
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\usebox0\endgroup
"""


def _aligned(texts: list[str]) -> list[str]:
    """Each part of a number takes the room of the widest in its column, so that the points line up."""
    found = [[NUMBER.fullmatch(part) for part in text.split(PLUS_MINUS)] for text in texts]
    parts = [[side for match in row if match for side in match.groups()] if all(row) else [] for row in found]
    widest = [max((row[i] for row in parts if len(row) > i), key=text_width, default="") for i in range(4)]

    def room(text: str, index: int) -> str:
        if index == 0 or text_width(text) == text_width(widest[index]):
            return escaped(text)
        own, phantom = escaped(text), rf"\hphantom{{{escaped(widest[index])}}}"
        return rf"{phantom}\llap{{{own}}}" if index == 2 else rf"\leavevmode\rlap{{{own}}}{phantom}"

    cells = []
    for text, row in zip(texts, parts, strict=True):
        sides = [room(side, index) for index, side in enumerate(row)]
        no_std = rf"\hphantom{{{escaped(PLUS_MINUS + ''.join(widest[2:]))}}}" if widest[2] else ""
        std = escaped(PLUS_MINUS) + "".join(sides[2:]) if len(row) > 2 else no_std
        cells.append("".join(sides[:2]) + std if row else escaped(text))
    return cells


def _texts(column: ShownColumn, document: Document) -> list[str]:
    if column.kind == "bar":
        return [rf"\rule{{{6 * abs(float(share)):.2f}em}}{{1ex}}" for share in column.texts]
    if column.kind == "markdown":
        return [from_markdown(text, document.slots) for text in column.texts]
    return list(map(escaped, column.texts))


def _table(block: TableBlock, document: Document) -> str:
    def kind(column: ShownColumn) -> str:
        long = column.kind == "text" and max(map(text_width, column.texts), default=0) > 20
        return "r" if column.kind == "number" else "p{18em}" if long else "l"

    columns = [_aligned(c.texts) if c.kind == "number" else _texts(c, document) for c in block.table.columns]
    bold = r"{\fontseries{b}\selectfont %s}"  # not the extended bold, whose digits are wider
    rows = (
        " & ".join(bold % cell if marked else cell for cell in cells) + " \\\\\n"
        for marked, *cells in zip(block.table.marked, *columns, strict=True)
    )
    headers = " & ".join(from_markdown(header, document.slots) for header in block.headers)
    return _TABLE % ("".join(map(kind, block.table.columns)) or "l", headers, "".join(rows))


def _key(*parts: object) -> str:
    """What TeX cannot have in an argument becomes a hyphen."""
    return "/".join(re.sub(r"[\\{}%#^~]", "-", " ".join(str(part).split())) for part in parts)


def _definition(latex: str, *key: object) -> str:
    return rf"\optreportdefine{{{_key(*key)}}}{{{latex}}}" + "\n"


def _cell_macros(name: str, block: TableBlock, document: Document) -> Iterator[str]:
    shown = {column.key: _texts(column, document) for column in block.table.columns if column.kind != "bar"}
    labels = [_key(row.table_.label(row.index_)) for row in block.table.rows]
    for line, row in enumerate(block.table.rows):
        for key in row.table_.names():
            latex = shown[key][line] if key in shown else escaped(as_text(row[key]))
            if labels.count(labels[line]) == 1:
                yield _definition(latex, "result", name, key, labels[line])
            yield _definition(latex, "result", name, key, line + 1)


def _flat(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value[:100], 1):
            yield from _flat(item, f"{path}.{key}".lstrip("."))
    else:
        yield path, value


def _finding_macros(results: Results) -> Iterator[str]:
    for finding in map(results.finding, results.names("finding")):
        yield _definition(str(int(finding.holds)), "holds", finding.name_)
        for key, value in _flat(finding.evidence_, ""):
            yield _definition(escaped(as_text(value)), "evidence", finding.name_, key)


def files(document: Document, results: Results, config: dict[str, Any]) -> dict[str, bytes]:
    """A small table that the text does not show is written too, as it would be shown with no options."""
    blocks = {block.label[4:]: block for _, block in document.blocks if isinstance(block, TableBlock)}
    calls = Calls(results, document.slots, document.reader)
    for name in results.names("table"):
        unshown = name not in blocks and results.sources[name].stage == "table"
        if unshown and len(results.table(name).numbers) <= _MOST_UNSHOWN_ROWS:
            blocks[name] = document.slots.split(calls.table(name))[1]
    macros = [document.reader.text(THEME / "results.tex"), *_finding_macros(results)]
    macros += (_definition(escaped(as_text(value)), "setting", key) for key, value in _flat(config, ""))
    texts = {}
    for name, block in blocks.items():
        texts[f"tables/{name.replace('/', '-')}.tex"] = _table(block, document)
        macros += _cell_macros(name, block, document)
    contents = {path: text.encode() for path, text in {**texts, "results.tex": "".join(macros)}.items()}
    for name in results.names("figure"):
        if (pdf := Path(results.sources[name].path).with_suffix(".pdf")).exists():
            contents[f"figures/{name}.pdf"] = pdf.read_bytes()
    return {f"{FOLDER}/{path}": content for path, content in contents.items()}
