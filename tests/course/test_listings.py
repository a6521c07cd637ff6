"""The report's listings, run on the data that it hands out, give what its solvers gave."""

import ast
import runpy
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import PROJECT

from optreport.functions.kernels import gaussian_kernel
from optreport.functions.margin_losses import LogisticLoss
from optreport.solvers.fit import Stopping
from optreport.solvers.sgd import sgd
from optreport.solvers.svm_coordinate_descent import SvmCoordinateDescent
from optreport.validation.svm_cross_validation import held_out_errors, shuffled_splits

SOURCE = PROJECT / "templates" / "course" / "listings.py"
listings = SimpleNamespace(**runpy.run_path(str(SOURCE)))


def handout(report, name):
    return pd.read_csv(report.folder / "results" / "data" / f"{name}.csv")


def part_one(report, name="split_training"):
    rows = handout(report, name)
    return rows.assign(one=1)[["one", "x1", "x2"]].to_numpy(), rows.y.to_numpy(), rows.label.to_numpy()


def part_two(report, name="svm_train", count=None):
    rows = handout(report, name).to_numpy()[:count]
    return rows[:, :-1], rows[:, -1]


def parameters(rows):
    return pytest.approx(rows[["b", "w1", "w2"]].iloc[0].tolist(), rel=1e-8)


def test_the_report_shows_every_listing(report):
    page = (report.folder / "report" / "report.html").read_text()
    names = [node.name for node in ast.parse(SOURCE.read_text()).body if isinstance(node, ast.FunctionDef)]
    assert len(names) > 15 and [name for name in names if f"def</span> {name}(" not in page] == []


def test_least_squares(report):
    x, targets, _ = part_one(report, "unsplit_training")
    assert listings.least_squares(x, targets).tolist() == parameters(report["closed_form_fits"])


@pytest.mark.parametrize(
    ("table", "direction", "steps"),
    [
        ("descent_rates", "mse_gradient", 1000),
        ("logistic_rates", "log_loss_gradient", 1000),
        ("hinge_rates", "hinge_subgradient", 10_000),
    ],
)
def test_descent(report, table, direction, steps):
    x, targets, labels = part_one(report)
    chosen, y = report[table].query("chosen == 1"), targets if table == "descent_rates" else labels
    theta = listings.descend(getattr(listings, direction), x, y, chosen.learning_rate.item(), steps)
    assert theta.tolist() == parameters(chosen)


def test_newtons_method(report):
    x, _, y = part_one(report)
    theta = listings.descend(listings.newton_direction, x, y, 1, 20)
    assert theta.tolist() == parameters(report["logistic_minimum"])


def test_sgd(report):
    x, _, y = part_one(report)
    random = np.random.default_rng(0)
    batches = [random.integers(len(y), size=10) for _ in range(200)]
    fit = sgd(LogisticLoss(x, y), np.zeros(3), Stopping(200), batches=batches, learning_rate=1)
    assert listings.sgd(x, y, 1, 200, 10, np.random.default_rng(0)) == pytest.approx(fit.parameters)


def test_the_counts_of_work_are_those_of_the_listings(report):
    x, _, y = part_one(report)
    costs = report["sgd_costs"].query("learning_rate == 10").set_index("batch_size")

    def steps_to_goal(run):
        below = [np.logaddexp(0, -y * (x @ run(steps))).mean() <= costs.goal[800] for steps in range(60)]
        return next((step for step in range(50) if all(below[step : step + 10])), np.inf)

    def stochastic(run, steps):
        return listings.sgd(x, y, 10, steps, 100, np.random.default_rng([12345, 100, run]))

    assert costs.steps[800] == steps_to_goal(partial(listings.descend, listings.log_loss_gradient, x, y, 10))
    assert costs.rows[100] == 100 * np.median([steps_to_goal(partial(stochastic, run)) for run in range(5)])


@pytest.mark.parametrize("form", ["svm_primal", "svm_dual"])
def test_the_linear_programme(report, form):
    x, _, y = part_one(report)
    ours = report["svm_programme"].query("data == 'training split'")
    assert getattr(listings, form)(x, y).tolist() == parameters(ours)


@pytest.mark.parametrize("q", [2, 1])
def test_penalised_polynomials_take_the_tables_steps(report, q):
    x, y = handout(report, "polynomial").to_numpy().T
    run = report["polynomial_scaled"].set_index(["q", "penalty"]).loc[q, 1]
    weights = report["polynomial_scaled_weights"].set_index(["q", "penalty"]).loc[q, 1].to_numpy()
    by_fista = listings.fit_polynomial(x, y, 10, q, 1, run.fista_iterations, listings.fista)
    assert by_fista == pytest.approx(weights, abs=1e-10)
    assert listings.fit_polynomial(x, y, 10, q, 1, run.plain_iterations) == pytest.approx(weights, abs=1e-3)


def test_the_kernel_svm_predicts_as_the_grids_model_does(report):
    fit = report["kernel_grid"].query("penalty == 0.01 and sigma == 0.5").iloc[0]
    predict = listings.train_svm(*part_two(report), fit.penalty, fit.sigma, 1500)
    for number in range(1, 5):
        x, y = part_two(report, f"svm_validation_{number}")
        assert np.mean(predict(x) != y) == fit[f"validation_{number}_error"]


def test_coordinate_descent_closes_the_duality_gap(report):
    fit = report["kernel_grid"].query("penalty == 0.01 and sigma == 0.25").iloc[0]
    x, y = part_two(report)
    q = np.outer(y, y) * listings.kernel(x, x, fit.sigma) / fit.penalty
    nu = listings.coordinate_descent(q, 40)
    primal, bound = np.maximum(0, 1 + q @ nu).mean() + nu @ q @ nu / 2, -nu.sum() - nu @ q @ nu / 2
    assert [primal, bound] == pytest.approx([fit.objective, fit.objective], rel=1e-6)


def test_cross_validation_and_the_holdout(report):
    x, y = part_two(report, count=120)
    train = partial(listings.train_svm, penalty=0.01, sigma=0.5, steps=1000)
    solver = SvmCoordinateDescent(gaussian_kernel(x, x, 0.5), y)
    ours = {
        method: np.mean(held_out_errors(solver, y, 0.01, sets, Stopping(10_000, 1e-9))[0])
        for method, sets in shuffled_splits(np.random.default_rng(0), len(y), 5, 40).items()
    }
    assert listings.cross_validation(train, x, y, 5, np.random.default_rng(0)) == ours["k-fold"] > 0
    assert listings.holdout(train, x, y, 40, np.random.default_rng(0)) == ours["holdout"] > 0
