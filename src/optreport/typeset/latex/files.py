"""report/latex/: tables, figures and macros for a manuscript that is kept in LaTeX."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from optreport.paths import TEMPLATES
from optreport.typeset import provenance, tree
from optreport.typeset.jinja.filters import as_text
from optreport.typeset.latex import tables
from optreport.typeset.latex.inlines import Inlines
from optreport.typeset.latex.text import escaped
from optreport.typeset.math.macros import latex_preamble
from optreport.typeset.math.symbols import spelt_for_latex
from optreport.typeset.plain import plain, unlinked
from optreport.typeset.reading import Reader
from optreport.typeset.results import Results
from optreport.typeset.tables.options import computed_table
from optreport.typeset.values import Record

FOLDER = "report/latex"
_MOST_UNSHOWN_ROWS = 100
_MOST_CHOICES = 20  # that an error lists

_HEAD = "% Made by optreport, which overwrites it. Needs \\usepackage{booktabs}.\n"
# A table that is too wide for the line is scaled, if graphicx is loaded.
_FITTED = r"""\begingroup\abovetopsep=4pt%s\sbox0{%s}%%
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\leavevmode\usebox0\endgroup
"""
# A float holds one page, so within a table environment the rest goes into another.
_NEXT_PAGE = r"""\par\ifnum\csname @floatpenalty\endcsname<0
  \edef\optreportnext{\noexpand\end{\csname @currenvir\endcsname}%
    \noexpand\begin{\csname @currenvir\endcsname}}%
  \expandafter\optreportnext\expandafter\centering
\fi\medskip
"""
_STRUCK = r"\def\struck#1{{\sbox2{#1}\leavevmode\rlap{\rule[0.5ex]{\wd2}{0.4pt}}\usebox2}}"
_STYLES = {"struck": _STRUCK, "marked": r"\let\marked\underline"}


def files(
    document: tree.Document, results: Results, config: dict[str, Any], reader: Reader
) -> dict[str, bytes]:
    """A small table that the text does not show is written too, as it would be shown with no options."""
    shown = {node.target.key[4:]: node for node in document.floats if node.computed and node.target}
    for name in results.names("table"):
        is_unshown = name not in shown and results.sources[name].stage == "table"
        if is_unshown and len(results.table(name).numbers) <= _MOST_UNSHOWN_ROWS:
            shown[name] = _unshown(name, results, document)
    texts, formulas = {}, []
    macros = [
        reader.text(TEMPLATES / "theme" / "results.tex"),
        *_finding_macros(results),
        *_caveat_macros(results),
    ]
    macros += _definitions(["setting"], {key: escaped(as_text(value)) for key, value in _flat(config, "")})
    macros += (
        rf"\PackageWarningNoLine{{optreport}}{{{_spelled(alert)}}}" + "\n" for alert in document.alerts
    )
    macros.append(_choices(["result"], _names(shown).values()))
    for name, file in _names(shown, also="/").items():
        writer = Inlines()
        texts[f"tables/{file}.tex"] = _table(shown[name], writer)
        formulas += writer.formulas
    for name, key in _names(shown).items():
        macros += _result_macros(key, shown[name])
    definitions = [spelt_for_latex(source, is_formula=False) for source, _ in document.preamble.definitions]
    texts["macros.tex"] = "\n".join([*latex_preamble(formulas, definitions), *definitions, ""])
    contents = {path: text.encode() for path, text in {**texts, "results.tex": "".join(macros)}.items()}
    for name in results.names("figure"):
        if (pdf := Path(results.sources[name].path).with_suffix(".pdf")).exists():
            contents[f"figures/{name}.pdf"] = pdf.read_bytes()
    return {f"{FOLDER}/{path}": content for path, content in contents.items()}


def _unshown(name: str, results: Results, document: tree.Document) -> tree.Float:
    table, place = computed_table(results, name), document.venue.place
    columns = []
    for column in table.columns:
        cells = [tree.Cell([tree.Text(cell.text)], cell.bold, cell.row) for cell in column.cells]
        columns.append(tree.Column([tree.Text(as_text(column.header))], cells, column.kind, column.key))
    notes = [*table.notes, *provenance.caveats(results.sources, name)]
    return tree.Float(
        "tbl", None, [], [tree.Table(columns, table.marked, place, computed=table)], place, notes=notes
    )


def _table(node: tree.Float, writer: Inlines) -> str:
    (table,) = node.blocks
    assert isinstance(table, tree.Table)
    with writer.boxed() as notes:
        parts = tables.tabulars(table, writer.inlines, ragged=False)
        remarks = [rf"\textsuperscript{{{number}}}{writer.note_text(note)}" for number, note in notes]
    styles = "".join(latex for need, latex in _STYLES.items() if need in writer.needs)
    pages = (
        "\\par\\medskip\n".join(_FITTED % (styles, part.latex) for part in page)
        for page in tables.pages(parts)
    )
    below = "\\par ".join([*map(escaped, node.notes), *remarks])
    return (
        _HEAD
        + _NEXT_PAGE.join(pages)
        + (f"\\par\\smallskip{{{styles}\\footnotesize {below}\\par}}\n" if below else "")
    )


def _spelled(name: object, also: str = "") -> str:
    """What TeX cannot have in an argument becomes a hyphen."""
    text = " ".join(str(name).split())
    return "".join(
        "-" if letter in "\\{}%#^~" + also or not letter.isprintable() else letter for letter in text
    )


def _names(keys: Iterable[str], also: str = "") -> dict[str, str]:
    """Spells each key for TeX. Where two would be alike, the one that had to change gets -2, -3 and so on."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for key in sorted(keys, key=lambda key: _spelled(key, also) != key):
        name, count = _spelled(key, also), 1
        while name in taken:
            count += 1
            name = f"{_spelled(key, also)}-{count}"
        names[key] = name
        taken.add(name)
    return names


