"""Ridge (q = 2) and lasso (q = 1) polynomials by proximal gradient and FISTA, with or without pre-scaling."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from optreport.experiments.polynomial_problem import PolynomialProblem
from optreport.functions.calculus import Scaled
from optreport.functions.norms import L1Norm, SquaredNorm
from optreport.job import run_job
from optreport.rows import Row, Rows, from_columns
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fista import fista
from optreport.solvers.fit import Status, Stopping, curve_steps
from optreport.solvers.proximal_gradient import proximal_gradient

NORMS = {2: SquaredNorm(), 1: L1Norm()}
SOLVERS = {"plain": proximal_gradient, "fista": fista}
PATH_POINTS = 25


def polynomial_penalties(
    polynomial_points: Rows,
    polynomial_truth: Rows,
    degree: int,
    penalties: Sequence[float],
    prescale: bool,
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    problem = PolynomialProblem(polynomial_points, polynomial_truth, degree, prescale)
    loss, stopping = problem.loss, Stopping(max_iterations, tolerance)
    singular = np.linalg.svd(loss.design, compute_uv=False)
    conditioning = {
        "largest_feature": np.abs(loss.design).max(),
        "step": 1 / loss.lipschitz,
        "condition_number": (singular[0] / singular[-1]) ** 2 if Spectrum(loss).full_rank else math.inf,
    }
    rows, curves, convergence = Rows(), Rows(), Rows()
    for q, norm in NORMS.items():
        for penalty in penalties:
            setting, regulariser = {"q": q, "penalty": penalty}, Scaled(norm, penalty)
            row: Row = dict(setting)
            solution, source = None, "none"
            for name, solver in SOLVERS.items():
                fit = solver(
                    loss, regulariser, problem.start, stopping, record=curve_steps(max_iterations, 40)
                )
                assert fit.history is not None
                row |= {
                    f"{name}_{key}": getattr(fit, key)
                    for key in ("status", "iterations", "residual", "objective")
                }
                convergence += from_columns(
                    **setting, solver=name, step=fit.history.steps, residual=fit.history.residual
                )
                if fit.status == Status.CONVERGED:
                    solution, source = fit.parameters, name
                else:
                    curves += problem.curve(fit.parameters, **setting, kind=f"unfinished {name}")
            if solution is None and q == 2:
                solution, source = least_squares(loss.design, loss.targets, penalty), "closed form"
            row |= {"solution": source} | conditioning
            if solution is None:
                rows.append(row | dict.fromkeys(["objective", *problem.scores(problem.start)], math.nan))
            else:
                rows.append(
                    row | {"objective": loss(solution) + regulariser(solution)} | problem.scores(solution)
                )
                curves += problem.curve(solution, **setting, kind="solution")
    paths = _paths(problem, penalties, stopping) if prescale else []
    return {"table": rows, "fits": curves, "convergence": convergence, "paths": paths}


def _paths(problem: PolynomialProblem, penalties: Sequence[float], stopping: Stopping) -> list[Row]:
    """The weights on a finer grid, each solve starting from the last. Unfinished ones are left out."""
    rows: list[Row] = []
    for q, norm in NORMS.items():
        w = problem.start
        for penalty in np.unique(np.geomspace(min(penalties), max(penalties), PATH_POINTS))[::-1]:
            fit = fista(problem.loss, Scaled(norm, penalty), w, stopping)
            w = fit.parameters
            if fit.status == Status.CONVERGED:
                rows += from_columns(q=q, penalty=penalty, power=range(len(w)), weight=w)
    return rows


if __name__ == "__main__":
    run_job(polynomial_penalties)
