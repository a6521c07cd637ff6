"""The numbering of sections, tables, figures, listings and equations, and the references to them."""

from collections import Counter
from dataclasses import dataclass
from html import escape
from string import ascii_uppercase

from optreport.errors import suggestion
from optreport.typeset.faults import Place
from optreport.typeset.html.media import in_print, on_screen

KINDS = {"sec": "Section", "tbl": "Table", "fig": "Figure", "lst": "Listing", "eq": "Equation"}


@dataclass(frozen=True)
class Heading:
    key: str
    level: int
    kind: str  # part, appendix, unnumbered or section
    number: str
    title: str  # HTML
    screen_only: bool


class Outline:
    def __init__(self) -> None:
        self.headings: list[Heading] = []
        self.screen_only = False  # inside ::: html-only
        self._labels: dict[str, tuple[str, str, bool]] = {}
        self._counts: Counter[str] = Counter()
        self._section: list[str] = []
        self._numbered = True

    def __contains__(self, key: str) -> bool:
        return key in self._labels

    def _register(self, key: str, name: str, number: str, place: Place) -> None:
        if key in self._labels:
            hint = '. Give one of them label="another"' if key[:3] in ("tbl", "fig") else ""
            raise place.fault(f"two parts of the document are called @{key}{hint}")
        self._labels[key] = name, number, self.screen_only

    def name(self, key: str) -> str:
        return self._labels[key][0]

    def number(self, kind: str, key: str, place: Place) -> str:
        """The next name for a table, figure, listing or equation."""
        self._counts[kind] += 1
        number = str(self._counts[kind])
        name = f"({number})" if kind == "eq" else f"{KINDS[kind]}\u00a0{number}"
        self._register(key, name, number, place)
        return name

    def heading(self, key: str, level: int, kind: str, title: str, place: Place) -> Heading:
        if level == 1:
            self._numbered = kind in ("section", "appendix")
        number = ""
        if self._numbered and kind in ("section", "appendix") and level <= 3:
            if level == 1:
                self._counts[kind] += 1
                count = self._counts[kind]
                self._section = [str(count) if kind == "section" else ascii_uppercase[(count - 1) % 26]]
            elif self._section and self._counts["section"] + self._counts["appendix"]:
                *above, last = [*self._section, "0", "0"][:level]
                self._section = [*above, str(int(last) + 1)]
            number = ".".join(self._section)
        word = "Appendix" if number[:1].isalpha() else "Section"
        self._register(key, f"{word}\u00a0{number}" if number else title, number or title, place)
        self.headings.append(Heading(key, level, kind, number, title, self.screen_only))
        return self.headings[-1]

    def link(self, key: str, place: Place, bare: bool = False) -> str:
        if key not in self._labels:
            same_kind = [other for other in self._labels if other[:3] == key[:3]] or self._labels
            raise place.fault(
                f"nothing is labelled @{key}{suggestion(f'@{key}', (f'@{other}' for other in same_kind))}"
            )
        name, number, screen_only = self._labels[key]
        text = number if bare else name
        link = f'<a href="#{escape(key)}">{text}</a>'
        return on_screen(link) + in_print(f"{text} of the HTML version") if screen_only else link
