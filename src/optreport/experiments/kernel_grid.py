"""The Gaussian-kernel SVM over the grid and the probe settings, scored on every validation set."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.functions.kernels import gaussian_kernel
from optreport.job import run_job
from optreport.rows import Row, Rows
from optreport.solvers.fit import Fit, Status, Stopping
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent
from optreport.validation.selection import first_best
from optreport.validation.svm_cross_validation import error_rate


def _fit_path(training: Array, sigma: float, penalties: Sequence[float], stopping: Stopping) -> list[Fit]:
    solver = SvmCoordinateDescent(gaussian_kernel(training[:, :-1], training[:, :-1], sigma), training[:, -1])
    return [solver.solve(penalty, stopping) for penalty in penalties]


def _errors(training: Array, sigma: float, fits: Sequence[Fit], sample: Array) -> list[float]:
    """Each fit's error rate on a sample; NaN for a fit that is no solution."""
    coefficients = np.column_stack([fit.parameters for fit in fits])
    blocks = np.array_split(sample[:, :-1], math.ceil(len(sample) / 1000))
    scores = np.vstack([gaussian_kernel(block, training[:, :-1], sigma) @ coefficients for block in blocks])
    return [
        error_rate(column, sample[:, -1]) if fit.status == Status.CONVERGED else math.nan
        for fit, column in zip(fits, scores.T, strict=True)
    ]


def _table(samples: Mapping[str, Array], settings: Sequence[tuple[float, float]], stopping: Stopping) -> Rows:
    training, rows = samples["training"], {}
    for sigma in dict.fromkeys(sigma for _, sigma in settings):
        penalties = [penalty for penalty, width in settings if width == sigma]
        fits = _fit_path(training, sigma, penalties, stopping)
        errors = {f"{name}_error": _errors(training, sigma, fits, sample) for name, sample in samples.items()}
        for index, (penalty, fit) in enumerate(zip(penalties, fits, strict=True)):
            rows[penalty, sigma] = {
                "penalty": penalty,
                "sigma": sigma,
                "status": fit.status,
                "iterations": fit.iterations,
                "relative_gap": fit.residual,
                "objective": fit.objective if fit.status == Status.CONVERGED else math.nan,
                "support_vectors": np.count_nonzero(fit.parameters),
            } | {name: values[index] for name, values in errors.items()}
    return Rows(rows[setting] for setting in settings)


def kernel_grid(
    dataset: Mapping[str, Array],
    kernel_audit: Rows,
    penalties: Sequence[float],
    sigmas: Sequence[float],
    probes: Sequence[Sequence[float]],
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    stopping, training, test = Stopping(max_iterations, tolerance), dataset["training"], dataset["test"]
    sets = {n: dataset["validation"][dataset["validation_set"] == n] for n in kernel_audit.column("set")}
    samples = {"training": training} | {f"validation_{n}": sample for n, sample in sets.items()}
    scored_on = samples | ({"test": test} if len(test) else {})

    # Smoothest first: that is the order for warm starts, and for breaking ties.
    settings = [(p, s) for p in sorted(penalties, reverse=True) for s in sorted(sigmas, reverse=True)]
    grid = _table(scored_on, settings, stopping)
    probed = _table(samples, [(penalty, sigma) for penalty, sigma in probes], stopping)
    best = {n: first_best(grid.column(f"validation_{n}_error")) for n in sets}
    used = kernel_audit.one(chosen=1)["set"]
    grid = Rows(
        row | {"validation_error": row[f"validation_{used}_error"], "chosen": index == best[used]}
        for index, row in enumerate(grid)
    )

    by_sample = [
        {"sample": name.replace("_", " ")}
        | {f"probe_{number}": row[f"{name}_error"] for number, row in enumerate(probed, 1)}
        | {"always_positive": np.mean(sample[:, -1] < 0), "always_negative": np.mean(sample[:, -1] > 0)}
        | {"chosen_setting": grid.chosen[f"{name}_error"] if grid.chosen else math.nan}
        for name, sample in samples.items()
    ]
    choices = [
        {"set": n, "verdict": kernel_audit.one(set=n)["verdict"], "chosen": n == used}
        | {
            key: grid[index].get(key, math.nan)
            for key in ("penalty", "sigma", "training_error", "test_error")
        }
        | {"own_error": grid[index][f"validation_{n}_error"]}
        for n, index in best.items()
        if index is not None
    ]
    return {
        "kernel_grid": grid,
        "kernel_probes": probed,
        "kernel_validation": by_sample,
        "kernel_choices": choices,
        "kernel_refit": _refit(grid.chosen, training, sets[used], test, stopping) if grid.chosen else [],
    }


def _refit(chosen: Row, training: Array, validation: Array, test: Array, stopping: Stopping) -> list[Row]:
    rows = []
    for data, sample in (
        ("training", training),
        ("training and validation", np.vstack([training, validation])),
    ):
        samples = {"training": sample} | ({"test": test} if len(test) else {})
        (row,) = _table(samples, [(chosen["penalty"], chosen["sigma"])], stopping)
        rows.append({"data": data, "rows": len(sample), "test_error": math.nan} | row)
    return rows


if __name__ == "__main__":
    run_job(kernel_grid)
