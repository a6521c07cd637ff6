import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.svm import SVC

from optreport.functions.calculus import Scaled
from optreport.functions.features import with_intercept
from optreport.functions.least_squares import LeastSquares, mean_squared_error
from optreport.functions.margin_losses import HingeLoss, LogisticLoss
from optreport.functions.norms import L1Norm, SquaredNorm, Zero
from optreport.solvers.closed_form import least_squares, ridge_path
from optreport.solvers.convergence import Spectrum
from optreport.solvers.fista import fista
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent, gradient_descent_grid
from optreport.solvers.lasso_coordinate_descent import lasso_path
from optreport.solvers.newton import newton
from optreport.solvers.proximal_gradient import proximal_gradient
from optreport.solvers.sgd import sgd, sgd_grid
from optreport.solvers.svm_lp import svm_lp, svm_lp_primal

TIGHT = Stopping(100_000, tolerance=1e-9)
both_proximal_solvers = pytest.mark.parametrize("solver", [proximal_gradient, fista])


@pytest.fixture(params=range(3))
def data(request):
    generator = np.random.default_rng(request.param)
    features = generator.normal(size=(80, 4)) * [1, 2, 0.5, 1]
    design, targets = with_intercept(features), 1 + features @ [1, -1, 0, 0] + 2 * generator.normal(size=80)
    design.flags.writeable = targets.flags.writeable = False  # no solver may touch its inputs
    return design, targets, np.sign(targets)


def start():
    point = np.zeros(5)
    point.flags.writeable = False
    return point


def test_least_squares_three_ways(data):
    design, targets, _ = data
    expected = LinearRegression(fit_intercept=False).fit(design, targets).coef_
    assert least_squares(design, targets) == pytest.approx(expected)
    fit = gradient_descent(mean_squared_error(design, targets), start(), TIGHT, learning_rate=0.1)
    assert (fit.status, fit.parameters) == ("converged", pytest.approx(expected, abs=1e-7))


def test_divergence_begins_at_the_stability_limit(data):
    loss = mean_squared_error(*data[:2])
    rates = Spectrum(loss).stability_limit * np.array([0.99, 1.01, 100])
    fits = gradient_descent_grid(loss, start(), 2000, learning_rates=rates)
    assert [fit.status for fit in fits] == ["completed", "diverged", "diverged"]
    assert gradient_descent(loss, start(), TIGHT, learning_rate=rates[2]).status == "diverged"


def test_a_spent_budget_is_not_convergence(data):
    fit = proximal_gradient(LeastSquares(*data[:2]), Zero(), start(), Stopping(3, 1e-9), record=range(4))
    assert (fit.status, fit.iterations, fit.history.steps.tolist()) == ("budget spent", 3, [0, 1, 2, 3])
    assert np.all(np.diff(fit.history.objective) < 0)


def test_predicted_steps_are_the_steps_taken(data):
    loss = LeastSquares(*data[:2])
    fit = proximal_gradient(loss, Zero(), start(), Stopping(10_000, 1e-6, check_every=1))
    assert Spectrum(loss).steps_to_gradient(1 / loss.lipschitz, 1e-6) == fit.iterations
    run = gradient_descent(loss, start(), Stopping(3000), learning_rate=1e-3, record=range(3000))
    assert Spectrum(loss).steps_to_excess(1e-3, 0.01) == np.argmax(
        run.history.objective <= fit.objective + 0.01
    )


def test_a_grid_of_rates_equals_single_runs(data):
    loss = LogisticLoss(data[0], data[2])
    for rate, fit in zip(
        (0.01, 1), gradient_descent_grid(loss, start(), 50, learning_rates=(0.01, 1)), strict=True
    ):
        assert fit.parameters == pytest.approx(
            gradient_descent(loss, start(), Stopping(50), learning_rate=rate).parameters
        )


def test_logistic_regression_against_scikit_learn(data):
    design, _, labels = data
    expected = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-12).fit(design, labels).coef_[0]
    loss = LogisticLoss(design, labels)
    assert gradient_descent(loss, start(), TIGHT, learning_rate=1).parameters == pytest.approx(
        expected, abs=1e-5
    )
    assert newton(loss, start(), Stopping(20, 1e-9, 1)).parameters == pytest.approx(expected, abs=1e-5)


