"""The works that a document cites."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import chain, count, islice, product
from string import ascii_lowercase

from optreport.errors import InputError, suggestion
from optreport.typeset.bibliography.database import Database, Entry
from optreport.typeset.bibliography.export import as_bibtex
from optreport.typeset.bibliography.style import Reference, reference
from optreport.typeset.bibliography.text import Converter, Run, joined, plain
from optreport.typeset.faults import Place

# Unicode does not take these letters apart, but a dictionary does.
_BASE_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


@dataclass(frozen=True)
class Work:
    key: str
    names: str  # as in a citation: "Beck and Teboulle"
    year: str  # with a letter where two works would be cited alike
    runs: tuple[Run, ...]  # the whole entry in the list of references
    place: Place


def _in_dictionary_order(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_BASE_LETTERS)
    return "".join(letter for letter in letters if letter.isalnum() or letter == ",")


def _letters(index: int) -> str:
    """Counts a, b, …, z, aa, ab and so on, from 0."""
    words = chain.from_iterable(product(ascii_lowercase, repeat=length) for length in count(1))
    return "".join(next(islice(words, index, None)))


class Bibliography:
    """The entries of a document's .bib files, and those of them that it cites.

    >>> bibliography = Bibliography()
    >>> bibliography.read("@book{lee, author = {Ann Lee}, title = {Rates}, year = 2020}", "refs.bib")
    >>> bibliography.cite("lee", Place("paper.md", 7))
    >>> plain(bibliography.works()["lee"].runs)
    'Lee, A. (2020). Rates.'
    """

    def __init__(self) -> None:
        self.warnings: list[str] = []  # each starts with its file and line
        self._database = Database(self._warn)
        self._cited: dict[str, tuple[Entry, Reference]] = {}
        self._unknown_macros: dict[str, str] = {}

    def _warn(self, place: Place, message: str) -> None:
        if (warning := place.warning(message)) not in self.warnings:
            self.warnings.append(warning)

    def read(self, source: str, file: str) -> None:
        """Adds a .bib file. Bytes that are not UTF-8 may stand in `source` as surrogate escapes."""
        self._database.read(unicodedata.normalize("NFC", source), file)  # or É. would lose its accent

    def __contains__(self, key: str) -> bool:
        return key in self._database

    def keys(self) -> list[str]:
        return self._database.keys()

    def cite(self, key: str, place: Place) -> None:
        """Raises PlacedError if the entry is missing or broken."""
        if key not in self:
            hint = suggestion(key, self.keys()) or (
                ", nor any other entry. Name a .bib file that has it under `bibliography` in the front matter"
            )
            raise place.fault(f"the bibliography has no @{key}{hint}\nFor a plain @, write \\@")
        if key in self._cited:
            return
        entry, converter = self._database.entry(key), Converter(self._database.preamble)
        try:
            self._cited[key] = entry, reference(entry, converter)
        except InputError as error:
            raise entry.place.fault(f"@{key} cannot be set: {error}") from None
        for name, text in converter.unknown.items():
            outcome = f"it is printed as “{text}”" if text else "only its argument is printed"
            self._warn(entry.place, f"@{key} has the unknown macro \\{name}, so {outcome}")
        self._unknown_macros |= converter.unknown

    def works(self) -> dict[str, Work]:
        """Gives the cited works by their keys, in the order of the list of references."""

        def order(cited: tuple[Entry, Reference]) -> tuple[str, ...]:
            entry, work = cited
            return *map(_in_dictionary_order, (work.authors, work.year, plain(work.details))), entry.key

        alike = Counter((work.surnames, work.year) for _, work in self._cited.values())
        seen: Counter[tuple[str, str]] = Counter()
        works = {}
        for entry, work in sorted(self._cited.values(), key=order):
            label = work.surnames, work.year
            year = work.year + (_letters(seen[label]) if alike[label] > 1 else "")
            seen[label] += 1
            head = f"{work.authors} ({year})." + (" " if work.details else "")
            works[entry.key] = Work(
                entry.key, work.surnames, year, tuple(joined([Run(head), *work.details])), entry.place
            )
        return works

    def bibtex(self) -> str:
        """Gives the cited entries as a .bib file that needs no other."""
        preamble = self._database.preamble.strip() + "".join(
            rf"\providecommand{{\{name}}}{{{text}}}"
            for name, text in self._unknown_macros.items()
            if name.isalpha()
        )
        entries = [as_bibtex(self._cited[key][0], Converter(self._database.preamble)) for key in self.works()]
        return "\n".join([f"@preamble{{{{{preamble}}}}}\n", *entries] if preamble else entries)
