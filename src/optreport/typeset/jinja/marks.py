"""What Jinja leaves in the Markdown: private characters that stand for printed values, blocks and lines.

A value is put back only after the Markdown is parsed, so it can never become markup.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from optreport.typeset.faults import Place
from optreport.typeset.values import Origin

PRIVATE = re.compile("[\ue000-\ue00f]")
SLOT = re.compile("\ue000(\\d+)\ue001")
SOFT_BREAK = "\ue004"  # the end of a line with a tag, which vanishes if the line yields nothing
CLAIM_EDGE = "\u2e00"  # punctuation around a claim's slots, so that **emphasis** may touch them
LATEX_COMMAND = r"\\(?:begin|cite[pt]?|(?:eq|c)?ref|label|(?:sub)*section|text(?:bf|it)|emph)\{"
_PLACE = re.compile("\ue002([^\ue003]*):(\\d+)\ue003")
# What a later fault can be about: references, formulas, images, labels, footnotes and divs.
_MAY_FAIL = re.compile(r"@|\$\$?|!\[|\{[#.]|\[\^|(?<!:):::|\]\(|" + LATEX_COMMAND)


class Markdown(str):
    """What a macro or a block yields."""


class Written(str):
    """A string in the author's own template. It prints as text, but is Markdown in a table's header."""


class Joined(str):
    """A concatenation that keeps its parts, each with its kind and origin."""

    parts: list[Any]


@dataclass(frozen=True)
class Printed:
    text: str
    code: str  # as it stands in code, where 10000 takes no comma
    exact: str
    numeric: bool
    origin: Origin | None
    place: Place
    expression: str


class Slots:
    def __init__(self) -> None:
        self._items: list[Any] = []

    def add(self, item: Any) -> str:
        self._items.append(item)
        return f"\ue000{len(self._items) - 1}\ue001"

    def split(self, text: str) -> list[Any]:
        """The text between the slots, and their items."""
        parts = SLOT.split(text.replace(CLAIM_EDGE, ""))
        return [self._items[int(part)] if i % 2 else part for i, part in enumerate(parts) if part]

    def plain(self, text: str) -> str:
        parts = self.split(without_places(text))
        return "".join(part if isinstance(part, str) else getattr(part, "code", "") for part in parts)


def with_places(text: str, file: str, line: int) -> str:
    return "\n".join(
        _MAY_FAIL.sub(lambda found, n=number: f"\ue002{file}:{n}\ue003{found[0]}", row)  # type: ignore[misc]
        for number, row in enumerate(text.split("\n"), line)
    )


def without_places(text: str) -> str:
    return _PLACE.sub("", text)


def concatenated(parts: Iterable[str]) -> Markdown:
    text = re.sub(f"(?m)^[ \t{SOFT_BREAK}]*{SOFT_BREAK}", "", "".join(parts))
    text = re.sub(f"{SOFT_BREAK}[ \t{SOFT_BREAK}]*{SOFT_BREAK}|{SOFT_BREAK}", "\n", text)
    return Markdown(text.removesuffix("\n"))


class Passage:
    """Markdown without its marks of place, and the way back from it to the files."""

    def __init__(self, marked: str, start: Place) -> None:
        first, *rest = _PLACE.split(marked)
        self.text, self._start = first + "".join(rest[2::3]), start
        self._marks: list[tuple[int, int, Place]] = []
        line, offset = first.count("\n"), len(first)
        for file, number, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            self._marks.append((line, offset, Place(file, int(number))))
            line, offset = line + text.count("\n"), offset + len(text)

    def place(self, line: int, start: str) -> Place:
        """Where the first thing that begins with `start`, at or after a line of the passage, was written."""
        cut = bisect_left(self._marks, (line,))
        marks = self._marks[cut:] + self._marks[:cut]  # a footnote may be defined before it is used
        found = (place for _, offset, place in marks if self.text.startswith(start, offset))
        return next(found, marks[0][2] if marks else self._start)
