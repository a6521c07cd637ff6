"""Builds the blocks of a passage: paragraphs, headings, lists, code and typed tables."""

import re
from dataclasses import dataclass, replace

from markdown_it.token import Token

from optreport.typeset import tree
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import BLOCK_SLOT
from optreport.typeset.markdown.attributes import AT_END
from optreport.typeset.markdown.divs import Divs
from optreport.typeset.markdown.draft import Draft
from optreport.typeset.markdown.equations import around_intertext
from optreport.typeset.markdown.floats import Floats, add_caveats
from optreport.typeset.markdown.inlines import Inlines
from optreport.typeset.markdown.nesting import Branch, images_of, nested
from optreport.typeset.markdown.syntax import TABLE_CAPTION, parser

_THEME_IDS = ("contents", "evidence", "panel")
_HEADINGS = ("part", "unnumbered", "appendix")  # the first that a heading has counts
_PAGE_BREAK = re.compile(r"\\(?:newpage|clearpage|pagebreak)(?:\{\})?|\{\{<\s*pagebreak\s*>\}\}")
# Paragraphs that were probably meant as something else.
_LOOKALIKES = {
    re.compile(r"\A\| "): "these bars are printed as they stand. A table has a line such as |---|---| under "
    "its header, and no empty line within it",
    re.compile(r"(?m)^(?:(?:#+|[-+*]|\d+\.)\u00a0|\s*\u00a0\s*(?:[-+*]|\d+\.)\s)"): "a no-break space keeps "
    "this line from being a heading or an item of a list. If it is one, type a plain space",
}


@dataclass
class DefinedNote:
    owner: "Blocks"
    branch: Branch
    place: Place
    used: bool = False

    def blocks(self) -> list[tree.Block]:
        self.used, lines = True, self.owner.inlines.lines
        blocks = self.owner.nodes(self.branch.children)
        self.owner.inlines.lines = lines
        return blocks


