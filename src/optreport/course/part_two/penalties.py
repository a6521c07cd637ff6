"""What ridge and the lasso do to the polynomial of highest degree, and to the solvers' work."""

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

from optreport import Evidence, compare, figure, finding, options
from optreport.course.limits import CLEARLY, NEAR, ratio
from optreport.course.part_two.penalised import NORMS, SOLVERS, middle_penalty, ridge_condition_number
from optreport.course.part_two.points import draw_points
from optreport.plotting import BLUE, DASHES, GREY, RED, logarithmic, panels, shades, short, spaced
from optreport.solvers.fit import Status

MOST_EXAMPLES = 3


def _solved(runs: DataFrame, q: int) -> DataFrame:
    return runs[(runs.q == q) & (runs.solution != "none")]


@finding
def penalty_helps(polynomial_scaled: DataFrame, polynomial_degrees: DataFrame) -> Evidence:
    """Some penalised solution is markedly nearer the true curve than the unpenalised one."""
    scored = polynomial_scaled.dropna(subset="true_rmse").sort_values("true_rmse", kind="stable")
    best = {
        NORMS[run.q]: {"penalty": run.penalty, "true_rmse": run.true_rmse}
        for run in scored.drop_duplicates("q").itertuples()
    }
    lowest, unpenalised = scored.true_rmse.min(), polynomial_degrees.true_rmse.iloc[-1]
    return compare(ratio(lowest, unpenalised), "<", 1 - NEAR, lowest=lowest, best=best)


@finding
def strongest_ridge_underfits(polynomial_scaled: DataFrame) -> Evidence:
    """The strongest ridge is clearly further from the true curve than the best one."""
    errors = _solved(polynomial_scaled, 2).true_rmse
    return compare(ratio(errors.iloc[-1], errors.min()), ">", CLEARLY)


@finding
def lasso_is_sparse(polynomial_scaled_weights: DataFrame) -> Evidence:
    """At some penalty the lasso keeps some weights and sets the others exactly to zero."""
    lasso = polynomial_scaled_weights[polynomial_scaled_weights.q == 1].dropna().drop(columns="q")
    kept: dict[tuple[int, ...], float] = {}
    for penalty, *w in lasso.itertuples(index=False):
        if 0 < np.count_nonzero(w) < len(w):
            kept.setdefault(tuple(np.flatnonzero(w).tolist()), penalty)
    examples = [{"penalty": penalty, "powers": list(powers)} for powers, penalty in kept.items()]
    return compare(len(kept), ">", 0, examples=examples[-MOST_EXAMPLES:], solved=len(lasso))


@finding
def lasso_removes_every_weight(polynomial_scaled: DataFrame) -> Evidence:
    """From some penalty on, the lasso's solution is zero."""
    lasso = _solved(polynomial_scaled, 1)
    empty = lasso.penalty[lasso.nonzero_weights == 0]
    return compare(len(empty), ">", 0, penalty=empty.min())


@finding
@options(config="polynomial")
def ridge_keeps_every_weight(polynomial_scaled: DataFrame, degrees: list[int]) -> Evidence:
    """No ridge solution on the grid has a weight of exactly zero."""
    return compare(_solved(polynomial_scaled, 2).nonzero_weights.min(), "=", degrees[-1] + 1)


@finding
def ridge_weights_change_sign(polynomial_scaled_paths: DataFrame) -> Evidence:
    """Some ridge weights pass through zero as the penalty grows."""
    paths = [
        path.weight for _, path in polynomial_scaled_paths[polynomial_scaled_paths.q == 2].groupby("power")
    ]
    return compare(sum(path.min() < 0 < path.max() for path in paths), ">", 0)


@finding
def stronger_ridge_converges_sooner(polynomial_scaled: DataFrame) -> Evidence:
    """Proximal gradient takes fewer steps for the strongest ridge than for the weakest."""
    ridge = _solved(polynomial_scaled, 2)
    weakest, strongest = ridge.iloc[0], ridge.iloc[-1]
    return compare(
        strongest.plain_iterations,
        "<",
        weakest.plain_iterations,
        weakest_condition=ridge_condition_number(weakest),
        strongest_condition=ridge_condition_number(strongest),
    )


@finding
def lasso_is_slower(polynomial_scaled: DataFrame) -> Evidence:
    """At most penalties FISTA takes more steps for the lasso than for ridge."""
    steps = polynomial_scaled.pivot(index="penalty", columns="q", values="fista_iterations")
    return compare((steps[1] > steps[2]).sum(), ">", len(steps) / 2, penalties=len(steps))


