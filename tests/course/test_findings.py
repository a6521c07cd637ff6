"""Every finding of the report can be true, and can be false.

Each case changes a few cells of the default report's tables. Where a sentence names a cause, a case keeps the
effect and takes away the cause.
"""

import inspect
import math
import pkgutil
from importlib import import_module

import pytest

from optreport import course

MODULES = [import_module(found.name) for found in pkgutil.walk_packages(course.__path__, "optreport.course.")]
FUNCTIONS = {
    name: value for module in MODULES for name, value in vars(module).items() if inspect.isfunction(value)
}
SETTINGS = {
    "iterations": 1000,
    "long_iterations": 10_000,
    "degrees": [10],
    "tolerance": 1e-6,
    "holdout": 100,
    "half_width": 2.1,
    "data": None,
    "train": None,
    "validation": [],
    "validation_kinds": ["fair", "leaked", "fair", "skewed"],
}


def cells(table, where="index >= 0", **values):
    """A change that sets columns in the rows that match."""

    def change(inputs):
        rows = inputs[table]
        for column, value in values.items():
            rows[column] = rows[column].mask(rows.eval(where), value)

    return change


def setting(**values):
    return lambda inputs: inputs.update(values)


class Inputs(dict):
    """What findings ask for by name: settings, tables and other findings."""

    def __init__(self, report, changes):
        super().__init__(SETTINGS)
        self.report = report
        for change in changes:
            change(self)

    def __missing__(self, name):
        is_table = any((self.report.folder / "results").glob(f"[tc]*/{name}.csv"))
        self[name] = self.report[name] if is_table else self.found(name)
        return self[name]

    def found(self, name):
        function = FUNCTIONS[name]
        return function(**{key: self[key] for key in inspect.signature(function).parameters})


CLOSEST, WINNER = "penalty == 0.0001 and sigma == 0.25", "chosen == 1"
FAIR_SETS = cells("kernel_audit", leaked=0, skewed=0, verdict="cleared")
SLOWER_RUN_CHOSEN = [
    cells("hinge_rates", chosen=0),
    cells("hinge_rates", "learning_rate == 0.001", chosen=1),
]

