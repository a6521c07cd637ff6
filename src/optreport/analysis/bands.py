"""Curves of medians, with bands between the quartiles."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from optreport.analysis import columns
from optreport.analysis.columns import Names
from optreport.analysis.quartiles import quartiles
from optreport.analysis.traces import Traces, refuse_mixed_runs
from optreport.arrays import Array
from optreport.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

MOST_POINTS = 500  # of a curve: more than print can show
_MOST_VALUES = 5_000_000  # of all a group's runs on its grid
_MOST_MARKERS = 11


def bands(
    rows: "DataFrame",
    x: str,
    y: str,
    by: Names = (),
    *,
    log: str = "",
    xlabel: str | None = None,
    ylabel: str | None = None,
    higher_is_better: bool = False,
    seed: Names = "seed",
    colours: Mapping[Any, Any] | None = None,
    figsize: tuple[float, float] | None = None,
    axes: "Axes | None" = None,
) -> "Figure":
    """Draws the median of each group's runs as a curve, with a band between their quartiles.

        bands(traces, x="seconds", y="gap", by="solver", log="y")

    Runs need not record at the same `x`. Each keeps its value until it records the next, and a run that has
    ended keeps its last. One that failed, has not begun or is not finite counts as the worst, so a curve ends
    where half of its runs are so, and a band where a quarter are. A curve has at most 500 points.

    Args:
        rows: One row for each point that a run recorded.
        x: The column along the horizontal axis. It may hold text.
        y: The column along the vertical axis.
        by: The columns that name a curve.
        log: The logarithmic axes: "x", "y" or "xy".
        xlabel: The horizontal axis's title, in place of the column's name. It may hold a $formula$.
        ylabel: The same for the vertical axis.
        higher_is_better: Whether the worst `y` is the lowest, in place of the highest.
        seed: The column or columns that tell a group's runs apart.
        colours: Colours for some labels, in place of those from `colour`.
        figsize: The figure's width and height in inches.
        axes: A panel of your own figure to draw in.
    """
    from optreport import plotting
    from optreport.analysis import curves, legends

    if log not in ("", "x", "y", "xy", "yx"):
        raise InputError(f'log must be "x", "y" or "xy", not {log!r}')
    keys = columns.existing(rows, by)
    seeds = columns.seed_columns(rows, seed, [*keys, x])
    worst = -np.inf if higher_is_better else np.inf
    scores = np.nan_to_num(columns.finite(rows, y), nan=worst)
    places, categories = _places(rows, x)
    if seeds and categories is None:
        refuse_mixed_runs(rows, [*keys, *seeds], x, [y])
    else:
        columns.refuse_repeated_seeds(rows, [*keys, x], seeds, [y])
    groups = columns.group_numbers(rows, keys)
    runs = columns.group_numbers(rows, seeds) if seeds and categories is None else np.arange(len(rows))
    traces = [
        Traces(np.unique(runs[members], return_inverse=True)[1], places[members], scores[members])
        for members in columns.members(groups)
    ]

    with plotting.house_style():
        figure, axes = curves.panel(axes, figsize)
        axes.set(**{f"{name}scale": "log" for name in log})
        styles = curves.line_styles(rows[keys].iloc[columns.first_rows(groups)], colours)
        lines = [_curve(one, worst, "x" in log and categories is None) for one in traces]
        marker = "o" if all(len(grid) <= _MOST_MARKERS for grid, *_ in lines) else None
        for (grid, q1, median, q3), style in zip(lines, styles, strict=True):
            shown: Any = grid if categories is None else [categories[int(place)] for place in grid]
            axes.plot(shown, median, marker=marker, **style)
            axes.fill_between(shown, q1, q3, color=style["color"], alpha=0.18, linewidth=0)
        if categories is None:
            curves.whole_ticks(axes.xaxis, places)
        curves.whole_ticks(axes.yaxis, scores)
        axes.set(xlabel=curves.title_of(x, xlabel), ylabel=curves.title_of(y, ylabel))
        if keys and len(rows):
            legends.add_legend(axes)
    return figure


def _places(rows: "DataFrame", x: str) -> tuple[Array, list[Any] | None]:
    """Returns `x` as numbers. If it holds something else, they are positions in a list of its values."""
    import pandas as pd

    from optreport.plotting import plain

    columns.existing(rows, x)
    if pd.api.types.infer_dtype(rows[x].dropna().tolist()) in ("integer", "floating", "mixed-integer-float"):
        return columns.finite(rows, x), None
    positions, values = pd.factorize(rows[x])
    shown = [plain(value) if isinstance(value, str) else value for value in values]
    return np.where(positions < 0, np.nan, positions), shown


def _curve(traces: Traces, worst: float, positive: bool) -> list[Array]:
    """Returns a grid and the three quartiles on it, with NaN where one is the worst."""
    count = traces.runs.max() + 1
    is_trace = count < len(traces.runs)  # and if no run has two points, each x has runs of its own
    grid = np.unique(traces.x[traces.x > (0 if positive else -np.inf)])
    grid = _thinned(grid, np.clip(_MOST_VALUES // count, 20, MOST_POINTS) if is_trace else MOST_POINTS)
    if is_trace:
        values, places = traces.at(grid, worst).ravel(), np.tile(np.arange(len(grid)), count)
    else:
        on_grid = np.isin(traces.x, grid)
        values, places = traces.y[on_grid], np.searchsorted(grid, traces.x[on_grid])
    return [grid, *(np.where(np.isinf(q), np.nan, q) for q in quartiles(values, places, len(grid)))]


def _thinned(grid: Array, most: int) -> Array:
    """Keeps points that are spread evenly on a linear axis and on a logarithmic one."""
    if len(grid) <= most:
        return grid
    wanted = np.linspace(grid[0], grid[-1], most // 2)
    if len(positive := grid[grid > 0]):
        wanted = np.append(wanted, np.geomspace(positive[0], positive[-1], most // 2))
    return grid[np.unique(np.searchsorted(grid, wanted).clip(max=len(grid) - 1))]
