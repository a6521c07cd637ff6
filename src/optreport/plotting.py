"""Internal: what all figures are drawn with."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from optreport import colours
from optreport.arrays import Array
from optreport.style import MORE_COLOURS, PALETTE, WIDTH, use_house_style

BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY = PALETTE
DASHES = ("-", "--", "-.", ":")
MOST_CURVES = 7

_in_house_style = ContextVar("in_house_style", default=False)


def panels(columns: int = 1, rows: int = 1, height: float = 2.5, **options: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(WIDTH, height))
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def spaced(items: Sequence[Any], most: int = MOST_CURVES) -> list[Any]:
    """At most `most` items, evenly spread from the first to the last."""
    return [
        items[i] for i in np.unique(np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int))
    ]


def shades(count: int) -> list[Any]:
    """Colours for the values of an ordered setting."""
    return list(mpl.colormaps["viridis"](np.linspace(0.85, 0, count)))


def short(value: float) -> str:
    """A setting in a legend or on an axis."""
    mantissa, _, exponent = f"{value:.3g}".partition("e")
    if not exponent or 1 <= value < 1e6:
        return f"{value:,.0f}" if exponent else mantissa
    return "$" + ("" if mantissa == "1" else mantissa + r"\times") + f"10^{{{int(exponent)}}}$"


def logarithmic(axes: Axes, which: str) -> None:
    """Log axes where the data span a decade, without minor ticks, which are slow to draw."""
    for name in which:
        axis = getattr(axes, f"{name}axis")
        low, high = axis.get_minpos(), axis.get_data_interval()[1]
        if np.isfinite(low) and high >= 10 * low:
            axes.set(**{f"{name}scale": "log"})
            axis.set_minor_locator(NullLocator())


def dots(axes: Axes, x: Array, y: Array, size: float = 2.4, **options: Any) -> None:
    """A scatter plot as one path of round dashes: a tenth of the drawing time of markers."""
    # Matplotlib would simplify a long path whose x rises, and so lose the dots.
    falling = np.argsort(np.asarray(x))[::-1]
    columns = (np.asarray(v, dtype=float)[falling] for v in (x, y))
    path_x, path_y = (np.column_stack([v, v, np.full(len(v), np.nan)]).ravel() for v in columns)
    (line,) = axes.plot(path_x, path_y, linewidth=size, solid_capstyle="round", snap=False, **options)
    line.get_path().should_simplify = False


def plain(text: object) -> str:
    """A user's text as a label: dollars would start a formula, and a leading _ hides a legend's entry."""
    label = str(text).replace("$", r"\$")
    return " " * label.startswith("_") + label


@contextmanager
def house_style(labels: colours.AxisLabels | None = None) -> Iterator[None]:
    """Draws in the house style, with a colour for each of the `labels` of the paper's axes.

    Inside another such block it changes nothing, so that a figure's own `rc_context` holds for `bands` too.
    """
    if _in_house_style.get():
        yield
        return
    with mpl.rc_context():
        use_house_style()
        cycle = map(to_hex, mpl.rcParams["axes.prop_cycle"].by_key().get("color", PALETTE))
        palette = list(dict.fromkeys([*cycle, *MORE_COLOURS]))
        token = _in_house_style.set(True)
        try:
            with nullcontext() if labels is None else colours.assigned(labels, palette):
                yield
        finally:
            _in_house_style.reset(token)


def warm_up() -> None:
    """Loads the fonts and builds the formula parser, which takes longer than drawing most figures."""
    with house_style():
        figure, (axes,) = panels()
        axes.set(xticks=[], yticks=[], title=r"a $\lambda = 10^{-1}$")
        figure.savefig(io.StringIO(), format="svg")
