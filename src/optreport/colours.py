"""One colour for each label, in all of a paper's figures.

Figures are drawn in separate processes and in any order. So a label's colour depends only on the label and on
the paper's axes, which every figure is given, and never on what has been drawn before.
"""

import hashlib
import inspect
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optreport.csv_files import to_cell
from optreport.engine.fingerprint.libraries import is_users
from optreport.errors import InputError
from optreport.style import MORE_COLOURS, PALETTE

AxisLabels = Mapping[str, Sequence[Hashable]]

_FEWEST_SPARE = 8  # colours, for the labels that have no place of their own
_MOST_SHADING = 0.2


@dataclass
class Scheme:
    """A palette, and the labels that have a place of their own in it."""

    palette: Sequence[str]
    places: dict[Hashable, int]
    is_papers: bool  # outside a paper, as in a notebook, labels take their places as they come

    def place(self, label: Any) -> int:
        key, size = _key(label), len(self.palette)
        if not self.is_papers and len(self.places) < size:
            self.places.setdefault(key, len(self.places))
        if key in self.places:
            return self.places[key]
        spare = size - len(set(self.places.values()))
        return size - 1 - _digest(key)[0] % (spare if spare >= _FEWEST_SPARE else size)

    def colour(self, label: Any) -> str:
        """A label that has to share a place gets its own shade of that colour."""
        base, key = self.palette[self.place(label)], _key(label)
        if key in self.places:
            return base
        pairs = zip(bytes.fromhex(base[1:]), _digest(key)[1:], strict=False)
        return "#" + bytes(round(own + _MOST_SHADING * (other - own)) for own, other in pairs).hex()


_schemes = [Scheme((*PALETTE, *MORE_COLOURS), {}, is_papers=False)]
_early_calls: dict[Path, int] = {}  # lines that asked for a colour at a module's top level


def colour(label: Any) -> str:
    """Returns the colour that `bands` and `performance_profile` give to `label`, such as "#0072b2".

    `label` is a value of an axis or a column. A function stands for its name. The labels of a paper's axes
    take the palette's colours in order of declaration, and any other label gets one by its text.
    Call this inside a figure, since the axes are not yet known at the top level of `experiments.py`.

        axes.bar(scores.method, scores.loss_mean, color=[colour(method) for method in scores.method])
    """
    if not current().is_papers:
        _note_early_call()
    return current().colour(label)


def current() -> Scheme:
    return _schemes[-1]


@contextmanager
def assigned(axes: AxisLabels, palette: Sequence[str]) -> Iterator[None]:
    """Gives the palette's colours to the labels of a paper's `axes` while a figure is drawn."""
    for file, line in _early_calls.items():
        if file.is_relative_to(Path.cwd()) and is_users(str(file)):
            raise InputError(
                f"{file.relative_to(Path.cwd())}:{line} calls colour before the paper's labels are known; "
                "call it inside the figure"
            )
    _schemes.append(Scheme(palette, _assign(axes, len(palette)), is_papers=True))
    try:
        yield
    finally:
        _schemes.pop()


def _assign(axes: AxisLabels, colours: int) -> dict[Hashable, int]:
    """No two names share a colour, as one figure may join several axes. Numbers differ within an axis."""
    fitting = [list(map(_key, labels)) for labels in axes.values() if len(labels) <= colours]
    labels = list(dict.fromkeys(label for axis in fitting for label in axis))
    names = [label for label in labels if isinstance(label, str)]
    places: dict[Hashable, int] = dict(zip(names, range(colours), strict=False))
    for label in labels:
        if not isinstance(label, str):
            taken = {places.get(other) for axis in fitting if label in axis for other in axis}
            if free := [place for place in range(colours) if place not in taken]:
                places[label] = free[0]
    return places


def _key(label: Any) -> Hashable:
    """A table may hold the label 1 as 1.0, and None as NaN."""
    cell = label.__name__ if callable(label) else label if isinstance(label, tuple) else to_cell(label)
    if isinstance(cell, float):
        return None if math.isnan(cell) else int(cell) if cell.is_integer() else cell
    return cell


def _digest(key: Hashable) -> bytes:
    return hashlib.sha256(str(key).encode()).digest()


def _note_early_call() -> None:
    """A colour that a module keeps from its import would differ from the one in the paper's figures."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame and frame.f_globals.get("__name__") != "__main__":
        _early_calls.setdefault(Path(frame.f_code.co_filename), frame.f_lineno)
