"""Builds the nodes within a paragraph: text, values, claims, formulas, references, images and notes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import unquote

from markdown_it.common.normalize_url import validateLink
from markdown_it.token import Token

from optreport.errors import InputError, suggestion
from optreport.typeset import images, tree
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import Claim, ClaimEnd, Passage, Printed
from optreport.typeset.limits import MOST_NESTING
from optreport.typeset.markdown import attributes, equations
from optreport.typeset.markdown.attributes import Attributes
from optreport.typeset.markdown.draft import Draft, misnested
from optreport.typeset.markdown.nesting import TOO_DEEP
from optreport.typeset.markdown.syntax import ENVIRONMENTS, KEY, parser
from optreport.typeset.tree import KINDS

_SPANS = {"smallcaps": "smallcaps", "underline": "u", "ul": "u", "mark": "mark"}
_CITED = re.compile(rf"(.*?)(-?)@({KEY})(.*)", re.S)
_LENGTH = re.compile(r"(\d+\.?\d*|\.\d+)(%|[cm]m|in|px|pt|em)?")
_IN_MARKDOWN = {
    "cite": "[@key]",
    "citep": "[@key]",
    "citet": "@key",
    "label": "{#sec-name} after a heading",
    "section": "# Title",
    "subsection": "## Title",
    "textbf": "**text**",
    "textit": "*text*",
    "emph": "*text*",
    "texttt": "`code`",
    "textsc": "[text]{.smallcaps}",
    "footnote": "^[text]",
    "url": "<address>",
    "href": "[text](address)",
    "includegraphics": "![Caption](file)",
    "figure": "![Caption](file){#fig-name}",
    "table": "a pipe table",
    "tabular": "a pipe table",
    "itemize": "lines that start with -",
    "enumerate": "lines that start with 1.",
    "theorem": "::: {#thm-name}",
    "lemma": "::: {#lem-name}",
    "proof": "::: proof",
    "algorithm": "::: {#alg-name} around a list",
    "subequations": "align, with a \\tag on each line",
    "usepackage": "it in the file that `latex: {preamble: …}` names",
}
Container = tree.Styled | tree.Link | tree.Claimed


class Inlines:
    """Builds the lines of one passage of Markdown."""

    def __init__(self, draft: Draft, marked: str, start: Place) -> None:
        self.draft, self.passage = draft, Passage(marked, start)
        self.environment: dict[str, Any] = {}  # the parser's
        self.lines = 0, self.passage.text.count("\n")  # the first and last of the current block

    def place(self, start: str = "") -> Place:
        """Finds the first thing in the current block that begins with `start`."""
        return self.passage.place(self.lines[0], start, self.lines[1])

    def attributes(self, braces: str) -> Attributes:
        return attributes.parsed(braces, self.draft.slots, self.place(braces))

    def tokens(self, markdown: str) -> list[Token]:
        return parser().parseInline(markdown, self.environment)[0].children or []

    def parsed(self, markdown: str) -> list[tree.Inline]:
        return self.nodes(self.tokens(markdown))

    def whole(self) -> list[tree.Inline]:
        """Builds a passage that is a caption, a header or a title."""
        return self.parsed(self.passage.text)

    def nodes(self, tokens: Sequence[Token]) -> list[tree.Inline]:
        """A claim that an earlier paragraph opened goes on here."""
        root = tree.Styled("", [])
        stack: list[Container] = [root]
        for claim in self.draft.open_claims:
            self._open(stack, tree.Claimed(claim, []))
        for token in tokens:
            self._add(stack, token)
        for node in stack[1:]:
            if isinstance(node, tree.Styled):
                tag = f"<{node.style}>"
                raise self.place(tag).fault(f"{tag} is not closed in its paragraph")
        return root.children

    def _apart(self, tokens: Sequence[Token]) -> list[tree.Inline]:
        """Builds what lies within another node, where a claim must both start and end."""
        outer, self.draft.open_claims = self.draft.open_claims, []
        nodes = self.nodes(tokens)
        self.draft.require_claims_closed()
        self.draft.open_claims = outer
        return nodes

    def _open(self, stack: list[Container], node: Container) -> None:
        if len(stack) > MOST_NESTING:
            raise self.place().fault(TOO_DEEP)
        stack[-1].children.append(node)
        stack.append(node)

    def _close(self, stack: list[Container], token: Token) -> None:
        node, style = stack.pop(), token.info if token.type == "tag" else token.tag
        if isinstance(node, tree.Claimed):
            raise misnested(node.claim)
        opened = node.style if isinstance(node, tree.Styled) else "a"
        if opened != style and not (style == "span" and opened in _SPANS.values()):
            tag = f"</{style}>" if token.type == "tag" else f"<{opened}>"
            raise self.place(tag).fault(f"{tag} has no partner within the same piece of Markdown")

    def _add(self, stack: list[Container], token: Token) -> None:
        if token.nesting < 0 or (token.type == "tag" and token.markup.startswith("</")):
            self._close(stack, token)
        elif token.nesting > 0 or token.type == "tag":
            self._open(stack, self._container(token))
        elif token.type in ("text", "text_special"):
            text = token.content
            if token.type == "text" and "://" not in text:
                text = text.replace("---", "—").replace("--", "–").replace("...", "…")
            for part in self.draft.slots.split(text):
                self._add_part(stack, part)
        elif token.type == "attributes":
            self._attach(stack[-1].children, token.content)
        else:
            stack[-1].children += self._leaves(token)

    def _add_part(self, stack: list[Container], part: Any) -> None:
        siblings = stack[-1].children
        if isinstance(part, str):
            siblings.append(tree.Text(part))
        elif isinstance(part, Printed):
            before = siblings[-1].text if siblings and isinstance(siblings[-1], tree.Text) else ""
            if part.numeric and part.text.startswith("<") and before.rstrip().endswith("="):
                self.draft.warn(part.place, f"this reads “= {part.text}”. Use p_value(sign=true), with no =")
            siblings.append(self.draft.value(part))
        elif isinstance(part, Claim):
            self.draft.open_claims.append(part)
            self._open(stack, tree.Claimed(part, []))
        elif isinstance(part, ClaimEnd):
            node = stack.pop()
            if not (isinstance(node, tree.Claimed) and node.claim is part.claim):
                raise misnested(part.claim)
            node.ends = True
            self.draft.open_claims.pop()
        else:
            raise part.place.fault("a table, figure or listing cannot stand inside a caption or a header")

    def _container(self, token: Token) -> Container:
        if token.type == "link_open":
            address = self.draft.slots.plain(str(token.attrs["href"]))
            if address.startswith("#"):
                self.draft.links.append((address[1:], self.place("](#")))
            title = self.draft.slots.plain(str(token.attrs.get("title", "")))
            return tree.Link(address if validateLink(address) else "", [], title)
        if token.type == "span_open":
            asked = self.attributes(token.info)
            asked.require_known("a span", _SPANS)
            if len(asked.classes) != 1 or asked.key or asked.values:
                raise asked.place.fault(f"a span takes one class and nothing else{suggestion('', _SPANS)}")
            return tree.Styled(_SPANS[asked.classes[0]], [])
        return tree.Styled(token.info if token.type == "tag" else token.tag, [])

    def _leaves(self, token: Token) -> list[tree.Inline]:
        match token.type:
            case "softbreak":
                return [tree.Text("\n")]
            case "hardbreak":
                return [tree.LineBreak()]
            case "code_inline":
                return [self.code(token.content)]
            case "math_inline":
                return [equations.formula(self.draft, token.content, self.place(token.markup))]
            case "display":
                return self._display(token)
            case "mention":
                return self._mention(token)
            case "citation":
                return self._bracketed(token.content)
            case "latex_reference":
                return self._latex_references(token)
            case "image":
                return [self.image(token, self._apart(token.children or []))]
            case "footnote_ref":
                return [self._note(token)]
        return [self._foreign(token)]

    def _foreign(self, token: Token) -> tree.Text:
        """Refuses what belongs to another dialect, or warns where it may well be meant as text."""
        source, place = token.markup, self.place(token.markup)
        if token.type == "open_display":
            raise place.fault("this $$ is never closed. A formula cannot hold an empty line")
        if token.type == "shortcode":
            raise place.fault(
                f"the shortcode {source} cannot be set. There are only include and, in a paragraph of its "
                "own, pagebreak. Jinja prints values: {{ name }}"
            )
        if token.type == "html":
            self.draft.warn(place, f"{source}> is HTML, and is printed as it stands. Write it in Markdown")
            return tree.Text(source)
        if token.type == "latex_math":
            self.draft.warn(place, f"{source} is a plain bracket in Markdown. Put a formula between $ signs")
            return tree.Text(source[1:])
        name = re.findall(r"[a-zA-Z]+", re.sub(r"^\\(begin|end)\{", "", source) + " environment")[0]
        if f"\\{name}" in self.draft.preamble.macros:
            raise place.fault(
                f"the macro \\{name} works only between $ signs. For words, use Jinja: "
                f"{{% set {name} %}}…{{% endset %}}, and then {{{{ {name} }}}}"
            )
        if token.type == "latex_word":
            cause = f"{source} is printed as it stands, since LaTeX works only between $ signs"
            self.draft.warn(place, f"{cause}. If that is meant, double the backslash")
            return tree.Text(source)
        if re.fullmatch(rf"\\(begin|end)\{{{ENVIRONMENTS}\}}", source):
            raise place.fault(f"{source} has no partner. Start the environment on a line of its own")
        shown = source if source.endswith("}") else f"{source}…}}"
        way_on = f"Write {_IN_MARKDOWN.get(name, 'it in Markdown')}"
        raise place.fault(f"{shown} is LaTeX, which works only between $ signs. {way_on}")

    def _attach(self, siblings: list[tree.Inline], braces: str) -> None:
        asked, owner = self.attributes(braces), siblings[-1] if siblings else None
        if isinstance(owner, tree.Text) and not asked.key:
            siblings += self._apart([Token("text", "", 0, content=braces)])
        elif asked.key or not isinstance(owner, tree.Image | tree.Code | tree.Link):
            raise asked.place.fault(
                f"{braces} labels nothing here. A label follows a heading, an equation, a table's caption, "
                "or an image that is a paragraph of its own"
            )
        elif isinstance(owner, tree.Image):
            siblings[-1] = self.sized(owner, asked)
        elif isinstance(owner, tree.Link):  # on code, a class names its language
            self.warn_of_unused(asked, "target", "rel")

    def warn_of_unused(self, asked: Attributes, *used: str) -> None:
        unused = [*(f".{name}" for name in asked.classes), *asked.values]
        if unused := [name for name in unused if name.removeprefix(".") not in used]:
            self.draft.warn(asked.place, f"the attribute {unused[0]} has no effect here")

    def code(self, source: str) -> tree.Code:
        parts = self.draft.slots.split(source)
        for part in parts:
            if not isinstance(part, str | Printed):
                place = part.claim.place if isinstance(part, ClaimEnd) else part.place
                raise place.fault("a claim or table cannot start or end inside code")
        return tree.Code([part if isinstance(part, str) else self.draft.value(part) for part in parts])

    def equation(self, token: Token, source: str, lines_before: int = 0) -> tree.Equation:
        place = self.place(token.markup.partition("\n")[0]).below(lines_before)
        if token.info and source != token.content:
            raise place.fault(f"{{#{token.info}}} cannot name lines with \\intertext. Give each a \\label")
        return equations.equation(self.draft, source, token.info, place)

    def _display(self, token: Token) -> list[tree.Inline]:
        r"""Gives a displayed formula, or its parts and the text of each \intertext between them."""
        nodes: list[tree.Inline] = []
        lines = 0
        for source, text in equations.around_intertext(token.content):
            nodes += [self.equation(token, source, lines), *self._apart(self.tokens(text))]
            lines += source.count("\n") + text.count("\n")
        return nodes

    def image(self, token: Token, description: list[tree.Inline]) -> tree.Image:
        name, place = self.draft.slots.plain(str(token.attrs["src"])), self.place("![" + token.content)
        path = self.draft.reader.path(name)
        if "%" in name and not self.draft.reader.exists(path):
            path = self.draft.reader.path(unquote(name))
        try:
            if re.match(r"\w\w+:", name):
                raise InputError("an image must be a local file, so that the document fetches nothing")
            content = self.draft.reader.bytes(path)
            images.address(path.name, content)  # a damaged one is found here, where its line is known
        except InputError as error:
            raise place.fault(error) from None
        return tree.Image(path, content, description, place)

    def sized(self, image: tree.Image, asked: Attributes) -> tree.Image:
        self.warn_of_unused(asked, "width", "height", "fig-alt", "alt", "wide")
        width, height = (self.length(asked.values.get(side, ""), asked.place) for side in ("width", "height"))
        alt = asked.values.get("fig-alt") or asked.values.get("alt")
        description = [tree.Text(self.draft.slots.plain(alt))] if alt else image.description
        return replace(image, width=width, height=height, description=list(description))

    def length(self, marked: str, place: Place) -> str:
        if not (text := self.draft.slots.plain(marked)):
            return ""
        if share := re.fullmatch(r"(\d*\.?\d+)?\s*\\(?:text|line|column)width", text):
            return f"{100 * float(share[1] or 1):g}%"
        if not (found := _LENGTH.fullmatch(text)) or not float(found[1]):
            raise place.fault(f"“{text}” is not a size. Write one such as 60%, 8cm or 3in")
        return found[1] + (found[2] or "px")

    def _note(self, token: Token) -> tree.Note:
        label, draft = token.meta.get("label"), self.draft
        place = self.place(f"[^{label}")
        draft.require_outside_note("a footnote", place)
        if label is not None and label not in draft.notes:
            raise place.fault(f"no footnote [^{label}] is defined{suggestion(label, draft.notes)}")
        outer, draft.open_claims, draft.in_note = draft.open_claims, [], True
        blocks: list[tree.Block]
        if label is None:
            source = self.environment["footnotes"]["list"][token.meta["id"]]["content"]
            blocks = [tree.Paragraph(self.parsed(source))]
        else:
            blocks = draft.notes[label].blocks()
        draft.require_claims_closed()
        draft.open_claims, draft.in_note = outer, False
        return tree.Note(blocks, place)

    def _reference(self, marked: str, number_only: bool = False) -> tree.Reference | None:
        """Gives None where the key is a work's."""
        key = self.draft.slots.plain(marked)
        if re.split("[-:]", key)[0].lower() not in KINDS or key in self.draft.bibliography:
            return None
        key = key[0].lower() + key[1:]  # Quarto's @Fig-x
        return tree.Reference(key, "number" if number_only else "name", self.place("@" + marked))

    def _cited(self, marked: str, before: str, after: str, year_only: bool = False) -> tree.Cited:
        key = self.draft.slots.plain(marked)
        self.draft.bibliography.cite(key, self.place("@" + marked))
        return tree.Cited(key, self._apart(self.tokens(before)), self._apart(self.tokens(after)), year_only)

    def _mention(self, token: Token) -> list[tree.Inline]:
        """Builds @key, or with a locator @key [p. 3]."""
        if reference := self._reference(token.content):
            return [reference, *self._apart(self.tokens(token.markup.removeprefix("@" + token.content)))]
        return [
            tree.Citation([self._cited(token.content, "", token.info and f", {token.info}")], "narrative")
        ]

    def _bracketed(self, content: str) -> list[tree.Inline]:
        """Builds [see @a, p. 3; @b], whose keys may be labels too."""
        items: list[tree.Cited | list[tree.Inline]] = []
        for item in map(str.strip, re.split(r";|,(?=\s*-?@)", content)):
            if not (found := _CITED.fullmatch(item)):
                items.append(self._apart(self.tokens(item)))
                continue
            before, minus, key, after = found.groups()
            if reference := self._reference(key, number_only=bool(minus)):
                items.append([*self._apart(self.tokens(before)), reference, *self._apart(self.tokens(after))])
            else:
                items.append(self._cited(key, before, after, year_only=bool(minus)))
        works = [item for item in items if isinstance(item, tree.Cited)]
        if len(works) == len(items):
            return [tree.Citation(works, "parenthesised")]
        nodes: list[tree.Inline] = []
        for one in items:
            nodes.append(tree.Text("; " if works else ", "))
            nodes += [tree.Citation([one], "bare")] if isinstance(one, tree.Cited) else one
        return [tree.Text("("), *nodes[1:], tree.Text(")")] if works else nodes[1:]

    def _latex_references(self, token: Token) -> list[tree.Inline]:
        forms: dict[str, Literal["number", "parenthesised"]] = {"ref": "number", "eqref": "parenthesised"}
        nodes: list[tree.Inline] = []
        for key in self.draft.slots.plain(token.content).split(","):
            reference = tree.Reference(key.strip(), forms.get(token.info, "name"), self.place(token.markup))
            nodes += [tree.Text(", "), reference]
        return nodes[1:]
