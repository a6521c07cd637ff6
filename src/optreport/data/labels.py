"""Text cells as numbered categories."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from optreport.arrays import Array
from optreport.data.cells import label_key, parse_number

UNSEEN = -1
UNTICKED = "(empty)"  # as a level, it takes the cells that would be missing


def find_levels(column: Sequence[str]) -> list[str]:
    """The categories, each in its commonest spelling: numbers by value, then text alphabetically."""
    spelling: dict[str, str] = {}
    for text, _ in Counter(column).most_common():
        spelling.setdefault(label_key(text), text)
    spelling.pop("", None)

    def place(key: str) -> tuple[bool, float, str]:
        number = parse_number(key, ".")
        return number is None, number or 0.0, key

    return [spelling[key] for key in sorted(spelling, key=place)]


def encode(column: Sequence[str], levels: Sequence[str]) -> Array:
    """Each cell's place among `levels`: NaN if it is missing, and UNSEEN if it is none of them."""
    places: dict[str, float] = {label_key(level): index for index, level in enumerate(levels)}
    places[""] = places.get(UNTICKED, np.nan)
    codes = {text: places.get(label_key(text), UNSEEN) for text in set(column)}
    return np.array([codes[text] for text in column], dtype=float)


def merged_spellings(column: Sequence[str]) -> list[str]:
    """The spellings of one category that has several, if there is one."""
    spellings: dict[str, list[str]] = {}
    for text in dict.fromkeys(column):
        spellings.setdefault(label_key(text), []).append(text)
    return next((texts for key, texts in spellings.items() if key and len(texts) > 1), [])
