"""The figures on polynomial regression."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from optreport.report.figures.style import (
    BLUE,
    DASHES,
    GREY,
    PALETTE,
    RED,
    dots,
    logarithmic,
    panels,
    run_figures,
    shades,
    short,
    spaced,
    values,
)
from optreport.rows import Rows

NAMES = {2: "Ridge, q = 2", 1: "Lasso, q = 1"}
SOLVERS = {"plain": ("proximal gradient", "--"), "fista": ("FISTA", "-")}
MOST_PENALTIES = 5


def _data(axes: Axes, points: Rows, truth: Rows) -> None:
    """The points and the true curve. They set the view, which a wild fit may leave."""
    y, curve = values(points, "y"), values(truth, "y")
    if np.isfinite(curve).all():
        axes.plot(values(truth, "x"), curve, color="#aaaaaa", linewidth=0.9, label="true curve")
    dots(axes, values(points, "x"), y, size=3.6 if len(y) < 50 else 1.5, color="black", zorder=3)
    low, high = np.nanmin([*y, *curve]), np.nanmax([*y, *curve])
    margin = 0.2 * (high - low) or 1
    axes.set_ylim(low - margin, high + margin)


def _curve(axes: Axes, rows: Rows, *style: str, **options: Any) -> None:
    axes.plot(values(rows, "x"), values(rows, "y"), *style, **options)


def degree_fits(polynomial_degree_fits: Rows, polynomial_points: Rows, polynomial_truth: Rows) -> Figure:
    fits = polynomial_degree_fits.groups("degree")
    rows = math.ceil(len(fits) / 5)
    figure, grid = panels(
        math.ceil(len(fits) / rows), rows, height=0.5 + 1.25 * rows, sharex=True, sharey=True
    )
    for axes, (degree, fit) in zip(grid, fits.items(), strict=False):
        _data(axes, polynomial_points, polynomial_truth)
        _curve(axes, fit, linewidth=1.1)
        axes.set_title(f"degree {degree}")
    for axes in grid[len(fits) :]:
        axes.remove()
    figure.supxlabel("$x$", fontsize="medium")
    figure.supylabel("$y$", fontsize="medium")
    return figure


def degree_costs(polynomial_degrees: Rows) -> Figure:
    figure, (errors, work) = panels(2, height=2.4)
    degrees = values(polynomial_degrees, "degree")
    errors.plot(degrees, values(polynomial_degrees, "training_rmse"), "o-", label="at the points")
    if np.isfinite(true_errors := values(polynomial_degrees, "true_rmse")).all():
        errors.plot(degrees, true_errors, "s--", label="against the true curve")
    errors.set(xlabel="degree", ylabel="root mean squared error", ylim=(0, None))
    errors.xaxis.set_major_locator(MaxNLocator(integer=True))
    errors.legend()

    finite, finished = (
        rows.without(condition_number=math.inf)
        for rows in (polynomial_degrees, polynomial_degrees.where(status="converged"))
    )
    work.plot(
        values(finite, "condition_number"),
        values(finite, "predicted_iterations"),
        "x:",
        color=GREY,
        label="predicted",
    )
    work.plot(
        values(finished, "condition_number"),
        values(finished, "iterations"),
        "o",
        markersize=7,
        fillstyle="none",
        color=BLUE,
        label="taken",
    )
    logarithmic(work, "xy")
    work.set(xlabel="condition number", ylabel="steps to the tolerance")
    work.legend()
    return figure


def _coloured_penalties(rows: Rows) -> list[tuple[float, object]]:
    penalties = spaced(sorted(rows.groups("penalty")), MOST_PENALTIES)
    return list(zip(penalties, shades(len(penalties)), strict=True))


def penalty_fits(polynomial_scaled_fits: Rows, polynomial_points: Rows, polynomial_truth: Rows) -> Figure:
    figure, pair = panels(2, height=2.5, sharey=True)
    solutions = polynomial_scaled_fits.where(kind="solution")
    for axes, (q, name) in zip(pair, NAMES.items(), strict=True):
        _data(axes, polynomial_points, polynomial_truth)
        for index, (penalty, colour) in enumerate(_coloured_penalties(solutions)):
            fit = solutions.where(q=q, penalty=penalty)
            _curve(axes, fit, DASHES[index % 2], color=colour, linewidth=1.1, label=f"λ = {short(penalty)}")
        axes.set(title=name, xlabel="$x$")
    pair[0].set_ylabel("$y$")
    figure.legend(*pair[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def weight_paths(polynomial_scaled_paths: Rows) -> Figure:
    figure, pair = panels(2, height=2.5)
    for axes, (q, name) in zip(pair, NAMES.items(), strict=True):
        for power, path in polynomial_scaled_paths.where(q=q).groups("power").items():
            style: Any = {"color": PALETTE[power % len(PALETTE)], "linestyle": DASHES[power // len(PALETTE)]}
            marker = "o" if len(path) == 1 else ""
            axes.plot(
                values(path, "penalty"),
                values(path, "weight"),
                marker=marker,
                linewidth=1,
                label=f"$w_{{{power}}}$",
                **style,
            )
        logarithmic(axes, "x")
        axes.set_yscale("symlog", linthresh=1)
        if not axes.lines:
            axes.text(0.5, 0.5, "no run converged", ha="center", transform=axes.transAxes)
        axes.set(title=name, xlabel="λ")
    pair[0].set_ylabel("weight")
    handles, labels = pair[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside right center", ncols=1 + len(labels) // 12, labelspacing=0.25)
    return figure


def _residuals(axes: Axes, convergence: Rows, q: int) -> None:
    for penalty, colour in _coloured_penalties(convergence):
        for solver, (_, dashes) in SOLVERS.items():
            run = convergence.where(q=q, penalty=penalty, solver=solver).without(step=0).without(residual=0)
            label = f"λ = {short(penalty)}" if solver == "fista" else None
            axes.plot(
                values(run, "step"), values(run, "residual"), dashes, color=colour, linewidth=1, label=label
            )
    for name, dashes in SOLVERS.values():
        axes.plot([], [], dashes, color=GREY, linewidth=1, label=name)
    axes.set(title=NAMES[q], xlabel="step")


def penalty_convergence(polynomial_scaled_convergence: Rows) -> Figure:
    figure, pair = panels(2, height=2.4)
    for axes, q in zip(pair, NAMES, strict=True):
        _residuals(axes, polynomial_scaled_convergence, q)
        logarithmic(axes, "xy")
    pair[0].set_ylabel("residual")
    figure.legend(*pair[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def unscaled_runs(
    polynomial_unscaled_fits: Rows,
    polynomial_unscaled_convergence: Rows,
    polynomial_scaled_fits: Rows,
    polynomial_points: Rows,
    polynomial_truth: Rows,
) -> Figure:
    figure, (fits, residuals) = panels(2, height=2.9)
    penalties = sorted(polynomial_unscaled_fits.groups("penalty"))
    ridge = {"q": 2, "penalty": penalties[len(penalties) // 2]}
    _data(fits, polynomial_points, polynomial_truth)
    for rows, label, colour, dashes in (
        (polynomial_scaled_fits.where(**ridge, kind="solution"), "scaled: solution", BLUE, "-"),
        (polynomial_unscaled_fits.where(**ridge, kind="solution"), "unscaled: solution", RED, "-"),
        (
            polynomial_unscaled_fits.where(**ridge, kind="unfinished plain"),
            "unscaled: unfinished run",
            RED,
            ":",
        ),
    ):
        if rows:
            _curve(fits, rows, dashes, color=colour, linewidth=1.1, label=label)
    fits.set(title=f"{NAMES[2]}, λ = {short(ridge['penalty'])}", xlabel="$x$", ylabel="$y$")
    _residuals(residuals, polynomial_unscaled_convergence.where(**ridge), 2)
    logarithmic(residuals, "xy")
    residuals.set(title="The unscaled runs", ylabel="residual")
    for line in residuals.lines:
        line.set_color(RED)
    handles, labels = residuals.get_legend_handles_labels()
    residuals.legend(handles[1:], labels[1:], loc="lower left")
    figure.legend(*fits.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


if __name__ == "__main__":
    run_figures(degree_fits, degree_costs, penalty_fits, weight_paths, penalty_convergence, unscaled_runs)