def test_sgd_against_the_textbook_loop(data):
    design, _, labels = data
    batches = np.random.default_rng(0).integers(80, size=(40, 10))
    loss = LogisticLoss(design, labels)
    for size, fit in zip(
        (1, 10), sgd_grid(loss, start(), batches, learning_rates=0.5, batch_sizes=(1, 10)), strict=True
    ):
        theta = np.zeros(5)
        for rows in batches[:, :size]:
            theta -= (
                0.5 * design[rows].T @ (1 / (1 + np.exp(-design[rows] @ theta)) - (labels[rows] > 0)) / size
            )
        assert fit.parameters == pytest.approx(theta)
        assert sgd(
            loss, start(), Stopping(40), batches=batches[:, :size], learning_rate=0.5
        ).parameters == pytest.approx(theta)


def test_linear_programmes_against_scikit_learn_and_hinge_descent(data):
    design, _, labels = data
    loss = HingeLoss(design, labels)
    reference = SVC(kernel="linear", C=1000, tol=1e-6).fit(design[:, 1:], labels)  # almost unregularised
    best = loss(np.append(reference.intercept_, reference.coef_))
    for fit in (svm_lp(loss), svm_lp_primal(loss)):
        assert fit.objective == pytest.approx(best, rel=1e-3)
        assert fit.objective <= best and fit.residual < 1e-9
    assert gradient_descent(loss, start(), Stopping(30_000), learning_rate=0.02).objective == pytest.approx(
        best, rel=1e-3
    )


@pytest.mark.parametrize(
    ("rows", "positive_share", "noise"), [(3000, 0.5, 1), (3000, 0.02, 1), (3000, 0.5, 0), (12, 0.5, 0)]
)
def test_the_fast_programme_has_the_optimum_of_the_primal(rows, positive_share, noise):
    generator = np.random.default_rng(1)
    features = generator.normal(size=(rows, 3))
    score = features.sum(axis=1) + noise * generator.normal(size=rows)
    labels = np.where(score > np.quantile(score, 1 - positive_share), 1, -1)
    loss = HingeLoss(with_intercept(features[:, [0, 1, 2, 2]]), labels)  # with a collinear column
    assert svm_lp(loss).objective == pytest.approx(svm_lp_primal(loss).objective, abs=1e-8)


@both_proximal_solvers
def test_ridge_against_its_closed_form(data, solver):
    design, targets, _ = data
    expected = Ridge(alpha=6, fit_intercept=False).fit(design, targets).coef_
    assert solver(
        LeastSquares(design, targets), Scaled(SquaredNorm(), 3), start(), TIGHT
    ).parameters == pytest.approx(expected)
    assert least_squares(design, targets, penalty=3) == pytest.approx(expected)
    assert ridge_path(design.T @ design, design.T @ targets, [1, 6])[1] == pytest.approx(expected)


@both_proximal_solvers
def test_lasso_against_its_optimality_conditions(data, solver):
    design, targets, _ = data
    fit = solver(LeastSquares(design, targets), Scaled(L1Norm(), 30), start(), TIGHT)
    w, pull = fit.parameters, design.T @ (targets - design @ fit.parameters)
    assert 0 < np.count_nonzero(w) < 5 and fit.iterations < 1000
    assert pull[w != 0] == pytest.approx(30 * np.sign(w[w != 0]))
    assert np.all(np.abs(pull[w == 0]) <= 30)


def test_lasso_by_coordinate_descent_against_proximal_gradient_and_scikit_learn(data):
    design, targets, _ = data
    penalties = [30, 3, 0.1]
    for penalty, fit in zip(
        penalties, lasso_path(design.T @ design, design.T @ targets, penalties, TIGHT), strict=True
    ):
        reference = proximal_gradient(
            LeastSquares(design, targets), Scaled(L1Norm(), penalty), start(), TIGHT
        )
        assert (fit.status, fit.parameters) == ("converged", pytest.approx(reference.parameters, abs=1e-8))
        assert fit.objective + targets @ targets / 2 == pytest.approx(reference.objective)
        peer = Lasso(penalty / 80, fit_intercept=False, tol=1e-12).fit(design, targets)
        assert fit.parameters == pytest.approx(peer.coef_, abs=1e-7)


def test_fista_needs_far_fewer_steps_on_an_ill_conditioned_problem():
    loss = LeastSquares(np.diag([1, 0.1, 0.02]), np.ones(3))
    plain, fast = (solver(loss, Zero(), np.zeros(3), TIGHT) for solver in (proximal_gradient, fista))
    assert fast.parameters == pytest.approx([1, 10, 50]) and 20 * fast.iterations < plain.iterations
