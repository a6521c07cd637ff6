"""Builds the whole document from the main file: its front matter, its body and its bibliography."""

import datetime
import re

from optreport.errors import suggestion
from optreport.typeset import tree
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import Claim
from optreport.typeset.markdown.authors import Byline
from optreport.typeset.markdown.blocks import Blocks, heading
from optreport.typeset.markdown.draft import Draft
from optreport.typeset.markdown.front_matter import Entry, Field, FrontMatter
from optreport.typeset.markdown.inlines import Inlines
from optreport.typeset.markdown.syntax import KEY
from optreport.typeset.reading import shown

_VENUE = ("class", "options", "preamble", "files", "bibliography-style")


def build(draft: Draft, matter: FrontMatter, claims: list[Claim], alerts: list[str]) -> tree.Document:
    """Jinja runs over every part first, so that macros hold throughout. `claims` fills as it does."""
    _read_headers(draft, matter)
    _read_bibliographies(draft, matter)
    keys = ("title", "subtitle", "date", "abstract")
    entries = {key: matter.fields[key].markdown() for key in keys if key in matter.fields}
    anonymous, byline = matter.is_on("anonymous"), Byline(draft.slots, draft.warnings)
    if not anonymous:
        byline.read(matter)
    text = matter.prose.markdown(matter.body.text, matter.body.place)
    summary = entries.get("abstract", Entry("", matter.start))
    abstract, body = Blocks(draft, summary.text, summary.place), Blocks(draft, text, matter.body.place)

    def line(entry: Entry | None) -> list[tree.Inline]:
        return Inlines(draft, entry.text, entry.place).whole() if entry else []

    title, subtitle, date = (line(entries.get(key)) for key in keys[:3])
    authors = [tree.Author(line(one.name), one.affiliations, one.email, one.orcid) for one in byline.people]
    affiliations = list(map(line, byline.affiliations))
    abstract_blocks, blocks = abstract.whole(), body.whole()
    draft.require_claims_closed()
    for label, note in draft.notes.items():
        if not note.used and not anonymous:  # an author's own note goes with the authors
            draft.warn(note.place, f"nothing refers to the footnote [^{label}], so it is not printed")
    uncited = _cite_silently(draft, matter)
    if draft.bibliography.works() and not draft.references:
        blocks += _references(draft, blocks, matter.body.place)
    return tree.Document(
        title=title,
        subtitle=subtitle,
        date=[tree.Text(_today())] if date in ([tree.Text("today")], [tree.Text("now")]) else date,
        authors=authors,
        affiliations=affiliations,
        abstract=abstract_blocks,
        body=blocks,
        language=matter.fields["lang"].plain() if "lang" in matter.fields else "en-GB",
        toc=matter.is_on("toc"),
        compact=matter.is_on("compact"),
        anonymous=anonymous,
        alerts=alerts,
        venue=_venue(matter.fields["latex"]) if "latex" in matter.fields else tree.Venue(matter.start),
        preamble=draft.preamble,
        bibliography=draft.bibliography,
        uncited=uncited,
        headings=tuple(draft.headings),
        floats=tuple(draft.floats),
        values=tuple(draft.values),
        answer=tuple(draft.answer.blocks) if draft.answer else None,
        claims=tuple(claims),
    )


def _today() -> str:
    today = datetime.date.today()
    return f"{today.day} {today:%B %Y}"


def _read_headers(draft: Draft, matter: FrontMatter) -> None:
    def read(item: Field) -> None:
        source = item.source()
        draft.preamble.read(re.sub(r"(?m)^ *```.*$", "", source.text), source.place)  # Pandoc's raw block

    for item in matter.items("header-includes"):
        read(item)
    for item in matter.items("include-in-header"):
        for key, value in (item.mapping() if item.is_mapping else {"file": item}).items():
            if key == "text":
                read(value)
            else:
                draft.preamble.read_file(value.plain(), value.place)


def _read_bibliographies(draft: Draft, matter: FrontMatter) -> None:
    for item in matter.items("bibliography"):
        if name := item.plain():
            path = draft.reader.path(name)
            # A stray byte matters only in an entry that is cited.
            source = draft.reader.text(path, item.place, errors="surrogateescape")
            draft.bibliography.read(source, shown(path))


def _cite_silently(draft: Draft, matter: FrontMatter) -> list[str]:
    uncited: list[str] = []
    for item in matter.items("nocite"):
        text = item.plain()
        keys = draft.bibliography.keys() if "@*" in text else re.findall(KEY, text)
        for key in keys:
            draft.bibliography.cite(key, item.place)
        uncited += keys
    return uncited


def _references(draft: Draft, blocks: list[tree.Block], place: Place) -> list[tree.Block]:
    """Puts the bibliography at the end, under the author's last heading if that is for it."""
    draft.references = tree.References()
    if blocks and _is_references_heading(blocks[-1]):
        return [draft.references]
    return [heading(draft, "", 1, "unnumbered", [tree.Text("References")], place), draft.references]


def _is_references_heading(block: tree.Block) -> bool:
    match block:
        case tree.Heading(children=[tree.Text(title)]):
            return title.lower() in ("references", "bibliography")
    return False


def _venue(latex: Field) -> tree.Venue:
    fields = latex.mapping()
    for key, value in fields.items():
        if key not in _VENUE:
            raise value.place.fault(f"latex has no key “{key}”{suggestion(key, _VENUE)}")
    texts = {key: tuple(item.plain() for item in value.items()) for key, value in fields.items()}
    for key in ("class", "options", "bibliography-style"):
        if any(re.search(r"[\\{}\[\]%#]", text) for text in texts.get(key, ())):
            raise fields[key].place.fault(f"{key} under latex takes names, and no LaTeX")
    defaults = {"class": "article", "preamble": "", "bibliography-style": "plainnat"}
    name, preamble, style = (fields[key].plain() if key in fields else defaults[key] for key in defaults)
    return tree.Venue(latex.place, name, texts.get("options", ()), preamble, texts.get("files", ()), style)
