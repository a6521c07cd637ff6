"""Part I under other settings: the text follows the results."""

import math

import numpy as np
import pandas as pd
import pytest
from part_two_support import Built
from scipy import stats
from support import QUICK, merged

from optreport.course.part_one.fits import choice, progress
from optreport.course.part_one.sgd.batches import sgd_batches
from optreport.course.part_one.sweeps import ERRORS
from optreport.course.part_one.two_classes import best_linear_error
from optreport.course.sections import PARTS


def built(folder, **changes):
    return Built(folder, **merged(QUICK, changes), sections=[*PARTS["part_one"], "replication"])


def all_rates(rates):
    keys = ("gradient_descent", "logistic_regression", "hinge_descent")
    return {key: {"learning_rates": rates} for key in keys}


def test_another_population_with_awkward_sizes(tmp_path):
    report = built(
        tmp_path,
        title="<b>{{ x }} & co",
        seeds=1,
        data={
            "class_means": [[0, 0], [1, -1]],
            "class_variances": [[1, 1], [1, 1]],
            "noise_variance": 0.5,
            "samples": 301,
            "test_samples": 20_001,
        },
        linear_regression={"sample_sizes": [3, 7, 3001]},
        gradient_descent={"learning_rates": np.geomspace(1e-4, 3, 30).tolist()},
        logistic_regression={"sample_sizes": [3, 11]},
        sgd={"batch_sizes": [5000]},
    )
    assert "<b>{{ x }} & co" in report
    assert "less than 23.98% of new rows" in report  # Φ(−√2/2)
    assert report["closed_form_sizes"].test_mse_mean.iloc[-1] == pytest.approx(0.5, rel=0.1)
    assert "seed 1 alone" in report and "from that size on, SGD is GD" in report
    assert "establish no saving of work" in report
    replication = (tmp_path / "results" / "replication.csv").read_text()
    assert replication == "table,row,column,statistic,published,computed\n"
    assert "cannot be compared with them" in report.text and "data.class_means" in report.text
    assert "An appendix reproduces" not in report and "we recovered them" not in report


def test_tiny_rates_claim_no_convergence(tmp_path):
    report = built(tmp_path, **all_rates([1e-7]))
    assert (
        "The chosen run has not converged" in report and "has not reached the closed-form solution" in report
    )
    assert "has converged" not in report and "finds the closed-form answer" not in report


def test_nothing_is_chosen_when_every_run_fails(tmp_path):
    report = built(tmp_path, **all_rates([1e6, 1e12]))
    for name in ("descent_rates", "logistic_rates", "hinge_rates"):
        assert not report[name].chosen.any()
    for name in ("descent_draw_order", "logistic_sizes", "sgd_batches", "sgd_work"):
        assert (tmp_path / "results" / "tables" / f"{name}.csv").read_text() == ""
    assert report.body.count("Every run diverged") == 3 and "SGD was not run" in report
    assert "From Table" not in report and "steps we choose" not in report and "The chosen" not in report


def test_rounding_noise_is_no_lesson_and_separable_classes_have_no_minimum(tmp_path):
    report = built(tmp_path, seeds=6, data={"class_means": [[-5, -5], [5, 5]], "noise_variance": 0})
    assert 0 < report["closed_form_sizes"].test_mse_mean.max() < 1e-20
    assert "a few very bad fits" not in report and "noise floor" not in report and "too hopeful" not in report
    assert "the loss has no minimum" in report and "No slack is needed" in report
    assert "against a lower bound of" in report


def test_two_test_rows_show_no_agreement_between_classifiers(tmp_path):
    one_step = {"iterations": 1, "learning_rates": [0.1]}
    report = built(
        tmp_path,
        seed=12345,
        seeds=1,
        data={"samples": 4, "small_samples": 2, "test_samples": 2},
        gradient_descent=one_step | {"long_iterations": 2},
        logistic_regression=one_step | {"sample_sizes": [2]},
        sgd={"batch_sizes": [1], "iterations": 1},
        hinge_descent=one_step,
    )
    assert not report["svm_boundaries"].disagreement.any()
    assert "the same classifier" not in report and "After one step we choose" in report


def test_the_choice_is_by_validation_then_training_then_the_smallest_setting():
    scores = [(0.05281, 0.0473), (0.05279, 0.04652), (0.05277, 0.04648), (math.nan, math.nan)]
    rows = pd.DataFrame(scores, columns=["validation", "training"])
    assert choice(rows, "validation", "training").tolist() == [0, 1, 0, 0]
    assert choice(rows[3:], "validation", "training").tolist() == [0]
    # Equal means whose sums differ in the last bit, on a boundary of the rounding.
    rows = pd.DataFrame({"validation": np.nextafter(0.03275, [0, 1]), "training": [0.2, 0.1]})
    assert choice(rows, "validation", "training").tolist() == [0, 1]


def runs(**errors_by_size):
    return pd.DataFrame(
        {"seed": seed, "batch_size": size} | dict.fromkeys(ERRORS, error)
        for size, errors in errors_by_size.items()
        for seed, error in enumerate(errors)
    )


def test_summaries_count_diverged_runs_and_never_choose_them():
    first, second = sgd_batches(runs(a=[0, math.nan, 0, 0], b=[1, 2, 3, 10])).to_dict("records")
    assert (first["seeds"], first["diverged"], first["chosen"], second["chosen"]) == (4, 1, 0, 1)
    statistics = ("mean", "std", "median", "q1", "q3", "trimmed_mean")
    found = [second[f"training_error_{name}"] for name in statistics]
    assert found == pytest.approx([4, math.sqrt(12.5), 2.5, 1.75, 4.75, 2])


def test_progress_tells_a_falling_loss_from_a_flat_or_noisy_one():
    steps = np.arange(1001)

    def verdict(loss):
        run = progress(pd.DataFrame({"step": steps, "loss": loss}), minimum=1)
        return run.holds, run.falling

    assert verdict(1 + np.exp(-steps / 100)) == (True, True)
    assert verdict(1 + 1 / np.sqrt(1 + steps)) == (False, True)
    assert verdict(np.full(1001, 2.0)) == (False, False)
    assert verdict(1.5 + np.exp(-steps) + 0.01 * np.random.default_rng(0).random(1001)) == (False, False)
    # A run that hops about, and whose last few recorded losses happen to fall.
    hopping = np.r_[2, 1.5 + 0.01 * (np.arange(800) % 2), np.linspace(1.51, 1.5, 200)]
    assert verdict(hopping) == (False, False)


def test_the_linear_floor_against_the_closed_form_for_equal_variances():
    means, variances = np.array([[0, 5], [3, 1.0]]), np.array([[2, 9], [2, 9.0]])
    expected = stats.norm.cdf(-math.sqrt(9 / 2 + 16 / 9) / 2)
    assert best_linear_error(means, variances) == pytest.approx(expected)
