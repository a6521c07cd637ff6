"""How a table's rows look, to tell them from titles, names and units."""

import re
from collections import Counter
from collections.abc import Callable

from optreport.reader.blocks import UNCOMPUTED, filled_width
from optreport.reader.cells import MissingKeys, is_missing, is_number, normalise
from optreport.reader.dates import is_date

_CELLS_INSPECTED = 40
_MEASUREMENT = re.compile(r"[<>≤≥~]? ?-?\d")  # as in "<0.1" or "5 kg": faulty data, not a heading
_UNIT = re.compile(r"[(\[].+[)\]]|[$€£¥%]|°.?|[µmck]?[mg]")


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#")


def _is_rule(cells: list[str]) -> bool:
    """Tells whether a row has only dashes, as a line under the names does."""
    return sum(map(bool, cells)) > 1 and not "".join(cells).strip("-–—=")


class RowPattern:
    """What the rows further down look like, and so whether a row is one of them."""

    def __init__(self, rows: list[list[str]], missing_keys: MissingKeys) -> None:
        below = rows[len(rows) // 2 :]
        below = [row for row in below if not is_comment(row)] or below
        self.width = Counter(map(filled_width, reversed(below))).most_common(1)[0][0]
        self.used = [i for i in range(max(map(filled_width, below))) if any(any(r[i : i + 1]) for r in below)]
        self.cells = max(map(len, below))
        self.missing_keys = missing_keys
        self.kinds: dict[int, Callable[[str], bool]] = {}  # of the columns of numbers or dates
        self.categories: dict[int, set[str]] = {}  # of the columns in which few texts recur
        for i in self.used:
            present = [row[i] for row in below if i < len(row) and not is_missing(row[i], missing_keys)]
            counts = Counter(normalise(row[i]) for row in rows if i < len(row))
            some = present[-_CELLS_INSPECTED:]
            if kinds := [kind for kind in (is_number, is_date) if 2 * sum(map(kind, some)) > len(some)]:
                self.kinds[i] = kinds[0]
            elif 20 * sum(counts[normalise(text)] < 3 for text in present) < len(present):
                self.categories[i] = {text for text, count in counts.items() if count >= 3}

    def is_full(self, row: list[str]) -> bool:
        return filled_width(row) >= self.width and 2 * sum(map(bool, row)) >= len(self.used)

    def _present(self, row: list[str]) -> dict[int, str]:
        return {i: t for i, t in enumerate(row) if not is_missing(t, self.missing_keys) and t != UNCOMPUTED}

    def fits(self, row: list[str]) -> dict[int, bool]:
        """Tells for each cell in a column of numbers or dates whether it is one."""
        return {i: self.kinds[i](text) for i, text in self._present(row).items() if i in self.kinds}

    def words(self, row: list[str]) -> list[str]:
        """Returns what stands in the row where numbers or dates belong, and is nothing like one."""
        misfits = (row[i] for i, fits in self.fits(row).items() if not fits)
        return [text for text in misfits if not is_number(text) and not _MEASUREMENT.match(text)]

    def _known_labels(self, row: list[str]) -> list[bool]:
        present = self._present(row)
        return [normalise(text) in self.categories[i] for i, text in present.items() if i in self.categories]

    def heading_score(self, row: list[str]) -> int:
        """Scores a row as a heading.

        It is zero if any cell fits its column. Otherwise each unknown category or unit counts one, and each
        word where a number belongs counts two.
        """
        if _is_rule(row):
            return len(row)
        labels = self._known_labels(row)
        if any(labels) or any(self.fits(row).values()):
            return 0
        words = set(self.words(row))
        return len(labels) + 2 * len(words) + sum(bool(_UNIT.fullmatch(word)) for word in words)

    def is_heading(self, row: list[str]) -> bool:
        return self.heading_score(row) >= 2

    def is_data(self, row: list[str]) -> bool:
        labels = self._known_labels(row)
        return (
            self.is_full(row)
            and (any(labels) or len(labels) < 2)
            and not (self.words(row) or is_comment(row) or _is_rule(row))
        )

    def could_name_all(self, row: list[str]) -> bool:
        names = [normalise(row[i]) if i < len(row) else "" for i in self.used]
        unique = len(set(names)) == len(names)
        fits = self.is_full(row) and filled_width(row) <= self.cells
        return unique and fits and all(names[1:]) and not names[0].endswith(":")
