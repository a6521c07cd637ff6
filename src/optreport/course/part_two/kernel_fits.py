"""The Gaussian-kernel SVM over the grid and the probe settings, scored on every validation set."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from optreport import experiment, options
from optreport.arrays import Array
from optreport.course.part_two.kernel_sets import Sets
from optreport.course.summaries import chosen_row
from optreport.functions.kernels import gaussian_kernel
from optreport.solvers.fit import Fit, Status, Stopping
from optreport.validation.selection import first_best
from optreport.validation.svm_cross_validation import error_rate

Setting = tuple[float, float]  # λ and σ
TABLES = (
    "kernel_grid",
    "kernel_probes",
    "kernel_probe_answers",
    "kernel_validation",
    "kernel_choices",
    "kernel_refit",
)


def scores(points: Array, training: Array, sigma: float, coefficients: Array) -> Array:
    """In blocks, which keeps the kernel matrix small."""
    features, blocks = training[:, :-1], np.array_split(points, math.ceil(len(points) / 1000))
    return np.concatenate([gaussian_kernel(block, features, sigma) @ coefficients for block in blocks])


def _fit(
    samples: Mapping[str, Array], settings: Sequence[Setting], stopping: Stopping
) -> tuple[DataFrame, list[Array]]:
    """Each setting's row, with NaN errors for a fit that is no solution, and its coefficients."""
    from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent

    training = samples["training"]
    features, labels = training[:, :-1], training[:, -1]
    fits: dict[Setting, Fit] = {}
    errors = {}
    for sigma in dict.fromkeys(sigma for _, sigma in settings):
        solver = SvmCoordinateDescent(gaussian_kernel(features, features, sigma), labels)
        path = [setting for setting in settings if setting[1] == sigma]
        fits |= {setting: solver.solve(setting[0], stopping) for setting in path}
        coefficients = np.column_stack([fits[setting].parameters for setting in path])
        for name, sample in samples.items():
            columns = scores(sample[:, :-1], training, sigma, coefficients).T
            for setting, column in zip(path, columns, strict=True):
                errors[setting, name] = error_rate(column, sample[:, -1])

    rows = []
    for setting in settings:
        fit = fits[setting]
        solved = fit.status == Status.CONVERGED
        rows.append(
            {
                "penalty": setting[0],
                "sigma": setting[1],
                "status": str(fit.status),
                "iterations": fit.iterations,
                "relative_gap": fit.residual,
                "objective": fit.objective if solved else math.nan,
                "support_vectors": np.count_nonzero(fit.parameters),
            }
            | {f"{name}_error": errors[setting, name] if solved else math.nan for name in samples}
        )
    return DataFrame(rows), [fits[setting].parameters for setting in settings]


def examples(grid: DataFrame) -> dict[str, Series]:
    """The smoothest finished fit, the chosen one, and the roughest of those closest to the training set."""
    chosen, finished = chosen_row(grid), grid[grid.status == Status.CONVERGED]
    if chosen is None:
        return {}
    closest = finished[finished.training_error == finished.training_error.min()]
    return {"smoothest": finished.iloc[0], "chosen": chosen, "closest": closest.iloc[-1]}


@experiment
@options(
    config="kernel_svm",
    outputs=(*(f"tables/{name}.csv" for name in TABLES), "curves/kernel_coefficients.csv"),
    memory_mb=1500,
    minutes=5,
)
def kernel_grid(
    kernel_dataset: Sets,
    kernel_audit: DataFrame,
    penalties: list[float],
    sigmas: list[float],
    probes: list[list[float]],
    tolerance: float,
    max_iterations: int,
) -> dict[str, Any]:
    stopping, sets = Stopping(max_iterations, tolerance), kernel_dataset["validation"]
    samples = {"training": kernel_dataset["training"]} | {f"validation_{n}": rows for n, rows in sets.items()}
    test = {"test": kernel_dataset["test"]} if len(kernel_dataset["test"]) else {}

    # Smoothest first: that is the order for warm starts, and for breaking ties.
    settings = [(penalty, sigma) for penalty in reversed(penalties) for sigma in reversed(sigmas)]
    grid, coefficients = _fit(samples | test, settings, stopping)
    probed, probe_coefficients = _fit(samples, [(penalty, sigma) for penalty, sigma in probes], stopping)
    best = {n: first_best(grid[f"validation_{n}_error"].tolist()) for n in sets}
    used = kernel_audit.set[kernel_audit.chosen.idxmax()]
    grid["validation_error"] = grid[f"validation_{used}_error"]
    grid["chosen"] = (grid.index == best[used]).astype(int)
    chosen = chosen_row(grid)

    refits = []
    if chosen is not None:
        joined = np.vstack([samples["training"], sets[used]])
        for data, sample in (("training", samples["training"]), ("training and validation", joined)):
            refit, _ = _fit({"training": sample} | test, [(chosen.penalty, chosen.sigma)], stopping)
            refits.append({"data": data, "rows": len(sample), "test_error": math.nan, **refit.iloc[0]})
    shown = {role: coefficients[row.name] for role, row in examples(grid).items()}
    return {
        "kernel_grid": grid,
        "kernel_probes": probed,
        "kernel_probe_answers": _answers(samples["training"], probed, probe_coefficients),
        "kernel_validation": _errors_by_sample(samples, probed, chosen),
        "kernel_choices": _choices(kernel_audit, grid, best),
        "kernel_refit": refits,
        "kernel_coefficients": DataFrame(shown),
    }


def _errors_by_sample(
    samples: Mapping[str, Array], probed: DataFrame, chosen: Series | None
) -> Iterator[dict[str, Any]]:
    for name, sample in samples.items():
        yield {
            "sample": name.replace("_", " "),
            **{f"probe_{number}": error for number, error in enumerate(probed[f"{name}_error"], 1)},
            "always_positive": np.mean(sample[:, -1] < 0),
            "always_negative": np.mean(sample[:, -1] > 0),
            "chosen_setting": math.nan if chosen is None else chosen[f"{name}_error"],
        }


def _answers(training: Array, probed: DataFrame, coefficients: Sequence[Array]) -> Iterator[dict[str, Any]]:
    """The share of the training rows for which each probe answers +1."""
    for number, (sigma, weights) in enumerate(zip(probed.sigma, coefficients, strict=True), 1):
        yield {
            "probe": number,
            "positive_share": np.mean(scores(training[:, :-1], training, sigma, weights) >= 0),
        }


def _choices(audit: DataFrame, grid: DataFrame, best: Mapping[int, int | None]) -> Iterator[dict[str, Any]]:
    for number, verdict, used in audit[["set", "verdict", "chosen"]].itertuples(index=False):
        if best[number] is not None:
            fit = grid.iloc[best[number]]
            setting = fit.reindex(["penalty", "sigma", "training_error", "test_error"])
            own_error = fit[f"validation_{number}_error"]
            yield {"set": number, "verdict": verdict, "chosen": used, **setting, "own_error": own_error}
