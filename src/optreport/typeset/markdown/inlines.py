"""The HTML of what stands within a paragraph: text, values, claims, formulas, references and notes."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it.common.normalize_url import normalizeLink, validateLink
from markdown_it.token import Token

from optreport.errors import InputError, suggestion
from optreport.typeset.document import Document
from optreport.typeset.faults import Place
from optreport.typeset.html.media import in_print, on_screen, plain_text, text_html
from optreport.typeset.images import image_address
from optreport.typeset.jinja.calls import Claim, ClaimEnd
from optreport.typeset.jinja.marks import Passage, Printed
from optreport.typeset.markdown.mentions import bracketed, mention
from optreport.typeset.markdown.syntax import parser
from optreport.typeset.math.formulas import FormulaError, Number, Value


class Inlines:
    """Writes the paragraphs of one passage."""

    def __init__(self, document: Document, marked: str, start: Place) -> None:
        self.document, self.passage = document, Passage(marked, start)
        self.environment: dict[str, Any] = {}  # the parser's
        self.line = 0

    def place(self, start: str) -> Place:
        return self.passage.place(self.line, start)

    def whole(self) -> str:
        """A passage that is a caption, a header or a title."""
        return self.html(parser().parseInline(self.passage.text, self.environment)[0].children or [])

    def html(self, tokens: Sequence[Token]) -> str:
        reopened = "".join(map(_claim_start, self.document.open_claims))
        html = "".join(map(self._token, tokens))
        return reopened + html + "".join(map(_claim_end, self.document.open_claims))

    def _token(self, token: Token) -> str:
        match token.type:
            case "text" if "://" not in token.content:
                return self.text(token.content.replace("---", "—").replace("--", "–").replace("...", "…"))
            case "text" | "text_special":
                return self.text(token.content)
            case "softbreak":
                return "\n"
            case "hardbreak":
                return "<br>"
            case "tag":
                return token.content
            case "code_inline":
                return f"<code>{escape(self.code(token.content), quote=False)}</code>"
            case "math_inline":
                return self._formula(token.content, "$" + token.content, display=False)
            case "display":
                return self.display(token)
            case "open_display":
                raise self.place("$$").fault("this $$ is never closed. A formula cannot hold an empty line")
            case "latex":
                cause = f"{token.content}…}} is LaTeX, which works only between $ signs. Write it in Markdown"
                raise self.place(token.content).fault(cause)
            case "mention":
                return mention(self.document, token.content, self.place("@" + token.content))
            case "citation":
                return bracketed(self.document, token.content, self.place, self._nested)
            case "link_open":
                return self._link(str(token.attrs["href"]))
            case "image":
                return self.image(token, plain_text(self.html(token.children or [])))
            case "footnote_ref":
                return self._note(token)
        return f"<{'/' * (token.nesting < 0)}{token.tag}>"

    def code(self, text: str) -> str:
        self.document.printed += (p for p in self.document.slots.split(text) if isinstance(p, Printed))
        return self.document.slots.plain(text)

    def text(self, text: str) -> str:
        return "".join(map(self._part, self.document.slots.split(text.replace("\ue009", ""))))

    def _part(self, part: Any) -> str:
        if isinstance(part, str):
            return escape(part, quote=False)
        if isinstance(part, Printed):
            start, end = self._evidence(part)
            return start + text_html(part.text) + end
        if isinstance(part, Claim):
            self.document.claims.append(part)
            self.document.open_claims.append(part)
            return _claim_start(part)
        if isinstance(part, ClaimEnd):
            claim = self.document.open_claims.pop()
            name = escape(claim.finding.name_)
            verdict = (
                "" if claim.finding else f' <b class="verdict">[false claim{": " * bool(name)}{name}]</b>'
            )
            return _claim_end(claim) + verdict + on_screen(f'<span data-test="{name}"></span>' * bool(name))
        raise part.place.fault("a table, figure or listing cannot stand inside a caption or a header")

    def _evidence(self, value: Printed) -> tuple[str, str]:
        self.document.printed.append(value)
        if not (value.origin and value.numeric):
            return "", ""
        return on_screen(f'<span data-value="{len(self.document.printed) - 1}">'), on_screen("</span>")

    def _formula(self, source: str, start: str, display: bool, numbers: Sequence[Number] = ()) -> str:
        parts: list[str | Value] = []
        for part in self.document.slots.split(source):
            if isinstance(part, Printed):
                evidence = len(self.document.printed) if part.origin and part.numeric else None
                self.document.printed.append(part)
                parts.append(Value(part.text, part.numeric, evidence))
            elif isinstance(part, str):
                parts.append(part)
            else:
                raise self.place(start).fault("a claim or table cannot start or end inside a formula")
        formulas = self.document.formulas
        try:
            formula = formulas.display([*parts, *numbers]) if display else formulas.inline(parts)
        except FormulaError as error:
            file, line = self.place(start)
            raise Place(file, line + error.line).fault(error) from None
        return on_screen(formula.screen) + in_print(formula.print)

    def display(self, token: Token) -> str:
        numbers = []
        if token.info:
            key = self.document.slots.plain(token.info)
            numbers.append(
                Number(self.document.outline.number("eq", key, self.place("{#" + token.info)), key)
            )
        return self._formula(token.content, "$$" + token.content.partition("\n")[0], True, numbers)

    def _nested(self, markdown: str) -> str:
        return Inlines(self.document, markdown, self.place("@")).whole()

    def _link(self, marked: str) -> str:
        address = self.document.slots.plain(marked)
        if address.startswith("#"):
            place = self.place("](#")
            self.document.later.check(lambda: self.document.outline.link(address[1:], place))
        return f'<a href="{escape(normalizeLink(address))}">' if validateLink(address) else "<a>"

    def image(self, token: Token, description: str, style: str = "") -> str:
        name = self.document.slots.plain(str(token.attrs["src"]))
        path = self.document.reader.path(name)
        try:
            if re.match(r"\w\w+:", name):
                raise InputError("an image must be a local file, so that the document fetches nothing")
            address = image_address(path, self.document.reader.bytes(path))
        except InputError as error:
            raise self.place("![" + token.content).fault(error) from None
        return f'<img src="{address}" alt="{escape(description)}"{style}>'

    def _note(self, token: Token) -> str:
        label, notes = token.meta.get("label"), self.document.defined_notes
        if label is None:
            paragraphs = [self.environment["footnotes"]["list"][token.meta["id"]]["tokens"]]
        elif label in notes:
            paragraphs = [inline.children for inline in notes[label] if inline.type == "inline"]
        else:
            raise self.place(f"[^{label}").fault(
                f"no footnote [^{label}] is defined{suggestion(label, notes)}"
            )
        self.document.defined_notes = {}  # a note in a note could be itself
        html, self.document.defined_notes = " ".join(map(self.html, paragraphs)), notes
        html = html.replace("\n", " ")  # in a footnote, WeasyPrint would break the line there
        self.document.notes.append(html)
        number = len(self.document.notes)
        link = f'<sup><a href="#note-{number}" id="noted-{number}">{number}</a></sup>'
        return on_screen(link) + in_print(f'<span class="note">{html}</span><!--note-->')


def _claim_start(claim: Claim) -> str:
    return on_screen('<span class="claim">') if claim.finding else '<span class="claim false">'


def _claim_end(claim: Claim) -> str:
    return on_screen("</span>") if claim.finding else "</span>"
