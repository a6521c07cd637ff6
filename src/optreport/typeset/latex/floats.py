"""Writes figures, tables, listings and algorithms for the LaTeX manuscript."""

import math
from typing import TYPE_CHECKING

from optreport.typeset import tree
from optreport.typeset.latex import tables
from optreport.typeset.latex.graphics import Graphics
from optreport.typeset.latex.text import environment, escaped
from optreport.typeset.tree import FLOATS

if TYPE_CHECKING:
    from optreport.typeset.latex.writer import Writer

_COLUMN = 28  # em: a wider table spans both columns, rather than shrink until it cannot be read
_MOST_WAITING = 8  # floats of one table that may wait for their pages


class Floats:
    def __init__(self, writer: "Writer") -> None:
        self._writer, self.graphics = writer, Graphics()
        self._inside = False  # another float
        self._rows = 1  # of the layout that is being written

    def image(self, node: tree.Image) -> str:
        self._writer.needs.add("graphicx")
        return self.graphics.included(node, self._writer.needs, self._rows)

    def table(self, node: tree.Table) -> str:
        return self._joined(self._tabulars(node))

    def _tabulars(self, node: tree.Table) -> list[tables.Tabular]:
        self._writer.needs.add("tables")
        return tables.tabulars(node, self._writer.inlines, ragged=True)

    def _joined(self, parts: list[tables.Tabular]) -> str:
        return "\n\n\\medskip\n".join(f"\\fitted{{{part.latex}}}" for part in parts)

    def float(self, node: tree.Float) -> str:
        writer, was_inside = self._writer, self._inside
        self._inside = True
        with writer.boxed() as notes:
            caption = "" if node.kind == "fig" else self._caption(node, was_inside)
            pages, is_wide = self._pages(node)
            caption = caption or self._caption(node, was_inside)
        self._inside = was_inside
        remarks = [escaped(" ".join(node.notes))] if node.notes else []
        if not self._floats(node):
            ending = writer.footnote_texts(notes)
        else:  # a float may move to another page, so its notes go with it
            remarks += [rf"\textsuperscript{{{number}}}{writer.note_text(note)}" for number, note in notes]
            ending = rf"\addtocounter{{footnote}}{{{len(notes)}}}" if notes else ""
        pages[0] = "\n".join(filter(None, [pages[0], caption] if node.kind == "fig" else [caption, pages[0]]))
        if remarks:
            pages[-1] += "\n\n\\smallskip{\\footnotesize " + "\n\n".join(remarks) + "\\par}"
        if node.kind in ("alg", "lst"):
            writer.needs.add(FLOATS[node.kind].lower())
        if was_inside or not self._floats(node):
            name = "center" if node.kind in ("fig", "tbl") else "flushleft"
            return ("\n\n".join(pages) if was_inside else environment(name, "\n\n".join(pages))) + ending
        return self._floating(node, pages, node.wide or is_wide) + ending

    def _floats(self, node: tree.Float) -> bool:
        """What has no number stays where it is, and so does code that is longer than a page."""
        numbered = any(isinstance(inner, tree.Float) and inner.target for inner in tree.walk(node))
        return numbered and (node.kind in ("fig", "tbl") or _lines(node) <= tables.MOST_LINES)

    def _floating(self, node: tree.Float, pages: list[str], is_wide: bool) -> str:
        name = FLOATS[node.kind].lower() + ("*" if is_wide else "")
        start = "[tbp]\n\\centering" if node.kind in ("fig", "tbl") else "[tbp]"
        floats = [environment(name, pages[0], start)]
        for index, page in enumerate(pages[1:], 1):
            flushed = "\\clearpage\n" if index % _MOST_WAITING == 0 else ""
            continued = "{\\tablename~\\thetable{} (continued)\\par}\\smallskip\n"
            floats.append(flushed + environment(name, continued + page, start))
        return "\n".join(floats)

    def _caption(self, node: tree.Float, inside: bool) -> str:
        if not node.target:
            return ""
        words, key = self._writer.inlines(node.caption), self._writer.label(node.target)
        if node.letter or (self._floats(node) and (not inside or node.kind == "fig")):
            return rf"\caption{{{words}}}{key}"
        word = FLOATS[node.kind]
        counter = word.lower()
        return rf"\refstepcounter{{{counter}}}{key}\textbf{{{word}~\the{counter}.}} {words}\par\nobreak"

    def _pages(self, node: tree.Float) -> tuple[list[str], bool]:
        """Gives the content in pieces that each fit a page, and whether it needs the page's whole width."""
        first = node.blocks[0] if node.blocks else None
        if isinstance(first, tree.Table) and len(node.blocks) == 1 and node.kind == "tbl":
            parts = self._tabulars(first)
            return list(map(self._joined, tables.pages(parts))), any(part.width > _COLUMN for part in parts)
        with self._writer.unboxed():
            if node.columns == 1 and not any(isinstance(block, tree.Float) for block in node.blocks):
                return [self._writer.blocks(node.blocks)], False
            outer = self._rows
            self._rows *= math.ceil(len(node.blocks) / node.columns) or 1
            cells = [self._part(block, node.columns) for block in node.blocks]
            self._rows = outer
        rows = ("\\hfill\n".join(cells[i : i + node.columns]) for i in range(0, len(cells), node.columns))
        return ["\n\n\\medskip\n".join(rows)], False

    def _part(self, block: tree.Block, columns: int) -> str:
        is_subfigure = isinstance(block, tree.Float) and block.letter
        if is_subfigure:
            self._writer.needs.add("subcaption")
        width = "" if columns == 1 else f"{0.98 / columns - 0.005:.2f}"
        start = f"[t]{{{width}\\linewidth}}\n\\centering"
        return environment("subfigure" if is_subfigure else "minipage", self._writer.block(block), start)


def _lines(node: tree.Float) -> int:
    parts = list(tree.walk(node.blocks))
    code = sum(part.code.text.count("\n") for part in parts if isinstance(part, tree.CodeBlock))
    return code * 3 // 4 + sum(isinstance(part, tree.Step) for part in parts)
