"""Builds what stands between lines of ::: — boxes, theorems, algorithms and figures of several parts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile
from typing import TYPE_CHECKING

from markdown_it.token import Token

from optreport.errors import suggestion
from optreport.typeset import tree
from optreport.typeset.jinja.marks import BLOCK_SLOT
from optreport.typeset.markdown.attributes import BRACES, Attributes
from optreport.typeset.markdown.nesting import Branch, images_of
from optreport.typeset.tree import FLOATS, THEOREMS

if TYPE_CHECKING:
    from optreport.typeset.markdown.blocks import Blocks

_BOXES = ("answer", "warning", "question", "small", "html-only")
_CALLOUTS = tuple(f"callout-{name}" for name in ("note", "tip", "important", "caution", "warning"))
_NUMBERED = {word.lower(): kind for kind, word in (THEOREMS | FLOATS).items()}
_NAMES = (*_BOXES, "refs", "proof", *_CALLOUTS, *_NUMBERED)
_LAYOUT = ("layout-ncol", "layout-nrow")
_MOST_COLUMNS = 8


class Divs:
    def __init__(self, blocks: "Blocks") -> None:
        self._blocks, self._inlines, self._draft = blocks, blocks.inlines, blocks.draft

    @staticmethod
    def takes_title(token: Token) -> bool:
        return token.info.strip("{#. }") not in _BOXES

    def node(self, branch: Branch) -> tree.Block:
        asked = self._attributes(branch.token)
        name = next((name for name in asked.classes if name in _NAMES), "")
        prefix = asked.key.partition("-")[0]
        kind = _NUMBERED.get(name) or (prefix if prefix in _NUMBERED.values() else "")
        if name == "refs":
            return self._references(asked)
        if kind in THEOREMS or name == "proof":
            self._inlines.warn_of_unused(asked, name, "name", "title")
            target = self._draft.outline.number(kind, asked.key, asked.place) if kind else None
            title, rest = self._title(asked, branch.children)
            return tree.Theorem(target, title, self._blocks.nodes(rest))
        if kind or any(option in asked.values for option in _LAYOUT):
            self._inlines.warn_of_unused(asked, name, "wide", "caption", "title", "name", *_LAYOUT)
            return self._float(kind, asked, branch.children)
        if not name:
            name = next(iter(asked.classes), asked.key or branch.token.info)
            raise asked.place.fault(f"there is no div ::: {name}{suggestion(name, _NAMES)}")
        self._inlines.warn_of_unused(asked, name, *(["title"] if name in _CALLOUTS else []))
        return self._box(name, asked, branch.children)

    def _attributes(self, token: Token) -> Attributes:
        """Reads `::: name`, `::: {…}` and `::: name {…}` alike."""
        place = self._blocks.place(token, ":::")
        if not (found := re.fullmatch(rf"\{{?\s*([\w-]*)\s*\}}?\s*({BRACES})?", token.info)):
            raise place.fault(
                f"::: {token.info} cannot be read. Write ::: name, or attributes such as "
                '::: {#thm-label name="Title"}'
            )
        asked = replace(self._inlines.attributes(found[2] or ""), place=place)
        if asked.key in _NAMES:
            return replace(asked, key="", classes=[asked.key, *asked.classes])
        return replace(asked, classes=[found[1], *asked.classes]) if found[1] else asked

    def _title(self, asked: Attributes, branches: list[Branch]) -> tuple[list[tree.Inline], list[Branch]]:
        """A title is an attribute, or the heading that opens the div. The other branches follow it."""
        if title := next(filter(None, map(asked.values.get, ("title", "name", "caption"))), ""):
            return self._inlines.parsed(title), branches
        if branches and branches[0].token.type == "heading_open":
            return self._blocks.line(branches[0]), branches[1:]
        return [], branches

    def _references(self, asked: Attributes) -> tree.References:
        self._draft.require_outside_note("the bibliography", asked.place)
        if self._draft.references:
            raise asked.place.fault("the bibliography has a place already, at an earlier ::: refs")
        self._draft.references = tree.References()
        return self._draft.references

    def _box(self, name: str, asked: Attributes, branches: list[Branch]) -> tree.Box:
        if asked.key:
            self._draft.warn(asked.place, f"a box has no label, so #{asked.key} has no effect")
        box = tree.Box(name, [])
        if name in _CALLOUTS:
            title, branches = self._title(asked, branches)
            box.title = title or [tree.Text(name.removeprefix("callout-").capitalize())]
        outline, outside = self._draft.outline, self._draft.outline.screen_only
        outline.screen_only = outside or name == "html-only"
        box.blocks = self._blocks.nodes(branches)
        outline.screen_only = outside
        if name == "answer" and self._draft.answer is None:
            self._draft.answer = box
        return box

    def _float(self, kind: str, asked: Attributes, branches: list[Branch]) -> tree.Float:
        """Its caption is its title, or else its last paragraph. With no label, it only lays out its parts."""
        floats = self._blocks.floats
        if not kind:
            self._draft.require_outside_note("a layout", asked.place)
            node = replace(floats.unnumbered("fig", [], asked.place), wide=asked.is_on("wide"))
        else:
            node = floats.start(kind, asked.key, asked.place, asked.is_on("wide"))
            node.caption, branches = self._title(asked, branches)
        has_caption = kind and not node.caption and len(branches) > 1 and _is_words(branches[-1])
        outer = floats.figure, floats.subfigures
        if kind == "fig":
            floats.figure, floats.subfigures = node.target, 0
        node.blocks = self._parts(branches[:-1] if has_caption else branches)
        floats.figure, floats.subfigures = outer
        if has_caption:
            node.caption = self._blocks.line(branches[-1])
        for inner in tree.walk(node.blocks):
            if isinstance(inner, tree.Heading | tree.PageBreak | tree.References):
                raise asked.place.fault(
                    "a heading, a page break or the bibliography cannot stand in this div"
                )
            if (
                isinstance(inner, tree.Float)
                and inner.target
                and kind
                and not (inner.letter and not node.letter)
            ):
                raise inner.place.fault(
                    f"{inner.target.name} cannot stand inside another numbered part, except as a subfigure"
                )
        if kind == "alg":
            node.blocks = [_steps(node.blocks)]
        node.columns = self._columns(asked, len(node.blocks))
        return node

    def _parts(self, branches: list[Branch]) -> list[tree.Block]:
        """Images on neighbouring lines are each a part."""
        parts: list[tree.Block] = []
        others: list[Branch] = []
        for branch in branches:
            if len(images := images_of(branch)) > 1:
                parts += [*self._blocks.nodes(others), *self._blocks.pictures(branch, images)]
                others = []
            else:
                others.append(branch)
        return parts + self._blocks.nodes(others)

    def _columns(self, asked: Attributes, parts: int) -> int:
        if "layout" in asked.values:
            raise asked.place.fault("layout=… cannot be set. Give the number of columns as layout-ncol=2")
        across, down = (self._draft.slots.plain(asked.values.get(option, "")) for option in _LAYOUT)
        if not re.fullmatch(r"[1-9]\d?", across or down or "1"):
            raise asked.place.fault("layout-ncol and layout-nrow take a whole number, such as 2")
        columns = int(across) if across else -(-parts // int(down)) if down else 1
        if columns > _MOST_COLUMNS:
            raise asked.place.fault(f"at most {_MOST_COLUMNS} parts fit side by side")
        return max(1, columns)


def _is_words(branch: Branch) -> bool:
    if branch.token.type != "paragraph_open" or images_of(branch):
        return False
    return not BLOCK_SLOT.fullmatch(branch.children[0].token.content)


def _steps(blocks: list[tree.Block]) -> tree.Steps:
    """A numbered list gives numbered lines, which count on through the lists within it."""
    numbers = count(1)

    def flattened(blocks: list[tree.Block], depth: int, numbered: bool) -> Iterator[tree.Step]:
        for block in blocks:
            if not isinstance(block, tree.List):
                yield tree.Step(max(0, depth - 1), None, [block])
                continue
            counted = numbered or block.start is not None
            for item in block.items:
                own = list(takewhile(lambda part: not isinstance(part, tree.List), item))
                yield tree.Step(depth, next(numbers) if counted else None, own)
                yield from flattened(item[len(own) :], depth + 1, counted)

    return tree.Steps(list(flattened(blocks, 0, numbered=False)))
