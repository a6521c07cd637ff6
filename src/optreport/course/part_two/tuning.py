"""The choice of the SVM's penalty and kernel width, between underfitting and overfitting."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from pandas import DataFrame

from optreport import Evidence, compare, figure, finding
from optreport.arrays import Array
from optreport.course.limits import error_noise
from optreport.course.part_two.kernel_fits import chosen_row, examples, scores
from optreport.course.part_two.kernel_sets import Sets
from optreport.plotting import BLUE, GREY, RED, dots, panels, short
from optreport.solvers.fit import Status


def _validation_rows(kernel_audit: DataFrame) -> int:
    return kernel_audit.rows[kernel_audit.chosen.idxmax()]


@finding
def training_error_is_lower(kernel_grid: DataFrame) -> Evidence:
    """At most settings the training error is below the validation error."""
    finished = kernel_grid[kernel_grid.status == Status.CONVERGED]
    lower = (finished.training_error < finished.validation_error).sum()
    return compare(lower, ">", len(finished) / 2, settings=len(finished))


@finding
def smoothest_fit_underfits(
    kernel_grid: DataFrame, kernel_data: DataFrame, kernel_audit: DataFrame
) -> Evidence:
    """The smoothest fit is clearly worse than the chosen one, on the training and on the validation set."""
    if not (fits := examples(kernel_grid)):
        return Evidence(False)
    smoothest, chosen = fits["smoothest"], fits["chosen"]
    sizes = {"training_error": kernel_data.rows[0], "validation_error": _validation_rows(kernel_audit)}
    worse = all(
        smoothest[error] - chosen[error] > error_noise((smoothest[error] + chosen[error]) / 2, rows, rows)
        for error, rows in sizes.items()
    )
    return Evidence(worse, **smoothest[["penalty", "sigma", *sizes]])


@finding
def wide_kernels_fit_worse(kernel_grid: DataFrame) -> Evidence:
    """At every penalty the widest kernel has a higher training error than the narrowest."""
    errors = kernel_grid.pivot(index="penalty", columns="sigma", values="training_error")
    return compare((errors.iloc[:, -1] - errors.iloc[:, 0]).min(skipna=False), ">", 0)


@finding
def closest_fit_overfits(kernel_grid: DataFrame, kernel_data: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """The fit closest to the training set validates worse than it trains, beyond sampling error."""
    if not (fits := examples(kernel_grid)):
        return Evidence(False)
    closest, sizes = fits["closest"], (kernel_data.rows[0], _validation_rows(kernel_audit))
    errors = closest.training_error, closest.validation_error
    noise = error_noise(float(np.average(errors, weights=sizes)), *sizes)
    described = closest[["penalty", "sigma", "training_error", "validation_error", "chosen"]]
    return compare(errors[1] - errors[0], ">", noise, **described)


@finding
def closest_fit_tests_worse(kernel_grid: DataFrame, kernel_data: DataFrame) -> Evidence:
    """On the test set, the fit closest to the training set is clearly worse than the chosen one."""
    fits, rows = examples(kernel_grid), kernel_data.test_rows[0]
    if not (fits and rows):
        return Evidence(False)
    closest, chosen = fits["closest"].test_error, fits["chosen"].test_error
    noise = error_noise((closest + chosen) / 2, rows, rows)
    return compare(closest - chosen, ">", noise, closest=closest, chosen=chosen)


@finding
def other_settings_are_as_good(kernel_grid: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """Other settings validate within sampling error of the chosen one."""
    lowest = kernel_grid.validation_error.min()
    near = kernel_grid.validation_error <= lowest + error_noise(lowest, _validation_rows(kernel_audit))
    return compare((near & (kernel_grid.chosen == 0)).sum(), ">", 0)


@finding
def choice_is_on_the_edge(kernel_grid: DataFrame) -> Evidence:
    """The chosen penalty or width is the smallest or the largest of several tried."""
    chosen, edges = chosen_row(kernel_grid), {}
    for key in ("penalty", "sigma"):
        ends = {kernel_grid[key].min(): "smallest", kernel_grid[key].max(): "largest"}
        if chosen is not None and len(ends) == 2 and chosen[key] in ends:
            edges[key] = ends[chosen[key]]
    return Evidence(bool(edges), edges=edges)


@finding
def winning_error_is_hopeful(kernel_grid: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """The lowest of several errors on a cleared set is below the same model's test error."""
    chosen, cleared = chosen_row(kernel_grid), (kernel_audit.verdict == "cleared").any()
    if (
        chosen is None
        or "test_error" not in chosen
        or not cleared
        or kernel_grid.validation_error.count() < 2
    ):
        return Evidence(False)
    return compare(chosen.validation_error, "<", chosen.test_error)


