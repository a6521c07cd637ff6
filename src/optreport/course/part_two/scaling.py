"""The penalised polynomials again, on raw powers of x."""

from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, figure, finding, table
from optreport.course.limits import CLEARLY, ratio
from optreport.course.part_two.penalised import SOLVERS, middle_penalty, ridge_condition_number
from optreport.course.part_two.points import draw_points
from optreport.plotting import BLUE, RED, logarithmic, panels
from optreport.solvers.fit import Status


def _example(runs: DataFrame, penalty: float) -> DataFrame:
    return runs[(runs.q == 2) & (runs.penalty == penalty)]


@table
def scaling_example(polynomial_scaled: DataFrame, polynomial_unscaled: DataFrame) -> DataFrame:
    """One ridge problem with and without pre-scaling. Its condition number includes the penalty."""
    rows = []
    for features, runs in (("pre-scaled", polynomial_scaled), ("raw", polynomial_unscaled)):
        run = _example(runs, middle_penalty(runs)).iloc[0]
        rows.append({"features": features, **run, "condition_number": ridge_condition_number(run)})
    return DataFrame(rows)


@figure
def unscaled_runs(
    polynomial_scaled_fits: DataFrame,
    polynomial_scaled_convergence: DataFrame,
    polynomial_unscaled_fits: DataFrame,
    polynomial_unscaled_convergence: DataFrame,
    polynomial_points: DataFrame,
    polynomial_truth: DataFrame,
) -> Figure:
    drawing, (curves, residuals) = panels(2, height=2.4)
    penalty = middle_penalty(polynomial_scaled_fits)
    draw_points(curves, polynomial_points, polynomial_truth)
    for features, fits, convergence, colour in (
        ("pre-scaled", polynomial_scaled_fits, polynomial_scaled_convergence, BLUE),
        ("raw", polynomial_unscaled_fits, polynomial_unscaled_convergence, RED),
    ):
        fits, convergence = _example(fits, penalty), _example(convergence, penalty)
        for kind, label, dashes in (
            ("solution", "solution", "-"),
            ("unfinished plain", "unfinished run", "--"),
        ):
            if len(fit := fits[fits.kind == kind]):
                curves.plot(fit.x, fit.y, dashes, color=colour, lw=1.1, label=f"{features}: {label}")
        for (solver, method), dashes in zip(SOLVERS.items(), ("--", "-"), strict=True):
            run = convergence[
                (convergence.solver == solver) & (convergence.step > 0) & (convergence.residual > 0)
            ]
            residuals.plot(
                run.step, run.residual, dashes, color=colour, lw=1.1, label=f"{features}: {method}"
            )
    curves.set(xlabel="$x$", ylabel="$y$")
    residuals.set(xlabel="step", ylabel="residual")
    logarithmic(residuals, "xy")
    for axes in (curves, residuals):
        scale = axes.yaxis.get_transform()
        low, high = scale.transform(axes.get_ylim())
        axes.set_ylim(*scale.inverted().transform([low, high + 0.45 * (high - low)]))  # room for the legend
        axes.legend(loc="upper center", fontsize=8, labelspacing=0.2, borderaxespad=0)
    return drawing


@finding
def raw_features_slow_the_solver(scaling_example: DataFrame) -> Evidence:
    """Raw powers clearly raise both the ridge problem's condition number and FISTA's steps."""
    scaled, raw = scaling_example.itertuples()
    worse = ratio(raw.condition_number, scaled.condition_number)
    slower = ratio(raw.fista_iterations, scaled.fista_iterations)
    return Evidence(worse > CLEARLY and slower > CLEARLY, condition_ratio=worse, step_ratio=slower)


@finding
def scaling_lets_runs_finish(polynomial_scaled: DataFrame, polynomial_unscaled: DataFrame) -> Evidence:
    """More runs converge with pre-scaling than without."""
    statuses = [f"{solver}_status" for solver in SOLVERS]
    scaled, raw = (
        runs[statuses].eq(Status.CONVERGED).to_numpy() for runs in (polynomial_scaled, polynomial_unscaled)
    )
    return Evidence(scaled.sum() > raw.sum(), scaled=scaled.sum(), unscaled=raw.sum(), runs=raw.size)
