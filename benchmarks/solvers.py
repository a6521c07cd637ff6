"""The solvers beside the libraries that a user would pick. Each benchmark checks its answers."""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial

import numpy as np
import pylops
import pyproximal
from sklearn.linear_model import LassoCV, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from timing import Result, faster, race, within

from optreport.arrays import Array
from optreport.config import read_yaml
from optreport.course.part_one.matlab_stream import MatlabStream
from optreport.course.part_one.two_classes import Population
from optreport.course.part_two.recipes import Blobs
from optreport.functions.calculus import Scaled
from optreport.functions.kernels import gaussian_kernel
from optreport.functions.least_squares import LeastSquares
from optreport.functions.margin_losses import HingeLoss
from optreport.functions.norms import L1Norm
from optreport.solvers.fista import fista
from optreport.solvers.fit import Fit, Stopping
from optreport.solvers.proximal_gradient import proximal_gradient
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent
from optreport.solvers.svm_lp import svm_lp, svm_lp_primal
from optreport.study.fit.training import cross_validate, train
from optreport.study.model import Model
from optreport.study.models import lasso, ridge
from optreport.study.prepare.calendar import Column
from optreport.study.prepare.dataset import Dataset, Split
from optreport.validation.splits import k_fold
from optreport.validation.svm_cross_validation import held_out_errors


def _as_splits(folds: list[Array], rows: int) -> list[tuple[Array, Array]]:
    return [(np.setdiff1d(np.arange(rows), fold), fold) for fold in folds]


def kernel_svm(rows: int, target: float, repeats: int) -> Iterator[Result]:
    settings = read_yaml("config.yaml")["kernel_svm"]
    generator = np.random.default_rng(1)
    sample = Blobs(generator.uniform(-1, 1, (40, 4)), 0.3).draw(generator, rows)
    features, labels, folds = (
        sample[:, :-1].copy(),
        sample[:, -1].copy(),
        k_fold(generator.permutation(rows), 10),
    )
    penalties, stopping = (
        [float(p) for p in settings["penalties"][::-1]],
        Stopping(settings["max_iterations"], 1e-6),
    )

    def one_width(sigma: float) -> list[float]:
        solver, means = SvmCoordinateDescent(gaussian_kernel(features, features, sigma), labels), []
        for penalty in penalties:
            errors, fits = held_out_errors(solver, labels, penalty, folds, stopping)
            assert all(fit.residual is not None and fit.residual <= 1e-6 for fit in fits)
            means.append(float(np.mean(errors)))
        return means

    def ours() -> float:
        return min(min(one_width(sigma)) for sigma in settings["sigmas"])

    def theirs() -> float:
        grid = {
            "C": [1 / (0.9 * rows * p) for p in penalties],
            "gamma": [0.5 / s**2 for s in settings["sigmas"]],
        }
        return (
            1
            - GridSearchCV(SVC(), grid, cv=_as_splits(folds, rows), refit=False)
            .fit(features, labels)
            .best_score_
        )

    tracemalloc.start()
    ours()
    matrices = tracemalloc.get_traced_memory()[1] / (8 * rows**2)
    tracemalloc.stop()
    seconds, (our_error, their_error) = race(ours, theirs, repeats=repeats, warm_up=False)
    # SVC has an intercept, so it solves a slightly different problem.
    assert abs(our_error - their_error) < 0.02
    work = f"Kernel SVM, 12 settings × 10 folds, N = {rows:,}"
    yield faster(work, "`GridSearchCV(SVC)`", seconds, target)
    if rows > 1000:
        yield Result(
            "Its peak memory", "one kernel matrix", f"{matrices:.1f}× the size", "≤ 3×", matrices <= 3
        )