# These hold in the default report. Each case is a finding, and then changes that make it false.
FALSIFIED = [
    ("small_sample_predicts_worse", cells("closed_form_fits", test_mse=0.05)),
    ("small_sample_predicts_worse", cells("closed_form_fits", "samples == 10", largest_miss=0.001)),
    ("few_rows_flatter_training", cells("closed_form_sizes", training_mse_mean=0.045)),
    ("few_rows_flatter_training", cells("closed_form_sizes", test_mse_median=0.04)),
    ("fit_absorbs_noise", cells("closed_form_sizes", training_mse_mean=0.001)),
    ("mses_reach_noise", cells("closed_form_sizes", "samples == 10000", test_mse_mean=0.06)),
    ("unlucky_seeds_dominate", cells("closed_form_sizes", test_mse_trimmed_mean=0.2)),
    ("unlucky_seeds_dominate", cells("closed_form_sizes", seeds=2)),
    ("descent_rate_chosen", cells("descent_rates", chosen=0)),
    ("more_steps_allow_smaller_rate", cells("descent_rates_long", WINNER, learning_rate=0.1)),
    ("more_steps_allow_smaller_rate", cells("descent_rates_long", WINNER, validation_mse=0.06)),
    ("rate_trades_against_steps", cells("descent_rates_long", "learning_rate == 0.0001", training_mse=0.2)),
    ("minimiser_is_unique", cells("descent_curvature", smallest=0)),
    ("limit_explains_divergence", cells("descent_rates", "learning_rate == 0.1", status="diverged")),
    ("descent_matches_closed_form", cells("descent_parameters", largest_miss=0.001)),
    ("validation_agrees_with_test", cells("descent_draw_order", validation_mse=0.07)),
    ("logistic_rate_chosen", cells("logistic_rates", chosen=0)),
    ("training_rows_overlap", cells("logistic_minimum", training_error=0)),
    ("logistic_boundary_settled", cells("logistic_models", disagreement=0.02)),
    ("only_the_scale_is_left", cells("logistic_models", "index == 1", w1=-2)),
    ("only_the_scale_is_left", cells("logistic_models", b=-20, w1=4, w2=12)),
    ("larger_rate_gets_closer", cells("logistic_larger_rates", "learning_rate > 1", objective=0.06)),
    ("flattening_allows_the_rate", cells("logistic_curvature", stability_limit=1.55)),
    ("logistic_reaches_floor", cells("logistic_rates", test_error=0.03)),
    ("logistic_overfits_few_rows", cells("logistic_sizes", test_error_mean=0.025)),
    ("logistic_overfits_few_rows", cells("logistic_sizes", training_error_mean=0.035)),
    ("logistic_overfits_few_rows", cells("logistic_sizes", "samples <= 100", diverged=3)),
    ("more_rows_reach_the_floor", cells("logistic_sizes", "samples == 10000", test_error_mean=0.03)),
    ("few_rows_validate_badly", cells("logistic_sizes", validation_error_std=0.03)),
    ("small_batches_are_erratic", cells("sgd_batches", training_error_std=0.001)),
    ("sgd_classifies_like_gd", cells("sgd_models", "model == 'SGD'", test_error=0.03)),
    ("sgd_keeps_pace", cells("sgd_work", "method == 'SGD'", objective=0.07)),
    ("sgd_keeps_pace", cells("sgd_work", rows_per_step=800)),
    ("sgd_goes_uphill", cells("sgd_work", uphill_steps=5)),
    ("saving_is_the_batch_share", cells("sgd_savings", "method == 'SGD'", steps=800)),
    ("larger_rate_saves_work", cells("sgd_savings", best_steps=380)),
    ("sgd_saves_work", cells("sgd_savings", best_rows=12_000)),
    ("sgd_saves_work", cells("sgd_savings", "method == 'SGD'", best_not_reached=1)),
    ("primal_and_dual_agree", cells("svm_programme", "form == 'primal'", objective=0.06)),
    ("slack_is_needed", cells("svm_margins", short=0)),
    ("svm_reaches_floor", cells("svm_programme", "data == 'training split'", test_error=0.03)),
    ("losses_classify_alike", cells("classifiers_compared", "index == 1", disagreement=0.02)),
    ("hinge_rate_chosen", cells("hinge_rates", chosen=0)),
    ("hinge_converged", *SLOWER_RUN_CHOSEN),
    ("some_hinge_run_converged", cells("svm_boundaries", objective=0.04)),
    ("hinge_keeps_hopping", cells("hinge_curves", "step > 5000", loss=0.05)),
    ("hinge_reaches_programme", cells("svm_boundaries", "index == 1", objective=0.0477)),
    ("svms_classify_alike", cells("svm_boundaries", disagreement=0.02)),
    ("published_numbers_reproduced", cells("replication_summary", "table == 5", matched=23)),
    ("true_curve_is_known", setting(data="points.csv")),
    ("there_is_a_test_set", cells("kernel_data", test_rows=0)),
    ("highest_degree_interpolates", cells("polynomial_degrees", training_rmse=0.1)),
    ("highest_degree_overfits", cells("polynomial_degrees", "degree == 10", true_rmse=1.5)),
    ("overfitting_needs_large_weights", cells("polynomial_degrees", weight_norm=20)),
    ("lowest_degree_underfits", cells("polynomial_degrees", "degree == 1", true_rmse=1.3)),
    ("lowest_degree_underfits", cells("polynomial_degrees", "degree == 1", training_rmse=1)),
    ("minimisers_are_unique", cells("polynomial_degrees", "degree == 10", condition_number=math.inf)),
    ("steps_are_as_predicted", cells("polynomial_degrees", "degree == 1", iterations=40)),
    (
        "steps_follow_the_condition_number",
        cells("polynomial_degrees", "degree == 10", predicted_iterations=3e8),
    ),
    ("steps_follow_the_condition_number", cells("polynomial_degrees", "degree == 10", condition_number=1e16)),
    ("degrees_are_left_unfinished", cells("polynomial_degrees", status="converged")),
    ("stopping_early_regularises", cells("polynomial_last_steps", true_rmse=7)),
    ("stopping_early_regularises", cells("polynomial_last_steps", weight_norm=5900)),
    ("penalty_helps", cells("polynomial_scaled", true_rmse=7.2)),
    ("strongest_ridge_underfits", cells("polynomial_scaled", "penalty == 10", true_rmse=1.3)),
    ("strongest_ridge_underfits", cells("polynomial_scaled", training_rmse=1)),
    ("penalty_shifts_the_level", cells("polynomial_scaled_weights", w0=-1.81)),
    ("lasso_is_sparse", cells("polynomial_scaled_weights", **{f"w{power}": 1 for power in range(11)})),
    ("ridge_keeps_every_weight", cells("polynomial_scaled", "penalty == 10", nonzero_weights=10)),
    ("stronger_ridge_converges_sooner", cells("polynomial_scaled", "penalty == 10", plain_iterations=200)),
    ("stronger_ridge_converges_sooner", cells("polynomial_scaled", condition_number=1)),
    ("lasso_is_slower", cells("polynomial_scaled", "q == 1", fista_iterations=100)),
    ("fista_saves_steps", cells("polynomial_scaled", fista_iterations=10_000)),
    ("raw_features_slow_the_solver", cells("scaling_example", fista_iterations=170)),
    ("raw_features_slow_the_solver", cells("scaling_example", condition_number=96)),
    (
        "scaling_lets_runs_finish",
        cells("polynomial_unscaled", plain_status="converged", fista_status="converged"),
    ),
    ("svm_solvers_agree", cells("kernel_solvers", "solver == 'FISTA'", objective=0.0574)),
    ("svm_solvers_agree", cells("kernel_solvers", "solver == 'FISTA'", status="budget spent")),
    ("training_error_is_lower", cells("kernel_grid", training_error=0.2)),
    ("smoothest_fit_underfits", cells("kernel_grid", "index == 0", training_error=0.004)),
    ("smoothest_fit_underfits", cells("kernel_grid", "index == 0", validation_error=0.07)),
    ("wide_kernels_fit_worse", cells("kernel_grid", "index == 0", training_error=0.01)),
    # The gap between its training and test errors stays, but no smoother model does better.
    ("closest_fit_overfits", cells("kernel_grid", CLOSEST, test_error=0.088)),
    (
        "width_causes_the_overfitting",
        cells("kernel_grid", "penalty == 0.01 and sigma == 0.25", test_error=0.08),
    ),
    ("width_causes_the_overfitting", cells("kernel_grid", WINNER, test_error=0.115)),
    ("other_settings_are_as_good", cells("kernel_grid", "chosen == 0", validation_error=0.2)),
    ("choice_is_on_the_edge", cells("kernel_grid", WINNER, penalty=0.001)),
    (
        "validation_set_explains_the_gap",
        cells("kernel_grid", "chosen == 0", validation_error=0.1, test_error=0.1),
    ),
    ("winning_error_is_within_sampling", cells("kernel_grid", WINNER, validation_error=0.01)),
    ("audit_flags_sets", FAIR_SETS),
    ("audit_finds_what_was_planted", cells("kernel_audit", "set == 1", skewed=1)),
    ("error_depends_on_the_set", cells("kernel_validation", chosen_setting=0.05)),
    ("cleared_sets_agree", cells("kernel_grid", WINNER, validation_3_error=0.2)),
    ("a_probe_exposes_the_skew", cells("kernel_probes", "index == 0", validation_4_error=0.5)),
    ("a_probe_exposes_the_skew", cells("kernel_probe_answers", positive_share=0.55)),
    ("a_probe_exposes_the_leak", cells("kernel_probes", validation_2_error=0.07)),
    (
        "a_probe_exposes_the_leak",
        cells("kernel_probes", "index > 0", training_error=0.09, validation_2_error=0),
    ),
    ("a_probe_hides_the_bias", cells("kernel_probes", "index == 1", validation_2_error=0)),
    ("a_probe_hides_the_bias", FAIR_SETS),
    ("the_leak_cannot_choose", cells("kernel_preferences", worst_test_error=0.086)),
    ("a_constant_wins_on_the_skew", cells("kernel_validation", chosen_setting=0.03)),
    ("methods_were_repeated", cells("kernel_reliability", permutations=1)),
    ("methods_were_repeated", cells("kernel_reliability", "method == 'holdout'", unfinished=3)),
    ("methods_agree_on_average", cells("kernel_reliability", "method == 'holdout'", error_mean=0.12)),
    ("folds_are_steadier", cells("kernel_reliability", "method == 'k-fold'", error_std=0.025)),
    (
        "folds_are_steadier",
        cells("kernel_reliability", permutations=4),
        cells("kernel_reliability", "method == 'k-fold'", error_std=0),
    ),
    ("holdout_spread_is_binomial", cells("kernel_reliability", error_std=0.05)),
    ("folds_match_the_test_error", cells("kernel_reliability", error_mean=0.122)),
]

