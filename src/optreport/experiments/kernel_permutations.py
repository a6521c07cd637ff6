"""k-fold cross-validation and a holdout at the chosen setting, for one block of seeded permutations."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.functions.kernels import gaussian_kernel
from optreport.job import run_job
from optreport.rows import Rows
from optreport.solvers.fit import Status, Stopping
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent
from optreport.validation.splits import k_fold
from optreport.validation.svm_cross_validation import held_out_errors


def kernel_permutations(
    dataset: Mapping[str, Array],
    kernel_grid: Rows,
    block: int,
    block_size: int,
    seed: int,
    folds: int,
    holdout: int,
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    chosen = kernel_grid.chosen
    if not chosen:
        return {"runs": []}
    features, labels = dataset["training"][:, :-1], dataset["training"][:, -1]
    solver = SvmCoordinateDescent(gaussian_kernel(features, features, chosen["sigma"]), labels)
    stopping, rows = Stopping(max_iterations, tolerance), []
    for permutation in range(block * block_size + 1, (block + 1) * block_size + 1):
        order = np.random.default_rng([seed, permutation]).permutation(len(labels))
        for method, held_out in (("k-fold", k_fold(order, folds)), ("holdout", [order[:holdout]])):
            errors, fits = held_out_errors(solver, labels, chosen["penalty"], held_out, stopping)
            finished = all(fit.status == Status.CONVERGED for fit in fits)
            status = Status.CONVERGED if finished else Status.BUDGET_SPENT
            error = np.mean(errors) if finished else np.nan
            rows.append({"permutation": permutation, "method": method, "status": status, "error": error})
    return {"runs": rows}


if __name__ == "__main__":
    run_job(kernel_permutations)
