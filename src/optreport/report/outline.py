"""The numbering of sections, tables, figures and equations, and the references to them."""

import re
from collections import Counter
from string import ascii_uppercase

from markupsafe import Markup

from optreport.rows import Rows

# Users' text is escaped, so it can never look like this.
_REFERENCE = re.compile(r'<a data-ref="([^"]+)"></a>')


class Outline:
    def __init__(self) -> None:
        self.contents = Rows()
        self.sources = Rows(columns=("item", "source"))
        self._labels: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        self._chapter = ""

    def _register(self, key: str, label: str) -> None:
        if key in self._labels:
            raise ValueError(f"two parts of the report are called “{key}”")
        self._labels[key] = label

    def number(self, kind: str, key: str, sources: str = "") -> str:
        """The next label for a Table, Figure, Listing or Equation."""
        self._counts[kind] += 1
        label = f"({self._counts[kind]})" if kind == "Equation" else f"{kind}\u00a0{self._counts[kind]}"
        self._register(key, label)
        if sources:
            self.sources.append({"item": label, "source": sources.replace("results/", "")})
        return label

    def heading(self, kind: str, key: str, title: str) -> Markup:
        """`kind` is part, section, subsection, appendix or unnumbered."""
        self._counts[kind] += 1
        count, number = self._counts[kind], ""
        if kind == "subsection":
            number = f"{self._chapter}.{count}"
        elif kind in ("section", "appendix"):
            number = self._chapter = str(count) if kind == "section" else ascii_uppercase[count - 1]
            self._counts["subsection"] = 0
        self._register(
            key, f"{'Appendix' if self._chapter.isalpha() else 'Section'}\u00a0{number}" if number else title
        )
        if kind != "subsection":
            self.contents.append({"kind": kind, "key": key, "number": number, "title": title})
        tag = "h3" if kind == "subsection" else "h2"
        prefix = Markup('<span class="number">{}</span> ').format(number) if number else ""
        return Markup('<{0} id="{1}" class="{2}">{3}{4}</{0}>').format(tag, key, kind, prefix, title)

    @staticmethod
    def ref(key: str) -> Markup:
        return Markup('<a data-ref="{}"></a>').format(key)

    def resolve(self, html: str) -> str:
        def link(match: re.Match[str]) -> str:
            if match[1] not in self._labels:
                raise KeyError(f"the report refers to “{match[1]}”, which it does not contain")
            return f'<a href="#{match[1]}">{self._labels[match[1]]}</a>'

        return _REFERENCE.sub(link, html)