# These are false in the default report. Each case is a finding, and then changes that make it true.
MADE_TRUE = [
    ("logistic_converged", cells("logistic_minimum", objective=0.0595)),
    ("unfinished_runs_stray", cells("classifiers_compared", "index > 1", disagreement=0.017)),
    (
        "lowest_run_classifies_closer",
        *SLOWER_RUN_CHOSEN,
        lambda inputs: inputs.update(
            hinge_models=inputs["hinge_models"].iloc[[0, 1, 1]].assign(disagreement=[0, 0.02, 0.001])
        ),
    ),
    ("tolerance_ignores_a_direction", setting(tolerance=1)),
    ("two_points_nearly_coincide", cells("polynomial_points", "index == 1", x=-1.09999)),
    ("lasso_removes_every_weight", cells("polynomial_scaled", "penalty == 10", nonzero_weights=0)),
    ("validation_shows_the_overfitting", cells("kernel_grid", CLOSEST, validation_error=0.2)),
    ("winning_error_is_hopeful", cells("kernel_grid", "chosen == 0", validation_error=0.1, test_error=0.1)),
    ("rows_repeat_by_chance", cells("kernel_audit", "set == 1", shared_rows=3)),
    ("choice_depends_on_the_set", cells("kernel_preferences", "set == 3", ours_is_best=0)),
    ("the_leak_chooses_worse", cells("kernel_preferences", "set == 2", best_test_error=0.11)),
]


