"""The two kinds of curve that recur in Part I."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from optreport.report.figures.style import DASHES, GREY, logarithmic, panels, shades, short, spaced, values
from optreport.rows import Rows


def learning_curve(
    sizes: Rows, metrics: Mapping[str, str], floor: float, floor_name: str, measure: str
) -> Figure:
    """The median over seeds, in a band between the quartiles."""
    figure, (axes,) = panels(height=2.3)
    n = values(sizes, "samples")
    for (metric, label), marker in zip(metrics.items(), "os^", strict=False):
        (line,) = axes.plot(n, values(sizes, f"{metric}_median"), marker=marker, label=label)
        low, high = values(sizes, f"{metric}_q1"), values(sizes, f"{metric}_q3")
        axes.fill_between(n, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
    axes.axhline(floor, color=GREY, linestyle="--", linewidth=0.9, label=floor_name)
    logarithmic(axes, "x")
    axes.set(xlabel="rows drawn", ylabel=measure)
    figure.legend(loc="outside right center")
    return figure


def all_rates(axes: Axes, curves: Rows, minimum: float, measure: str) -> None:
    runs = curves.groups("learning_rate")
    shown = spaced(list(runs))
    start = curves[0]["loss"]
    for index, (rate, colour) in enumerate(zip(shown, shades(len(shown)), strict=True)):
        run = runs[rate]
        diverged = run[0]["status"] == "diverged"
        loss = np.minimum(
            np.nan_to_num(values(run, "loss"), nan=np.inf), 1e3 * start
        )  # off the top either way
        label = f"λ = {short(rate)}" + " (diverged)" * diverged
        axes.plot(values(run, "step"), loss, color=colour, linestyle=DASHES[index % 2], label=label)
    axes.axhline(minimum, color=GREY, linestyle=":", linewidth=0.9, label="minimum")
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)  # logarithmic, with room for step 0
    axes.set(xlabel="step", ylabel=measure, xlim=(0, None))


def chosen_and_all_rates(curves: Rows, rates: Rows, minimum: float, measure: str) -> Figure:
    figure, (left, right) = panels(2, height=2.4, sharey=True)
    if rates.chosen:
        run = curves.where(learning_rate=rates.chosen["learning_rate"])
        left.plot(values(run, "step"), values(run, "loss"))
        left.set_title(f"The chosen rate, λ = {short(rates.chosen['learning_rate'])}")
    else:
        left.set_title("No rate could be chosen")
    left.axhline(minimum, color=GREY, linestyle=":", linewidth=0.9)
    all_rates(right, curves, minimum, "")
    right.set_title("Across the grid")
    left.set(xlabel="step", ylabel=measure, ylim=(0, 1.15 * curves[0]["loss"]))
    figure.legend(loc="outside right center")
    return figure
