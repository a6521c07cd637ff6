import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize, minimize_scalar
from sklearn.metrics import pairwise
from sklearn.preprocessing import PolynomialFeatures as ReferenceFeatures

from optreport.functions.calculus import Conjugate, Scaled, SparingIntercept
from optreport.functions.features import PolynomialFeatures, monomials
from optreport.functions.hinge import Hinge
from optreport.functions.kernels import gaussian_kernel, linear_kernel, polynomial_kernel
from optreport.functions.least_squares import LeastSquares, mean_squared_error
from optreport.functions.margin_losses import HingeLoss, LogisticLoss
from optreport.functions.norms import L1Norm, SquaredNorm, Zero
from optreport.functions.quadratic import Quadratic

RANDOM = np.random.default_rng(0)
DESIGN, TARGETS = RANDOM.normal(size=(20, 3)), RANDOM.normal(size=20)
LABELS = np.sign(TARGETS)
SMOOTH = {
    "least squares": LeastSquares(DESIGN, TARGETS),
    "mse": mean_squared_error(DESIGN, TARGETS),
    "quadratic": Quadratic(DESIGN.T @ DESIGN, TARGETS[:3]),
    "squared norm": SquaredNorm(),
    "scaled": Scaled(SquaredNorm(), 0.3),
    "logistic": LogisticLoss(DESIGN, LABELS),
}
CONJUGABLE = {
    "l1": L1Norm(),
    "squared": SquaredNorm(),
    "hinge": Hinge(),
    "scaled l1": Scaled(L1Norm(), 0.4),
    "scaled hinge": Scaled(Hinge(), 3),
}
SEPARABLE = CONJUGABLE | {"zero": Zero(), "sparing": SparingIntercept(L1Norm())}
SEPARABLE |= {f"conjugate {name}": Conjugate(function) for name, function in CONJUGABLE.items()}


def each(functions):
    return pytest.mark.parametrize("function", functions.values(), ids=functions)


def points(count=5):
    generator = np.random.default_rng(1)
    return [(2 * generator.normal(size=3), generator.uniform(0.1, 3)) for _ in range(count)]


@each(SMOOTH | {"hinge": HingeLoss(DESIGN, LABELS)})
def test_gradient_against_finite_differences(function):
    for x, _ in points():
        assert function.gradient(x) == pytest.approx(approx_fprime(x, function, 1e-7), abs=1e-4)


@each(SMOOTH)
def test_lipschitz_constant_is_the_largest_curvature(function):
    hessian = approx_fprime(np.zeros(3), function.gradient, 1e-6)
    assert function.lipschitz == pytest.approx(np.linalg.norm(hessian, 2), rel=1e-5)


@each(SEPARABLE)
def test_prox_against_a_search_along_each_axis(function):
    candidates = np.linspace(-6, 6, 1201)
    for x, step in points(2):
        prox = function.prox(x, step)
        for axis in range(3):
            trials = [np.where(np.arange(3) == axis, value, prox) for value in candidates]
            best = min(trials, key=lambda u: function(u) + np.sum((u - x) ** 2) / (2 * step))
            assert best[axis] == pytest.approx(prox[axis], abs=0.011)


@each({name: SMOOTH[name] for name in ("least squares", "mse", "quadratic")})
def test_prox_of_quadratics_against_a_general_minimiser(function):
    for x, step in points():
        found = minimize(lambda u, x, step: function(u) + np.sum((u - x) ** 2) / (2 * step), x, (x, step)).x
        assert function.prox(x, step) == pytest.approx(found, abs=1e-5)


@each(CONJUGABLE)
def test_moreau_identity_splits_a_point_into_a_conjugate_pair(function):
    for x, step in points():
        primal, dual = function.prox(x, step), Conjugate(function).prox(x / step, 1 / step)
        assert primal + step * dual == pytest.approx(x)
        # Fenchel–Young holds with equality only for a true pair, which checks the conjugate's value too.
        assert function(primal) + Conjugate(function)(dual) == pytest.approx(primal @ dual, abs=1e-10)


def test_conjugate_prox_of_the_hinge_is_a_shift_into_the_box():
    for x, step in points():
        assert Conjugate(Hinge()).prox(x, step) == pytest.approx(np.clip(x - step, -1 / 3, 0))
    assert Hinge().conjugate(np.array([0.1, 0, 0])) == np.inf
    supremum = -minimize_scalar(
        lambda z: Hinge()(np.array([z])) + 0.4 * z, bounds=(-9, 9), options={"xatol": 1e-9}
    ).fun
    assert Hinge().conjugate(np.array([-0.4])) == pytest.approx(supremum)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("logit", [40.0, 800.0, 1e300])
def test_logistic_loss_is_stable_for_any_logit(logit):
    loss = LogisticLoss(np.ones((1, 1)), np.ones(1))
    assert loss(np.array([-logit])) == pytest.approx(logit)
    assert loss(np.array([logit])) == pytest.approx(np.exp(-logit), rel=1e-9, abs=0)
    assert loss.gradient(np.array([-logit])) == pytest.approx([-1])
    assert loss.gradient(np.array([logit])) == pytest.approx([0])


def test_labels_of_zero_and_one_are_refused():
    with pytest.raises(ValueError, match="labels"):
        LogisticLoss(DESIGN, TARGETS > 0)


def test_kernels_against_scikit_learn():
    a, b = DESIGN[:7], DESIGN[7:]
    assert gaussian_kernel(a + 1e6, b + 1e6, 0.5) == pytest.approx(
        pairwise.rbf_kernel(a, b, gamma=2), abs=1e-8
    )
    assert polynomial_kernel(a, b, 3, 2) == pytest.approx(
        pairwise.polynomial_kernel(a, b, 3, gamma=1, coef0=2)
    )
    assert linear_kernel(a, b) == pytest.approx(pairwise.linear_kernel(a, b))


def test_feature_maps():
    assert monomials(DESIGN, 3) == pytest.approx(
        ReferenceFeatures(3, include_bias=False).fit_transform(DESIGN)
    )
    x = np.array([2.0, 5, 6])
    assert PolynomialFeatures.prescaled(2, x)(x).tolist() == [[1, -1, 1], [1, 0.5, 0.25], [1, 1, 1]]