def name_of(case):
    return case[0]


@pytest.mark.parametrize("case", FALSIFIED, ids=name_of)
def test_a_finding_that_holds_can_fail(report, case):
    name, *changes = case
    assert Inputs(report, []).found(name) and not Inputs(report, changes).found(name)


@pytest.mark.parametrize("case", MADE_TRUE, ids=name_of)
def test_a_finding_that_fails_can_hold(report, case):
    name, *changes = case
    assert not Inputs(report, []).found(name) and Inputs(report, changes).found(name)


def test_notes_from_reading_a_file_are_found(report, tmp_path):
    (tmp_path / "points.csv").write_text("# Measured on Monday\nx,y\n0,1\n1,3\n")
    assert not Inputs(report, []).found("reading_left_notes")
    assert Inputs(report, [setting(data=tmp_path / "points.csv")]).found("reading_left_notes")


def test_every_finding_has_a_case(report):
    tested = {*map(name_of, FALSIFIED + MADE_TRUE), "reading_left_notes"}
    assert tested == set(report["findings"].finding)


def test_a_tie_is_no_preference_for_another_setting(report):
    grid, audit = report["kernel_grid"], report["kernel_audit"]
    preferences = FUNCTIONS["kernel_preferences"](grid, audit)
    assert preferences.tied_settings.tolist() == [1, 3, 2, 1] and preferences.ours_is_best.all()
    grid.loc[0, "validation_3_error"] = 0.09
    assert FUNCTIONS["kernel_preferences"](grid, audit).ours_is_best.tolist() == [1, 1, 0, 1]
