"""Unregularised polynomials of each degree: the exact minimiser, and proximal gradient's way to it."""

from collections.abc import Sequence
from typing import Any

from optreport.experiments.polynomial_problem import PolynomialProblem
from optreport.functions.norms import Zero
from optreport.job import run_job
from optreport.rows import Rows
from optreport.solvers.closed_form import least_squares
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fit import Stopping
from optreport.solvers.proximal_gradient import proximal_gradient


def polynomial_degrees(
    polynomial_points: Rows,
    polynomial_truth: Rows,
    degrees: Sequence[int],
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    rows, curves = Rows(), Rows()
    for degree in degrees:
        problem = PolynomialProblem(polynomial_points, polynomial_truth, degree)
        loss, spectrum = problem.loss, Spectrum(problem.loss)
        exact = least_squares(loss.design, loss.targets)
        fit = proximal_gradient(loss, Zero(), problem.start, Stopping(max_iterations, tolerance))
        rows.append(
            {"degree": degree, "objective": loss(exact), **problem.scores(exact)}
            | {
                "condition_number": spectrum.condition_number,
                "status": fit.status,
                "iterations": fit.iterations,
            }
            | {"residual": fit.residual, "objective_reached": fit.objective}
            | {"predicted_iterations": spectrum.steps_to_gradient(1 / loss.lipschitz, tolerance)}
        )
        curves += problem.curve(exact, degree=degree)
    return {"polynomial_degrees": rows, "polynomial_degree_fits": curves}


if __name__ == "__main__":
    run_job(polynomial_degrees)
