"""The numbers in the report's sentences, read back from its page and compared with its tables."""

import re

import numpy as np
import pytest
from part_two_support import Built

# With the blanks removed, 7.1 × 10⁹ reads "7.1×109".
NUMBER = r"(−?\d+(?:,\d{3})*(?:\.\d+)?)(?:×10(−?\d+))?(%?)"


def says(report, sentence, *expected):
    """Checks that the report has the sentence, where each # is its value to the digits that are printed."""
    pattern = NUMBER.join(re.escape(piece) for piece in sentence.replace(" ", "").split("#"))
    found = re.search(pattern, report.text.replace(" ", ""))
    assert found, sentence
    numbers = np.reshape(found.groups(""), (-1, 3))
    for (digits, exponent, percent), value in zip(numbers, expected, strict=True):
        unit = 10.0 ** int(exponent.replace("−", "-") or 0) / (100 if percent else 1)
        printed = float(digits.replace(",", "").replace("−", "-")) * unit
        last_digit = unit / 10 ** len(digits.partition(".")[2])
        assert abs(printed - value) <= 0.500001 * last_digit, (sentence, printed, value)


def chosen(report, table):
    return report[table].query("chosen == 1").iloc[0]


def test_a_wrong_number_or_a_missing_sentence_is_noticed(report):
    floor = report["floors"].best_linear_error[0]
    for sentence, value in (("less than # of new rows", floor + 0.0001), ("more than # of new rows", floor)):
        with pytest.raises(AssertionError):
            says(report, sentence, value)


def test_the_text_says_what_the_tables_show_in_part_one(report):
    says(report, "less than # of new rows", report["floors"].best_linear_error[0])
    large, small, _ = report["closed_form_fits"].test_mse
    says(report, "on new rows, with a test MSE of # against #", small, large)
    means = report["closed_form_sweep"].groupby("samples")[["training_mse", "test_mse"]].mean()
    says(report, "That makes # here, and we measure #", 0.05 / 4, means.training_mse[4])
    far = means.index[(abs(means / 0.05 - 1) > 0.05).any(axis="columns")].max()
    says(report, "Of the sizes tried, # rows are enough", means.index[means.index > far].min())

    says(report, "Any rate below # works", 2 / report["descent_stability"].largest_curvature[0])
    says(report, "γ = #, GD finds the closed-form answer", chosen(report, "descent_rates").learning_rate)
    says(report, "the smaller γ = # has caught up", chosen(report, "descent_rates_long").learning_rate)

    run, minimum = chosen(report, "logistic_rates"), report["logistic_minimum"].iloc[0]
    says(report, "At γ = # the test error is #", run.learning_rate, run.test_error)
    says(
        report, "ends at a loss of #, against a minimum of #, and is still", run.objective, minimum.objective
    )
    larger = report["logistic_larger_rates"]
    best = larger[larger.objective - minimum.objective < (minimum.start - minimum.objective) / 1000].iloc[0]
    says(
        report,
        "γ = # the loss first climbs to # and then converges, to #",
        *best[["learning_rate", "highest_loss", "objective"]],
    )

    errors = report["classifiers_compared"].set_index("model").test_error
    says(
        report,
        "SGD has a test error of #, the same within sampling error as GD’s #",
        errors["logistic (SGD)"],
        run.test_error,
    )
    rows = report["sgd_costs"].query("not_reached == 0").groupby("batch_size").rows.min()
    says(report, "batches of # reach the goal with # of GD’s work", rows.idxmin(), rows.min() / rows[800])
    says(report, "no budget of steps. Its test error is #", errors["SVM (LP)"])
    says(report, "can stray # percentage points", 200 * np.sqrt(0.0248 * 0.9752 / 20_000))
    says(report, "the best logistic fit disagree on #", report["classifiers_compared"].disagreement[1])
    exact, descent = report["svm_boundaries"].objective
    says(report, "hinge losses differ by only #. Their", descent - exact)
    says(report, "An appendix reproduces all # numbers", report["replication_summary"].matched.sum())


