"""The SVM's dual at the chosen setting, by proximal gradient and FISTA, beside the fast solver."""

import math
from typing import Any

import numpy as np
from pandas import DataFrame

from optreport import Evidence, compare, experiment, finding, options
from optreport.course.part_two.kernel_sets import Sets
from optreport.course.summaries import chosen_row
from optreport.functions.kernels import gaussian_kernel
from optreport.functions.svm_dual import SvmDual
from optreport.solvers.fit import Status, Stopping

MOST_ROWS = 1000  # a step of proximal gradient costs rows², and it takes thousands


@experiment
@options(config="kernel_svm", memory_mb=900, minutes=5)
def kernel_solvers(
    kernel_dataset: Sets, kernel_grid: DataFrame, tolerance: float, max_iterations: int
) -> list[dict[str, Any]]:
    from optreport.solvers.compiled_proximal import compiled_fista, compiled_proximal_gradient
    from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent

    if (chosen := chosen_row(kernel_grid)) is None:
        return []
    training = kernel_dataset["training"]
    sample = training[:: math.ceil(len(training) / MOST_ROWS)]
    features, labels, stopping = sample[:, :-1], sample[:, -1], Stopping(max_iterations, tolerance)
    kernel = gaussian_kernel(features, features, chosen.sigma)
    dual = SvmDual(kernel, labels, chosen.penalty)

    runs = {}
    for name, solver in (("proximal gradient", compiled_proximal_gradient), ("FISTA", compiled_fista)):
        fit = solver(
            dual.smooth, dual.proximable, np.zeros(len(labels)), stopping, residual=dual.relative_gap
        )
        runs[name] = fit, dual.objectives(fit.parameters)[0]
    fit = SvmCoordinateDescent(kernel, labels).solve(chosen.penalty, stopping)
    runs["coordinate descent"] = fit, fit.objective
    return [
        {"solver": name, "rows": len(labels), "status": fit.status, "iterations": fit.iterations}
        | {"relative_gap": fit.residual, "objective": objective}
        for name, (fit, objective) in runs.items()
    ]


@finding
@options(config="kernel_svm")
def svm_solvers_agree(kernel_solvers: DataFrame, tolerance: float) -> Evidence:
    """All three solvers converge, to objectives that differ by no more than their gaps allow."""
    if kernel_solvers.empty or (kernel_solvers.status != Status.CONVERGED).any():
        return Evidence(False)
    return compare(1 - kernel_solvers.objective.min() / kernel_solvers.objective.max(), "≤", tolerance)
