"""How much cross-validation's and a holdout's error estimates move from one shuffle to the next."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from optreport import Evidence, compare, dataset, experiment, figure, finding, options, table
from optreport.course.limits import CLEARLY, STANDARD_ERRORS, gap_noise, ratio
from optreport.course.part_two.kernel_sets import Sets
from optreport.course.summaries import STATISTICS, chosen_row, over_seeds
from optreport.functions.kernels import gaussian_kernel
from optreport.plotting import BLUE, RED, panels
from optreport.solvers.fit import Status, Stopping
from optreport.validation.svm_cross_validation import held_out_errors, shuffled_splits

METHODS = {"k-fold": "Cross-validation", "holdout": "Holdout"}
FEWEST_SHUFFLES = 5  # fewer estimates can be equal by chance, which would pass for no spread at all
AS_PREDICTED = 0.25  # a spread is as predicted if it differs by less than this share


@dataset
@options(config="kernel_svm", memory_mb=1500, minutes=3)
def chosen_fit(
    kernel_dataset: Sets, kernel_grid: DataFrame, tolerance: float, max_iterations: int
) -> dict[str, Any]:
    """The solver at the chosen setting's solution, from which every fold starts."""
    from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent

    if (chosen := chosen_row(kernel_grid)) is None:
        return {}
    features, labels = kernel_dataset["training"][:, :-1], kernel_dataset["training"][:, -1]
    solver = SvmCoordinateDescent(gaussian_kernel(features, features, chosen.sigma), labels)
    stopping = Stopping(max_iterations, tolerance)
    solver.solve(chosen.penalty, stopping)
    return {"solver": solver, "labels": labels, "penalty": float(chosen.penalty), "stopping": stopping}


@experiment(permutation=lambda permutations: range(1, permutations + 1))
@options(config="kernel_svm", outputs="curves/kernel_estimates.csv", block=64, memory_mb=1500, minutes=20)
def kernel_permutations(
    chosen_fit: dict[str, Any], permutation: int, seed: int, folds: int, holdout: int
) -> Iterator[dict[str, Any]]:
    if not chosen_fit:
        return
    generator = np.random.default_rng([seed, permutation])
    for method, held_out in shuffled_splits(generator, len(chosen_fit["labels"]), folds, holdout).items():
        errors, fits = held_out_errors(held_out_sets=held_out, **chosen_fit)
        if all(fit.status == Status.CONVERGED for fit in fits):
            yield {"method": method, "status": Status.CONVERGED, "error": np.mean(errors)}
        else:
            yield {"method": method, "status": Status.BUDGET_SPENT, "error": math.nan}


@table
def kernel_reliability(kernel_estimates: DataFrame) -> DataFrame:
    if kernel_estimates.empty:
        return DataFrame()
    summary = over_seeds(kernel_estimates.rename(columns={"permutation": "seed"}), ["method"], ["error"])
    errors = kernel_estimates.groupby("method").error
    counts = {"permutations": errors.count(), "unfinished": errors.size() - errors.count()}
    statistics = summary.set_index("method")[[f"error_{name}" for name in STATISTICS]]
    columns = {**counts, **statistics, "lowest": errors.min(), "highest": errors.max()}
    return DataFrame(columns).reindex(list(METHODS)).rename_axis("method").reset_index()


@figure
@options(config="kernel_svm")
def estimate_histograms(kernel_estimates: DataFrame, holdout: int) -> Figure:
    drawing, pair = panels(2, height=1.7, sharex=True, sharey=True)
    finished = DataFrame(kernel_estimates, columns=["method", "error"]).dropna()
    pooled = finished.error.tolist() or [0]
    # A holdout's error comes in steps. Bins of whole steps, centred on them, show no false gaps.
    first, last = math.floor(min(pooled) * holdout), math.ceil(max(pooled) * holdout)
    width = math.ceil((last - first + 1) / 30)
    edges = (np.arange(first, last + width + 1, width) - 0.5 + 1e-6) / holdout
    for axes, (method, title), colour in zip(pair, METHODS.items(), (BLUE, RED), strict=True):
        axes.hist(
            finished.error[finished.method == method].tolist(), edges.tolist(), color=colour, rwidth=0.9
        )
        axes.set(title=title, xlabel="estimated error rate")
    pair[0].set_ylabel("shuffles")
    pair[0].yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return drawing


@finding
def methods_were_repeated(kernel_reliability: DataFrame) -> Evidence:
    """Each method has at least two estimates, and none was lost to an unfinished fit."""
    if kernel_reliability.empty:
        return Evidence(False)
    unfinished = kernel_reliability.unfinished.sum()
    return Evidence(kernel_reliability.permutations.min() > 1 and not unfinished, unfinished=unfinished)


@finding
def methods_agree_on_average(kernel_reliability: DataFrame, methods_were_repeated: Evidence) -> Evidence:
    """The two mean estimates differ by at most half of the larger standard deviation."""
    if not methods_were_repeated:
        return Evidence(False)
    return compare(
        np.ptp(kernel_reliability.error_mean.to_numpy()), "≤", kernel_reliability.error_std.max() / 2
    )


@finding
def folds_are_steadier(kernel_reliability: DataFrame, methods_were_repeated: Evidence) -> Evidence:
    """The holdout's estimates vary clearly more than those of cross-validation."""
    if not methods_were_repeated or kernel_reliability.permutations.min() < FEWEST_SHUFFLES:
        return Evidence(False)
    folds, holdout = kernel_reliability.error_std.round(12)  # equal estimates leave rounding noise
    # The logarithm of a ratio of two deviations has a standard error of about 1/√(shuffles − 1).
    by_chance = math.exp(STANDARD_ERRORS / math.sqrt(kernel_reliability.permutations.min() - 1))
    return compare(ratio(holdout, folds), ">", max(CLEARLY, by_chance), folds_std=folds, holdout_std=holdout)


@finding
@options(config="kernel_svm")
def holdout_spread_is_binomial(
    kernel_reliability: DataFrame, methods_were_repeated: Evidence, holdout: int
) -> Evidence:
    """The holdout's standard deviation is about that of counting errors among its rows."""
    if not methods_were_repeated:
        return Evidence(False)
    error = kernel_reliability.error_mean[1]
    predicted = math.sqrt(error * (1 - error) / holdout)
    miss = abs(ratio(kernel_reliability.error_std[1], predicted) - 1)
    return compare(miss, "<", AS_PREDICTED, predicted=predicted)


@finding
def folds_match_the_test_error(
    kernel_reliability: DataFrame,
    kernel_grid: DataFrame,
    kernel_data: DataFrame,
    methods_were_repeated: Evidence,
) -> Evidence:
    """Cross-validation's mean estimate is within sampling error of the chosen model's test error."""
    chosen, (rows, test_rows) = chosen_row(kernel_grid), kernel_data.loc[0, ["rows", "test_rows"]]
    if not methods_were_repeated or chosen is None:
        return Evidence(False)
    estimate = kernel_reliability.error_mean[0]
    standard_error = math.sqrt(estimate * (1 - estimate) / rows)
    if not test_rows:
        return Evidence(False, standard_error=standard_error)
    noise = gap_noise(estimate, rows, chosen.test_error, test_rows)
    return compare(abs(estimate - chosen.test_error), "≤", noise, standard_error=standard_error)