def test_the_text_says_what_the_tables_show_in_part_two(report):
    degrees = report["polynomial_degrees"].set_index("degree")
    says(report, "is best at degree #, and degree # overfits", degrees.true_rmse.idxmin(), 10)
    says(report, "At degree 1 the solver took # steps", degrees.iterations[1])
    says(report, "predicts that it would need #.", degrees.predicted_iterations[10])
    stopped = report["polynomial_last_steps"].true_rmse.iloc[-1]
    says(report, "has an RMSE of # to the true curve, against #", stopped, degrees.true_rmse[10])

    runs = report["polynomial_scaled"]
    ridge, lasso = (runs[runs.q == q].nsmallest(1, "true_rmse").iloc[0] for q in (2, 1))
    says(
        report,
        "at best # with ridge (λ = #) and # with the lasso (λ = #)",
        ridge.true_rmse,
        ridge.penalty,
        lasso.true_rmse,
        lasso.penalty,
    )
    weights = report["polynomial_scaled_weights"].set_index(["q", "penalty"])
    says(report, "At λ = 1 it keeps the powers #, #, #, # and #.", *np.flatnonzero(weights.loc[1, 1]))
    # At ridge's optimum the residuals sum to 2λw₀.
    level = report["polynomial_points"].y.mean()
    says(
        report,
        "targets average #, but at λ = 10 ridge’s values at the points average #",
        level,
        level - 20 * weights.w0[2, 10] / 11,
    )
    says(report, "of a ridge problem from # to #,", *report["scaling_example"].condition_number)

    grid, ours = report["kernel_grid"], chosen(report, "kernel_grid")
    says(
        report,
        "goes down to #, and the validation error to #",
        grid.training_error.min(),
        grid.validation_error.min(),
    )
    says(
        report,
        "We choose (λ, σ) = (#, #), which has a test error of #",
        ours.penalty,
        ours.sigma,
        ours.test_error,
    )
    says(
        report, "no λ in the grid brings the test error below #", grid.query("sigma == 0.25").test_error.min()
    )
    gaps = 100 * (grid.test_error - grid.validation_1_error)
    says(report, "blame the gap of # percentage points", gaps[ours.name])
    says(report, "show a gap too, of # points on average", gaps.drop(ours.name).mean())

    errors, audit = report["kernel_validation"], report["kernel_audit"]
    says(report, "Set # repeats training rows", audit.set[audit.shared_rows.idxmax()])
    says(report, "Set # has too many rows of one class", audit.set[audit.p_value.idxmin()])
    says(report, "That error is # on the training set but # on set 4", *errors.probe_1[[0, 4]])
    says(
        report,
        "Probe 2 gives nothing away. Its errors, from # to #",
        errors.probe_2[1:].min(),
        errors.probe_2[1:].max(),
    )
    says(
        report,
        "error runs from # to # over the sets, but its setting is best, or tied",
        errors.chosen_setting[1:].min(),
        errors.chosen_setting[1:].max(),
    )
    assert all(ours[f"validation_{n}_error"] == grid[f"validation_{n}_error"].min() for n in audit.set)

    spread = report["kernel_estimates"].groupby("method").error.std(ddof=0)
    says(
        report,
        "on the shuffle, with a standard deviation of # against #",
        spread["k-fold"],
        spread["holdout"],
    )


def test_a_variant_whose_lessons_fail_says_what_happened(tmp_path):
    sections = ["linear_programme", "hinge", "degrees", "cross_validation"]
    few = {"seeds": 2, "kernel_svm": {"permutations": 8}}
    report = Built(tmp_path, variant="k2291", sections=sections, **few)

    says(
        report,
        "disagree with it on up to # of the test rows",
        report["classifiers_compared"].disagreement.max(),
    )
    assert "stopped short of its minimum" in report

    runs = report["hinge_rates"]
    says(
        report,
        "It ends at a loss of #, against a minimum of #. ",
        chosen(report, "hinge_rates").objective,
        report["svm_boundaries"].objective[0],
    )
    assert "still falling" not in report and "because the chosen run has not converged" in report
    says(report, "Very nearly. At γ = #,", runs.learning_rate[runs.objective.idxmin()])
    assert report["hinge_models"].learning_rate[1:].tolist() == [10, 1]

    assert not report["polynomial_degrees"].predicted_iterations.is_monotonic_increasing
    says(report, "two of the points lie only # apart", np.diff(report["polynomial_points"].x).min())
    assert "Here they grow roughly" not in report

    miss = report["kernel_reliability"].error_mean[0] - chosen(report, "kernel_grid").test_error
    says(report, "misses the test error by # percentage points", 100 * miss)
