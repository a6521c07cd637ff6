"""The whole document in its theme, for the screen and for print."""

from functools import lru_cache

from jinja2 import StrictUndefined, Template

from optreport.paths import TEMPLATES
from optreport.typeset import fonts, tree
from optreport.typeset.html.writer import Writer
from optreport.typeset.plain import paragraphs, plain, unlinked
from optreport.typeset.reading import Reader

THEME = TEMPLATES / "theme"
_SCRIPTS = ("panel.js", "evidence.js", "reading.js")


@lru_cache(maxsize=2)
def _template(source: str) -> Template:
    return Template(source, undefined=StrictUndefined, trim_blocks=True)


def html(document: tree.Document, name: str, writer: Writer, reader: Reader, evidence: str = "") -> str:
    """The template writes the parts in the order of reading, which numbers the footnotes."""

    def theme(file: str) -> str:
        return reader.text(THEME / file)

    screen = writer.screen
    formulas = (n.typeset.screen for n in tree.walk(document) if isinstance(n, tree.Formula | tree.Equation))
    faces = fonts.for_screen(reader.bytes, formulas) if screen else fonts.for_print()
    return _template(theme("page.html")).render(
        vars(document),
        name=name,
        screen=screen,
        writer=writer,
        style=faces + theme("style.css") + theme("screen.css" if screen else "print.css"),
        contents=[heading for heading in document.headings if screen or not heading.target.screen_only],
        evidence=evidence,
        script="".join(map(theme, _SCRIPTS)) if screen else "",
        numbers_affiliations=document.numbers_affiliations,
        plain=plain,
        unlinked=unlinked,
        abstract_is_titled=is_titled(document.abstract),
    )


def is_titled(abstract: list[tree.Block]) -> bool:
    """An author may have begun the abstract with the word that would be put before it."""
    return next(paragraphs(abstract), "").startswith("Abstract")
