"""The choice of the SVM's penalty and kernel width, between underfitting and overfitting."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from pandas import DataFrame, Series

from optreport import Evidence, compare, figure, finding
from optreport.arrays import Array
from optreport.course.limits import STANDARD_ERRORS, error_noise, gap_noise
from optreport.course.part_two.kernel_fits import examples, scores
from optreport.course.part_two.kernel_sets import Sets
from optreport.course.summaries import chosen_row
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
        smoothest[error] - chosen[error] > gap_noise(smoothest[error], rows, chosen[error], rows)
        for error, rows in sizes.items()
    )
    return Evidence(worse, **smoothest[["penalty", "sigma", *sizes]])


@finding
def wide_kernels_fit_worse(kernel_grid: DataFrame) -> Evidence:
    """At every penalty the widest kernel has a higher training error than the narrowest."""
    errors = kernel_grid.pivot(index="penalty", columns="sigma", values="training_error")
    return compare((errors.iloc[:, -1] - errors.iloc[:, 0]).min(skipna=False), ">", 0)


def _new_rows(kernel_data: DataFrame, kernel_audit: DataFrame) -> tuple[str, int]:
    """The column with the best measure of the error on new rows, and the number of rows behind it."""
    test_rows = kernel_data.test_rows[0]
    return ("test_error", test_rows) if test_rows else ("validation_error", _validation_rows(kernel_audit))


def _best_smoother(fits: DataFrame, closest: Series, error: str) -> Series:
    """Among `fits` with no smaller penalty or width, the one with the lowest error. It may be `closest`."""
    smoother = fits[(fits.penalty >= closest.penalty) & (fits.sigma >= closest.sigma)]
    return smoother.loc[smoother[error].idxmin()]


def _clearly_below(better: float, worse: float, rows: int) -> bool:
    return worse - better > gap_noise(better, rows, worse, rows)


@finding
def closest_fit_overfits(kernel_grid: DataFrame, kernel_data: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """A smoother model does clearly better on new rows than the fit that is closest to the training rows."""
    if not (fits := examples(kernel_grid)):
        return Evidence(False)
    (error, rows), closest = _new_rows(kernel_data, kernel_audit), fits["closest"]
    rival = _best_smoother(kernel_grid, closest, error)
    described = ["penalty", "sigma", "training_error", "validation_error", "chosen"]
    return Evidence(
        _clearly_below(rival[error], closest[error], rows),
        closest=closest[described].to_dict() | {"new_error": closest[error]},
        rival=rival[described].to_dict() | {"new_error": rival[error]},
    )


@finding
def width_causes_the_overfitting(
    kernel_grid: DataFrame, kernel_data: DataFrame, kernel_audit: DataFrame
) -> Evidence:
    """A wider kernel alone clearly lowers the closest fit's error on new rows; more penalty does not."""
    if not (fits := examples(kernel_grid)):
        return Evidence(False)
    (error, rows), closest = _new_rows(kernel_data, kernel_audit), fits["closest"]
    same_width = kernel_grid[kernel_grid.sigma == closest.sigma]
    wider = _best_smoother(kernel_grid[kernel_grid.penalty == closest.penalty], closest, error)
    stronger = _best_smoother(same_width, closest, error)
    penalty_fails = same_width[error].count() > 1 and not _clearly_below(
        stronger[error], closest[error], rows
    )
    return Evidence(
        penalty_fails and _clearly_below(wider[error], closest[error], rows),
        best_by_penalty=stronger[error],
        best_by_width=wider[error],
        sigma=wider.sigma,
    )


@finding
def validation_shows_the_overfitting(closest_fit_overfits: Evidence, kernel_audit: DataFrame) -> Evidence:
    """The validation set alone shows the smoother model to be clearly better than the closest fit."""
    if not closest_fit_overfits:
        return Evidence(False)
    rival, closest = closest_fit_overfits.rival, closest_fit_overfits.closest
    rows = _validation_rows(kernel_audit)
    return Evidence(_clearly_below(rival["validation_error"], closest["validation_error"], rows))


