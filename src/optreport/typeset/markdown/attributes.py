"""Pandoc's attributes in braces, as in {#fig-x .wide width=50% fig-alt="A box"}."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from optreport.errors import suggestion
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import Slots

_ONE = r"""[#.=][^\s{}]+|-|[\w-]+=(?:"[^"]*"|'[^']*'|[^\s{}"']+)"""
BRACES = rf"\{{\s*(?:{_ONE})(?:\s+(?:{_ONE}))*\s*\}}"
AT_END = re.compile(rf"{BRACES}(?=\s*\Z)")


@dataclass(frozen=True)
class Attributes:
    place: Place
    key: str = ""
    classes: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)  # still Markdown, with slots

    def require_known(self, owner: str, classes: Collection[str] = ()) -> None:
        for name in self.classes:
            if name not in classes:
                raise self.place.fault(f"{owner} has no class .{name}{suggestion(name, classes)}")

    def is_on(self, name: str) -> bool:
        return name in self.classes or self.values.get(name, "").lower() in ("true", "yes")


def parsed(braces: str, slots: Slots, place: Place) -> Attributes:
    key, classes, values = "", [], {}
    for word in re.findall(_ONE, braces):
        if word[0] == "=":
            raise place.fault(f"raw {{{word}}} would reach only one format. Write it in Markdown")
        if word[0] == "#":
            key = slots.plain(word[1:])
        elif word[0] == "." or word == "-":
            classes.append(word[1:] or "unnumbered")
        else:
            name, _, value = word.partition("=")
            values[name] = value[1:-1] if value[0] in "\"'" else value
    return Attributes(place, key, classes, values)
