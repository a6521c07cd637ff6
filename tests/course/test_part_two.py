"""Part II with the default settings: its numbers against independent truth, and its figures."""

import numpy as np
import pytest
from matplotlib.path import Path
from part_two_support import line
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics.pairwise import rbf_kernel

from optreport.course.part_two import cross_validation, degrees, penalties, scaling, tuning
from optreport.course.part_two.kernel_sets import Sets


def powers(report, x=None, degree=10, prescale=True):
    points = report["polynomial_points"]
    x = points.x if x is None else x
    r = np.interp(x, [points.x.min(), points.x.max()], [-1, 1]) if prescale else x
    return np.vander(r, degree + 1, increasing=True)


def handed_out(report, name):
    return np.loadtxt(report.folder / "results" / "data" / f"svm_{name}.csv", delimiter=",", skiprows=1)


def test_the_points_lie_on_the_curve_that_the_text_writes_out(report):
    for rows in (report["polynomial_points"], report["polynomial_truth"]):
        u = rows.x - 1
        bumps = 4 * np.exp(-25 * u**2) + 5 * np.exp(-25 * (u - 1.15) ** 2)
        y = u**4 / 2 + u**3 - 5 * u - 3 + np.sin(4 * u) - 1 / (u + 2.2) + bumps
        assert rows.y.tolist() == pytest.approx(y.tolist())


def test_each_degree_is_numpys_polynomial(report):
    points, truth = report["polynomial_points"], report["polynomial_truth"]
    for row in report["polynomial_degrees"].itertuples():
        fit = np.polynomial.Polynomial.fit(points.x, points.y, row.degree)
        assert row.objective == pytest.approx(np.sum((fit(points.x) - points.y) ** 2) / 2, abs=1e-9)
        assert row.true_rmse == pytest.approx(np.sqrt(np.mean((fit(truth.x) - truth.y) ** 2)))
        assert row.condition_number == pytest.approx(np.linalg.cond(powers(report, degree=row.degree)) ** 2)


def test_the_unfinished_run_is_where_the_recursion_puts_it(report):
    design, truth = powers(report), report["polynomial_truth"]
    left, singular, right = np.linalg.svd(design)
    reached = 1 - (1 - (singular / singular[0]) ** 2) ** 50_000
    w = right.T @ (reached / singular * (left.T @ report["polynomial_points"].y))
    expected = np.sqrt(np.mean((powers(report, truth.x) @ w - truth.y) ** 2))
    assert report["polynomial_last_steps"].true_rmse.iloc[-1] == pytest.approx(expected)


def test_the_weights_are_scikit_learns(report):
    design, y = powers(report), report["polynomial_points"].y
    for q, penalty, *w in report["polynomial_scaled_weights"].itertuples(index=False):
        lasso = Lasso(penalty / len(y), fit_intercept=False, tol=1e-12, max_iter=10**7)
        peer = (Ridge(2 * penalty, fit_intercept=False) if q == 2 else lasso).fit(design, y).coef_
        assert w == pytest.approx(peer, abs=1e-3 * np.abs(peer).max())
        assert np.flatnonzero(w).tolist() == np.flatnonzero(peer).tolist()


def test_the_condition_numbers_are_those_of_the_ridge_problem(report):
    designs = powers(report), powers(report, prescale=False)
    expected = [np.linalg.cond(design.T @ design + 0.2 * np.eye(11)) for design in designs]
    assert report["scaling_example"].condition_number.tolist() == pytest.approx(expected, rel=1e-4)


def test_the_estimates_are_summarised_with_deviations_over_n(report):
    estimates, summary = report["kernel_estimates"], report["kernel_reliability"]
    assert summary.method.tolist() == ["k-fold", "holdout"] and summary.permutations.tolist() == [100, 100]
    for row in summary.itertuples():
        errors = np.sort(estimates.error[estimates.method == row.method])
        found = [row.error_mean, row.error_std, row.error_trimmed_mean, row.lowest, row.highest]
        assert found == pytest.approx([errors.mean(), errors.std(), errors[:90].mean(), *errors[[0, -1]]])
    assert summary.error_std.tolist() == pytest.approx([0.007488, 0.029887], abs=1e-4)


