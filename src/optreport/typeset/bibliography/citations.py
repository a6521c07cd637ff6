"""Citations by author and year, and the list of the works cited, from BibTeX files."""

import re
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from string import ascii_lowercase
from typing import Any

from optreport.errors import suggestion
from optreport.typeset.faults import Place

_VENUES = ("journal", "journaltitle", "booktitle")
_MAKERS = ("school", "institution", "organization", "publisher", "howpublished")


@dataclass(frozen=True)
class Work:
    surnames: str  # as in a citation
    year: str
    authors: str
    details: str  # HTML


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


def _work(key: str, entry: Any) -> Work:
    raw = {name.lower(): value for name, value in entry.fields.items()}
    fields = {name: escape(_text(value)) for name, value in raw.items() if name not in ("url", "doi")}
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    last = [escape(_text(" ".join(person.prelast_names + person.last_names))) for person in people]
    given = [_text(" ".join(person.first_names + person.middle_names)) for person in people]
    initials = [escape(re.sub(r"(\w)[^\s.-]*\.?", r"\1.", names)) for names in given]
    title = fields.get("title", escape(key))
    venue = next((fields[name] for name in _VENUES if name in fields), "")
    volume = fields.get("volume", "") + (f"({fields['number']})" if "number" in fields else "")
    where = [f"{'In ' * ('booktitle' in fields)}<i>{venue}</i>" if venue else "", volume]
    where.append(fields.get("pages", "").replace("-", "–"))
    edition = fields.get("edition", "")
    sentences = [title if venue else f"<i>{title}</i>", edition and f"{edition} edition"]
    sentences += [", ".join(filter(None, where)), ", ".join(fields[n] for n in _MAKERS if n in fields)]
    sentences += [fields.get("note", "")]
    details = " ".join(text + "." * (text[-1] not in ".?!") for text in sentences if text)
    doi = re.sub(r"^https?://(dx\.)?doi\.org/", "", raw.get("doi", ""))
    address = escape(re.sub(r"[\\{}]", "", f"https://doi.org/{doi}" if doi else raw.get("url", "")))
    if address.startswith(("http://", "https://")):
        details += f' <a href="{address}">{address}</a>'
    year = fields.get("year") or fields.get("date", "")[:4] or "n.d."
    if not people:
        return Work(title, year, title, details)
    full = [", ".join(filter(None, name)) for name in zip(last, initials, strict=True)]
    return Work(_and(last if len(last) < 3 else [last[0], "others"]), year, _and(full), details)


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

    def cite(self, key: str, place: Place) -> None:
        if key not in self.entries:
            hint = (
                suggestion(key, self.entries) or ". Name a .bib file under `bibliography` in the front matter"
            )
            raise place.fault(f"the bibliography has no @{key}{hint}\nFor a plain @, write \\@")
        if key not in self.cited:
            self.cited[key] = _work(key, self.entries[key])

    def _sorted(self) -> list[str]:
        return sorted(self.cited, key=lambda k: (self.cited[k].authors.casefold(), self.cited[k].year, k))

    def year(self, key: str) -> str:
        """With a letter where two works would be cited alike."""
        work = self.cited[key]
        alike = [
            k
            for k in self._sorted()
            if (self.cited[k].surnames, self.cited[k].year) == (work.surnames, work.year)
        ]
        return work.year + (ascii_lowercase[alike.index(key) % 26] if len(alike) > 1 else "")

    def link(self, key: str, form: str) -> str:
        return f'<a href="#ref-{escape(key)}">{form.format(self.cited[key].surnames, self.year(key))}</a>'

    def html(self) -> str:
        works = ((key, self.cited[key]) for key in self._sorted())
        items = (
            f'<p id="ref-{escape(key)}">{work.authors} ({self.year(key)}). {work.details}</p>'
            for key, work in works
        )
        return f'<div class="references">{"".join(items)}</div>'
