"""Numbers in a column, with their decimal points and ± signs in line."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from optreport.typeset.formats import PLUS_MINUS

NUMBER = re.compile(r"((?:<\u00a0)?−?[\d,]+)(.*)")
_WIDTHS = {
    **dict.fromkeys(" \u00a0.,:;'ijlt()[]/-fr", 0.28),
    **dict.fromkeys(" \u00a0.,", 0.25),
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", 0.36),
    **dict.fromkeys("−±<>=+×", 0.68),
    **dict.fromkeys("ABCDEFGHKLMNOPQRSTUVWXYZmw%", 0.74),
    "⁻": 0.49,
}


def text_width(text: str) -> float:
    """In em. It is exact for digits, and near enough for words."""
    return sum(_WIDTHS.get(letter, 0.5 if letter < "\u2e80" else 1) for letter in text)


class Padded(NamedTuple):
    text: str
    left: float = 0  # em
    right: float = 0


def aligned(texts: Sequence[str]) -> tuple[list[list[Padded]], float]:
    """Gives the parts of right-aligned cells, padded so that their points line up, and the column's width."""
    parts = [[NUMBER.fullmatch(part) for part in text.split(PLUS_MINUS)] for text in texts]

    def widest(part: int, side: int) -> float:
        return max(
            (text_width(found[side]) for p in parts if len(p) > part and (found := p[part])), default=0
        )

    tail, std_head, std_tail = widest(0, 2), widest(1, 1), widest(1, 2)
    std_width = (text_width(PLUS_MINUS) + std_head + std_tail) * (std_head > 0)
    cells = []
    for text, (mean, *stds) in zip(texts, parts, strict=True):
        if not mean or not all(stds):
            cells.append([Padded(text)])
        elif stds and (std := stds[0]):
            right = Padded(std[0], std_head - text_width(std[1]), std_tail - text_width(std[2]))
            cells.append([Padded(mean[0], 0, tail - text_width(mean[2])), Padded(PLUS_MINUS), right])
        else:
            cells.append([Padded(text, 0, tail - text_width(mean[2]) + std_width)])
    return cells, max([widest(0, 1) + tail + std_width, *map(text_width, texts)])
