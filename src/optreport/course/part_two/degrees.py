"""Unregularised polynomials of each degree: the exact minimiser, and proximal gradient's way to it."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame, Series

from optreport import Evidence, compare, experiment, figure, finding, options
from optreport.course.limits import CLEARLY, in_proportion, ratio
from optreport.course.part_two.points import PolynomialProblem, draw_points
from optreport.functions.features import PolynomialFeatures
from optreport.functions.norms import Zero
from optreport.plotting import BLUE, GREY, RED, logarithmic, panels, spaced
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fit import Status, Stopping

EXACT_FIT = 1e-8  # a fit passes through the points if its RMSE is below this share of the largest |y|
NEARLY_ONE_POINT = 0.001  # two points nearly coincide if they are this share of the mean spacing apart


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
    drawing, grid = panels(columns, rows, height=0.6 + 1.3 * rows)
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
    drawing, (errors, work) = panels(2, height=2.05)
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


def _best(polynomial_degrees: DataFrame) -> Series:
    return polynomial_degrees.sort_values("true_rmse", kind="stable").iloc[0]


@finding
def highest_degree_overfits(polynomial_degrees: DataFrame) -> Evidence:
    """A lower degree, which fits the points no better, is clearly nearer the true curve than the highest."""
    best = _best(polynomial_degrees)
    excess = ratio(polynomial_degrees.true_rmse.iloc[-1], best.true_rmse)
    return compare(excess, ">", CLEARLY, best_degree=best.degree, best=best.true_rmse)


@finding
def overfitting_needs_large_weights(polynomial_degrees: DataFrame) -> Evidence:
    """The weights of the highest degree are clearly larger than those of the best degree."""
    best = _best(polynomial_degrees).weight_norm
    return compare(polynomial_degrees.weight_norm.iloc[-1], ">", CLEARLY * best, best=best)


@finding
def lowest_degree_underfits(polynomial_degrees: DataFrame) -> Evidence:
    """The lowest degree is clearly worse than the best one, both at the points and between them."""
    lowest, best = polynomial_degrees.iloc[0], _best(polynomial_degrees)
    at_points, between = (
        ratio(lowest.training_rmse, best.training_rmse),
        ratio(lowest.true_rmse, best.true_rmse),
    )
    return Evidence(at_points > CLEARLY and between > CLEARLY, at_points=at_points, between=between)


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
def steps_follow_the_condition_number(polynomial_degrees: DataFrame) -> Evidence:
    """The predicted steps rise with the condition number, and roughly in proportion to it."""
    degrees = polynomial_degrees
    return Evidence(in_proportion(degrees.predicted_iterations.tolist(), degrees.condition_number.tolist()))


@finding
@options(config="polynomial")
def tolerance_ignores_a_direction(
    polynomial_points: DataFrame, degrees: list[int], tolerance: float
) -> Evidence:
    """At the highest degree, the gradient along the flattest direction meets the tolerance from the start."""
    x, y = polynomial_points.x.to_numpy(float), polynomial_points.y.to_numpy(float)
    left, singular, _ = np.linalg.svd(PolynomialFeatures.prescaled(degrees[-1], x)(x), full_matrices=False)
    return compare(abs(singular[-1] * left[:, -1] @ y), "<", tolerance)


@finding
def two_points_nearly_coincide(polynomial_points: DataFrame, polynomial_degrees: DataFrame) -> Evidence:
    """Two values of x nearly coincide, and the highest degree needs both of them to fix its weights."""
    gaps = np.diff(np.sort(polynomial_points.x))
    needs_both = polynomial_degrees.degree.iloc[-1] + 1 == len(polynomial_points)
    return Evidence(needs_both and gaps.min() < NEARLY_ONE_POINT * gaps.mean(), gap=gaps.min())


@finding
def degrees_are_left_unfinished(polynomial_degrees: DataFrame) -> Evidence:
    """Proximal gradient spends its budget at some degrees."""
    degrees = polynomial_degrees.degree[polynomial_degrees.status == Status.BUDGET_SPENT].tolist()
    return compare(len(degrees), ">", 0, degrees=degrees)


@finding
def stopping_early_regularises(polynomial_degrees: DataFrame, polynomial_last_steps: DataFrame) -> Evidence:
    """The highest degree's unfinished run has clearly smaller weights and true error than its minimiser."""
    exact, stopped = polynomial_degrees.iloc[-1], polynomial_last_steps.iloc[-1]
    gain, shrinkage = ratio(exact.true_rmse, stopped.true_rmse), ratio(exact.weight_norm, stopped.weight_norm)
    unfinished = stopped.status == Status.BUDGET_SPENT
    return Evidence(unfinished and gain > CLEARLY and shrinkage > CLEARLY, gain=gain, shrinkage=shrinkage)
