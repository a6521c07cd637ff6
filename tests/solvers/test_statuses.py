"""`converged` is true and a blow-up is `diverged`, at any sign, origin and scale."""

import pickle

import numpy as np
import pytest

from optreport.functions.calculus import Scaled
from optreport.functions.features import with_intercept
from optreport.functions.kernels import gaussian_kernel, linear_kernel
from optreport.functions.least_squares import LeastSquares
from optreport.functions.margin_losses import HingeLoss
from optreport.functions.norms import L1Norm, Zero
from optreport.functions.quadratic import Quadratic
from optreport.functions.svm_dual import SvmDual
from optreport.solvers.compiled_proximal import compiled_fista, compiled_proximal_gradient
from optreport.solvers.fista import fista
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent, gradient_descent_grid
from optreport.solvers.proximal_gradient import proximal_gradient
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent
from optreport.solvers.svm_lp import svm_lp, svm_lp_primal

PROXIMAL = [proximal_gradient, fista, compiled_proximal_gradient, compiled_fista]


@pytest.fixture(params=range(4))
def random(request):
    return np.random.default_rng(request.param)


def classes(random, rows=60):
    features = random.normal(size=(rows, 3))
    return features, np.sign(features @ [1, -2, 0.5] + 0.5 + random.normal(size=rows))


@pytest.mark.parametrize(("share", "sign"), [(0, 0), (0.5, -1), (3, 1)])
@pytest.mark.parametrize("stopping", [Stopping(200), Stopping(200, 1e-30), Stopping(5000, 1e-30)])
def test_a_blow_up_is_diverged_whatever_the_sign_of_the_start(random, share, sign, stopping):
    root, minimum = random.normal(size=(6, 3)), random.normal(size=3) * 10.0 ** random.integers(-6, 6)
    loss, start = Quadratic(root.T @ root, root.T @ root @ minimum), share * minimum
    assert np.sign(loss(start)) == sign
    for rate, blows_up in ((2.5 / loss.lipschitz, True), (1 / loss.lipschitz, False)):
        fits = [solver(loss, Zero(), start, stopping, step=rate) for solver in PROXIMAL]
        fits.append(gradient_descent(loss, start, stopping, learning_rate=rate))
        fits += gradient_descent_grid(loss, start, 200, learning_rates=[rate])
        assert [fit.status == "diverged" for fit in fits] == [blows_up] * 6


def test_rounding_at_a_perfect_fit_is_no_blow_up(random):
    design, w = random.normal(size=(9, 4)), random.normal(size=4)
    loss = LeastSquares(design, w @ design.T)
    assert loss(w) == 0
    assert [solver(loss, Zero(), w, Stopping(100)).status for solver in PROXIMAL] == ["completed"] * 4


@pytest.mark.parametrize("solver", PROXIMAL)
def test_a_step_too_short_to_move_the_point_is_not_convergence(solver):
    stopping = Stopping(50, 1e-6)
    assert solver(Quadratic(np.eye(2)), Zero(), [1, 1], stopping, step=1e-20).status == "budget spent"
    lopsided = LeastSquares(np.diag([1e9, 1]), [0, 2])
    assert solver(lopsided, Scaled(L1Norm(), 0.1), [0, 1], stopping).status == "budget spent"
    assert solver(Quadratic(np.eye(2), 1), Zero(), [0, 0], Stopping(50, 0)).status == "converged"


@pytest.mark.parametrize("solver", PROXIMAL)
def test_a_start_outside_the_box_is_not_taken_for_the_duals_solution(random, solver):
    features, labels = classes(random)
    kernel = gaussian_kernel(features, features, 1)
    dual, stopping = SvmDual(kernel, labels, 1), Stopping(5000, 1e-8)
    fit = solver(dual.smooth, dual.proximable, np.full(60, -0.1), stopping, residual=dual.relative_gap)
    best = SvmCoordinateDescent(kernel, labels).solve(1, stopping).objective
    assert (fit.status, -fit.objective) == ("converged", pytest.approx(best, rel=1e-7))


def test_coordinate_descent_converges_only_where_the_gap_is_closed(random):
    """After a solve with huge coefficients, the running scores are mostly rounding error."""
    features, labels = classes(random, 30)
    kernel = linear_kernel(features, features)
    solver = SvmCoordinateDescent(kernel, labels)
    solver.solve(1e-16, Stopping(2000, 1e-8))
    for penalty in (1, 0.01):
        fit = solver.solve(penalty, Stopping(2000, 1e-8))
        gap = SvmDual(kernel, labels, penalty).relative_gap(-penalty * labels * fit.parameters)
        assert fit.status == "converged" and gap < 1.1e-8


def test_a_solver_pickles_to_its_state_alone(random):
    features, labels = classes(random)
    solvers = [SvmCoordinateDescent(gaussian_kernel(features, features, 1), labels) for _ in range(2)]
    for solver in solvers:
        solver.solve(0.01, Stopping(1000, 1e-6))
    assert pickle.dumps(solvers[0]) == pickle.dumps(solvers[1])
    assert pickle.loads(pickle.dumps(solvers[0])).solve(0.01, Stopping(1000, 1e-6)).iterations == 0


@pytest.mark.parametrize("solver", [svm_lp, svm_lp_primal])
def test_the_programmes_optimum_does_not_depend_on_units_or_origin(random, solver):
    features, labels = classes(random)
    best = svm_lp_primal(HingeLoss(with_intercept(features), labels)).objective
    changes = [
        (1e-10, 0),
        (1e-200, 0),
        (1e18, 0),
        (10.0 ** random.integers(-30, 30, 3), 0),
        (1, 1e8),
        (1e-9, [0, 0.1, 0]),
    ]
    for unit, origin in changes:
        moved = features * unit + origin
        for columns in (moved, moved[:, [0, 1, 2, 2]], np.column_stack([moved, np.zeros(60)])):
            fit = solver(HingeLoss(with_intercept(columns), labels))
            assert (fit.status, fit.objective) == ("converged", pytest.approx(best, abs=1e-6))


@pytest.mark.parametrize("far", [1e6, 1e12])
def test_one_far_row_on_the_right_side_does_not_move_the_programmes_optimum(random, far):
    features, labels = classes(random)
    near = svm_lp_primal(HingeLoss(with_intercept(features), labels))
    design = with_intercept(np.vstack([features, [0, far, 0]]))
    fit = svm_lp(HingeLoss(design, np.append(labels, np.sign(near.parameters[2]))))
    assert (fit.status, 61 * fit.objective) == ("converged", pytest.approx(60 * near.objective))


@pytest.mark.parametrize("noise", [1e-17, 1e-12, 1e-9])
def test_a_column_that_is_mostly_rounding_noise_does_not_upset_the_programme(random, noise):
    features, labels = classes(random, 200)
    features[60:, 0] = 0
    best = svm_lp_primal(HingeLoss(with_intercept(features), labels)).objective
    features[60:, 0] = noise
    for solver in (svm_lp, svm_lp_primal):
        fit = solver(HingeLoss(with_intercept(features), labels))
        assert (fit.status, fit.objective) == ("converged", pytest.approx(best, abs=1e-6))
