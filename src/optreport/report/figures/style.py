"""The look that all figures share, and their way from a function to an SVG file."""

import inspect
import io
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullLocator

from optreport.arrays import Array
from optreport.job import run_job
from optreport.rows import Rows

WIDTH = 6.3  # inches: the width of the text
# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE, GREY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#56b4e9",
    "#cc79a7",
    "#555555",
)
PALETTE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY)
DASHES = ("-", "--", "-.", ":")
MOST_CURVES = 7

STYLE: Any = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 9.5,
    "axes.titlesize": 9.5,
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.formatter.use_mathtext": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "figure.constrained_layout.use": True,
    "svg.hashsalt": "optreport",  # the same bytes on every run
    "svg.fonttype": "path",
}


def panels(columns: int = 1, rows: int = 1, height: float = 2.5, **options: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(WIDTH, height))
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def values(rows: Rows, key: str) -> Array:
    return np.array(rows.column(key), dtype=float)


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
    path_x, path_y = (np.column_stack([v, v, np.full(len(v), np.nan)]).ravel() for v in (x, y))
    (line,) = axes.plot(path_x, path_y, linewidth=size, solid_capstyle="round", snap=False, **options)
    line.get_path().should_simplify = False


def draw(*plots: Callable[..., Figure]) -> Callable[..., dict[str, Any]]:
    """A job that draws each figure from the results that its parameters name, and notes those files in it."""

    def job(**results: Any) -> dict[str, Any]:
        drawn = {}
        for plot in plots:
            used = {name: results[name] for name in inspect.signature(plot).parameters}
            sources = ", ".join(rows.source for rows in used.values() if isinstance(rows, Rows))
            with mpl.style.context(["default", STYLE]):
                svg = io.StringIO()
                plot(**used).savefig(svg, format="svg", metadata={"Date": None, "Source": sources})
            drawn[plot.__name__] = svg.getvalue()
        return drawn

    return job


def run_figures(*plots: Callable[..., Figure]) -> None:
    run_job(draw(*plots))
