"""The whole document in its theme, for the screen and for print."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template

from optreport.errors import InputError
from optreport.paths import TEMPLATES
from optreport.typeset import fonts
from optreport.typeset.bibliography.citations import read_works
from optreport.typeset.document import Document
from optreport.typeset.html.media import PRINT, SCREEN, for_medium, plain_text
from optreport.typeset.markdown.blocks import Blocks, heading_html
from optreport.typeset.markdown.front_matter import Entry, FrontMatter
from optreport.typeset.markdown.inlines import Inlines
from optreport.typeset.reading import shown

THEME = TEMPLATES / "theme"
_SCRIPTS = ("panel.js", "evidence.js", "reading.js")


@lru_cache(maxsize=2)
def _template(source: str) -> Template:
    return Template(source, undefined=StrictUndefined, trim_blocks=True)


@dataclass(frozen=True)
class Page:
    document: Document
    parts: dict[str, Any]  # what page.html asks for, as HTML

    def html(self, medium: str, evidence: str = "") -> str:
        def theme(name: str) -> str:
            return self.document.reader.text(THEME / name)

        screen = medium == SCREEN
        style = theme("style.css") + theme("screen.css" if screen else "print.css")
        html = _template(theme("page.html")).render(
            self.parts,
            screen=screen,
            style=(fonts.for_print() if medium == PRINT else fonts.for_screen(self.document.reader.bytes))
            + style,
            contents=[h for h in self.document.outline.headings if screen or not h.screen_only],
            evidence=evidence,
            script="".join(map(theme, _SCRIPTS)) if screen else "",
            plain=lambda html: plain_text(self.document.later.resolve(html)),
            unlinked=lambda html: re.sub(
                r'</?a\b[^>]*>| data-value="\d+"', "", self.document.later.resolve(html)
            ),
        )
        return for_medium(self.document.later.resolve(html), medium)


def _is_on(document: Document, matter: FrontMatter, key: str) -> bool:
    entry = matter.one.get(key)
    word = document.slots.plain(entry.markdown).lower() if entry else ""
    if entry and word not in ("true", "yes", "false", "no", ""):
        raise entry.place.fault(f"{key} must be true or false")
    return word in ("true", "yes")


def write(document: Document, matter: FrontMatter, body: Entry, name: str) -> Page:
    def line(entry: Entry | None) -> str:
        return Inlines(document, entry.markdown, entry.place).whole() if entry else ""

    for entry in matter.many.get("bibliography", ()):
        path = document.reader.path(document.slots.plain(entry.markdown))
        try:
            source = document.reader.text(path)
        except InputError as error:
            raise (error if path.is_file() else entry.place.fault(error)) from None
        document.bibliography.entries |= read_works(source, shown(path))
    abstract, language = matter.one.get("abstract"), matter.one.get("lang")
    parts: dict[str, Any] = {key: line(matter.one.get(key)) for key in ("title", "subtitle", "date")}
    parts |= {key: _is_on(document, matter, key) for key in ("toc", "compact")}
    parts["name"] = name
    parts["language"] = document.slots.plain(language.markdown) if language else "en-GB"
    parts["authors"] = list(map(line, matter.many.get("authors", ())))
    parts["abstract"] = Blocks(document, abstract.markdown, abstract.place).html() if abstract else ""
    parts["body"] = Blocks(document, body.markdown, body.place).html()
    if document.bibliography.cited and not document.has_references:
        if not re.search(r">\s*(references|bibliography)\s*</h\d>\s*\Z", parts["body"][-200:], re.I):
            parts["body"] += heading_html(document, "", 1, "unnumbered", "References", body.place)
        parts["body"] += document.bibliography.html()
    parts["notes"] = document.notes
    document.later.run_checks()
    return Page(document, parts)
