"""Every public call, with its arguments in other types and with each of them spoilt in turn."""

import numpy as np
import pandas as pd
import pytest

from optreport.functions.calculus import Conjugate, Scaled, SparingIntercept
from optreport.functions.features import PolynomialFeatures, monomials, with_intercept
from optreport.functions.hinge import Hinge
from optreport.functions.kernels import gaussian_kernel, linear_kernel, polynomial_kernel
from optreport.functions.least_squares import LeastSquares, mean_squared_error
from optreport.functions.margin_losses import HingeLoss, LogisticLoss
from optreport.functions.norms import L1Norm, SquaredNorm, Zero
from optreport.functions.quadratic import Quadratic
from optreport.functions.svm_dual import SvmDual
from optreport.solvers.closed_form import least_squares, ridge_path
from optreport.solvers.compiled_proximal import compiled_fista
from optreport.solvers.fista import fista
from optreport.solvers.fit import Stopping
from optreport.solvers.gradient_descent import gradient_descent, gradient_descent_grid
from optreport.solvers.lasso_coordinate_descent import lasso_path
from optreport.solvers.newton import newton
from optreport.solvers.proximal_gradient import proximal_gradient
from optreport.solvers.sgd import sgd, sgd_grid
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent
from optreport.solvers.svm_intercept import svm_path
from optreport.solvers.svm_lp import svm_lp

STOP, ROWS = Stopping(30), 12
BATCHES = np.arange(ROWS).reshape(4, 3)


def sample(seed, top):
    """Whole numbers below `top`, as floats. Products of those near 200 overflow a byte."""
    random = np.random.default_rng(seed)
    design = random.integers(top, size=(ROWS, 3)).astype(float)
    design[:2, 0] = 0, 1
    arrays = {"design": design, "a": design, "b": design[:5], "features": design, "x": design[:3, 0]}
    arrays |= {"targets": random.integers(top, size=ROWS) * 1.0, "labels": np.resize([1.0, -1], ROWS)}
    arrays |= dict.fromkeys(["start", "linear", "correlations"], design[2])
    return arrays | {"kernel": np.eye(ROWS), "hessian": np.ones((3, 3)), "gram": np.eye(3)}


GOOD = sample(0, 2)
NUMBERS = ["penalty", "sigma", "factor", "weight", "step", "learning_rate", "degree"]
GOOD |= dict.fromkeys(NUMBERS, 2.0) | {"stopping": STOP, "batches": BATCHES, "record": [1]}
SQUARES, LOGISTIC = (
    LeastSquares(GOOD["design"], GOOD["targets"]),
    LogisticLoss(GOOD["design"], GOOD["labels"]),
)


def proximal(solver):
    return lambda start, stopping, step, record: (
        solver(SQUARES, L1Norm(), start, stopping, step=step, record=record).parameters
    )