def _definition(path: list[str], latex: str) -> str:
    """The parts of a name are joined by a sign that none of them can hold."""
    return rf"\optreportdefine{{{'~'.join(path)}}}{{{latex}}}" + "\n"


def _choices(path: list[str], names: Iterable[str], separator: str = ", ") -> str:
    listed = list(names)
    text = separator.join([*listed[:_MOST_CHOICES], *(["..."] if len(listed) > _MOST_CHOICES else [])])
    return _definition(["choices", *path], rf"\detokenize{{{text}}}")


def _definitions(path: list[str], values: dict[str, str]) -> Iterator[str]:
    names = _names(values)
    yield _choices(path, names.values())
    for key, name in names.items():
        yield _definition([*path, name], values[key])


def _spellings(cell: object) -> list[str]:
    """Gives the ways in which an author may name a cell. A long decimal is a measure, and names no row."""
    if isinstance(cell, bool):
        return [str(cell), str(cell).lower()]
    if not isinstance(cell, float):
        return [_spelled(cell)]
    text = f"{cell:.12g}"
    if len(text) > 9 or not text[-1].isdigit():
        return []
    number = Decimal(text)
    forms = [text, repr(float(text)), f"{number.normalize():e}".replace("e+", "e")]
    return list(dict.fromkeys([*forms, *([f"{number:f}"] if abs(number.adjusted()) < 10 else [])]))


def _result_macros(name: str, node: tree.Float) -> Iterator[str]:
    """TeX finds a row by its number, by its whole name, or as the one that has all the given cells."""
    (table,) = node.blocks
    assert isinstance(table, tree.Table) and table.computed
    rows = table.computed.rows
    shown = _shown_cells(table)
    columns = _names(rows[0].table_.names() if rows else [])
    labels = [_spelled(row.table_.label(row.index_)) for row in rows]
    yield _definition(["result", name], "")
    yield _choices(["result", name], columns.values())
    yield _choices(["rows", name], (label or "1" for label in labels), "; ")
    yield _definition(["rows", name], ",".join(str(number + 1) for number in range(len(rows))))
    having = defaultdict(list)
    for number, (row, label) in enumerate(zip(rows, labels, strict=True), 1):
        having["row", label].append(str(number))
        for key, column in columns.items():
            latex = shown.get((row.index_, key)) or escaped(as_text(row[key]))
            yield _definition(["result", name, column, str(number)], latex)
            for text in _spellings(_raw(row, key)):
                having["where", f"{column}={text}"].append(str(number))
    yield from (_definition(["result", name, column], "") for column in columns.values())
    yield from (
        _definition([kind, name, text], ",".join(numbers)) for (kind, text), numbers in having.items()
    )


def _raw(row: Record, key: str) -> object:
    cells = row.table_.columns.get(key)
    return cells[row.index_] if cells else float("nan")  # a mean with its spread names no row


def _shown_cells(table: tree.Table) -> dict[tuple[int, str], str]:
    def latex(cell: tree.Cell) -> str:
        words = (writer := Inlines()).inlines(unlinked(cell.children))
        return escaped(plain(cell.children)) if writer.needs else words  # results.tex defines no styles

    return {
        (cell.row.index_, column.key): latex(cell)
        for column in table.columns
        for cell in column.cells
        if column.kind != "bar" and cell.row is not None
    }


def _flat(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value[:100], 1):
            yield from _flat(item, f"{path}.{key}".lstrip("."))
    else:
        yield path, value


def _finding_macros(results: Results) -> Iterator[str]:
    findings = {name: results.finding(name) for name in results.names("finding")}
    yield from _definitions(
        ["finding"], {name: str(int(finding.holds)) for name, finding in findings.items()}
    )
    for key, name in _names(findings).items():
        evidence = _flat(findings[key].evidence_, "")
        yield from _definitions(
            ["evidence", name], {path: escaped(as_text(value)) for path, value in evidence}
        )


def _caveat_macros(results: Results) -> Iterator[str]:
    caveats = {name: provenance.caveats(results.sources, name) for name in results.names("figure")}
    return _definitions(
        ["figure"], {name: escaped(" ".join(sentences)) for name, sentences in caveats.items()}
    )
