"""Ridge (q = 2) and lasso (q = 1) polynomials by proximal gradient and FISTA, with or without pre-scaling."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame

from optreport import experiment, options
from optreport.course.part_two.points import PolynomialProblem
from optreport.functions.calculus import Scaled
from optreport.functions.norms import L1Norm, SquaredNorm
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fit import Status, Stopping, curve_steps

NORMS = {2: "ridge", 1: "lasso"}
SOLVERS = {"plain": "proximal gradient", "fista": "FISTA"}
PATH_POINTS = 25


def _penalty(q: int, weight: float) -> Scaled:
    return Scaled(SquaredNorm() if q == 2 else L1Norm(), weight)


def _solve(
    name: str, problem: PolynomialProblem, penalties: Sequence[float], stopping: Stopping
) -> dict[str, Any]:
    from optreport.solvers.compiled_proximal import compiled_fista, compiled_proximal_gradient

    loss, record = problem.loss, curve_steps(stopping.max_iterations, 40)
    conditioning = {
        "largest_feature": np.abs(loss.design).max(),
        "step": 1 / loss.lipschitz,
        "condition_number": Spectrum(loss).condition_number,
    }
    rows, weights, curves, residuals = [], [], [], []
    for q, penalty in product(NORMS, penalties):
        setting: dict[str, Any] = {"q": q, "penalty": penalty}
        row, w, source = dict(setting), problem.start * math.nan, "none"
        for solver, solve in zip(SOLVERS, (compiled_proximal_gradient, compiled_fista), strict=True):
            fit = solve(loss, _penalty(q, penalty), problem.start, stopping, record=record)
            row |= {
                f"{solver}_{key}": getattr(fit, key)
                for key in ("status", "iterations", "residual", "objective")
            }
            assert fit.history
            history = {"solver": solver, "step": fit.history.steps, "residual": fit.history.residual}
            residuals.append(DataFrame(setting | history))
            if fit.status == Status.CONVERGED:
                w, source = fit.parameters, solver
            else:
                curves.append(problem.curve(fit.parameters, **setting, kind=f"unfinished {solver}"))
        if source == "none" and q == 2:
            w, source = least_squares(loss.design, loss.targets, penalty), "closed form"
        scores = {"objective": loss(w) + _penalty(q, penalty)(w)} | problem.scores(w)
        if source == "none":
            scores = dict.fromkeys(scores, math.nan)
        else:
            curves.append(problem.curve(w, **setting, kind="solution"))
        rows.append(row | {"solution": source} | conditioning | scores)
        weights.append(setting | {f"w{power}": weight for power, weight in enumerate(w)})
    return {
        name: rows,
        f"{name}_weights": weights,
        f"{name}_fits": pd.concat(curves),
        f"{name}_convergence": pd.concat(residuals),
    }


def _paths(
    problem: PolynomialProblem, penalties: Sequence[float], stopping: Stopping
) -> Iterator[tuple[Any, ...]]:
    """The weights on a finer grid, each solve starting from the last. Unfinished ones are left out."""
    from optreport.solvers.compiled_proximal import compiled_fista

    for q in NORMS:
        w = problem.start
        for penalty in np.unique(np.geomspace(penalties[0], penalties[-1], PATH_POINTS))[::-1]:
            fit = compiled_fista(problem.loss, _penalty(q, penalty), w, stopping)
            w = fit.parameters
            if fit.status == Status.CONVERGED:
                yield from ((q, penalty, power, weight) for power, weight in enumerate(w))


def _outputs(name: str) -> list[str]:
    curves = [f"curves/{name}_{kind}.csv" for kind in ("fits", "convergence")]
    return [f"tables/{name}.csv", f"tables/{name}_weights.csv", *curves]


@experiment
@options(
    config="polynomial",
    outputs=[*_outputs("polynomial_scaled"), "curves/polynomial_scaled_paths.csv"],
    minutes=3,
)
def polynomial_scaled(
    polynomial_points: DataFrame,
    polynomial_truth: DataFrame,
    degrees: list[int],
    penalties: list[float],
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    problem = PolynomialProblem(polynomial_points, polynomial_truth, degrees[-1])
    stopping = Stopping(max_iterations, tolerance)
    paths = DataFrame(_paths(problem, penalties, stopping), columns=["q", "penalty", "power", "weight"])
    return _solve("polynomial_scaled", problem, penalties, stopping) | {"polynomial_scaled_paths": paths}


@experiment
@options(config="polynomial", outputs=_outputs("polynomial_unscaled"), minutes=3)
def polynomial_unscaled(
    polynomial_points: DataFrame,
    polynomial_truth: DataFrame,
    degrees: list[int],
    penalties: list[float],
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    problem = PolynomialProblem(polynomial_points, polynomial_truth, degrees[-1], prescale=False)
    return _solve("polynomial_unscaled", problem, penalties, Stopping(max_iterations, tolerance))


def middle_penalty(runs: DataFrame) -> float:
    """The penalty that serves as the example."""
    penalties = sorted(set(runs.penalty))
    return penalties[len(penalties) // 2]


def ridge_condition_number(run: Any) -> float:
    """(L + 2λ)/(μ + 2λ), from a row that has the step 1/L and the condition number L/μ."""
    largest = 1 / run.step
    return (largest + 2 * run.penalty) / (largest / run.condition_number + 2 * run.penalty)
