"""How a work is cited and listed: by author and year."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from optreport.typeset.bibliography.database import Entry
from optreport.typeset.bibliography.names import initials, parse_names
from optreport.typeset.bibliography.text import Converter, Run, Style, address, joined, link, plain

# By an entry's kind, or by the keyword in its `type`.
GENRES = {
    "phdthesis": "PhD thesis",
    "mastersthesis": "Master's thesis",
    "mathesis": "Master's thesis",
    "thesis": "Thesis",
    "techreport": "Technical report",
    "report": "Technical report",
}
_MAKERS = ("school", "institution", "organization", "publisher", "howpublished", "address")
_OTHERS = "others"


@dataclass(frozen=True)
class Reference:
    surnames: str  # as in a citation
    year: str
    authors: str  # as in the list
    details: list[Run]


def arxiv_number(entry: Entry) -> str:
    number = entry.fields.get("eprint", "").removeprefix("arXiv:")
    looks_so = re.fullmatch(r"(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(v\d+)?", number, re.I)
    archive = entry.fields.get("archiveprefix", "arxiv" if looks_so else "")
    return number if archive.strip("{}").lower() == "arxiv" else ""


def web_address(entry: Entry) -> str:
    doi = re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", address(entry.fields.get("doi", "")))
    return f"https://doi.org/{doi}" if doi else address(entry.fields.get("url", ""))


def _and(names: Sequence[str]) -> str:
    if names[-1] == _OTHERS:
        return ", ".join(names[:-1]) + " et al."
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _listed(parts: Iterable[list[Run]], separator: str = ", ") -> list[Run]:
    return [run for part in parts if part for run in (Run(separator), *part)][1:]


def _sentence(runs: list[Run]) -> list[Run]:
    return [*runs, Run(".")] if runs and not plain(runs).endswith((".", "?", "!")) else runs


def _ordinal(edition: str) -> str:
    if not edition.isdecimal():
        return edition
    endings = {} if edition[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
    return edition + endings.get(edition[-1], "th")


class _Writer:
    def __init__(self, entry: Entry, converter: Converter) -> None:
        self.entry, self.fields, self.converter = entry, dict(entry.fields), converter
        if entry.kind in ("book", "proceedings", "collection") and "title" in self.fields:
            self.fields.pop("booktitle", None)  # it is there for the entries that refer to this one

    def field(self, name: str, style: Style = "plain", before: str = "") -> list[Run]:
        runs = self.converter.runs(self.fields.get(name, ""), style)
        return [Run(before), *runs] if runs else []

    def people(self, role: str) -> tuple[list[str], list[str]]:
        """Gives the surnames, and the names in full."""
        text = self.converter.plain
        names = parse_names(self.fields.get(role, ""), text)
        parts = ((text(name.family), initials(text(name.given)), text(name.suffix)) for name in names)
        return [text(name.family) for name in names], [", ".join(filter(None, name)) for name in parts]

    def editors(self) -> str:
        names = self.people("editor")[1]
        return f"{_and(names)} ({'eds' if len(names) > 1 else 'ed'}.)" if names else ""

    def title(self) -> list[Run]:
        is_part = "journal" in self.fields or "booktitle" in self.fields
        style: Style = "plain" if is_part else "italic"
        return _listed([self.field("title", style), self.field("subtitle", style)], ": ")

    def edition(self) -> list[Run]:
        edition = _ordinal(self.converter.plain(self.fields.get("edition", "")))
        return [Run(edition if " " in edition else f"{edition} edition")] if edition else []

    def venue(self) -> list[Run]:
        kind = self.entry.kind
        genre = self.fields.get("type", kind) if kind in GENRES else ""
        pages = [Run(re.sub(r"\s*[-–]+\s*", "–", plain(self.field("pages"))))] * ("pages" in self.fields)
        if "journal" in self.fields:
            number = self.field("number" if "number" in self.fields else "issue")
            issue = [Run("("), *number, Run(")")] if number else []
            return _listed([self.field("journal", "italic"), self.field("volume") + issue, pages])
        editors = self.editors() if "author" in self.fields else ""
        book = self.field("booktitle", "italic")
        within = _listed([[Run(editors)] if editors else [], book])
        parts = [
            [Run("In "), *within] if book else within,
            _listed([self.converter.runs(GENRES.get(genre, genre)), self.field("number")], " ")
            if genre
            else [],
            self.field("series"),
            self.field("volume", before="volume "),
            [] if genre else self.field("number", before="number "),
            self.field("chapter", before=f"{plain(self.field('type')).lower() or 'chapter'} "),
            pages,
        ]
        runs = joined(_listed(parts))
        if runs and runs[0].style == "plain":
            runs[0] = Run(runs[0].text[0].upper() + runs[0].text[1:])
        return runs

    def preprint(self) -> list[Run]:
        number = arxiv_number(self.entry)
        if not number or number in self.fields.get("journal", ""):
            return []
        subject = f" [{plain(self.field('primaryclass'))}]" if "primaryclass" in self.fields else ""
        return [link(f"arXiv:{number}", f"https://arxiv.org/abs/{number}"), Run(subject)]

    def reference(self) -> Reference:
        surnames, names = self.people("author" if "author" in self.fields else "editor")
        title = self.title()
        if surnames:
            cited = _and(surnames if len(surnames) < 3 else [surnames[0], _OTHERS])
            authors = _and(names) if "author" in self.fields else self.editors()
        else:  # the title takes the authors' place
            cited = authors = plain(title) or self.entry.key
            title = []
        makers = _listed(map(self.field, _MAKERS))
        sentences = title, self.edition(), self.venue(), makers, self.preprint(), self.field("note")
        web = web_address(self.entry)
        is_shown = any(run.link == web for sentence in sentences for run in sentence)
        details = _listed([*map(_sentence, sentences), [link(web, web)] if web and not is_shown else []], " ")
        return Reference(cited, plain(self.field("year")) or "n.d.", authors, details)


def reference(entry: Entry, converter: Converter) -> Reference:
    return _Writer(entry, converter).reference()
