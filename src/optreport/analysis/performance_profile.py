"""Dolan and Moré's performance profiles."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from optreport.analysis import columns
from optreport.analysis.columns import Names
from optreport.analysis.paired_tests import ROUNDING
from optreport.arrays import Array
from optreport.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

MOST_STEPS = 500  # of a curve: more than print can show


def performance_profile(
    rows: "DataFrame",
    by: Names,
    cost: str,
    problem: Names,
    *,
    xlabel: str | None = None,
    ylabel: str = "share of problems",
    colours: Mapping[Any, Any] | None = None,
    figsize: tuple[float, float] | None = None,
    axes: "Axes | None" = None,
) -> "Figure":
    """Draws the share of problems that each solver solves within a factor of the best solver's cost.

        performance_profile(costs, by="solver", cost="seconds", problem=["family", "seed"])

    A curve starts at the share of problems on which its solver is the best, and ends at the share that it
    solves at all (Dolan and Moré, 2002). A problem that no solver solves counts against them all.

    Args:
        rows: One row for each solver and problem, such as those of `to_target`.
        by: The columns that name a solver.
        cost: A column of positive costs. An infinite or empty one means that the problem was not solved.
        problem: The columns that name one instance. Every solver needs a row for each.
        xlabel: The horizontal axis's title. It may hold a $formula$.
        ylabel: The same for the vertical axis.
        colours: Colours for some labels, in place of those from `colour`.
        figsize: The figure's width and height in inches.
        axes: A panel of your own figure to draw in.
    """
    from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter, StrMethodFormatter

    from optreport import plotting
    from optreport.analysis import curves, legends

    keys = columns.existing(rows, by)
    solvers = columns.group_numbers(rows, keys)
    ratios = _ratios(_costs(rows, solvers, keys, cost, columns.existing(rows, problem)))
    # The axis goes on past the last step, to show the share that each solver solves in the end.
    end = max(2.0, ratios[np.isfinite(ratios)].max(initial=1) ** 1.08)

    with plotting.house_style():
        figure, axes = curves.panel(axes, figsize)
        styles = curves.line_styles(rows[keys].iloc[columns.first_rows(solvers)], colours)
        for own, style in zip(np.sort(ratios), styles, strict=True):
            steps = np.unique([1, *own[np.isfinite(own)], end])
            steps = steps if len(steps) <= MOST_STEPS else np.geomspace(1, end, MOST_STEPS)
            axes.plot(steps, np.searchsorted(own, steps, "right") / len(own), drawstyle="steps-post", **style)
        axes.set(xscale="log", xlim=(1, end), ylim=(-0.02, 1.02), ylabel=ylabel)
        axes.set_xlabel(
            f"{curves.title_of(cost, None)} as a multiple of the best" if xlabel is None else xlabel
        )
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if end < 1000 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        if end < 1e6:
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        if keys:
            legends.add_legend(axes)
    return figure


def _costs(rows: "DataFrame", solvers: Array, keys: list[str], cost: str, problem: list[str]) -> Array:
    """Returns the cost of each solver (a row) on each problem (a column)."""
    if rows.empty or not problem:
        raise InputError("a profile needs some rows, and at least one column that names their problem")
    values = columns.numbers(rows, cost)
    columns.refuse_repeats(rows, [*keys, *problem], [cost])
    if (wrong := values <= 0).any():
        row = columns.described(rows, [*keys, *problem, cost], int(wrong.argmax()))
        raise InputError(f"a profile divides by the best cost, so costs must be positive; one row has {row}")
    problems = columns.group_numbers(rows, problem)
    if (short := np.bincount(solvers) <= problems.max()).any():
        own = solvers == short.argmax()
        solver = columns.described(rows, keys, int(own.argmax()))
        lacking = columns.described(rows, problem, int(np.isin(problems, problems[own]).argmin()))
        raise InputError(
            f"{solver} has no row for {lacking}; run it there, give it an infinite {cost}, "
            "or leave that problem out"
        )
    costs = np.empty((solvers.max() + 1, problems.max() + 1))
    costs[solvers, problems] = np.where(np.isnan(values), np.inf, values)
    return costs


def _ratios(costs: Array) -> Array:
    ratios = np.divide(costs, costs.min(axis=0), out=np.full_like(costs, np.inf), where=np.isfinite(costs))
    return np.where(ratios <= 1 + ROUNDING, 1, ratios)
