"""The kinds of figure that recur in Part I."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport.course.limits import ROUNDING
from optreport.course.part_one.fits import parameters_of
from optreport.course.summaries import chosen_row
from optreport.plotting import (
    DASHES,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    dots,
    panels,
    shades,
    short,
    spaced,
)
from optreport.solvers.fit import Status

COUNTS = "{x:,.7g}"  # also much quicker to draw than powers of ten
REFERENCE_LINE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}


def all_rates(axes: Axes, curves: DataFrame, less: float = 0) -> None:
    """Each rate's loss, less a constant, on logarithmic axes. A diverging run leaves by the top."""
    start, rates = max(curves.loss.iloc[0] - less, ROUNDING), spaced(curves.learning_rate.unique())
    lowest, highest = start, start
    for index, (rate, colour) in enumerate(zip(rates, shades(len(rates)), strict=True)):
        run = curves[curves.learning_rate == rate]
        diverged = run.status.iloc[0] == Status.DIVERGED
        loss = np.clip(np.nan_to_num(run.loss - less, nan=np.inf), ROUNDING, 1e30)
        label = f"γ = {short(rate)} (diverged)" if diverged else f"γ = {short(rate)}"
        axes.plot(run.step, loss, color=colour, linestyle=DASHES[index % 2], label=label)
        lowest, highest = min(lowest, loss.min()), max(highest, 2 * start if diverged else loss.max())
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)  # logarithmic, with room for step 0
    axes.xaxis.set_major_formatter(COUNTS)
    axes.set(xlabel="step", xlim=(0, curves.step.max()))
    # Whole decades, so that there are at least two ticks.
    decades = np.floor(np.log10(lowest)), np.floor(np.log10(highest)) + 1
    axes.set(yscale="log", ylim=np.power(10, decades))
    axes.minorticks_off()


def chosen_and_all_rates(curves: DataFrame, rates: DataFrame, minimum: float, measure: str) -> Figure:
    best = chosen_row(rates)
    figure, (*left, right) = panels(1 if best is None else 2, height=2.55)
    if best is not None:
        run = curves[curves.learning_rate == best.learning_rate]
        left[0].plot(run.step, run.loss, color="black")
        left[0].axhline(minimum, label="lowest possible", **REFERENCE_LINE)
        left[0].legend()
        title = f"The chosen rate, γ = {short(best.learning_rate)}"
        # A spike in the first steps would flatten the rest. The other panel shows it.
        top = 1.1 * max(run.loss.iloc[0], run.loss[run.step > run.step.max() / 20].max())
        left[0].set(title=title, xlabel="step", ylabel=measure, ylim=(0, top))
        left[0].locator_params(axis="x", nbins=4, integer=True)
        left[0].xaxis.set_major_formatter(COUNTS)
    all_rates(right, curves, less=minimum)
    right.set(title="Across the grid", ylabel="loss above the minimum")
    figure.legend(
        handles=right.lines, loc="outside lower center", ncols=7, columnspacing=1.2, handlelength=1.7
    )
    return figure


def lines_over_points(models: DataFrame, points: DataFrame) -> Figure:
    figure, (axes,) = panels(height=2.1)
    for number, label, colour in ((1, -1, SKY), (2, 1, ORANGE)):
        rows = points[points.label == label]
        dots(axes, rows.x1.to_numpy(), rows.x2.to_numpy(), color=colour)
        axes.plot([], [], "o", color=colour, label=f"class {number}")
    axes.set(xlabel="$x^{(1)}$", ylabel="$x^{(2)}$", xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for (_, model), colour, dashes in zip(
        models.iterrows(), ("black", RED, GREEN, PURPLE), DASHES, strict=False
    ):
        normal = parameters_of(model)[1:]
        if normal.any():
            foot = -model.b * normal / normal.dot(normal)
            along = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal)
            axes.axline(tuple(foot), tuple(foot + along), color=colour, linestyle=dashes, label=model.model)
    figure.legend(loc="outside right center")
    return figure
