"""What ridge and the lasso do to the polynomial of highest degree, and to the solvers' work."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from optreport import Evidence, compare, figure, finding, options, table
from optreport.course.limits import CLEARLY, NEAR, in_proportion, ratio
from optreport.course.part_two.penalised import NORMS, SOLVERS, middle_penalty, ridge_condition_number
from optreport.course.part_two.points import draw_points
from optreport.functions.features import PolynomialFeatures
from optreport.plotting import BLUE, DASHES, RED, logarithmic, panels, shades, short, spaced
from optreport.solvers.fit import Status

MOST_EXAMPLES = 2


def _solved(runs: DataFrame, q: int) -> DataFrame:
    return runs[(runs.q == q) & (runs.solution != "none")]


@table
def polynomial_kept_weights(polynomial_scaled_weights: DataFrame) -> DataFrame:
    """The solutions that were reached, with an empty cell for each weight that is exactly zero."""
    solved = polynomial_scaled_weights.dropna()
    return solved.mask(solved == 0)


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
    """The strongest ridge is clearly worse than the best one, both at the points and between them."""
    ridge = _solved(polynomial_scaled, 2)
    strongest, best = ridge.iloc[-1], ridge.sort_values("true_rmse", kind="stable").iloc[0]
    at_points = ratio(strongest.training_rmse, best.training_rmse)
    between = ratio(strongest.true_rmse, best.true_rmse)
    return Evidence(at_points > CLEARLY and between > CLEARLY, at_points=at_points, between=between)


@finding
def penalty_shifts_the_level(polynomial_scaled_weights: DataFrame, polynomial_points: DataFrame) -> Evidence:
    """The strongest ridge's mean at the points is markedly nearer zero than the mean of the targets."""
    x, y = polynomial_points.x.to_numpy(float), polynomial_points.y.to_numpy(float)
    _, penalty, *w = polynomial_scaled_weights[polynomial_scaled_weights.q == 2].iloc[-1]
    level = np.mean(PolynomialFeatures.prescaled(len(w) - 1, x)(x) @ w)
    shifted = abs(level) < abs(y.mean()) and abs(level - y.mean()) > NEAR * y.std()
    return Evidence(shifted, penalty=penalty, fitted=level, targets=y.mean())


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
def stronger_ridge_converges_sooner(polynomial_scaled: DataFrame) -> Evidence:
    """Proximal gradient's finished ridge runs take steps roughly in proportion to the condition number."""
    ridge = polynomial_scaled[
        (polynomial_scaled.q == 2) & (polynomial_scaled.plain_status == Status.CONVERGED)
    ]
    steps = ridge.plain_iterations.tolist()
    conditions = [ridge_condition_number(run) for run in ridge.itertuples()]
    holds = in_proportion(steps, conditions)
    return Evidence(holds, penalties=ridge.penalty.tolist(), conditions=conditions, steps=steps)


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
    drawing, pair = panels(2, height=2.1, sharey=True)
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
    """The length of the weight vector, and the number of weights that are not zero, against the penalty."""
    drawing, (lengths, counts) = panels(2, height=1.9, sharex=True)
    for (q, name), colour, dashes in zip(NORMS.items(), (BLUE, RED), DASHES, strict=False):
        solutions = polynomial_scaled_paths[polynomial_scaled_paths.q == q].groupby("penalty").weight
        length, count = solutions.agg(np.linalg.norm), solutions.agg(np.count_nonzero)
        lengths.plot(length[length > 0], dashes, color=colour, label=name)
        counts.plot(count, dashes, color=colour, drawstyle="steps-mid", label=name)
    logarithmic(lengths, "xy")
    lengths.set(xlabel="penalty $λ$", ylabel="norm of the weights")
    counts.set(xlabel="penalty $λ$", ylabel="weights not zero", ylim=(0, None))
    counts.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    lengths.legend()
    return drawing


@figure
def penalty_convergence(polynomial_scaled: DataFrame, polynomial_scaled_convergence: DataFrame) -> Figure:
    drawing, (residuals, steps) = panels(2, height=2.3)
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
    logarithmic(steps, "x")
    steps.set_yscale("symlog", linthresh=10, linscale=0.5)  # a run that starts at its solution takes no step
    steps.set_ylim(0, 2 * max(10, polynomial_scaled[["plain_iterations", "fista_iterations"]].max(axis=None)))
    drawing.legend(loc="outside lower center", ncols=4, columnspacing=1.2)
    return drawing
