"""All of Part I's computing in one process: the report's steps beside plain loops."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from pandas import DataFrame
from timing import Result, faster, race

from optreport.arrays import Array
from optreport.built_in import load_built_in
from optreport.course.part_one import closed_form, descent, hinge, linear_programme, logistic
from optreport.course.part_one.data import single_dataset
from optreport.course.part_one.matlab_stream import MatlabStream
from optreport.course.part_one.sgd import batches as sgd
from optreport.course.part_one.sweeps import seed_dataset
from optreport.course.part_one.two_classes import Population, Sample
from optreport.engine.project import Request
from optreport.functions.margin_losses import HingeLoss
from optreport.solvers.svm_lp import svm_lp_primal

CONFIG = load_built_in(Request(load_built_in, {}, Path.cwd()))[0].config
DATA, LINEAR, LOGISTIC, SGD, HINGE = (
    CONFIG[key] for key in ("data", "gradient_descent", "logistic_regression", "sgd", "hinge_descent")
)
POPULATION, SIZES = CONFIG["derived"]["population"], CONFIG["linear_regression"]["sample_sizes"]
SEEDS, FRACTION = range(1, CONFIG["seeds"] + 1), DATA["training_fraction"]
draw = Population(**POPULATION).draw


def steps() -> list[float]:
    single = single_dataset(
        POPULATION, CONFIG["seed"], DATA["samples"], DATA["small_samples"], DATA["test_samples"], FRACTION
    )
    scores = [next(closed_form.closed_form_fits(single, DATA["coefficients"]))["test_mse"]]
    scores.append(list(linear_programme.svm_programme(single))[1]["test_error"])
    linear = descent.linear_descent(
        single, LINEAR["learning_rates"], LINEAR["iterations"], LINEAR["long_iterations"]
    )
    rates = logistic.logistic_descent(single, LOGISTIC["learning_rates"], LOGISTIC["iterations"])
    scores += [*linear["descent_rates"].validation_mse, *linear["descent_rates_long"].validation_mse]
    scores += [*rates["logistic_rates"].validation_error]
    scores += [*hinge.hinge_descent(single, **HINGE)["hinge_rates"].validation_error]

    rate, runs = logistic.logistic_rate(rates["logistic_rates"]), [[], [], []]
    for seed in SEEDS:
        draws = seed_dataset(seed, POPULATION, CONFIG["derived"]["capacity"], DATA["test_samples"])
        sweeps = (
            closed_form.closed_form_sweep(draws, SIZES),
            logistic.logistic_sweep(draws, rate, LOGISTIC["sample_sizes"], LOGISTIC["iterations"], FRACTION),
            sgd.sgd_sweep(single, draws, rate, SGD["batch_sizes"], SGD["iterations"]),
        )
        for rows, sweep in zip(runs, sweeps, strict=True):
            rows += [{"seed": seed} | row for row in sweep]
    least_squares, full_batch, stochastic = map(DataFrame, runs)
    return [
        *scores,
        *closed_form.closed_form_sizes(least_squares).test_mse_mean,
        *logistic.logistic_sizes(full_batch).test_error_mean,
        *sgd.sgd_batches(stochastic).test_error_mean,
    ]


def _squared(x: Array, y: Array, theta: Array) -> Array:
    return 2 * x.T @ (x @ theta - y) / len(y)


def _logistic(x: Array, y: Array, theta: Array) -> Array:
    return x.T @ (1 / (1 + np.exp(-x @ theta)) - y) / len(y)


def _hinge(x: Array, y: Array, theta: Array) -> Array:
    return -x.T @ (y * (y * (x @ theta) < 1)) / len(y)


def _descend(gradient: Callable[..., Array], x: Array, y: Array, rate: float, steps: int) -> Array:
    theta = np.zeros(3)
    for _ in range(steps):
        theta = theta - rate * gradient(x, y, theta)
    return theta


def _draw(seed: int, n: int) -> tuple[Sample, Sample, MatlabStream]:
    stream = MatlabStream(seed)
    return draw(stream, n), draw(stream, DATA["test_samples"]), stream


@np.errstate(all="ignore")
def plain_loops() -> list[float]:
    """One run at a time, as the study is written down. It uses our stream, and skips the loss curves."""
    whole, test, _ = _draw(CONFIG["seed"], DATA["samples"])
    scores = [test.mse(np.linalg.lstsq(whole.design, whole.targets)[0])]
    scores.append(test.error_rate(svm_lp_primal(HingeLoss(whole.design, whole.labels)).parameters))
    stream = MatlabStream(CONFIG["seed"])
    training, validation = draw(stream, DATA["samples"]).split(stream, FRACTION)
    x, ones = training.design, (training.labels + 1) / 2
    for budget in (LINEAR["iterations"], LINEAR["long_iterations"]):
        scores += [
            validation.mse(_descend(_squared, x, training.targets, rate, budget))
            for rate in LINEAR["learning_rates"]
        ]
    errors = [
        validation.error_rate(_descend(_logistic, x, ones, rate, LOGISTIC["iterations"]))
        for rate in LOGISTIC["learning_rates"]
    ]
    chosen = LOGISTIC["learning_rates"][int(np.argmin(errors))]
    scores += errors
    scores += [
        validation.error_rate(_descend(_hinge, x, training.labels, rate, HINGE["iterations"]))
        for rate in HINGE["learning_rates"]
    ]

    def least_squares(seed: int, n: int) -> float:
        sample, test, _ = _draw(seed, n)
        return test.mse(np.linalg.lstsq(sample.design, sample.targets)[0])

    def full_batch(seed: int, n: int) -> float:
        sample, test, stream = _draw(seed, n)
        rows, _ = sample.split(stream, FRACTION)
        return test.error_rate(
            _descend(_logistic, rows.design, (rows.labels + 1) / 2, chosen, LOGISTIC["iterations"])
        )

    def stochastic(seed: int, size: int) -> float:
        (_, test, stream), theta = _draw(seed, DATA["samples"]), np.zeros(3)
        for _ in range(SGD["iterations"]):
            batch = stream.randperm(len(x))[:size]
            theta = theta - chosen * _logistic(x[batch], ones[batch], theta)
        return test.error_rate(theta)

    sweeps = {
        least_squares: SIZES,
        full_batch: LOGISTIC["sample_sizes"],
        stochastic: SGD["batch_sizes"],
    }
    return scores + [
        np.mean([run(seed, size) for seed in SEEDS]) for run, sizes in sweeps.items() for size in sizes
    ]


def part_one() -> Iterator[Result]:
    seconds, answers = race(steps, plain_loops, repeats=3, warm_up=False)
    np.testing.assert_allclose(*answers, rtol=1e-8)
    yield faster("All of Part I's computing, in one process", "plain NumPy loops", seconds, 3)
