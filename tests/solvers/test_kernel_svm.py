import numpy as np
import pytest
from sklearn.svm import SVC, LinearSVC

from optreport.functions.kernels import gaussian_kernel, linear_kernel
from optreport.functions.svm_dual import SvmDual
from optreport.solvers.fista import fista
from optreport.solvers.fit import Stopping
from optreport.solvers.proximal_gradient import proximal_gradient
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent
from optreport.solvers.svm_intercept import svm_path
from optreport.solvers.svm_newton import newton_step
from optreport.validation.splits import k_fold
from optreport.validation.svm_cross_validation import held_out_errors

STOPPING = Stopping(200_000, tolerance=1e-8)


@pytest.fixture(params=range(3))
def data(request):
    generator = np.random.default_rng(request.param)
    features = generator.uniform(-1, 1, (90, 3))
    features[1] = features[0]  # a singular kernel matrix
    return features, np.sign(
        features[:, 0] + np.sin(3 * features[:, 1]) + 0.4 * generator.normal(size=90) + 0.4
    )


def primal(kernel, labels, penalty, c, intercept=0):
    return np.maximum(0, 1 - labels * (kernel @ c + intercept)).mean() + penalty / 2 * c @ kernel @ c


@pytest.mark.parametrize(("penalty", "sigma"), [(0.1, 1), (0.01, 0.5), (0.001, 0.3)])
def test_all_solvers_close_the_duality_gap_at_the_same_objective(data, penalty, sigma):
    features, labels = data
    kernel = gaussian_kernel(features, features, sigma)
    dual = SvmDual(kernel, labels, penalty)
    fast = SvmCoordinateDescent(kernel, labels).solve(penalty, STOPPING)
    assert fast.status == "converged"
    assert fast.objective == pytest.approx(primal(kernel, labels, penalty, fast.parameters), rel=1e-10)
    for solver in (proximal_gradient, fista):
        fit = solver(dual.smooth, dual.proximable, np.zeros(90), STOPPING, residual=dual.relative_gap)
        nu = fit.parameters
        assert fit.status == "converged" and np.all((nu >= -1 / 90 - 1e-12) & (nu <= 1e-12))
        upper = primal(kernel, labels, penalty, dual.coefficients(nu))
        assert -1e-12 <= upper + fit.objective <= 1.01e-8 * upper
        assert fast.objective == pytest.approx(upper, rel=2e-8)


def test_a_linear_kernel_predicts_as_the_explicit_primal_does(data):
    features, labels = data
    new = np.random.default_rng(9).normal(size=(20, 3))
    dual = SvmDual(linear_kernel(features, features), labels, 0.05)
    nu = fista(dual.smooth, dual.proximable, np.zeros(90), STOPPING, residual=dual.relative_gap).parameters
    peer = LinearSVC(
        C=1 / (0.05 * 90), loss="hinge", fit_intercept=False, tol=1e-9, max_iter=10**6, random_state=0
    )
    w = peer.fit(features, labels).coef_[0]
    assert linear_kernel(new, features) @ dual.coefficients(nu) == pytest.approx(new @ w, abs=1e-3)


def test_held_out_rows_have_no_influence(data):
    features, labels = data
    kernel, folds = gaussian_kernel(features, features, 0.5), k_fold(np.arange(90), 4)
    errors, fits = held_out_errors(SvmCoordinateDescent(kernel, labels), labels, 0.001, folds, STOPPING)
    for fold, error, fit in zip(folds, errors, fits, strict=True):
        rest = np.setdiff1d(np.arange(90), fold)
        alone = SvmCoordinateDescent(kernel[np.ix_(rest, rest)], labels[rest]).solve(0.001, STOPPING)
        assert not fit.parameters[fold].any()
        assert fit.objective == pytest.approx(alone.objective, rel=2e-8)
        assert error == np.mean(np.sign(kernel[np.ix_(fold, rest)] @ alone.parameters) != labels[fold])


def test_a_small_budget_is_reported(data):
    fit = SvmCoordinateDescent(gaussian_kernel(data[0], data[0], 1), data[1]).solve(1e-4, Stopping(2, 1e-6))
    assert (fit.status, fit.iterations) == ("budget spent", 2) and fit.residual > 1e-6


@pytest.mark.parametrize("tolerance", [1e-4, 1e-7])
@pytest.mark.parametrize("sigma", [0.5, 4])
def test_the_intercept_is_that_of_scikit_learn(data, sigma, tolerance):
    features, labels = data
    kernel, penalties = gaussian_kernel(features, features, sigma), [0.1, 0.01, 1e-4]
    for penalty, fit in zip(
        penalties, svm_path(kernel, labels, penalties, Stopping(50_000, tolerance)), strict=True
    ):
        peer, c = SVC(kernel="precomputed", C=1 / (90 * penalty), tol=1e-9).fit(kernel, labels), np.zeros(90)
        c[peer.support_] = peer.dual_coef_[0]
        ours = primal(kernel, labels, penalty, fit.parameters[1:], fit.parameters[0])
        assert fit.status == "converged"
        assert ours <= primal(kernel, labels, penalty, c, peer.intercept_[0]) * (1 + 10 * tolerance)


@pytest.mark.parametrize("penalty", [1e-4, 3e-6])
def test_large_blocks_in_single_precision_reach_a_gap_that_only_double_precision_can_show(penalty):
    generator = np.random.default_rng(0)
    features = np.repeat(generator.normal(size=(150, 8)), 6, axis=0) + 0.02 * generator.normal(size=(900, 8))
    features[1] = features[0]
    kernel, labels = gaussian_kernel(features, features, 1), np.sign(generator.normal(size=900))
    fit = SvmCoordinateDescent(kernel, labels).solve(penalty, STOPPING)
    assert fit.status == "converged"
    assert SvmDual(kernel, labels, penalty).relative_gap(-penalty * labels * fit.parameters) < 1.1e-8


@pytest.mark.parametrize("seed", range(3))
def test_newtons_step_stays_in_the_box_and_finds_the_optimum_of_the_free_coefficients(seed):
    generator = np.random.default_rng(seed)
    features, labels = generator.normal(size=(60, 3)), np.sign(generator.normal(size=60))
    kernel, limit = gaussian_kernel(features, features, 0.7), 3 * labels
    c = limit / 2
    slack = labels - kernel @ c
    before = c @ (labels + slack)
    newton_step(kernel, c, slack, limit)
    free = (c != 0) & (c != limit)
    assert 0 < free.sum() < 60 and np.all((c / limit >= 0) & (c / limit <= 1))
    assert slack == pytest.approx(labels - kernel @ c) and c @ (labels + slack) > before
    assert slack[free] == pytest.approx(0, abs=1e-6)


def test_rows_that_nearly_repeat_with_other_labels_do_not_spend_the_budget():
    generator = np.random.default_rng(0)
    features = np.column_stack([generator.integers(2, size=(500, 5)), 0.1 * generator.normal(size=500)])
    labels = np.sign(features[:, 0] - 0.5 + 0.5 * generator.normal(size=500))
    fits = svm_path(
        gaussian_kernel(features, features, 0.5), labels, [1e-3, 1e-4, 1e-5], Stopping(20_000, 1e-4)
    )
    assert [fit.status for fit in fits] == ["converged"] * 3
