"""Builds tables, figures and listings: those that the author types, and those that show a result."""

from dataclasses import replace

from markdown_it.token import Token

from optreport.typeset import provenance, tree
from optreport.typeset.faults import Place
from optreport.typeset.jinja.calls import Block, FigureBlock, ListingBlock, TableBlock
from optreport.typeset.limits import MOST_TYPED_CELLS, MOST_TYPED_ROWS
from optreport.typeset.markdown.attributes import Attributes
from optreport.typeset.markdown.draft import Draft
from optreport.typeset.markdown.inlines import Inlines
from optreport.typeset.tree import FLOATS

_ALIGNMENTS = {(True, False): "left", (True, True): "center", (False, True): "right"}


class Floats:
    def __init__(self, inlines: Inlines) -> None:
        self._inlines, self._draft = inlines, inlines.draft
        self.figure: tree.Target | None = None  # whose subfigures are being built
        self.subfigures = 0

    def start(self, kind: str, key: str, place: Place, wide: bool = False) -> tree.Float:
        """Numbers a float, before the floats and equations that it holds."""
        self._draft.require_outside_note(f"a numbered {FLOATS[kind].lower()}", place)
        letter = ""
        if self.figure and kind == "fig":
            letter, self.subfigures = chr(ord("a") + self.subfigures), self.subfigures + 1
            if letter > "z":
                raise place.fault("a figure has at most 26 subfigures")
        given = self.figure.number + letter if self.figure and letter else ""
        target = self._draft.outline.number(kind, key, place, given)
        return tree.Float(kind, target, [], [], place, self._draft.in_false_claim, wide, letter=letter)

    def unnumbered(self, kind: str, blocks: list[tree.Block], place: Place) -> tree.Float:
        return tree.Float(kind, None, [], blocks, place, self._draft.in_false_claim)

    def image(self, token: Token, asked: Attributes) -> tree.Float:
        """Builds an image that is a paragraph of its own."""
        caption = self._inlines.parsed(token.content)
        image = self._inlines.sized(self._inlines.image(token, caption), asked)
        if not (token.content or asked.key):
            return self.unnumbered("fig", [image], image.place)
        started = self.start("fig", asked.key, asked.place, asked.is_on("wide"))
        return replace(started, caption=caption, blocks=[image])

    def typed_table(self, token: Token) -> tree.Table:
        ruler, rows, place = token.meta["ruler"], token.meta["rows"], self._inlines.place()
        if len(rows) - 1 > MOST_TYPED_ROWS or (len(rows) - 1) * len(ruler) > MOST_TYPED_CELLS:
            raise place.fault(
                f"this table has {len(rows) - 1:,} rows of {len(ruler):,} cells, and a typed table has "
                f"at most {MOST_TYPED_ROWS:,} rows and {MOST_TYPED_CELLS:,} cells. Give the data as a file"
            )
        grid = []
        for line, cells in rows.items():
            self._inlines.lines = line, line
            if any(cells[len(ruler) :]):
                raise self._inlines.place().fault(
                    f"this row has {len(cells)} cells, and the line of dashes has {len(ruler)}. "
                    "For a bar within a cell, write \\|"
                )
            grid.append([self._cell(cell) for cell in (cells + [""] * len(ruler))[: len(ruler)]])
        columns = []
        for dashes, header, *contents in zip(ruler, *grid, strict=True):
            align = _ALIGNMENTS.get((dashes.startswith(":"), dashes.endswith(":")), "")
            columns.append(tree.Column(header, list(map(tree.Cell, contents)), "typed", align=align))
        return tree.Table(columns, [False] * (len(rows) - 1), place)

    def _cell(self, markdown: str) -> list[tree.Inline]:
        tokens = self._inlines.tokens(markdown)
        for token in tokens:
            if token.type == "code_inline":  # GitHub asks for this backslash; in a formula it makes a norm
                token.content = token.content.replace("\\|", "|")
        return self._inlines.nodes(tokens)

    def computed(self, block: Block) -> tree.Float:
        """Builds what `table`, `figure` or `listing` asked for."""
        node = self.start(block.label[:3], block.label, block.place, block.wide)
        node.caption, node.result = Inlines(self._draft, block.caption, block.place).whole(), block.name
        if isinstance(block, TableBlock):
            node.blocks, node.notes = [computed_table(self._draft, block)], list(block.table.notes)
        elif isinstance(block, FigureBlock):
            description = [tree.Text(block.description)] if block.description else node.caption
            width, svg = self._inlines.length(block.width, block.place), block.path.read_bytes()
            node.blocks = [tree.Image(block.path, svg, list(description), block.place, width, computed=True)]
        elif isinstance(block, ListingBlock):
            node.caption += [tree.Text(" From "), tree.Code([block.name]), tree.Text(".")]
            node.blocks, node.result = [tree.CodeBlock(tree.Code([block.code]), "python")], ""
        if node.result:
            self._draft.floats.append(node)
        return node


def computed_table(draft: Draft, block: TableBlock) -> tree.Table:
    def built(markdown: str) -> list[tree.Inline]:
        return Inlines(draft, markdown, block.place).whole()

    columns = []
    for header, shown in zip(list(map(built, block.headers)), block.table.columns, strict=True):
        cells = [
            tree.Cell(
                built(cell.text) if shown.kind == "markdown" else [tree.Text(cell.text)], cell.bold, cell.row
            )
            for cell in shown.cells
        ]
        columns.append(tree.Column(header, cells, shown.kind, shown.key, names_row=shown.names_row))
    return tree.Table(columns, block.table.marked, block.place, block.dense, block.table)


def add_caveats(draft: Draft, node: tree.Float) -> None:
    """A float draws on the result that it shows, and on those whose values it prints."""
    results = []
    for part in tree.walk(node):
        if isinstance(part, tree.Float):
            results.append(part.result)
        elif isinstance(part, tree.Value) and (origin := part.printed.origin):
            results += [one.result for one in origin.parts or [origin]]
    node.notes = list(dict.fromkeys([*node.notes, *provenance.caveats(draft.sources, *results)]))