@finding
def other_settings_are_as_good(kernel_grid: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """Other settings validate within sampling error of the chosen one."""
    lowest = kernel_grid.validation_error.min()
    near = kernel_grid.validation_error <= lowest + error_noise(lowest, _validation_rows(kernel_audit))
    return compare((near & (kernel_grid.chosen == 0)).sum(), ">", 0)


@finding
def choice_is_on_the_edge(kernel_grid: DataFrame) -> Evidence:
    """The chosen penalty or width is the smallest or the largest of several tried."""
    chosen = chosen_row(kernel_grid)
    if chosen is None:
        return Evidence(False)
    edges = [
        {"key": key, "largest": bool(chosen[key] == kernel_grid[key].max())}
        for key in ("penalty", "sigma")
        if kernel_grid[key].nunique() > 1 and chosen[key] in (kernel_grid[key].min(), kernel_grid[key].max())
    ]
    return Evidence(bool(edges), edges=edges)


def _gaps(kernel_grid: DataFrame, kernel_audit: DataFrame) -> tuple[float, float]:
    """Test error less validation error: the winner's, and the mean of the others'.

    Both are NaN if the winner's gap is under one standard error, which leaves nothing to explain.
    """
    chosen = chosen_row(kernel_grid)
    if chosen is None or "test_error" not in kernel_grid:
        return math.nan, math.nan
    gaps = kernel_grid.test_error - kernel_grid.validation_error
    standard_error = error_noise(chosen.test_error, _validation_rows(kernel_audit)) / STANDARD_ERRORS
    if abs(gaps[chosen.name]) <= standard_error:
        return math.nan, math.nan
    return gaps[chosen.name], gaps.drop(chosen.name).mean()


@finding
def validation_set_explains_the_gap(kernel_grid: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """Most of the winner's gap between test and validation error is shared by the settings that lost."""
    winner, losers = _gaps(kernel_grid, kernel_audit)
    return compare(losers / winner, ">", 0.5, winner=winner, losers=losers)


@finding
def winning_error_is_hopeful(kernel_grid: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """The winner validates better than it tests, by at least twice as much as the settings that lost."""
    winner, losers = _gaps(kernel_grid, kernel_audit)
    return Evidence(winner > 0 and losers <= winner / 2, winner=winner, losers=losers)


@finding
def winning_error_is_within_sampling(kernel_grid: DataFrame, kernel_audit: DataFrame) -> Evidence:
    """The chosen model's validation error is within sampling error of its test error."""
    chosen = chosen_row(kernel_grid)
    if chosen is None or "test_error" not in kernel_grid:
        return Evidence(False)
    noise = error_noise(chosen.test_error, _validation_rows(kernel_audit))
    return compare(abs(chosen.test_error - chosen.validation_error), "≤", noise)


CLASSES = {-1: RED, 1: BLUE}
SCORE_LEVELS = (-1, -0.5, 0, 0.5, 1)
SCORE_COLOURS = ("#f0b48a", "#f8d5bb", "#fef3ea", "#edf5fa", "#c6dfee", "#97c4e0")
SLICE_POINTS, MOST_DOTS = 70, 300
NEAR_SLICE = 0.15  # where features are held fixed, this share of the rows is drawn: those nearest the slice


def _slice(axes: Axes, sets: Sets, sigma: float, coefficients: Array) -> ContourSet:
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
    shading = axes.contourf(*mesh, score, SCORE_LEVELS, colors=SCORE_COLOURS, extend="both")
    if score.min() < 0 < score.max():
        axes.contour(*mesh, score, [0], colors="black", linewidths=1)
    if sets["truth"] and np.ptp(np.sign(vote := sets["truth"].vote(points))):
        axes.contour(*mesh, vote.reshape(SLICE_POINTS, -1), [0], colors=GREY, linewidths=0.8, linestyles="--")
    distances = np.linalg.norm((features - centre)[:, 2:], axis=1)
    near = np.flatnonzero(distances <= np.quantile(distances, NEAR_SLICE))
    near = near[:: math.ceil(len(near) / MOST_DOTS)]
    for label, colour in CLASSES.items():
        dots(axes, *plane[near[training[near, -1] == label]].T, color=colour)
    axes.set(xlabel="first feature", xlim=(mesh[0].min(), mesh[0].max()), ylim=(mesh[1].min(), mesh[1].max()))
    return shading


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
        shading = _slice(axes, kernel_dataset, row.sigma, kernel_coefficients[role].to_numpy())
        axes.set_title(f"{titles[role]}\n$λ$ = {short(row.penalty)}, $σ$ = {short(row.sigma)}")
    if kernel_dataset["training"].shape[1] > 2:
        grid[0].set_ylabel("second feature")
    else:
        grid[0].set_yticks([])
    if shown:
        drawing.colorbar(shading, ax=grid, label="score", aspect=14, pad=0.02)
    keys = [
        Line2D([], [], color=RED, marker="o", ls="", label="class −1"),
        Line2D([], [], color=BLUE, marker="o", ls="", label="class +1"),
        Line2D([], [], color="black", lw=1, label="model’s boundary"),
    ]
    if kernel_dataset["truth"]:
        keys.append(Line2D([], [], color=GREY, lw=0.8, ls="--", label="true boundary"))
    drawing.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return drawing