CALLS = {
    "LeastSquares": lambda design, targets, weight: LeastSquares(design, targets, weight).gradient(
        np.ones(3)
    ),
    "mean_squared_error": lambda design, targets: mean_squared_error(design, targets)(np.ones(3)),
    "Quadratic": lambda hessian, linear: Quadratic(hessian, linear).prox(np.ones(3), 0.5),
    "LogisticLoss": lambda design, labels: LogisticLoss(design, labels).gradient(np.full(3, 0.01)),
    "HingeLoss": lambda design, labels: svm_lp(HingeLoss(design, labels)).objective,
    "SvmDual": lambda kernel, labels, penalty: SvmDual(kernel, labels, penalty).smooth.hessian,
    "Scaled": lambda factor: Scaled(L1Norm(), factor)([1, -2]),
    "gaussian_kernel": lambda a, b, sigma: gaussian_kernel(a, b, sigma),
    "polynomial_kernel": lambda a, b, degree: polynomial_kernel(a, b, degree),
    "linear_kernel": lambda a, b: linear_kernel(a, b),
    "PolynomialFeatures": lambda degree, x: PolynomialFeatures(degree)(x),
    "prescaled": lambda degree, x: PolynomialFeatures.prescaled(degree, x)([0.5]),
    "monomials": lambda features, degree: monomials(features, degree),
    "with_intercept": lambda features: with_intercept(monomials(features, 1)),
    "least_squares": lambda design: least_squares(design, np.arange(ROWS), 0.5),
    "ridge_path": lambda gram, correlations: ridge_path(gram, correlations, [1, 0]),
    "lasso_path": lambda gram, correlations, stopping: (
        lasso_path(gram, correlations, [0.5], stopping)[0].parameters
    ),
    "gradient_descent": lambda start, stopping, learning_rate, record: (
        gradient_descent(LOGISTIC, start, stopping, learning_rate=learning_rate, record=record).parameters
    ),
    "gradient_descent_grid": lambda start, record: (
        gradient_descent_grid(LOGISTIC, start, 5, learning_rates=[1], record=record)[0].parameters
    ),
    "sgd": lambda start, stopping, batches, learning_rate: (
        sgd(LOGISTIC, start, stopping, batches=batches, learning_rate=learning_rate).parameters
    ),
    "sgd_grid": lambda start, batches: (
        sgd_grid(LOGISTIC, start, batches, learning_rates=1, batch_sizes=2)[0].parameters
    ),
    "newton": lambda start, stopping: newton(LOGISTIC, start, stopping).objective,
    "proximal_gradient": proximal(proximal_gradient),
    "fista": proximal(fista),
    "compiled_fista": proximal(compiled_fista),
    "SvmCoordinateDescent": lambda kernel, labels, penalty, stopping: (
        SvmCoordinateDescent(kernel, labels).solve(penalty, stopping).parameters
    ),
    "svm_path": lambda kernel, labels: svm_path(kernel, labels, [1], Stopping(99, 1e-6))[0].parameters,
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def parameters(call):
    return call.__code__.co_varnames[: call.__code__.co_argcount]


def forms(value):
    """The same numbers as a user might hold them."""
    yield value.tolist()
    yield (pd.Series if value.ndim == 1 else pd.DataFrame)(value.astype(int))
    for dtype in (bool, np.uint8, np.int8, np.int32, np.float16, np.float32, object):
        if np.array_equal(converted := value.astype(int).astype(dtype), value):
            yield converted


@each_call
@pytest.mark.parametrize(("seed", "top"), [(1, 2), (2, 120), (3, 250)])
def test_lists_booleans_and_integers_give_the_float_answer(call, seed, top):
    arguments = {name: (GOOD | sample(seed, top))[name] for name in parameters(call)}
    expected = call(**arguments)
    for name, value in arguments.items():
        others = [2, np.uint8(2), np.float32(2)] if name in NUMBERS else []
        for form in forms(value) if isinstance(value, np.ndarray) and name != "batches" else others:
            np.testing.assert_allclose(
                call(**arguments | {name: form}), expected, rtol=1e-12, atol=1e-12, err_msg=name
            )


def spoilt(name, value):
    yield from ("two", 1j, {"a": 1})
    if name != "step" and name != "linear":  # these have defaults
        yield None
    if name in NUMBERS:
        yield from (-1, np.nan, np.inf, [1, 2], 1.5 if name == "degree" else 0)
    elif name == "batches":
        yield from (value + ROWS, value / 2, value > 1, value[0], value[:, :0])
    elif isinstance(value, np.ndarray):
        yield from (value[..., None], value.astype(str), [[1, 2], [3]])
        for entry in (np.nan, np.inf):
            yield np.where(np.arange(value.size).reshape(value.shape) == 1, entry, value)
        if name in ("targets", "labels", "start", "linear", "correlations", "kernel", "hessian", "gram"):
            yield from (value[:1], value[:0])
        if name in ("kernel", "hessian", "gram"):
            yield from (-value, value + np.triu(np.ones_like(value), 1))
        if name == "labels":
            yield from (value > 0, 2 * value)
    else:
        yield 1000  # in place of a Stopping, or of the steps to record


@each_call
def test_a_bad_argument_is_named(call):
    arguments = {name: GOOD[name] for name in parameters(call)}
    for name, value in arguments.items():
        for bad in spoilt(name, value):
            with pytest.raises(ValueError, match=rf"^{name} must"):
                call(**arguments | {name: bad})


FUNCTIONS = [L1Norm(), SquaredNorm(), Zero(), Hinge(), Scaled(SquaredNorm(), 2), Conjugate(SquaredNorm())]
FUNCTIONS += [
    SparingIntercept(L1Norm()),
    SQUARES,
    Quadratic(np.eye(3), 1),
    LOGISTIC,
    HingeLoss(np.eye(3), [1, 1, -1]),
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: type(function).__name__)
def test_methods_convert_their_points_and_check_their_steps(function):
    methods = [function] + [
        getattr(function, name) for name in ("gradient", "conjugate") if hasattr(function, name)
    ]
    if hasattr(function, "prox"):
        methods.append(lambda x: function.prox(x, 1))
        for step in (0, -1, np.nan):
            with pytest.raises(ValueError, match=r"^step must"):
                function.prox(np.ones(3), step)
    for x in np.array([[1.0, 0, 1], [200, 3, 0], [-128, 100, 2]]):
        for method in methods:
            for form in forms(x):
                np.testing.assert_allclose(method(form), method(x), rtol=1e-14)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("max_iterations", lambda: Stopping(-1)),
        ("max_iterations", lambda: Stopping(1e-6, 1000)),
        ("tolerance", lambda: Stopping(10, np.nan)),
        ("tolerance", lambda: Stopping(10, -1)),
        ("check_every", lambda: Stopping(10, 1, 0)),
        ("w", lambda: SQUARES(np.ones((3, 1)))),
        ("x", lambda: SQUARES.gradient(np.ones(4))),
        ("theta", lambda: LOGISTIC.gradient(np.ones((3, 1)))),
        ("nu", lambda: SvmDual(np.eye(2), [1, -1], 1).coefficients([[0], [0]])),
        ("x", lambda: PolynomialFeatures.prescaled(2, [3, 3])),
        ("a and b", lambda: gaussian_kernel(np.ones((2, 3)), np.ones((2, 1)), 1)),
        ("a", lambda: linear_kernel([1, 2], [3, 4])),
        ("hessian", lambda: Quadratic([[1, 2], [2, 1]])),
        ("function", lambda: Scaled(L1Norm, 2)),
        ("smooth", lambda: fista(L1Norm(), SQUARES, np.zeros(3), STOP)),
        ("step", lambda: fista(HingeLoss(np.eye(2), [1, -1]), Zero(), [0, 0], STOP)),
        ("loss", lambda: svm_lp(LOGISTIC)),
        ("held_out", lambda: SvmCoordinateDescent(np.eye(2), [1, -1]).solve(1, STOP, [0, 1])),
        ("held_out", lambda: SvmCoordinateDescent(np.eye(2), [1, -1]).solve(1, STOP, [2])),
        ("penalty", lambda: least_squares(np.eye(2), [1, 2], -1)),
        ("penalties", lambda: lasso_path(np.eye(2), [1, 2], [-1], STOP)),
        ("penalties", lambda: svm_path(np.eye(2), [1, -1], [0], STOP)),
        ("learning_rates", lambda: gradient_descent_grid(SQUARES, np.zeros(3), 5, learning_rates=[1, 0])),
    ],
)
def test_other_mistakes_are_named(name, call):
    with pytest.raises(ValueError, match=rf"^{name} must"):
        call()


def test_a_boolean_design_converges_to_the_mean():
    fit = fista(LeastSquares([[True], [True]], [2, 2]), Zero(), [0], Stopping(1e3, 1e-9))
    assert (fit.status, fit.parameters) == ("converged", pytest.approx([2]))


def test_a_users_function_may_take_a_matrix():
    class Distance:
        lipschitz = 1

        def __call__(self, x):
            return np.sum((x - 3) ** 2) / 2

        def gradient(self, x):
            return x - 3

    fit = proximal_gradient(Distance(), L1Norm(), np.eye(2), Stopping(99, 1e-9))
    assert fit.parameters.tolist() == [[2, 2], [2, 2]]
