"""Citations by author and year, and the list of the works cited, from BibTeX files."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from string import ascii_lowercase
from typing import Any, Literal

from optreport.errors import suggestion
from optreport.typeset.faults import Place

_VENUES = ("journal", "journaltitle", "booktitle")
_MAKERS = ("school", "institution", "organization", "publisher", "howpublished")


@dataclass(frozen=True)
class Run:
    text: str
    style: Literal["plain", "italic", "bold", "code", "math"] = "plain"
    link: str = ""


@dataclass(frozen=True)
class Work:
    key: str
    names: str  # as in a citation
    year: str
    runs: tuple[Run, ...]  # the whole entry in the list
    place: Place


def _text(latex: str) -> str:
    latex = re.sub(r"\\href\s*\{[^}]*\}", "", latex)  # the converter fails on it
    latex = re.sub(r"(?<!\\)([%&#])", r"\\\1", " ".join(latex.split()))
    if "\\" not in latex and "$" not in latex:  # the converter takes long to load
        return re.sub("[{}]", "", latex).replace("---", "—").replace("--", "–").replace("~", "\u00a0")
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text().latex_to_text(latex)


def _and(names: list[str]) -> str:
    if names[-1] == "others":
        return ", ".join(names[:-1]) + " et al."
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _work(key: str, entry: Any, place: Place) -> Work:
    """Its first run holds the authors; the year is left for the caller, who knows its letter."""
    raw = {name.lower(): value for name, value in entry.fields.items()}
    fields = {name: _text(value) for name, value in raw.items() if name not in ("url", "doi")}
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    last = [_text(" ".join(person.prelast_names + person.last_names)) for person in people]
    given = [_text(" ".join(person.first_names + person.middle_names)) for person in people]
    initials = [re.sub(r"(\w)[^\s.-]*\.?", r"\1.", names) for names in given]
    title = fields.get("title", key)
    venue = next((fields[name] for name in _VENUES if name in fields), "")
    volume = fields.get("volume", "") + (f"({fields['number']})" if "number" in fields else "")
    where = ", ".join(filter(None, [volume, fields.get("pages", "").replace("-", "–")]))
    edition = fields.get("edition", "")
    sentences = [[Run(title, "plain" if venue else "italic")], [Run(edition and f"{edition} edition")]]
    inside = [Run("In " if venue and "booktitle" in fields else ""), Run(venue, "italic")]
    sentences.append([*inside, Run(f", {where}" if venue and where else where)])
    sentences += [[Run(", ".join(fields[n] for n in _MAKERS if n in fields))], [Run(fields.get("note", ""))]]
    runs = []
    for sentence in sentences:
        if text := "".join(run.text for run in sentence):
            runs += [Run(" "), *(run for run in sentence if run.text), Run("" if text[-1] in ".?!" else ".")]
    doi = re.sub(r"^https?://(dx\.)?doi\.org/", "", raw.get("doi", ""))
    address = re.sub(r"[\\{}]", "", f"https://doi.org/{doi}" if doi else raw.get("url", ""))
    if address.startswith(("http://", "https://")):
        runs += [Run(" "), Run(address, link=address)]
    year = fields.get("year") or fields.get("date", "")[:4] or "n.d."
    if not people:
        return Work(key, title, year, (Run(title), *runs), place)
    full = [", ".join(filter(None, name)) for name in zip(last, initials, strict=True)]
    return Work(
        key, _and(last if len(last) < 3 else [last[0], "others"]), year, (Run(_and(full)), *runs), place
    )


@lru_cache(maxsize=8)
def read_works(source: str, file: str) -> dict[str, Any]:
    from pybtex.database.input.bibtex import Parser
    from pybtex.exceptions import PybtexError

    try:
        return dict(Parser().parse_string(source).entries)
    except PybtexError as error:
        cause = str(error.args[0])
        named = re.findall(r"entry(?::| with key) (\S+)|\"(.+)\"", cause)  # pybtex gives these no line
        line = source.count("\n", 0, max(0, source.rfind("".join(named[0])))) + 1 if named else 1
        raise Place(file, getattr(error, "lineno", None) or line).fault(
            f"not valid BibTeX: {cause}"
        ) from None


class Bibliography:
    def __init__(self) -> None:
        self.entries: dict[str, Any] = {}
        self.cited: dict[str, Work] = {}
        self.warnings: list[str] = []

    def read(self, source: str, file: str) -> None:
        self.entries |= read_works(source, file)

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def keys(self) -> list[str]:
        return list(self.entries)

    def cite(self, key: str, place: Place) -> None:
        if key not in self.entries:
            hint = (
                suggestion(key, self.entries) or ". Name a .bib file under `bibliography` in the front matter"
            )
            raise place.fault(f"the bibliography has no @{key}{hint}\nFor a plain @, write \\@")
        if key not in self.cited:
            self.cited[key] = _work(key, self.entries[key], place)

    def works(self) -> dict[str, Work]:
        """Sorts the cited works, and adds a letter to the year where two would be cited alike."""
        ordered = sorted(
            self.cited.values(), key=lambda work: (work.runs[0].text.casefold(), work.year, work.key)
        )
        works = {}
        for work in ordered:
            alike = [other for other in ordered if (other.names, other.year) == (work.names, work.year)]
            year = work.year + (ascii_lowercase[alike.index(work) % 26] if len(alike) > 1 else "")
            works[work.key] = replace(
                work, year=year, runs=(work.runs[0], Run(f" ({year})."), *work.runs[1:])
            )
        return works

    def bibtex(self) -> str:
        from pybtex.database import BibliographyData

        return BibliographyData({key: self.entries[key] for key in self.cited}).to_string("bibtex")
