"""One colour for each label, in all of a paper's figures.

Figures are drawn in separate processes and in any order. So a label's colour depends only on the label and on
the paper's axes, which every figure is given, and never on what has been drawn before.
"""

import colorsys
import hashlib
import inspect
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from optreport.csv_files import to_cell
from optreport.errors import InputError

AxisLabels = Mapping[str, Sequence[Hashable]]

_places: dict[Hashable, int] = {}  # in the palette, while a figure is drawn
_palette: list[str] = []
_early_calls: dict[Path, int] = {}  # lines that asked for a colour at a module's top level


def colour(label: Any) -> str:
    """Returns the colour that `bands` and `performance_profile` give to `label`, such as "#0072b2".

    `label` is a value of an axis or a column. A function stands for its name. The labels of a paper's axes
    take the palette's colours in order of declaration, and any other label gets one made from its text.
    Call this inside a figure, since the axes are not yet known at the top level of `experiments.py`.

        axes.bar(scores.method, scores.loss_mean, color=[colour(method) for method in scores.method])
    """
    if not _palette:
        _note_early_call()
    place = place_in_palette(label)
    return _made_from_text(str(_key(label))) if place is None else _palette[place]


def place_in_palette(label: Any) -> int | None:
    return _places.get(_key(label))


@contextmanager
def assigned(axes: AxisLabels, palette: Sequence[str]) -> Iterator[None]:
    """Gives the palette's colours to the labels of `axes` while a figure is drawn."""
    for file, line in _early_calls.items():
        if axes and file.is_relative_to(Path.cwd()):
            raise InputError(
                f"{file.relative_to(Path.cwd())}:{line} calls colour before the paper's labels are known; "
                "call it inside the figure"
            )
    _palette[:] = palette
    _places.update(_assign(axes, len(palette)))
    try:
        yield
    finally:
        _palette.clear()
        _places.clear()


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


def _made_from_text(text: str) -> str:
    """Any hue, dark and strong enough for a thin line on white."""
    hue, lightness, saturation = (byte / 256 for byte in hashlib.sha256(text.encode()).digest()[:3])
    channels = colorsys.hls_to_rgb(hue, 0.25 + 0.25 * lightness, 0.55 + 0.35 * saturation)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _note_early_call() -> None:
    """A colour that a module keeps from its import would differ from the one in the paper's figures."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame and frame.f_globals.get("__name__") != "__main__":
        _early_calls.setdefault(Path(frame.f_code.co_filename), frame.f_lineno)