CLASSES = {-1: (RED, "#fae3d1"), 1: (BLUE, "#d6e8f3")}  # the colours of a class's rows and of its region
SLICE_POINTS, MOST_DOTS = 70, 300
NEAR_SLICE = 0.15  # of the rows are drawn, where features are held fixed


def _slice(axes: Axes, sets: Sets, sigma: float, coefficients: Array) -> None:
    """The plane of the first two features, through the medians of the others. One feature fills a strip."""
    training = sets["training"]
    features, centre = training[:, :-1], np.median(training[:, :-1], axis=0)
    plane = np.column_stack([features, np.zeros(len(features))])[:, :2]
    low, high = plane.min(axis=0), plane.max(axis=0)
    margin = np.where(high > low, 0.03 * (high - low), 1)
    mesh = np.meshgrid(*np.linspace(low - margin, high + margin, SLICE_POINTS).T)
    points = np.tile(centre, (SLICE_POINTS**2, 1))
    points[:, :2] = np.reshape(mesh, (2, -1)).T[:, : len(centre)]

    score = scores(points, training, sigma, coefficients).reshape(SLICE_POINTS, -1)
    axes.contourf(*mesh, score, [-np.inf, 0, np.inf], colors=[region for _, region in CLASSES.values()])
    if sets["truth"] and np.ptp(np.sign(vote := sets["truth"].vote(points))):
        axes.contour(*mesh, vote.reshape(SLICE_POINTS, -1), [0], colors=GREY, linewidths=0.8, linestyles="--")
    distances = np.linalg.norm((features - centre)[:, 2:], axis=1)
    near = np.flatnonzero(distances <= np.quantile(distances, NEAR_SLICE))
    near = near[:: -(-len(near) // MOST_DOTS)]
    for label, (colour, _) in CLASSES.items():
        dots(axes, *plane[near[training[near, -1] == label]].T, color=colour)
    axes.set(xlabel="first feature", xlim=(mesh[0].min(), mesh[0].max()), ylim=(mesh[1].min(), mesh[1].max()))


@figure
def kernel_boundaries(
    kernel_dataset: Sets,
    kernel_grid: DataFrame,
    kernel_coefficients: DataFrame,
    smoothest_fit_underfits: Evidence,
    closest_fit_overfits: Evidence,
) -> Figure:
    titles = {
        "smoothest": "Underfits" if smoothest_fit_underfits else "Smoothest",
        "chosen": "Chosen",
        "closest": "Overfits" if closest_fit_overfits else "Closest fit",
    }
    shown = examples(kernel_grid)
    if shown and shown["closest"].name == shown["smoothest"].name:
        del shown["closest"]
    shown = {role: row for role, row in shown.items() if role == "chosen" or not row.chosen}
    drawing, grid = panels(max(1, len(shown)), height=2.5, sharey=True)
    for axes, (role, row) in zip(grid, shown.items(), strict=False):
        _slice(axes, kernel_dataset, row.sigma, kernel_coefficients[role].to_numpy())
        axes.set_title(f"{titles[role]}: $λ$ = {short(row.penalty)}, $σ$ = {short(row.sigma)}")
    if kernel_dataset["training"].shape[1] > 2:
        grid[0].set_ylabel("second feature")
    else:
        grid[0].set_yticks([])
    keys = [
        Patch(fc=region, ec=colour, label=f"class {label:+}".replace("-", "−"))
        for label, (colour, region) in CLASSES.items()
    ]
    truth = Line2D([], [], color=GREY, lw=0.8, ls="--", label="true boundary")
    drawing.legend(
        handles=[*keys, truth] if kernel_dataset["truth"] else keys, loc="outside lower center", ncols=3
    )
    return drawing
