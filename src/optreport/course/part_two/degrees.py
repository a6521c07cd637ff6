"""Unregularised polynomials of each degree: the exact minimiser, and proximal gradient's way to it."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from optreport import Evidence, compare, experiment, figure, finding, options
from optreport.course.limits import CLEARLY, ratio
from optreport.course.part_two.points import PolynomialProblem, draw_points
from optreport.functions.norms import Zero
from optreport.plotting import BLUE, GREY, RED, logarithmic, panels, spaced
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fit import Status, Stopping

EXACT_FIT = 1e-8  # of the largest |y| is left at the points


@experiment
@options(
    config="polynomial",
    outputs=(
        "tables/polynomial_degrees.csv",
        "tables/polynomial_last_steps.csv",
        "curves/polynomial_degree_fits.csv",
    ),
)
def polynomial_degrees(
    polynomial_points: DataFrame,
    polynomial_truth: DataFrame,
    degrees: list[int],
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    from optreport.solvers.compiled_proximal import compiled_proximal_gradient

    rows, last_steps, curves = [], [], []
    for degree in degrees:
        problem = PolynomialProblem(polynomial_points, polynomial_truth, degree)
        loss, spectrum = problem.loss, Spectrum(problem.loss)
        exact = least_squares(loss.design, loss.targets)
        fit = compiled_proximal_gradient(loss, Zero(), problem.start, Stopping(max_iterations, tolerance))
        rows.append(
            {
                "degree": degree,
                "objective": loss(exact),
                **problem.scores(exact),
                "condition_number": spectrum.condition_number,
                "status": fit.status,
                "iterations": fit.iterations,
                "residual": fit.residual,
                "objective_reached": fit.objective,
                "predicted_iterations": spectrum.steps_to_gradient(1 / loss.lipschitz, tolerance),
            }
        )
        last_steps.append({"degree": degree, "status": fit.status} | problem.scores(fit.parameters))
        curve = problem.curve(exact, degree=degree)
        curves.append(curve.assign(last_step=problem.curve(fit.parameters).y))
    return {
        "polynomial_degrees": rows,
        "polynomial_last_steps": last_steps,
        "polynomial_degree_fits": pd.concat(curves),
    }


@figure
def degree_fits(
    polynomial_degree_fits: DataFrame,
    polynomial_degrees: DataFrame,
    polynomial_points: DataFrame,
    polynomial_truth: DataFrame,
) -> Figure:
    shown = spaced(list(polynomial_degrees.itertuples()), 6)
    rows = math.ceil(len(shown) / 3)
    columns = math.ceil(len(shown) / rows)
    drawing, grid = panels(columns, rows, height=0.6 + 1.45 * rows)
    for axes, run in zip(grid, shown, strict=False):
        fit = polynomial_degree_fits[polynomial_degree_fits.degree == run.degree]
        draw_points(axes, polynomial_points, polynomial_truth)
        axes.plot(fit.x, fit.y, color=BLUE, linewidth=1.1, label="exact minimiser")
        if run.status == Status.BUDGET_SPENT:
            axes.plot(fit.x, fit.last_step, "--", color=RED, linewidth=1, label="unfinished run")
        axes.set_title(f"degree {run.degree}")
    for axes in grid[::columns]:
        axes.set_ylabel("$y$")
    for axes in grid[len(shown) - columns :]:
        axes.set_xlabel("$x$")
    for axes in grid[len(shown) :]:
        axes.remove()
    lines = {line.get_label(): line for axes in grid for line in axes.get_legend_handles_labels()[0]}
    drawing.legend(handles=lines.values(), loc="outside lower center", ncols=3)
    return drawing


@figure
def degree_costs(polynomial_degrees: DataFrame, polynomial_last_steps: DataFrame) -> Figure:
    drawing, (errors, work) = panels(2, height=2.2)
    exact, finished = polynomial_degrees, polynomial_degrees[polynomial_degrees.status == Status.CONVERGED]
    errors.plot(exact.degree, exact.training_rmse, "o-", color=GREY, label="at the points")
    if exact.true_rmse.notna().all():
        errors.plot(exact.degree, exact.true_rmse, "s-", color=BLUE, label="to the true curve")
        if len(early := polynomial_last_steps[polynomial_last_steps.status == Status.BUDGET_SPENT]):
            errors.plot(early.degree, early.true_rmse, "^--", color=RED, label="the same, unfinished runs")
    if exact.true_rmse.max() > 10 * exact.true_rmse.min() > 0:  # one wild fit would flatten the rest
        errors.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(exact.true_rmse.min())))
    errors.set(xlabel="degree $p$", ylabel="RMSE", ylim=(0, None))
    errors.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    errors.legend()

    finite = exact[exact.condition_number < math.inf]
    work.plot(finite.condition_number, finite.predicted_iterations, "x:", color=GREY, label="predicted")
    work.plot(
        finished.condition_number, finished.iterations, "o", ms=7, mfc="none", color=BLUE, label="taken"
    )
    logarithmic(work, "xy")
    work.set(xlabel="condition number $κ$", ylabel="steps to the tolerance")
    work.legend()
    return drawing


@finding
def highest_degree_interpolates(polynomial_degrees: DataFrame, polynomial_points: DataFrame) -> Evidence:
    """The polynomial of highest degree has a weight for every point, and passes through them all."""
    highest = polynomial_degrees.iloc[-1]
    exact = highest.training_rmse <= EXACT_FIT * polynomial_points.y.abs().max()
    return Evidence(exact and highest.degree + 1 >= len(polynomial_points), points=len(polynomial_points))


def _against_best(polynomial_degrees: DataFrame, place: int) -> Evidence:
    run, best = (
        polynomial_degrees.iloc[place],
        polynomial_degrees.sort_values("true_rmse", kind="stable").iloc[0],
    )
    excess = ratio(run.true_rmse, best.true_rmse)
    return compare(excess, ">", CLEARLY, best_degree=best.degree, best=best.true_rmse)


@finding
def highest_degree_overfits(polynomial_degrees: DataFrame) -> Evidence:
    """The highest degree is clearly further from the true curve than the best degree."""
    return _against_best(polynomial_degrees, -1)


@finding
def lowest_degree_underfits(polynomial_degrees: DataFrame) -> Evidence:
    """The lowest degree is clearly further from the true curve than the best degree."""
    return _against_best(polynomial_degrees, 0)


@finding
def minimisers_are_unique(polynomial_degrees: DataFrame) -> Evidence:
    """The points fix all the weights at every degree."""
    return compare(polynomial_degrees.condition_number.max(), "<", math.inf)


@finding
def steps_are_as_predicted(polynomial_degrees: DataFrame) -> Evidence:
    """Each finished run stopped at the first check after its predicted step."""
    finished = polynomial_degrees[polynomial_degrees.status == Status.CONVERGED]
    delays = finished.iterations - finished.predicted_iterations
    return Evidence(len(delays) > 0 and delays.between(0, Stopping.check_every - 1).all(), runs=len(delays))


@finding
def degrees_are_left_unfinished(polynomial_degrees: DataFrame) -> Evidence:
    """Proximal gradient spends its budget at some degrees."""
    degrees = polynomial_degrees.degree[polynomial_degrees.status == Status.BUDGET_SPENT].tolist()
    return compare(len(degrees), ">", 0, degrees=degrees)


@finding
def stopping_early_regularises(polynomial_degrees: DataFrame, polynomial_last_steps: DataFrame) -> Evidence:
    """At the highest degree, the unfinished run is clearly nearer the true curve than the minimiser is."""
    exact, stopped = polynomial_degrees.iloc[-1], polynomial_last_steps.iloc[-1]
    gain = ratio(exact.true_rmse, stopped.true_rmse) if stopped.status == Status.BUDGET_SPENT else 1.0
    return compare(gain, ">", CLEARLY)
