"""The HTML of a passage's blocks: paragraphs, headings, divs, code, and typed tables and images."""

import re
from html import escape

from markdown_it.token import Token

from optreport.errors import suggestion
from optreport.typeset.document import Document
from optreport.typeset.faults import Place
from optreport.typeset.html import floats
from optreport.typeset.html.media import END, SCREEN, plain_text
from optreport.typeset.jinja.calls import Block
from optreport.typeset.jinja.listings import code_html
from optreport.typeset.markdown.inlines import Inlines
from optreport.typeset.markdown.syntax import ATTRIBUTES, parser

_DIVS = ("answer", "warning", "question", "small", "html-only", "refs")
_THEME_IDS = ("contents", "evidence", "panel")
_HEADINGS = ("part", "appendix", "unnumbered")
_TABLE_CAPTION = re.compile(r"(?:Table)?: +")


class Blocks:
    def __init__(self, document: Document, marked: str, start: Place) -> None:
        self._document, self._inlines = document, Inlines(document, marked, start)
        self._tokens: list[Token] = []  # those still to write, the next one last
        self._top = 1  # a text may start its sections with ##
        self._html: list[str] = []
        self._divs: list[tuple[str, int, Place]] = []

    def html(self) -> str:
        self._tokens = parser().parse(self._inlines.passage.text, self._inlines.environment)[::-1]
        self._take_notes()
        self._top = min((int(t.tag[1]) for t in self._tokens if t.type == "heading_open"), default=1)
        while self._tokens:
            self._html.append(self._block(self._tokens.pop()))
        for name, _, place in self._divs:
            raise place.fault(f"::: {name} is never closed by a line of :::")
        return "".join(self._html)

    def _until(self, end: str) -> list[Token]:
        tokens = []
        while (token := self._tokens.pop()).type != end:
            tokens.append(token)
        return tokens

    def _take_notes(self) -> None:
        kept = []
        while self._tokens:
            if (token := self._tokens.pop()).type == "footnote_reference_open":
                self._document.defined_notes[token.meta["label"]] = self._until("footnote_reference_close")
            else:
                kept.append(token)
        self._tokens = kept[::-1]

    def _block(self, token: Token) -> str:
        if token.map:
            self._inlines.line = token.map[0]
        match token.type:
            case "paragraph_open":
                return self._paragraph(self._until("paragraph_close")[0], token.hidden)
            case "heading_open":
                return self._heading(token, self._until("heading_close")[0])
            case "table_open":
                return self._table(self._until("table_close"))
            case "inline":
                return self._inlines.html(token.children or [])
            case "display":
                false = not all(claim.finding for claim in self._document.open_claims)
                return f'<div class="display{" false" * false}">{self._inlines.display(token)}</div>\n'
            case "fence":
                language = re.sub(r"[{.}]", "", token.info).strip().partition(" ")[0].lower()
                return code_html(self._inlines.code(token.content).rstrip(), language)
            case "div":
                return self._open_div(token.info)
            case "div_end":
                return self._close_div()
        attributes = "".join(f' {name}="{value}"' for name, value in token.attrs.items())
        return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}{attributes}>"

    def _paragraph(self, inline: Token, tight: bool) -> str:
        children = inline.children or []
        if inline.content.endswith("\ue009"):
            block = self._document.slots.split(inline.content)[-2]
            assert isinstance(block, Block)
            return floats.block_html(self._document, block)
        rest = "".join(child.content or "?" for child in children[1:])
        if children and children[0].type == "image" and (not rest or ATTRIBUTES.fullmatch(rest)):
            return self._image(children[0], rest.strip("{} ").split())
        html = self._inlines.html(children)
        if (
            inline.content.count("\ue000") == 1
            and not plain_text(html)
            and "\ue00a" not in html
            and "<img" not in html
        ):
            return html  # only the start or end of a claim around blocks
        return html if tight else f"<p>{html}</p>\n"

    def _label(self, words: list[str]) -> tuple[str, Place]:
        word = next((word for word in words if word.startswith("#")), "#")
        return self._document.slots.plain(word[1:]), self._inlines.place("{" + word)

    def _heading(self, opening: Token, inline: Token) -> str:
        words = opening.info.split()
        key, place = self._label(words)
        kinds = ["unnumbered" if word == "-" else word[1:] for word in words if word[0] in ".-"]
        for kind in kinds:
            if kind not in _HEADINGS:
                raise place.fault(f"a heading has no class .{kind}{suggestion(kind, _HEADINGS)}")
        title = self._inlines.html(inline.children or [])
        kind = min(kinds, key=("part", "unnumbered", "appendix").index, default="section")
        return heading_html(self._document, key, int(opening.tag[1]) - self._top + 1, kind, title, place)

    def _table(self, tokens: list[Token]) -> str:
        table = f'<div class="frame"><table class="written">{"".join(map(self._block, tokens))}</table></div>'
        following = self._tokens[-2] if len(self._tokens) > 1 else None
        if not (following and following.type == "inline" and _TABLE_CAPTION.match(following.content)):
            return f'<figure class="table long">{table}</figure>\n'
        self._until("paragraph_close")
        text = _TABLE_CAPTION.sub("", following.content, count=1)
        attributes = ATTRIBUTES.search(text)
        key, place = self._label(attributes[1].split() if attributes else [])
        children = parser().parseInline(ATTRIBUTES.sub("", text), self._inlines.environment)[0].children
        caption = self._inlines.html(children or [])
        long = "long" * (sum(token.type == "tr_open" for token in tokens) > floats.LONG)
        return floats.numbered(self._document, "tbl", key, place, caption, table, long)

    def _image(self, token: Token, words: list[str]) -> str:
        key, place = self._label(words)
        caption = self._inlines.html(token.children or [])
        width = next(
            filter(None, (re.fullmatch(r"width=\W?([\d.]+(?:%|[cm]m|in|px))\W?", w) for w in words)), None
        )
        image = self._inlines.image(token, "\ue00d", f' style="width:{width[1]}"' if width else "")
        image = image.replace("\ue00d", floats.description(self._document, caption))
        if not (caption or key):
            return f"<figure>{image}</figure>\n"
        return floats.numbered(self._document, "fig", key, place, caption, image)

    def _open_div(self, name: str) -> str:
        place = self._inlines.place(":::")
        if name not in _DIVS:
            raise place.fault(f"there is no div ::: {name}{suggestion(name, _DIVS)}")
        if name == "refs":
            self._document.has_references = True
            if self._tokens and self._tokens[-1].type == "div_end":
                self._tokens.pop()
            return self._document.later(self._document.bibliography.html)
        self._divs.append((name, len(self._html), place))
        self._document.outline.screen_only |= name == "html-only"
        return SCREEN if name == "html-only" else f'<div class="{name}">'

    def _close_div(self) -> str:
        if not self._divs:
            raise self._inlines.place(":::").fault("this ::: closes no div")
        name, start, _ = self._divs.pop()
        if name == "answer" and self._document.answer is None:
            self._document.answer = "".join(self._html[start:])
        self._document.outline.screen_only = any(div[0] == "html-only" for div in self._divs)
        return END if name == "html-only" else "</div>\n"


def heading_html(document: Document, key: str, level: int, kind: str, title: str, place: Place) -> str:
    if not key:
        key = re.sub(r"\W+", "-", plain_text(title).lower()).strip("-") or "section"
        key += f"-{len(document.outline.headings)}" * (key in document.outline or key in _THEME_IDS)
    heading = document.outline.heading(key, level, kind, title, place)
    number = f'<span class="number">{heading.number}</span> ' if heading.number else ""
    tag = f"h{min(level + 1, 6)}"
    return f'<{tag} id="{escape(key)}" class="{kind}">{number}{title}</{tag}>\n'