def penalised_regression() -> Iterator[Result]:
    """Through a study's own cross-validation, which also preprocesses each fold anew."""
    generator, rows = np.random.default_rng(2), 10_000
    x = generator.normal(size=(rows, 100)) + 0.5 * generator.normal(size=(rows, 1))
    y = x[:, :10] @ generator.normal(size=10) + 3 * generator.normal(size=rows)
    x, y = (x - x.mean(axis=0)) / x.std(axis=0), (y - y.mean()) / y.std()
    every, columns = np.arange(rows), [Column()] * 100
    dataset = Dataset(x, columns, y, 0, "rmse", 100, every, np.zeros(rows), folds=10, test_fraction=0)
    splits = _as_splits(k_fold(generator.permutation(rows), 10), rows)
    penalties = np.geomspace(1, 1e-3, 20)

    def ours(model: Model) -> tuple[float, Array]:
        grid = [{"penalty": penalty} for penalty in penalties]
        results = cross_validate(model, grid, dataset, Split(every, every[:0], splits), 0)
        best = grid[np.argmin([result.loss for result in results])]
        _, (trained,) = train(model, [best], dataset, every, 0)
        return best["penalty"], trained.predictor.weights[:, 0]

    seconds, ((penalty, w), peer) = race(
        partial(ours, lasso.MODEL), lambda: LassoCV(alphas=penalties, cv=splits).fit(x, y), repeats=7
    )
    objectives = [np.mean((x @ v - y) ** 2) / 2 + penalty * np.abs(v).sum() for v in (w, peer.coef_)]
    assert penalty == peer.alpha_ and objectives[0] <= objectives[1] * (1 + 1e-9)
    yield faster("Lasso, 20 penalties × 10 folds, 10,000 × 100", "`LassoCV`", seconds, 1)

    peer_search = RidgeCV(alphas=0.9 * rows * penalties, cv=splits, scoring="neg_mean_squared_error")
    seconds, ((penalty, w), peer) = race(partial(ours, ridge.MODEL), lambda: peer_search.fit(x, y), repeats=3)
    assert np.isclose(0.9 * rows * penalty, peer.alpha_) and np.allclose(
        w, Ridge(rows * penalty).fit(x, y).coef_
    )
    yield faster("Ridge, the same", "`RidgeCV`, 10 folds", seconds, 5)


def proximal_methods(shape: tuple[int, int]) -> Iterator[Result]:
    generator, steps = np.random.default_rng(3), 2000
    design, targets = generator.normal(size=shape), generator.normal(size=shape[0])
    step, start = 1 / np.linalg.norm(design, 2) ** 2, np.zeros(shape[1])

    def ours(solver: Callable[..., Fit]) -> Array:
        return solver(
            LeastSquares(design, targets), Scaled(L1Norm(), 0.5), start, Stopping(steps), step=step
        ).parameters

    def theirs(acceleration: str | None) -> Array:
        smooth, penalty = pyproximal.L2(pylops.MatrixMult(design), targets), pyproximal.L1(0.5)
        return pyproximal.optimization.primal.ProximalGradient(
            smooth, penalty, start, tau=step, niter=steps, acceleration=acceleration
        )

    for name, solver, acceleration in (
        ("Proximal gradient", proximal_gradient, None),
        ("FISTA", fista, "fista"),
    ):
        seconds, answers = race(partial(ours, solver), partial(theirs, acceleration), repeats=9)
        assert np.allclose(*answers, atol=1e-4)
        yield faster(f"{name}, {shape[0]:,} × {shape[1]} lasso, {steps:,} steps", "PyProximal", seconds, 2)


def linear_programme() -> Iterator[Result]:
    data = read_yaml("config.yaml")["data"]
    sample = Population(*(data[field.name] for field in fields(Population))).draw(MatlabStream(1), 10_000)
    loss = HingeLoss(sample.design, sample.labels)
    seconds, (ours, theirs) = race(partial(svm_lp, loss), partial(svm_lp_primal, loss), repeats=5)
    assert np.isclose(ours.objective, theirs.objective, rtol=1e-9)
    yield faster("SVM linear programme, 10,000 rows", "the sparse primal in `linprog`", seconds, 2)


def normal_draws() -> Iterator[Result]:
    seconds, (ours, _) = race(
        lambda: MatlabStream(12345).randn(10**6),
        lambda: np.random.RandomState(1).standard_normal(10**6),
        repeats=15,
    )
    assert abs(ours[0] - 2.1130309618) < 1e-9 and abs(ours.std() - 1) < 0.005
    yield within("MATLAB's `randn`, 10⁶ draws", "`RandomState.standard_normal`", seconds, 3)
