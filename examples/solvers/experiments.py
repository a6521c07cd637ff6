"""Five first-order solvers, tuned on a few instances of three families and then timed on fresh ones.

To add a solver, write it in methods.py, name it in SOLVERS and give it a grid. Only its own cells run.
"""

import methods
import numpy as np
import problems
from matplotlib.figure import Figure

from optreport import (
    bands,
    beats,
    compare,
    dataset,
    experiment,
    figure,
    finding,
    grid,
    options,
    performance_profile,
    summarise,
    table,
    to_target,
    tuned,
)

TOLERANCE, BUDGET = 1e-6, 1000
FAMILIES = {
    "least squares": problems.least_squares,
    "logistic": problems.logistic,
    "unscaled logistic": problems.unscaled_logistic,
}
SOLVERS = {
    "gradient descent": methods.descent,
    "heavy ball": methods.heavy_ball,
    "FISTA": methods.accelerated,
    "CG": methods.conjugate_gradients,
    "L-BFGS": methods.lbfgs,
}
SETTINGS = ["step", "momentum", "memory"]
INSTANCE = ["family", "seed"]


def named(*names):
    return {name: SOLVERS[name] for name in names}


@dataset(family=FAMILIES, seed=range(5))
def practice(family, seed):
    return {"loss": family(np.random.default_rng(seed))}


@dataset(family=FAMILIES, seed=range(100, 110))
def fresh(family, seed):
    return {"loss": family(np.random.default_rng(seed))}


# Each solver has a grid of its own. A setting that it lacks is None.
@experiment(
    grid(solver=named("gradient descent"), step=[1, 1.5, 1.9, 3])
    + grid(solver=named("heavy ball"), step=[1, 2, 3, 4], momentum=[0.1, 0.7, 0.9])
    + grid(solver=named("FISTA"), step=[0.5, 1, 1.3, 2])
    + grid(solver=named("CG"))
    + grid(solver=named("L-BFGS"), memory=[3, 10, 30])
)
def tuning(practice, solver, step=None, momentum=None, memory=None):
    settings = {"step": step, "momentum": momentum, "memory": memory}
    given = {name: value for name, value in settings.items() if value is not None}
    last = methods.trace(solver, practice["loss"], TOLERANCE, BUDGET, **given)[-1]
    return {"iterations": last["iterations"], "gradient": last["gradient"]}


@table
def best(tuning):
    costs = to_target(tuning, ["family", "solver", *SETTINGS], "iterations", "gradient", TOLERANCE)
    chosen = tuned(costs, by=["family", "solver"], over=SETTINGS, on="iterations")
    return summarise(chosen, by=["family", "solver", *SETTINGS], metrics="iterations")


# A cell receives only its own row of `best`, and runs alone so that its times are fair.
@options(match={"best": ["family", "solver"]}, timed=["seconds"])
@experiment(solver=SOLVERS)
def final(fresh, solver, best):
    settings = best[SETTINGS].iloc[0].dropna()
    return methods.trace(solver, fresh["loss"], TOLERANCE, BUDGET, **settings)


@table
def protocol():
    sizes = {"rows": problems.ROWS, "features": problems.FEATURES, "condition": problems.CONDITION}
    return [sizes | {"tolerance": TOLERANCE, "budget": BUDGET}]


@table
def costs(final):
    runs = to_target(final, ["family", "solver"], ["iterations", "seconds"], "gradient", TOLERANCE)
    return runs.assign(milliseconds=1000 * runs.seconds)


@table
def scores(costs):
    return summarise(costs, by=["family", "solver"], metrics=["iterations", "milliseconds"], interval=0.95)


@figure
def convergence(final):
    drawing = Figure(figsize=(6.3, 2.6))
    panels = drawing.subplots(1, len(FAMILIES), sharey=True)
    for axes, (family, rows) in zip(panels, final.groupby("family", sort=False), strict=True):
        bands(rows, "iterations", "gradient", by="solver", log="xy", ylabel="relative gradient", axes=axes)
        axes.set(title=family, ylim=(TOLERANCE, 3))
        axes.label_outer()
    return drawing


@figure
def profiles(costs):
    drawing = Figure(figsize=(6.3, 2.6))
    for axes, cost in zip(drawing.subplots(1, 2, sharey=True), ["iterations", "seconds"], strict=True):
        performance_profile(costs, by="solver", cost=cost, problem=INSTANCE, axes=axes)
        axes.label_outer()
    return drawing


@finding
def lbfgs_needs_fewest(costs):
    """Over all fresh instances, L-BFGS needs fewer iterations than each other solver."""
    return beats(costs, "iterations", by="solver", winner="L-BFGS", seed=INSTANCE)


@finding
def acceleration_helps(costs):
    """On unscaled logistic regression, FISTA needs fewer iterations than gradient descent."""
    runs = costs[costs.family == "unscaled logistic"]
    return beats(runs, "iterations", by="solver", winner="FISTA", loser="gradient descent")


@finding
def heavy_ball_is_quicker(costs):
    """On least squares, the heavy ball takes less time than L-BFGS."""
    runs = costs[costs.family == "least squares"]
    return beats(runs, "seconds", by="solver", winner="heavy ball", loser="L-BFGS")


@finding
def theorem_holds(costs, best):
    """On least squares, gradient descent never needs more iterations than the theorem allows."""
    case = "family == 'least squares' and solver == 'gradient descent'"
    step = best.query(case).step.item()
    rate = max(abs(1 - step), 1 - step / problems.CONDITION)
    return compare(costs.query(case).iterations.max(), "<=", np.ceil(np.log(TOLERANCE) / np.log(rate)))
