"""Internal: what the figures with a curve for each group share."""

import itertools
import math
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from optreport import plotting
from optreport.analysis.columns import label_of
from optreport.arrays import Array
from optreport.colours import current
from optreport.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

Size = tuple[float, float]

_MOST_LOG_TICKS = 8


def panel(axes: Axes | None, figsize: Size | None) -> tuple[Figure, Axes]:
    """Returns the user's axes with their figure, or new ones."""
    if axes is None:
        axes = Figure(figsize=figsize).subplots()
    elif figsize is not None:
        raise InputError("give figsize or axes, not both: the figure of those axes has its size already")
    figure = axes.get_figure(root=True)
    assert isinstance(figure, Figure)
    return figure, axes


def title_of(column: str, given: str | None) -> str:
    return plotting.plain(column.replace("_", " ")) if given is None else given


def line_styles(labels: "DataFrame", colours: Mapping[Any, Any] | None) -> list[dict[str, Any]]:
    """Returns the options of `plot` for each row of `labels`. No two have the same colour and dashes."""
    if labels.columns.empty:
        return [{"color": "C0"}] * len(labels)
    chosen = {label_of(label): shade for label, shade in (colours or {}).items()}
    leading = max(labels.columns, key=lambda name: _telling(labels[name].tolist()))
    scheme, styles = current(), []
    sharing: dict[object, list[Any]] = {}  # the labels of the curves so far, by their colour
    taken: set[tuple[object, int]] = set()
    for cells in labels.to_dict("records"):
        label = cells[leading]
        place, shade = scheme.place(label), chosen.get(label, scheme.colour(label))
        hue = str(shade) if label in chosen else place
        candidates = itertools.chain([place % len(plotting.DASHES)], itertools.count())
        dashes = next(number for number in candidates if (hue, number) not in taken)
        taken.add((hue, dashes))
        sharing.setdefault(hue, []).append(str(label))
        name = ", ".join(_entry(str(column), cell) for column, cell in cells.items())
        styles.append({"color": shade, "linestyle": _dashes(dashes), "label": plotting.plain(name)})
    alike = [sorted(set(own)) for hue, own in sharing.items() if isinstance(hue, int) and len(set(own)) > 1]
    if alike and scheme.is_papers:
        warnings.warn(
            f"{' and '.join(alike[0])} have nearly the same colour, so only their dashes tell them apart; "
            "choose their colours with colours={…}",
            stacklevel=3,
        )
    return styles


def _telling(cells: list[Any]) -> tuple[bool, bool, int]:
    """Of several columns, the colour follows one that varies, and names rather than numbers."""
    distinct = len(set(map(str, cells)))
    return distinct > 1, any(isinstance(cell, str) for cell in cells), distinct


def _entry(column: str, cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    shown = (None if math.isnan(cell) else f"{cell:.6g}") if isinstance(cell, float) else cell
    return f"{column.replace('_', ' ')} = {shown}"


def _dashes(number: int) -> Any:
    """After Matplotlib's four patterns come a short or a long dash with ever more dots."""
    if number < len(plotting.DASHES):
        return plotting.DASHES[number]
    dots, is_long = divmod(number - len(plotting.DASHES), 2)
    return (0, (9 if is_long else 3, 1.5, *(1, 1.5) * (dots + 2 * (not is_long))))


def whole_ticks(axis: Axis, values: Array) -> None:
    """Keeps ticks off the fractions, if all the values are whole."""
    values = np.unique(values[np.isfinite(values)])
    if not len(values) or (values % 1).any():
        return
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    elif len(values := values[values > 0]) and values[-1] < 10 * values[0]:
        few = len(values) <= _MOST_LOG_TICKS
        axis.set_ticks(values if few else np.unique(np.geomspace(values[0], values[-1], 4).round()))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_locator(NullLocator())
