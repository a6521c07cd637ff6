"""What Jinja leaves in the Markdown: private characters that stand for printed values, blocks and lines.

A value is put back only after the Markdown is parsed, so it can never become markup. The characters are
named here and nowhere else, and none of them reaches the document tree.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from optreport.typeset.faults import Place
from optreport.typeset.values import Finding, Origin

SLOT_START, SLOT_END = "\ue000", "\ue001"  # around the index of a value, a claim's edge or a block
_PLACE_START, _PLACE_END = "\ue002", "\ue003"  # around a file and a line
SOFT_BREAK = "\ue004"  # the end of a line with a tag, which vanishes if the line yields nothing
BLOCK = "\ue005"  # follows the slot of a table, figure or listing
_HIDDEN = {"{": "\ue006", "<": "\ue007"}  # what would open a tag or a comment, while Jinja reads the file
CLAIM_EDGE = "\u2e00"  # punctuation around a claim's slots, so that **emphasis** may touch them

PRIVATE = re.compile("[\ue000-\ue007]")
SLOT = re.compile(rf"{SLOT_START}(\d+){SLOT_END}")
BLOCK_SLOT = re.compile(SLOT.pattern + BLOCK)
_PLACE = re.compile(rf"{_PLACE_START}([^{_PLACE_END}]*):(\d+){_PLACE_END}")
# What a later fault can be about: references, formulas, images, labels, notes, divs, tables, LaTeX and HTML.
_MAY_FAIL = re.compile(r"@|\$\$?|!\[|\{[#.{]|\[\^|(?<!:):::|\]\(|\\[a-zA-Z[(]|</?[a-z]|^\||^\+-")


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


@dataclass(frozen=True, eq=False)
class Claim:
    finding: Finding
    place: Place


@dataclass(frozen=True)
class ClaimEnd:
    claim: Claim


class Slots:
    def __init__(self) -> None:
        self._items: list[Any] = []

    def add(self, item: Any) -> str:
        self._items.append(item)
        return f"{SLOT_START}{len(self._items) - 1}{SLOT_END}"

    def split(self, text: str) -> list[Any]:
        """The text between the slots, and their items."""
        parts = SLOT.split(text.replace(CLAIM_EDGE, "").replace(BLOCK, ""))
        return [self._items[int(part)] if i % 2 else part for i, part in enumerate(parts) if part]

    def plain(self, text: str) -> str:
        parts = self.split(without_places(text))
        return "".join(part if isinstance(part, str) else getattr(part, "code", "") for part in parts)


def hidden_from_jinja(text: str) -> str:
    return text.translate(str.maketrans(_HIDDEN))


def revealed(text: str) -> str:
    return text.translate(str.maketrans({mark: sign for sign, mark in _HIDDEN.items()}))


def with_places(text: str, file: str, line: int) -> str:
    """Marks what may fail, and the end of each line that has text on both sides.

    Other text stays as it is, since the author's filters and comparisons see the marks too.
    """
    rows, last = text.split("\n"), text.rstrip().count("\n")
    for index, row in enumerate(rows):
        mark = f"{_PLACE_START}{file}:{line + index}{_PLACE_END}"
        starts = [0, *(found.start() for found in _MAY_FAIL.finditer(row))]
        marked = mark.join(row[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
        rows[index] = marked + mark if row.strip() and index < last else marked
    return "\n".join(rows)


def without_places(text: str) -> str:
    return _PLACE.sub("", text)


def without_marks(message: str) -> str:
    """A message may quote the Markdown, where an ellipsis then stands for what Jinja printed."""
    return PRIVATE.sub("", SLOT.sub("…", without_places(message))).replace(CLAIM_EDGE, "")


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

    def place(self, line: int, start: str = "", last_line: int = 0) -> Place:
        """Finds where a line of the passage was written, or the first thing from there that has `start`."""
        first = bisect_left(self._marks, (line,))
        for index in range(first, len(self._marks)):
            marked_line, offset, place = self._marks[index]
            if marked_line > max(line, last_line):
                break
            if self.text.startswith(start, offset):
                return place
        if first < len(self._marks) and self._marks[first][0] == line:
            return self._marks[first][2]
        marked_line, _, place = self._marks[first - 1] if first else (0, 0, self._start)
        return place.below(line - marked_line)
