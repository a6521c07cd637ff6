"""Reads .bib files as BibTeX does. An entry is parsed only when cited, so no other's fault matters."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from optreport.typeset.faults import Place, PlacedError

_MONTHS = "January February March April May June July August September October November December"

_START = re.compile(r"(?<![\w\\])@\s*([a-zA-Z]+)\s*([{(])\s*")
_KEY = re.compile(r"([^\s,{}]+)\s*(?:,|(?=\}))")
_GAP = re.compile(r"(?:\s|%[^\n]*)*")
_COMMAS = re.compile(r"(?:[\s,]|%[^\n]*)*")
_NAME = re.compile(r"[^\s\"#%'(),={}]+")
_DELIMITER = re.compile(r'[{}"]|\n[ \t]*@[a-zA-Z]+[ \t]*\{[^\s,{}]+,')
_UNDECODED = re.compile("[\udc80-\udcff]")
# biblatex's names for BibTeX's fields.
_ALIASES = {
    "journaltitle": "journal",
    "location": "address",
    "eprinttype": "archiveprefix",
    "eprintclass": "primaryclass",
}
_NOT_INHERITED = ("title", "subtitle", "crossref", "doi", "url", "eprint", "pages")

Warn = Callable[[Place, str], None]


def _ignore(_place: Place, _warning: str) -> None:
    """Takes the warnings about what is not printed."""


@dataclass(frozen=True)
class Entry:
    key: str
    kind: str  # such as "article"
    fields: dict[str, str]  # LaTeX, by BibTeX's names in lower case
    place: Place


@dataclass
class _Cursor:
    """A position in a .bib file."""

    source: str
    file: str
    at: int

    @property
    def place(self) -> Place:
        return Place(self.file, self.source.count("\n", 0, self.at) + 1)

    def fault(self, cause: str) -> PlacedError:
        return self.place.fault(f"not valid BibTeX: {cause}")

    def skip(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.source, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def take(self, signs: str) -> bool:
        """Passes the next character if it is one of these."""
        self.skip(_GAP)
        is_next = self.source.startswith(tuple(signs), self.at)
        self.at += is_next
        return is_next

    def delimited(self) -> str:
        """Reads on to the end of the braces or quotes that have just opened."""
        quoted, depth = self.source[self.at - 1] == '"', 0
        for found in _DELIMITER.finditer(self.source, self.at):
            if depth == 0 and found[0] == ('"' if quoted else "}") and not self._is_umlaut(found.start()):
                text, self.at = self.source[self.at : found.start()], found.end()
                return text
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if depth < 0 or found[0].startswith("\n"):  # the next entry has begun
                break
        raise self.fault("the braces or quotes of this field are never closed")

    def _is_umlaut(self, at: int) -> bool:
        return self.source[at - 1 : at + 1] == '\\"'


@dataclass(frozen=True)
class _Start:
    kind: str
    fields_at: _Cursor
    commented: bool  # BibTeX reads an entry after a %, though its author meant to hide it


class Database:
    def __init__(self, warn: Warn) -> None:
        self.preamble = ""
        self._warn = warn
        self._starts: dict[str, list[_Start]] = {}
        self._strings = {name.lower(): month for month in _MONTHS.split() for name in (month, month[:3])}

    def read(self, source: str, file: str) -> None:
        if "\0" in source:  # as in UTF-16, where no entry would be found
            raise Place(file, 1).fault("this is not UTF-8 text. Save the file as UTF-8")
        for found in _START.finditer(source):
            kind, cursor = found[1].lower(), _Cursor(source, file, found.end())
            if kind == "string":
                with suppress(PlacedError):  # an entry that uses it gets a warning
                    self._strings |= self._fields(cursor, _ignore)
            elif kind == "preamble":
                with suppress(PlacedError):
                    self.preamble += self._value(cursor, _ignore) + "\n"
            elif kind != "comment" and (key := _KEY.match(source, cursor.at)):
                before = source[max(0, found.start() - 80) : found.start()].rpartition("\n")[2]
                start = _Start(kind, replace(cursor, at=key.end()), before.lstrip().startswith("%"))
                self._starts.setdefault(key[1], []).append(start)

    def __contains__(self, key: str) -> bool:
        return key in self._starts

    def keys(self) -> list[str]:
        return [key for key, starts in self._starts.items() if not all(start.commented for start in starts)]

    def entry(self, key: str) -> Entry:
        """Parses an entry, with what it takes from its `crossref`. Raises PlacedError if it is broken."""
        entry = self._own(key)
        if not (wanted := entry.fields.pop("crossref", "")):
            return entry
        known = [other for other in self._starts if other.lower() == wanted.lower()]
        if not known:
            raise entry.place.fault(f"@{key} has crossref = {wanted}, but there is no such entry")
        parent = self._own(known[0]).fields
        inherited = {name: value for name, value in parent.items() if name not in _NOT_INHERITED}
        if "title" in parent:
            is_part = "title" in entry.fields and entry.kind != "article"
            inherited.setdefault("booktitle" if is_part else "title", parent["title"])
        return replace(entry, fields=inherited | entry.fields)

    def _own(self, key: str) -> Entry:
        starts = self._starts[key]
        first, *repeats = [start for start in starts if not start.commented] or starts
        place = first.fields_at.place
        fields = self._fields(replace(first.fields_at), self._warn)
        for repeat in repeats:
            with suppress(PlacedError):
                if self._fields(replace(repeat.fields_at), _ignore) == fields:
                    continue
            used = f"{place.file}:{place.line}"
            self._warn(repeat.fields_at.place, f"@{key} is defined again, and the entry at {used} is used")
        for alias, name in _ALIASES.items():
            if alias in fields:
                fields.setdefault(name, fields.pop(alias))
        if year := re.search(r"\d{4}", fields.get("date", "")):
            fields.setdefault("year", year[0])
        fields.pop("abstract", None)  # it is never shown, so its faults do not matter
        if any(map(_UNDECODED.search, fields.values())):
            raise place.fault(f"@{key} is not UTF-8 text. Save the file as UTF-8")
        filled = {name: value.strip() for name, value in fields.items() if value.strip()}
        return Entry(key, first.kind, filled, place)

    def _fields(self, cursor: _Cursor, warn: Warn) -> dict[str, str]:
        fields: dict[str, str] = {}
        while True:
            cursor.skip(_COMMAS)
            if cursor.take("})"):
                return fields
            start = replace(cursor)
            name = cursor.skip(_NAME).lower()
            if not name or name.startswith("@"):
                raise start.fault("a field or the entry's closing brace is missing")
            if not cursor.take("="):
                raise start.fault(f"{name} is not followed by =")
            value = re.sub(r"\s+", " ", self._value(cursor, _ignore if name == "month" else warn))
            if fields.setdefault(name, value) != value and name not in ("keywords", "file"):
                warn(start.place, f"{name} is given again, and the first is used")
            if cursor.take("})"):
                return fields
            if not cursor.take(","):
                raise cursor.fault(f"a comma or closing brace is missing after {name}")

    def _value(self, cursor: _Cursor, warn: Warn) -> str:
        value = ""
        while True:
            if cursor.take('{"'):
                value += cursor.delimited()
            elif name := cursor.skip(_NAME):
                if name.lower() not in self._strings and not name[0].isdigit():
                    warn(cursor.place, f"no @string defines {name}, so it is printed as it stands")
                value += self._strings.get(name.lower(), name)
            else:
                raise cursor.fault("a field has no value")
            if not cursor.take("#"):
                return value
