"""All of Part I's computing in one process: the pipeline's functions beside plain loops."""

from collections.abc import Callable, Iterator

import numpy as np
from timing import Result, faster, race

from optreport.arrays import Array
from optreport.data.matlab_stream import MatlabStream
from optreport.data.two_classes import Sample, draw
from optreport.experiments.aggregate import aggregate
from optreport.experiments.closed_form import closed_form
from optreport.experiments.closed_form_sweep import closed_form_sweep
from optreport.experiments.hinge_descent import hinge_descent
from optreport.experiments.linear_descent import linear_descent
from optreport.experiments.linear_programme import linear_programme
from optreport.experiments.logistic_regression import logistic_regression
from optreport.experiments.logistic_sweep import logistic_sweep
from optreport.experiments.seed_dataset import seed_dataset
from optreport.experiments.sgd_sweep import sgd_sweep
from optreport.experiments.single_dataset import single_dataset
from optreport.functions.margin_losses import HingeLoss
from optreport.pipeline.config import load_config, pick
from optreport.rows import Rows
from optreport.solvers.svm_lp import svm_lp_primal

CONFIG = load_config({})
DATA, SEEDS = CONFIG.data, range(1, CONFIG.seeds + 1)
POPULATION = pick(DATA, "class_means", "class_variances", "coefficients", "noise_variance")


def pipeline() -> list[float]:
    single = single_dataset(CONFIG.seed, **pick(DATA))["dataset"]
    scores = [closed_form(single, DATA.coefficients)["closed_form_fits"][0]["test_mse"]]
    scores.append(linear_programme(single)["svm_programme"][1]["test_error"])
    linear = linear_descent(single, **pick(CONFIG.gradient_descent))
    rates = logistic_regression(single, **pick(CONFIG.logistic_regression, "learning_rates", "iterations"))[
        "logistic_rates"
    ]
    scores += linear["descent_rates"].column("validation_mse") + linear["descent_rates_long"].column(
        "validation_mse"
    )
    scores += rates.column("validation_error")
    scores += hinge_descent(single, **pick(CONFIG.hinge_descent))["hinge_rates"].column("validation_error")

    sizes, batches = (
        pick(CONFIG.logistic_regression, "sample_sizes", "iterations"),
        pick(CONFIG.sgd, "batch_sizes", "iterations"),
    )
    runs = []
    for seed in SEEDS:
        dataset = seed_dataset(seed, 10_000, DATA.test_samples, **POPULATION)["dataset"]
        runs.append(
            [
                closed_form_sweep(dataset, seed, CONFIG.linear_regression.sample_sizes),
                logistic_sweep(dataset, rates, seed, training_fraction=DATA.training_fraction, **sizes),
                sgd_sweep(single, dataset, rates, seed, **batches),
            ]
        )
    for sweep, (by, metric) in enumerate(
        (("samples", "test_mse"), ("samples", "test_error"), ("batch_size", "test_error"))
    ):
        table = aggregate([Rows(run[sweep]["runs"]) for run in runs], [by], [metric])["table"]
        scores += [row[f"{metric}_mean"] for row in table]
    return scores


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
    return draw(POPULATION, stream, n), draw(POPULATION, stream, DATA.test_samples), stream


@np.errstate(all="ignore")
def plain_loops() -> list[float]:
    """One run at a time, as the study is written down. It uses our stream, and skips the loss curves."""
    whole, test, _ = _draw(CONFIG.seed, DATA.samples)
    scores = [test.mse(np.linalg.lstsq(whole.design, whole.targets)[0])]
    scores.append(test.error_rate(svm_lp_primal(HingeLoss(whole.design, whole.labels)).parameters))
    stream = MatlabStream(CONFIG.seed)
    training, validation = draw(POPULATION, stream, DATA.samples).split(stream, DATA.training_fraction)
    x, ones = training.design, (training.labels + 1) / 2
    linear, logistic, hinge = CONFIG.gradient_descent, CONFIG.logistic_regression, CONFIG.hinge_descent
    for steps in (linear.iterations, linear.long_iterations):
        scores += [
            validation.mse(_descend(_squared, x, training.targets, rate, steps))
            for rate in linear.learning_rates
        ]
    errors = [
        validation.error_rate(_descend(_logistic, x, ones, rate, logistic.iterations))
        for rate in logistic.learning_rates
    ]
    chosen = logistic.learning_rates[int(np.argmin(errors))]
    scores += errors
    scores += [
        validation.error_rate(_descend(_hinge, x, training.labels, rate, hinge.iterations))
        for rate in hinge.learning_rates
    ]

    def least_squares(seed: int, n: int) -> float:
        sample, test, _ = _draw(seed, n)
        return test.mse(np.linalg.lstsq(sample.design, sample.targets)[0])

    def full_batch(seed: int, n: int) -> float:
        sample, test, stream = _draw(seed, n)
        rows, _ = sample.split(stream, DATA.training_fraction)
        return test.error_rate(
            _descend(_logistic, rows.design, (rows.labels + 1) / 2, chosen, logistic.iterations)
        )

    def stochastic(seed: int, size: int) -> float:
        (_, test, stream), theta = _draw(seed, DATA.samples), np.zeros(3)
        for _ in range(CONFIG.sgd.iterations):
            batch = stream.randperm(len(x))[:size]
            theta = theta - chosen * _logistic(x[batch], ones[batch], theta)
        return test.error_rate(theta)

    sweeps = {
        least_squares: CONFIG.linear_regression.sample_sizes,
        full_batch: logistic.sample_sizes,
        stochastic: CONFIG.sgd.batch_sizes,
    }
    return scores + [
        np.mean([run(seed, size) for seed in SEEDS]) for run, sizes in sweeps.items() for size in sizes
    ]


def part_one() -> Iterator[Result]:
    seconds, answers = race(pipeline, plain_loops, repeats=3, warm_up=False)
    np.testing.assert_allclose(*answers, rtol=1e-8)
    yield faster("All of Part I's computing, in one process", "plain NumPy loops", seconds, 3)
