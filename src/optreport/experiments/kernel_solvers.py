"""The SVM's dual at the chosen setting, by proximal gradient and FISTA, beside the fast solver."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.functions.kernels import gaussian_kernel
from optreport.functions.svm_dual import SvmDual
from optreport.job import run_job
from optreport.rows import Rows
from optreport.solvers.fista import fista
from optreport.solvers.fit import Stopping
from optreport.solvers.proximal_gradient import proximal_gradient
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent

MOST_ROWS = 1000  # a step of proximal gradient costs rows², and it takes thousands


def kernel_solvers(
    dataset: Mapping[str, Array], kernel_grid: Rows, tolerance: float, max_iterations: int
) -> dict[str, Any]:
    chosen = kernel_grid.chosen
    if not chosen:
        return {"kernel_solvers": []}
    sample = dataset["training"][:: -(-len(dataset["training"]) // MOST_ROWS)]
    features, labels, stopping = sample[:, :-1], sample[:, -1], Stopping(max_iterations, tolerance)
    kernel = gaussian_kernel(features, features, chosen["sigma"])
    dual = SvmDual(kernel, labels, chosen["penalty"])

    runs = {}
    for name, solver in (("proximal gradient", proximal_gradient), ("FISTA", fista)):
        fit = solver(
            dual.smooth, dual.proximable, np.zeros(len(labels)), stopping, residual=dual.relative_gap
        )
        runs[name] = fit, dual.objectives(fit.parameters)[0]
    fit = SvmCoordinateDescent(kernel, labels).solve(chosen["penalty"], stopping)
    runs["coordinate descent"] = fit, fit.objective
    return {
        "kernel_solvers": [
            {"solver": name, "rows": len(labels), "status": fit.status, "iterations": fit.iterations}
            | {"relative_gap": fit.residual, "objective": objective}
            for name, (fit, objective) in runs.items()
        ]
    }


if __name__ == "__main__":
    run_job(kernel_solvers)
