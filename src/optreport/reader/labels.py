"""Text cells as numbered categories."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from optreport.arrays import Array
from optreport.reader.cells import MissingKeys, label_key, parse_number

UNSEEN = -1
EMPTY_LEVEL = "(empty)"  # as a level, it takes the cells that would be missing


def find_levels(column: Sequence[str], missing_keys: MissingKeys = None) -> list[str]:
    """Returns the categories, each in its commonest spelling: numbers by value, then text alphabetically."""
    spelling: dict[str, str] = {}
    for text, _ in Counter(column).most_common():
        spelling.setdefault(label_key(text, missing_keys), text)
    spelling.pop("", None)

    def place(key: str) -> tuple[bool, float, str]:
        number = parse_number(key, ".")
        return number is None, number or 0.0, key

    return [spelling[key] for key in sorted(spelling, key=place)]


def missing_texts(column: Sequence[str], missing_keys: MissingKeys = None) -> Counter[str]:
    """Returns how often each text that is taken as missing occurs."""
    return Counter(
        {text: count for text, count in Counter(column).items() if not label_key(text, missing_keys)}
    )


def encode(column: Sequence[str], levels: Sequence[str], missing_keys: MissingKeys = None) -> Array:
    """Returns each cell's place among `levels`, or UNSEEN. A missing cell without a level is NaN."""
    places: dict[str, float] = {label_key(level, missing_keys): index for index, level in enumerate(levels)}
    places.setdefault("", places.get(EMPTY_LEVEL, np.nan))
    # A spreadsheet that opens and saves a file turns the code 007 into 7.
    bare = Counter(key.lstrip("0") or "0" for key in places if key.isdigit())
    for key in [key for key in places if key.isdigit() and bare[key.lstrip("0") or "0"] == 1]:
        places.setdefault(key.lstrip("0") or "0", places[key])
    codes = {text: places.get(label_key(text, missing_keys), UNSEEN) for text in set(column)}
    return np.fromiter(map(codes.__getitem__, column), float, len(column))


def merged_spellings(
    column: Sequence[str], missing_keys: MissingKeys = None, fewest_rows: int = 1
) -> list[str]:
    """Returns the spellings of the first category that has several, and at least `fewest_rows`."""
    spellings: dict[str, Counter[str]] = {}
    for text, count in Counter(column).items():
        spellings.setdefault(label_key(text, missing_keys), Counter())[text] = count
    merged = (texts for key, texts in spellings.items() if key and len(texts) > 1)
    return next((list(texts) for texts in merged if texts.total() >= fewest_rows), [])