class Blocks:
    def __init__(self, draft: Draft, marked: str, start: Place) -> None:
        """Parses the passage, and makes its footnotes known to every other."""
        self.draft, self.inlines = draft, Inlines(draft, marked, start)
        self.floats = Floats(self.inlines)
        tokens = parser().parse(self.inlines.passage.text, self.inlines.environment)
        self._branches = self._without_notes(nested(tokens, self.place))
        self._top = min(_heading_levels(self._branches), default=1)  # a text may start its sections with ##

    def whole(self) -> list[tree.Block]:
        return self.nodes(self._branches)

    def place(self, token: Token, start: str = "") -> Place:
        """Also makes the token's block the one in which inline places are sought."""
        if token.map:
            self.inlines.lines = token.map[0], max(token.map[0], token.map[1] - 1)
        return self.inlines.place(start)

    def _without_notes(self, branches: list[Branch]) -> list[Branch]:
        kept = []
        for branch in branches:
            branch.children = self._without_notes(branch.children)
            if branch.token.type != "footnote_reference_open":
                kept.append(branch)
                continue
            label, place = branch.token.meta["label"], self.place(branch.token)
            if label in self.draft.notes:
                self.draft.warn(
                    place, f"the footnote [^{label}] is defined again, and only this text is printed"
                )
            self.draft.notes[label] = DefinedNote(self, branch, place)
        return kept

    def nodes(self, branches: list[Branch]) -> list[tree.Block]:
        blocks: list[tree.Block] = []
        waiting = branches[::-1]
        while waiting:
            branch = waiting.pop()
            if branch.token.type == "table":
                caption = waiting.pop() if waiting and _is_caption(waiting[-1]) else None
                blocks.append(self._table(branch, caption))
            elif _is_caption(branch) and waiting and waiting[-1].token.type == "table":
                blocks.append(self._table(waiting.pop(), branch))
            else:
                blocks += self._block(branch)
        for block in blocks:
            if isinstance(block, tree.Float) and not self.floats.figure:
                add_caveats(self.draft, block)
        return blocks

    def line(self, branch: Branch) -> list[tree.Inline]:
        """Builds the text of a paragraph, a heading or a term."""
        self.place(branch.token)
        return self.inlines.nodes(branch.children[0].token.children or [])

    def _block(self, branch: Branch) -> list[tree.Block]:
        token, place = branch.token, self.place(branch.token)
        match token.type:
            case "paragraph_open":
                return self._paragraph(branch)
            case "heading_open":
                return [self._heading(branch)]
            case "bullet_list_open" | "ordered_list_open":
                start = int(token.attrs.get("start", 1)) if token.type == "ordered_list_open" else None
                return [tree.List([self.nodes(item.children) for item in branch.children], start)]
            case "dl_open":
                return [self._definitions(branch)]
            case "blockquote_open":
                return [tree.Quote(self.nodes(branch.children))]
            case "hr":
                return [tree.Rule()]
            case "display":
                return [self._display(token)]
            case "fence":
                return [self._fence(token)]
            case "div":
                return [Divs(self).node(branch)]
        assert token.type == "other_table", token.type
        raise place.fault(
            f"a {token.info} table cannot be set. Write a pipe table: | a | b |, then |---|---|"
        )

    def _paragraph(self, branch: Branch) -> list[tree.Block]:
        inline = branch.children[0].token
        if BLOCK_SLOT.fullmatch(inline.content):
            return [self.floats.computed(self.draft.slots.split(inline.content)[0])]
        if _PAGE_BREAK.fullmatch(inline.content):
            self.draft.require_outside_note("a page break", self.inlines.place())
            return [tree.PageBreak()]
        if len(pictures := images_of(branch)) == 1:
            return self.pictures(branch, pictures)
        for pattern, cause in _LOOKALIKES.items():
            if found := pattern.search(inline.content):
                line = self.inlines.lines[0] + inline.content.count("\n", 0, found.start())
                self.draft.warn(self.inlines.passage.place(line), cause)
        children = self.line(branch)
        if any(map(_has_words, children)):
            return [tree.Paragraph(children, tight=branch.token.hidden)]
        # Only the start or the end of a claim around blocks.
        ends = any(isinstance(node, tree.Claimed) and node.ends for node in tree.walk(children))
        return [tree.Paragraph(children, tight=True)] if ends else []

    def pictures(self, branch: Branch, pictures: list[tuple[Token, str]]) -> list[tree.Block]:
        self.place(branch.token)
        return [self.floats.image(image, self.inlines.attributes(braces)) for image, braces in pictures]

    def _heading(self, branch: Branch) -> tree.Heading:
        asked = self.inlines.attributes(branch.token.info)
        self.draft.require_outside_note("a heading", asked.place)
        asked.require_known("a heading", _HEADINGS)
        self.inlines.warn_of_unused(asked, *_HEADINGS)
        kind = next((kind for kind in _HEADINGS if kind in asked.classes), "section")
        level = max(1, int(branch.token.tag[1]) - self._top + 1)
        return heading(self.draft, asked.key, level, kind, self.line(branch), asked.place)

    def _definitions(self, branch: Branch) -> tree.DefinitionList:
        items: list[tree.Definition] = []
        for child in branch.children:
            if child.token.type == "dt_open":
                items.append(tree.Definition(self.line(child), []))
            else:
                items[-1].meanings.append(self.nodes(child.children))
        return tree.DefinitionList(items)

    def _display(self, token: Token) -> tree.Block:
        if len(around_intertext(token.content)) > 1:
            return tree.Paragraph(self.inlines.nodes([token]), tight=False)
        return self.inlines.equation(token, token.content)

    def _fence(self, token: Token) -> tree.Block:
        braces = AT_END.search(token.info)
        asked = self.inlines.attributes(braces[0] if braces else "")
        words = AT_END.sub("", token.info).strip("{. }").split() or asked.classes or [""]
        code = self.inlines.code(token.content.rstrip())
        block = tree.CodeBlock(code, words[0].lower())
        caption = asked.values.get("lst-cap") or asked.values.get("caption") or ""
        if not (asked.key or caption):
            return block
        started = self.floats.start("lst", asked.key, asked.place, asked.is_on("wide"))
        return replace(started, caption=self.inlines.parsed(caption), blocks=[block])

    def _table(self, branch: Branch, caption: Branch | None) -> tree.Float:
        place = self.place(branch.token)
        table = self.floats.typed_table(branch.token)
        if not caption:
            return self.floats.unnumbered("tbl", [table], place)
        self.place(caption.token)
        text = TABLE_CAPTION.sub("", caption.children[0].token.content, count=1)
        braces = AT_END.search(text)
        asked = self.inlines.attributes(braces[0] if braces else "")
        self.inlines.warn_of_unused(asked, "wide")
        started = self.floats.start("tbl", asked.key, asked.place, asked.is_on("wide"))
        return replace(started, caption=self.inlines.parsed(AT_END.sub("", text).rstrip()), blocks=[table])


def heading(
    draft: Draft, key: str, level: int, kind: str, title: list[tree.Inline], place: Place
) -> tree.Heading:
    if not key:
        key = re.sub(r"\W+", "-", "".join(map(_source, tree.walk(title))).lower()).strip("-") or "section"
        if key in draft.outline or key in _THEME_IDS:
            key += f"-{len(draft.headings)}"
    node = tree.Heading(draft.outline.heading(key, level, kind, title, place), level, kind, title)
    draft.headings.append(node)
    return node


def _source(node: tree.Node) -> str:
    """Gives what a node adds to the key of its heading."""
    if isinstance(node, tree.Code | tree.Formula):
        return "".join(part for part in node.parts if isinstance(part, str))
    if isinstance(node, tree.Value):
        return node.printed.text
    return node.text if isinstance(node, tree.Text) else ""


def _heading_levels(branches: list[Branch]) -> list[int]:
    """A heading that opens a div may be its title, and so says nothing about the sections."""
    levels = []
    for branch in branches:
        if branch.token.type == "heading_open":
            levels.append(int(branch.token.tag[1]))
        has_title = branch.token.type == "div" and Divs.takes_title(branch.token)
        levels += _heading_levels(branch.children[1:] if has_title else branch.children)
    return levels


def _is_caption(branch: Branch) -> bool:
    return branch.token.type == "paragraph_open" and bool(
        TABLE_CAPTION.match(branch.children[0].token.content)
    )


def _has_words(node: tree.Inline) -> bool:
    if isinstance(node, tree.Claimed):
        return any(map(_has_words, node.children))
    return not isinstance(node, tree.Text) or bool(node.text.strip(" \n"))
