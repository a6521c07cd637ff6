"""Writes the tree as HTML, for the screen or for print."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from markdown_it.common.normalize_url import normalizeLink

from optreport.typeset import images, tree
from optreport.typeset.fitting import Fitted, fitted
from optreport.typeset.html.code import code_html
from optreport.typeset.html.tables import table_html
from optreport.typeset.html.text import attributes, classes, text_html
from optreport.typeset.plain import citation_words, paragraphs, plain, verdict

_LONG = 14  # lines: a longer table, listing or algorithm may break across pages
_FLOATS = {"tbl": "table", "fig": "picture", "lst": "listing", "alg": "algorithm"}
_UPRIGHT = ("def", "exm", "exr", "rem")  # the other theorems are in italics
_LONGEST_NOTE = 35  # lines, of the 60 that a page has
_NOTE_LINE = 110  # characters
_DEEPEST_STEP = 12  # a deeper one is indented no further


class Writer:
    def __init__(self, screen: bool, warnings: list[str]) -> None:
        self.screen, self._warnings = screen, warnings
        self.notes: list[str] = []  # which the screen shows at the end

    def inlines(self, nodes: Sequence[tree.Inline]) -> str:
        return "".join(map(self._inline, nodes))

    def blocks(self, nodes: Sequence[tree.Block]) -> str:
        return "".join(map(self._block, nodes))

    def with_lead(self, lead: str, blocks: Sequence[tree.Block], end: str = "") -> str:
        """Puts `lead`, such as a theorem's name, into the first paragraph, and `end` into the last."""
        parts = [
            self.inlines(b.children) if isinstance(b, tree.Paragraph) else self._block(b) for b in blocks
        ]
        is_paragraph = [isinstance(block, tree.Paragraph) for block in blocks]
        if is_paragraph[:1] == [True]:
            parts[0], lead = f"{lead} {parts[0]}", ""
        if is_paragraph[-1:] == [True]:
            parts[-1], end = parts[-1] + end, ""
        html = "".join(
            f"<p>{part}</p>\n" if wrapped else part for part, wrapped in zip(parts, is_paragraph, strict=True)
        )
        return (lead and f'<p class="lead">{lead}</p>\n') + html + (end and f"<p>{end}</p>\n")

    def _inline(self, node: tree.Inline) -> str:
        match node:
            case tree.Text(text="\n") if not self.screen:
                return " "  # in a footnote, WeasyPrint would break the line at a newline
            case tree.Text():
                return text_html(node.text)
            case tree.Value() if self.screen and node.evidence is not None:
                return f'<span data-value="{node.evidence}">{text_html(node.printed.text)}</span>'
            case tree.Value():
                return text_html(node.printed.text)
            case tree.Styled(style="smallcaps"):
                return f'<span class="smallcaps">{"".join(map(self._small_capitals, node.children))}</span>'
            case tree.Styled():
                return f"<{node.style}>{self.inlines(node.children)}</{node.style}>"
            case tree.Code():
                return f"<code>{escape(node.text, quote=False)}</code>"
            case tree.LineBreak():
                return "<br>"
            case tree.Link():
                start = attributes(href=normalizeLink(node.address), title=node.title)
                return f"<a{start}>{self.inlines(node.children)}</a>"
            case tree.Reference() if node.target.screen_only and not self.screen:
                return f"{self.inlines(node.children)} of the HTML version"
            case tree.Reference():
                return f'<a href="#{escape(node.target.key)}">{self.inlines(node.children)}</a>'
            case tree.Citation():
                return self.inlines(citation_words(node))
            case tree.Formula() | tree.Equation():
                return node.typeset.screen if self.screen else node.typeset.print
            case tree.Image():
                return _image(node)
            case tree.Note():
                return self._note(node)
            case tree.Claimed():
                return self._claim(node)

    def _small_capitals(self, node: tree.Inline) -> str:
        """The font has none and only a browser makes them up, so print marks the small letters."""
        if self.screen or not isinstance(node, tree.Text):
            return self._inline(node)
        runs = ((lower, text_html("".join(letters))) for lower, letters in groupby(node.text, str.islower))
        return "".join(f'<span class="lower">{html}</span>' if lower else html for lower, html in runs)

    def _claim(self, node: tree.Claimed) -> str:
        html, finding = self.inlines(node.children), node.claim.finding
        if html and (self.screen or not finding):
            html = f'<span class="{classes("claim", not finding and "false")}">{html}</span>'
        if node.ends and not finding:
            html += f' <b class="verdict">{escape(verdict(node))}</b>'
        if node.ends and self.screen and finding.name_:
            html += f'<span data-test="{escape(finding.name_)}"></span>'
        return html

    def _note(self, node: tree.Note) -> str:
        blocks = node.blocks
        if blocks and isinstance(blocks[0], tree.Paragraph):
            blocks = [tree.Paragraph(blocks[0].children, tight=True), *blocks[1:]]
        html = self.blocks(blocks)
        if not self.screen:
            if _note_lines(node) > _LONGEST_NOTE:
                cause = (
                    "this footnote may run off the page, since the PDF cannot break one. Make it an appendix"
                )
                self._warnings.append(node.place.warning(cause))
            # Unlike a span, an object may hold blocks without ending the paragraph around it.
            return f'<object class="note">{html}</object>'
        self.notes.append(html)
        number = len(self.notes)
        return f'<sup><a href="#note-{number}" id="noted-{number}">{number}</a></sup>'

    def _block(self, node: tree.Block) -> str:
        match node:
            case tree.Paragraph():
                return (
                    self.inlines(node.children) if node.tight else f"<p>{self.inlines(node.children)}</p>\n"
                )
            case tree.Heading():
                return self._heading(node)
            case tree.List():
                tag, start = "ul" if node.start is None else "ol", None if node.start == 1 else node.start
                items = "".join(f"<li>{self.blocks(item)}</li>" for item in node.items)
                counter = None if start is None or self.screen else f"counter-reset:list-item {start - 1}"
                return f"<{tag}{attributes(start=start, style=counter)}>{items}</{tag}>"
            case tree.DefinitionList():
                return f"<dl>{''.join(map(self._definition, node.items))}</dl>\n"
            case tree.Quote():
                return f"<blockquote>{self.blocks(node.blocks)}</blockquote>"
            case tree.Rule():
                return "<hr>"
            case tree.PageBreak():
                return "" if self.screen else '<div class="page-break"></div>\n'
            case tree.CodeBlock():
                return code_html(node.code.text, node.language)
            case tree.Equation():
                return (
                    f'<div class="{classes("display", node.false and "false")}">{self._inline(node)}</div>\n'
                )
            case tree.Image():
                return _image(node)
            case tree.Box():
                return self._box(node)
            case tree.Theorem():
                return self._theorem(node)
            case tree.Steps():
                return f'<div class="steps">{"".join(map(self._step, node.steps))}</div>'
            case tree.Table():
                return self._table(node, fitted(node))
            case tree.Float():
                return self._float(node)
            case tree.References():
                entries = (
                    f'<p id="ref-{escape(key)}">{self.inlines(text)}</p>'
                    for key, text in node.entries.items()
                )
                return f'<div class="references">{"".join(entries)}</div>'

    def _heading(self, node: tree.Heading) -> str:
        tag, number = f"h{min(node.level + 1, 6)}", node.target.number
        label = None if self.screen else f"{number} {plain(node.children)}".strip()  # for the PDF's bookmarks
        start = attributes(id=node.target.key, class_=node.kind, data_label=label)
        shown = f'<span class="number">{number}</span> ' if number else ""
        return f"<{tag}{start}>{shown}{self.inlines(node.children)}</{tag}>\n"

    def _definition(self, item: tree.Definition) -> str:
        term = f"<dt>{self.inlines(item.term)}</dt>"
        return term + "".join(f"<dd>{self.blocks(meaning)}</dd>" for meaning in item.meanings)

    def _box(self, node: tree.Box) -> str:
        if node.kind == "html-only":
            return self.blocks(node.blocks) if self.screen else ""
        title = f'<p class="lead"><b>{self.inlines(node.title)}</b></p>' if node.title else ""
        style = classes(node.title and "callout", node.kind)
        return f'<div class="{style}">{title}{self.blocks(node.blocks)}</div>\n'

    def _theorem(self, node: tree.Theorem) -> str:
        title = f" ({self.inlines(node.title)})" if node.title else ""
        if node.target:
            lead = f'<span class="name"><b>{node.target.name}</b>{title}.</span>'
            style = classes("theorem", node.target.kind in _UPRIGHT and "upright")
            start = attributes(class_=style, id=node.target.key)
            return f"<div{start}>{self.with_lead(lead, node.blocks)}</div>\n"
        html = self.with_lead(f"<i>Proof{title}.</i>", node.blocks, end='<span class="qed"></span>')
        return f'<div class="proof">{html}</div>\n'

    def _step(self, step: tree.Step) -> str:
        number = "" if step.number is None else f'<span class="line">{step.number}</span>'
        indent = f"margin-left:{1.4 * min(step.depth, _DEEPEST_STEP):.1f}em" if step.depth else ""
        words = f"<div{attributes(style=indent)}>{self.blocks(step.blocks)}</div>"
        return f'<div class="step">{number}{words}</div>\n'

    def _table(self, table: tree.Table, fit: Fitted) -> str:
        if fit.overflows and not self.screen:
            self._warnings.append(table.place.warning("a column of this table is too wide for the page"))
        return table_html(table, fit, self.screen, self.inlines)

    def _float(self, node: tree.Float) -> str:
        caption = "" if node.kind == "fig" else self._caption(node)
        parts, lines = [], 0
        for block in node.blocks:
            if isinstance(block, tree.Table):
                fit = fitted(block)
                parts.append(self._table(block, fit))
                lines += len(block.marked) * len(fit.pieces)
            else:
                parts.append(self._block(block))
                lines += _lines(block)
        if node.columns > 1:
            parts = [
                _side_by_side(parts[i : i + node.columns], node.columns)
                for i in range(0, len(parts), node.columns)
            ]
        notes = f'<p class="remarks">{escape(" ".join(node.notes))}</p>' if node.notes else ""
        inside = caption + "".join(parts) + (self._caption(node) if node.kind == "fig" else "") + notes
        is_long = lines > _LONG or (node.kind == "tbl" and not node.target)
        style = classes(_FLOATS[node.kind], is_long and "long", node.false and "false")
        return f"<figure{attributes(class_=style, id=node.target and node.target.key)}>{inside}</figure>\n"

    def _caption(self, node: tree.Float) -> str:
        if not node.target:
            return ""
        name = f"({node.letter})" if node.letter else f"<b>{node.target.name}.</b>"
        return f"<figcaption>{name} {self.inlines(node.caption)}</figcaption>"


def _note_lines(note: tree.Note) -> int:
    lines = (line for text in paragraphs(note.blocks) for line in text.split("\n"))
    return sum(1 + len(line) // _NOTE_LINE for line in lines)


def _lines(block: tree.Block) -> int:
    if isinstance(block, tree.CodeBlock):
        return block.code.text.count("\n")
    return len(block.steps) // 2 if isinstance(block, tree.Steps) else 0


def _side_by_side(parts: list[str], columns: int) -> str:
    cells = "".join(f'<div style="width:{100 / columns - 0.01:.2f}%">{part}</div>' for part in parts)
    return f'<div class="parts">{cells}</div>'


def _image(node: tree.Image) -> str:
    if node.computed:
        address = images.figure_address(node.content.decode())
    else:
        address = images.address(node.path.name, node.content)
    sizes = ";".join(
        f"{side}:{size}" for side, size in (("width", node.width), ("height", node.height)) if size
    )
    return f'<img src="{address}" alt="{escape(plain(node.description))}"{attributes(style=sizes)}>'
