"""Part II with the default settings: its numbers against independent truth, its figures and its text."""

import numpy as np
import pytest
from part_two_support import Built, line
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics.pairwise import rbf_kernel

from optreport.course.part_two import cross_validation, degrees, penalties, scaling, tuning
from optreport.course.part_two.kernel_sets import Sets


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("part_two"))


def powers(report, x=None, degree=10, prescale=True):
    points = report["polynomial_points"]
    x = points.x if x is None else x
    r = np.interp(x, [points.x.min(), points.x.max()], [-1, 1]) if prescale else x
    return np.vander(r, degree + 1, increasing=True)


def handed_out(report, name):
    return np.loadtxt(report.folder / "results" / "data" / f"svm_{name}.csv", delimiter=",", skiprows=1)


def test_the_text_says_what_the_tables_show(report):
    for phrase in (
        "The generated data below are not the assignment’s own",
        "default seeds were picked",
        "bias was planted",
        "At degree 10 the RMSE is 7.275: the model overfits",
        "has an RMSE of 1.538 to the true curve, against 7.275",
        "at best 1.188 with ridge (λ = 0.01) and 1.188 with the lasso (λ = 0.1)",
        "we picked the best λ with the true curve in hand",
        "At λ = 1 it keeps the powers 0, 1, 2, 4 and 9. At λ = 10 only the intercept is left",
        "five ridge weights change sign",
        "goes from 96 to 4.1 × 1010",
        "pre-scaling is necessary",
        "all three solvers reach the same objective",
        "At (λ, σ) = (0.1, 1) the model underfits",
        "We choose (λ, σ) = (0.0001, 0.5)",
        "on the edge of the grid, at the smallest λ",
        "The probe (λ, σ) = (0.1, 2) scores exactly as “always +1”",
        "It also scores 0.0% on set 2, but no better than 9.0%",
        "The audit finds set 2 leaked",
        "The audit finds set 4 skewed",
        "Set 4 nevertheless picks the setting with the lowest test error",
        "agree on average, but cross-validation is the more reliable",
        "that is 0.029, close to the 0.030 that we found",
        "This spread is over splits of one sample",
    ):
        assert phrase in report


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


def test_the_solver_in_the_text_finds_the_chosen_model(report):
    rows, test = handed_out(report, "train"), handed_out(report, "test")
    chosen = report["kernel_grid"].query("chosen == 1").iloc[0]
    x, y, width = rows[:, :-1], rows[:, -1], 1 / (2 * chosen.sigma**2)
    q = np.outer(y, y) * rbf_kernel(x, gamma=width) / chosen.penalty
    step, nu = 1 / np.linalg.norm(q, 2), np.zeros(len(y))
    for _ in range(report["kernel_solvers"].iterations[0]):
        nu = np.clip(nu - step * (q @ nu + 1), -1 / len(y), 0)
    primal = np.maximum(0, 1 + q @ nu).mean() + nu @ q @ nu / 2
    assert primal == pytest.approx(chosen.objective, rel=2e-6)
    assert primal + nu.sum() + nu @ q @ nu / 2 == pytest.approx(0, abs=1.01e-6 * primal)
    predicted = np.sign(rbf_kernel(test[:, :-1], x, gamma=width) @ (-nu * y / chosen.penalty))
    assert np.mean(predicted != test[:, -1]) == pytest.approx(chosen.test_error, abs=2e-4)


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

    lanes = report.drawn(penalties.weight_paths)[1].collections  # for each power: positive, negative
    for power, weight in enumerate(weights.loc[1, 1]):
        for lane, side in zip(lanes[2 * power : 2 * power + 2], (1, -1), strict=True):
            corners = np.vstack([[[0, 0]], *(path.vertices for path in lane.get_paths())])
            heights = corners[np.isclose(corners[:, 0], 1), 1] - power
            assert (side * heights > 0).any() == (side * weight > 0)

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
    assert [axes.get_title().partition(":")[0] for axes in drawn] == ["Underfits", "Chosen", "Overfits"]
    points = np.tile(np.median(rows[:, :-1], axis=0), (300, 1))
    points[:, :2] = np.random.default_rng(0).uniform(-0.95, 0.95, (300, 2))
    for axes, sigma, (_, coefficients) in zip(
        drawn, (1, 0.5, 0.25), report["kernel_coefficients"].items(), strict=True
    ):
        negative = rbf_kernel(points, rows[:, :-1], gamma=1 / (2 * sigma**2)) @ coefficients.to_numpy() < 0
        assert np.mean(axes.collections[0].get_paths()[0].contains_points(points[:, :2]) == negative) > 0.99


def test_the_histograms_count_every_estimate(report):
    estimates = report["kernel_estimates"]
    folds, holdout = report.drawn(cross_validation.estimate_histograms, holdout=100)
    assert sum(bar.get_height() for bar in folds.patches) == 100
    bars = {round(bar.get_center()[0], 4): bar.get_height() for bar in holdout.patches if bar.get_height()}
    assert bars == estimates.error[estimates.method == "holdout"].round(4).value_counts().to_dict()
