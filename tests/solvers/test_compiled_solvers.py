import numpy as np
import pytest
from scipy.special import expit

from optreport.functions.calculus import Conjugate, Scaled, SparingIntercept
from optreport.functions.kernels import gaussian_kernel
from optreport.functions.least_squares import LeastSquares
from optreport.functions.margin_losses import HingeLoss, LogisticLoss
from optreport.functions.norms import L1Norm, SquaredNorm, Zero
from optreport.functions.svm_dual import SvmDual
from optreport.solvers.compiled import logistic_pull
from optreport.solvers.compiled_proximal import compiled_fista, compiled_proximal_gradient
from optreport.solvers.compiled_sgd import compiled_sgd_grid
from optreport.solvers.fista import fista
from optreport.solvers.fit import Stopping
from optreport.solvers.proximal_gradient import proximal_gradient
from optreport.solvers.sgd import sgd_grid
from optreport.solvers.tall_loss import TallLoss

both = pytest.mark.parametrize(
    ("compiled", "plain"), [(compiled_proximal_gradient, proximal_gradient), (compiled_fista, fista)]
)


def assert_same_run(ours, theirs):
    assert (ours.status, ours.iterations) == (theirs.status, theirs.iterations)
    assert ours.parameters == pytest.approx(theirs.parameters, abs=1e-10)
    assert (ours.history is None) == (theirs.history is None)
    if ours.history:
        assert ours.history.steps.tolist() == theirs.history.steps.tolist()
        assert ours.history.objective == pytest.approx(theirs.history.objective, rel=1e-9)
        assert ours.history.residual == pytest.approx(theirs.history.residual, abs=1e-9)


@both
@pytest.mark.parametrize("seed", range(40))
def test_compiled_runs_are_the_plain_ones(compiled, plain, seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 12)
    loss = LeastSquares(random.normal(size=(12, size)), random.normal(size=12))
    loss = LogisticLoss(loss.design, np.sign(loss.targets)) if seed % 5 < 2 else loss
    penalty = [Zero(), L1Norm(), SquaredNorm(), Conjugate(L1Norm())][seed % 4]
    penalty = Scaled(penalty, random.uniform(0.1, 2)) if seed % 3 else penalty
    penalty = SparingIntercept(penalty) if seed % 7 < 3 and seed % 4 < 3 else penalty
    stopping = Stopping(random.choice([0, 7, 300]), random.choice([None, 1e-2, 1e-6]), random.integers(1, 12))
    arguments = loss, penalty, 0.1 * random.normal(size=size), stopping
    record = random.integers(40, size=random.choice([0, 9]))
    assert_same_run(compiled(*arguments, record=record), plain(*arguments, record=record))


@both
def test_a_compiled_run_on_the_svms_dual_stops_at_the_same_gap(compiled, plain):
    features = np.random.default_rng(0).normal(size=(40, 2))
    dual = SvmDual(gaussian_kernel(features, features, 1), np.sign(features.prod(axis=1)), 0.01)
    arguments = dual.smooth, dual.proximable, np.zeros(40), Stopping(20_000, 1e-6)
    runs = [solver(*arguments, residual=dual.relative_gap, record=[3, 15]) for solver in (compiled, plain)]
    assert_same_run(*runs)
    assert runs[0].status == "converged"


@pytest.mark.parametrize("seed", range(12))
def test_compiled_sgd_takes_the_plain_steps(seed):
    random = np.random.default_rng(seed)
    design = random.normal(size=(30, random.integers(1, 6)))
    loss = (LogisticLoss if seed else HingeLoss)(design, np.sign(random.normal(size=30)))
    arguments = loss, design[0], random.integers(30, size=(random.choice([0, 1, 50]), 9))
    options = {"learning_rates": [0.01, 0.3, 1], "batch_sizes": [[1, 4, 20], 9][seed % 2]}
    options |= {"annealed": seed % 3 == 0, "record": random.integers(60, size=random.choice([0, 9]))}
    for runs in zip(compiled_sgd_grid(*arguments, **options), sgd_grid(*arguments, **options), strict=True):
        assert_same_run(*runs)


def test_the_compiled_logistic_function_against_scipy():
    margins = np.append(np.linspace(-45, 45, 2001), [-np.inf, 1e300, np.nan])
    assert [logistic_pull.py_func(z) for z in margins] == pytest.approx(
        expit(-margins), rel=0, abs=2e-14, nan_ok=True
    )


@pytest.mark.parametrize("kind", [LogisticLoss, HingeLoss])
@pytest.mark.parametrize("shape", [(1, 1), (256, 4), (700, 9)])
def test_a_tall_loss_has_the_plain_gradient(kind, shape):
    random = np.random.default_rng(0)
    loss = kind(random.normal(size=shape), np.sign(random.normal(size=shape[0])))
    for theta in (random.normal(size=shape[1]), random.normal(size=(3, shape[1]))):
        assert TallLoss(loss).gradient(theta) == pytest.approx(loss.gradient(theta), abs=2e-7)