def test_the_figures_on_degrees_plot_the_fits_unclipped(report):
    points, table = report["polynomial_points"], report["polynomial_degrees"]
    for axes in report.drawn(degrees.degree_fits):
        x, y = line(axes, "exact minimiser").T
        degree = int(axes.get_title().split()[1])
        assert y == pytest.approx(np.polynomial.Polynomial.fit(points.x, points.y, degree)(x), abs=1e-6)
        assert axes.get_ylim()[0] < y.min() and y.max() < axes.get_ylim()[1]
    errors, work = report.drawn(degrees.degree_costs)
    assert line(errors, "to the true curve").tolist() == table[["degree", "true_rmse"]].to_numpy().tolist()
    assert line(errors, "the same, unfinished runs")[-1] == pytest.approx([10, 1.538], abs=1e-3)
    assert line(work, "taken")[:, 1].tolist() == table.iterations[:5].tolist()


def test_the_figures_on_penalties_plot_the_solutions(report):
    weights = report["polynomial_scaled_weights"].set_index(["q", "penalty"])
    for q, axes in zip((2, 1), report.drawn(penalties.penalty_fits), strict=True):
        x, y = line(axes, "$λ$ = 0.1").T
        assert y == pytest.approx(powers(report, x) @ weights.loc[q, 0.1].to_numpy())

    lengths, counts = report.drawn(penalties.weight_paths)
    solution = weights.loc[1, 1].to_numpy()
    assert np.interp(1, *line(lengths, "lasso").T) == pytest.approx(np.linalg.norm(solution), rel=1e-4)
    assert np.interp(1, *line(counts, "lasso").T) == pytest.approx(np.count_nonzero(solution))

    residuals, _ = report.drawn(penalties.penalty_convergence)
    run = report["polynomial_scaled"].query("q == 1 and penalty == 0.1").iloc[0]
    assert line(residuals, "lasso, FISTA")[-1].tolist() == [run.fista_iterations, run.fista_residual]


def test_the_figure_on_scaling_tells_a_solution_from_an_unfinished_run(report):
    curves, residuals = report.drawn(scaling.unscaled_runs)
    x, y = line(curves, "raw: solution").T
    peer = Ridge(0.2, fit_intercept=False, solver="svd")
    peer.fit(powers(report, prescale=False), report["polynomial_points"].y)
    assert y == pytest.approx(peer.predict(powers(report, x, prescale=False)), abs=1e-6)
    assert np.abs(line(curves, "raw: unfinished run")[:, 1] - y).max() > 1
    assert line(residuals, "raw: proximal gradient")[-1] == pytest.approx([50_000, 293.75], rel=1e-4)


def test_the_boundaries_are_the_models_in_the_slice(report):
    rows = handed_out(report, "train")
    sets = Sets(training=rows, validation={}, test=rows[:0], levels=[], truth=None)
    drawn = report.drawn(
        tuning.kernel_boundaries,
        kernel_dataset=sets,
        smoothest_fit_underfits=True,
        closest_fit_overfits=True,
    )
    *drawn, _colour_bar = drawn
    assert [axes.get_title().partition("\n")[0] for axes in drawn] == ["Underfits", "Chosen", "Overfits"]
    points = np.tile(np.median(rows[:, :-1], axis=0), (300, 1))
    points[:, :2] = np.random.default_rng(0).uniform(-0.95, 0.95, (300, 2))
    for axes, sigma, (_, coefficients) in zip(
        drawn, (1, 0.5, 0.25), report["kernel_coefficients"].items(), strict=True
    ):
        negative = rbf_kernel(points, rows[:, :-1], gamma=1 / (2 * sigma**2)) @ coefficients.to_numpy() < 0
        bands = axes.collections[0].get_paths()[:3]  # those of the negative scores
        # A band's outlines nest, so a point is in it if an odd number of them hold the point.
        outlines = [Path(outline) for band in bands for outline in band.to_polygons()]
        shaded = sum(outline.contains_points(points[:, :2]) for outline in outlines) % 2 == 1
        assert np.mean(shaded == negative) > 0.99


def test_the_histograms_count_every_estimate(report):
    estimates = report["kernel_estimates"]
    folds, holdout = report.drawn(cross_validation.estimate_histograms, holdout=100)
    assert sum(bar.get_height() for bar in folds.patches) == 100
    bars = {round(bar.get_center()[0], 4): bar.get_height() for bar in holdout.patches if bar.get_height()}
    assert bars == estimates.error[estimates.method == "holdout"].round(4).value_counts().to_dict()