@finding
def fista_saves_steps(polynomial_scaled: DataFrame) -> Evidence:
    """On some problem that both finish, proximal gradient takes clearly more steps than FISTA."""
    plain, fista = (
        polynomial_scaled[f"{solver}_status"] == Status.CONVERGED for solver in ("plain", "fista")
    )
    both = polynomial_scaled[plain & fista & (polynomial_scaled.fista_iterations > 0)]
    gain = (both.plain_iterations / both.fista_iterations).max()
    return compare(gain, ">", CLEARLY, problems=len(plain), plain=plain.sum(), fista=fista.sum())


MOST_PENALTIES = 5


@figure
def penalty_fits(
    polynomial_scaled_fits: DataFrame, polynomial_points: DataFrame, polynomial_truth: DataFrame
) -> Figure:
    drawing, pair = panels(2, height=2.3, sharey=True)
    solutions = polynomial_scaled_fits[polynomial_scaled_fits.kind == "solution"]
    penalties = spaced(sorted(set(solutions.penalty)), MOST_PENALTIES)
    for axes, (q, name) in zip(pair, NORMS.items(), strict=True):
        draw_points(axes, polynomial_points, polynomial_truth)
        for index, (penalty, colour) in enumerate(zip(penalties, shades(len(penalties)), strict=True)):
            fit = solutions[(solutions.q == q) & (solutions.penalty == penalty)]
            axes.plot(fit.x, fit.y, DASHES[index % 2], color=colour, lw=1.1, label=f"$λ$ = {short(penalty)}")
        axes.set(title=f"{name.capitalize()}, $q$ = {q}", xlabel="$x$")
    pair[0].set_ylabel("$y$")
    drawing.legend(*pair[0].get_legend_handles_labels(), loc="outside right center")
    return drawing


@figure
def weight_paths(polynomial_scaled_paths: DataFrame) -> Figure:
    """One lane for each weight, so that the paths cannot tangle."""
    paths = polynomial_scaled_paths
    powers = sorted(set(paths.power))
    drawing, pair = panels(2, height=max(1.6, 0.8 + 0.17 * len(powers)), sharex=True, sharey=True)
    for axes, (q, name) in zip(pair, NORMS.items(), strict=True):
        for power, path in paths[paths.q == q].groupby("power"):
            height = path.weight / (path.weight.abs().max() or 1)
            # The root keeps a small weight visible beside the lane's largest.
            edge = power + 0.46 * np.sign(height) * np.sqrt(height.abs())
            axes.axhline(power, color="#cccccc", linewidth=0.5, zorder=0)
            for side, colour in ((edge > power, BLUE), (edge < power, RED)):
                axes.fill_between(
                    path.penalty, power, edge, where=side, interpolate=True, color=colour, lw=0.4
                )
        if q not in set(paths.q):
            axes.text(0.5, 0.5, "no run converged", ha="center", color=GREY, transform=axes.transAxes)
        axes.set(title=name.capitalize(), xlabel="penalty $λ$")
    logarithmic(pair[0], "x")
    pair[0].set_yticks(powers, [f"$w_{{{power}}}$" for power in powers])
    return drawing


@figure
def penalty_convergence(polynomial_scaled: DataFrame, polynomial_scaled_convergence: DataFrame) -> Figure:
    drawing, (residuals, steps) = panels(2, height=2.5)
    penalty, history = middle_penalty(polynomial_scaled), polynomial_scaled_convergence
    history = history[(history.penalty == penalty) & (history.step > 0) & (history.residual > 0)]
    for (q, name), colour in zip(NORMS.items(), (BLUE, RED), strict=True):
        runs = polynomial_scaled[polynomial_scaled.q == q]
        for (solver, method), dashes in zip(SOLVERS.items(), ("--", "-"), strict=True):
            run = history[(history.q == q) & (history.solver == solver)]
            residuals.plot(run.step, run.residual, dashes, color=colour, lw=1.1, label=f"{name}, {method}")
            taken, unfinished = runs[f"{solver}_iterations"], runs[f"{solver}_status"] != Status.CONVERGED
            steps.plot(runs.penalty, taken, "o" + dashes, color=colour, lw=1.1, markevery=list(~unfinished))
            steps.plot(runs.penalty[unfinished], taken[unfinished], "^", color=colour, mfc="white", ms=5)
    residuals.set(title=f"At $λ$ = {short(penalty)}", xlabel="step", ylabel="residual")
    steps.set(title="Across the grid", xlabel="penalty $λ$", ylabel="steps taken")
    logarithmic(residuals, "xy")
    logarithmic(steps, "xy")
    drawing.legend(loc="outside lower center", ncols=4, columnspacing=1.2)
    return drawing
