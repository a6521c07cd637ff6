"""A verdict says what the splits show: better, no better, or not enough data to say."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from study_support import dataset_of, frame, prepared, studied

from optreport.study import summary
from optreport.study.fit.selection import Outcome
from optreport.study.sections import answer
from optreport.study.sections.validation import worse_p_value

PROFILE = {"rows": 500, "test_rows": 100, "splits": 3, "metric": "rmse"}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return dataset_of(tmp_path_factory.mktemp("verdicts"), frame(rows=500))


def lead(dataset, baseline, selected, same_rows=False):
    """The baseline's row of model_scores, for splits with these losses."""
    outcomes = {}
    for seed, (theirs, ours) in enumerate(zip(baseline, selected, strict=True)):
        scores = {"mean": {"rmse": theirs}, "selected": {"rmse": ours}}
        rows = dataset.split(0 if same_rows else seed).test
        outcomes[seed] = Outcome("mean", [], {}, True, {}, scores, 0, rows, None, None, {})
    return pd.DataFrame([summary._lead_over("mean", dataset, outcomes) | {"baseline": True}])


def verdict(scores):
    better = answer.beats_baseline(scores)
    no_better = answer.no_better_than_baseline(scores, PROFILE, better)
    undecided = answer.lead_is_undecided(scores, PROFILE, better, no_better)
    (name,) = (k for k, v in {"better": better, "no better": no_better, "undecided": undecided}.items() if v)
    return name


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize(
    ("selected", "expected"),
    [
        ([7, 7.1, 6.9], "better"),
        ([7, 7, 7], "better"),
        ([7, 7.7, 8.5], "undecided"),  # an R² of 0.4, with p just above 0.05
        ([9, 11, 10], "undecided"),
        ([1, 1], "undecided"),
        ([1, 1, np.inf], "undecided"),
        ([9.9, 10.1, 10], "no better"),
        ([10, 10, 10], "no better"),
        ([10.1, 14, 11], "no better"),
    ],
)
def test_the_three_verdicts_in_any_unit(dataset, unit, selected, expected):
    assert verdict(lead(dataset, [10 * unit] * len(selected), np.multiply(selected, unit))) == expected


def test_the_largest_possible_lead_is_a_t_bound_with_the_corrected_variance(dataset):
    gains = np.array([0.1, -0.3, 0.5, 0.2])
    bound = stats.t(3, gains.mean(), np.sqrt(gains.var(ddof=1) * (1 / 4 + 100 / 400))).ppf(0.95)
    assert lead(dataset, [10] * 4, 10 - gains)["largest_relative_gain"].item() == pytest.approx(bound / 10)


def test_seeds_that_draw_the_same_rows_are_one_split(dataset):
    assert verdict(lead(dataset, [10] * 3, [7] * 3, same_rows=True)) == "undecided"


def test_a_missing_score_is_counted_and_an_infinite_one_stays_in_the_mean():
    splits = pd.DataFrame({"model": "a", "seed": [1, 2], "auc": [0.9, np.nan], "rmse": [1, np.inf]})
    row = summary.over_splits(splits, "model").iloc[0]
    assert (row["auc_mean"], row["auc_runs"], row["seeds"], row["rmse_mean"]) == (0.9, 1, 2, np.inf)
    assert np.isnan(row["auc_std"])


@pytest.mark.parametrize(
    ("errors", "baseline", "unstable"),
    [([0.02, 0.73, 0.03], 0.08, True), ([0, 0.015, 0], 0.56, False), ([0.17, 0.2, 0.15], 0.38, False)],
)
def test_an_estimate_that_swings_is_called_unstable(errors, baseline, unstable):
    splits = pd.DataFrame({"model": "selected", "test": errors})
    scores = pd.DataFrame([{"baseline": True, "test_mean": baseline}])
    assert bool(answer.estimate_is_unstable(splits, scores, {"metric": "error_rate"})) == unstable


@pytest.mark.parametrize(("simple_r2", "best_r2", "as_good"), [(0.10, 0.15, False), (0.79, 0.80, True)])
def test_a_simple_model_must_keep_most_of_the_lead(simple_r2, best_r2, as_good):
    losses = np.sqrt([1, 1 - simple_r2])
    gains = losses - np.sqrt(1 - best_r2)
    scores = pd.DataFrame({"model": ["mean", "ridge"], "baseline": [True, False], "linear": [False, True]})
    scores = scores.assign(
        chosen=False, cv_loss=losses, gain=gains, relative_gain=gains / losses, p_value=0.3
    )
    assert bool(answer.simple_model_suffices(scores)) == as_good


def test_a_small_fair_file_is_seldom_called_worse_and_a_worse_one_is():
    generator = np.random.default_rng(0)

    def p_value(scale):
        own, further = (
            (size * generator.standard_t(5, rows), np.zeros(rows)) for size, rows in ((1, 400), (scale, 40))
        )
        return worse_p_value("rmse", own, further, np.ones(0))

    assert sum(p_value(1) < 0.01 for _ in range(30)) <= 1 and p_value(3) < 0.01


def test_a_third_of_equal_rows_leaves_the_estimate_steady(tmp_path):
    amounts = np.random.default_rng(0).uniform(0, 10, (600, 2)).round(2) * (np.arange(600) % 3 > 0)[:, None]
    table = pd.DataFrame(amounts, columns=["a", "b"]).assign(y=lambda t: np.where(t["a"] < 1.2, "yes", "no"))
    table.loc[table["b"] == 0, "y"] = "no"
    results = studied(tmp_path, table, "boosted_trees", seeds=4)
    assert results["split_scores"].query("model == 'selected'")["test"].max() < 0.03
    assert "200 rows belong to large sets of identical rows" in results.answer


def panel(people=60, visits=10):
    generator = np.random.default_rng(0)
    person = np.repeat(np.arange(people), visits)
    return pd.DataFrame(
        {
            "nr": generator.choice(9000, people, replace=False)[person],
            "age": generator.integers(20, 60, len(person)),
            "y": generator.normal(50, 9, people)[person] + generator.normal(0, 2, len(person)),
        }
    )


def test_people_who_recur_get_a_score_on_new_people(tmp_path):
    results = studied(tmp_path, panel(), "boosted_trees")
    (fresh,) = results["new_groups"].itertuples()
    assert results.score("r2") > 0.6 and fresh.r2_mean < 0.1
    assert results.answer.startswith("The models do much worse on new values of “nr”")
    assert f"R² is {fresh.r2_mean:.3f}".replace("-", "−") in results.answer and "--group nr" in results.answer
    assert "fair estimate" not in results.words


def test_only_a_column_whose_values_can_be_memorised_is_suspected(tmp_path):
    table = panel().assign(height=lambda t: np.sin(t["nr"]), y=lambda t: t["y"] + t["age"])
    assert list(prepared(tmp_path, table).suspected_groups) == ["nr"]
    assert list(prepared(tmp_path, table, drop=["nr"]).suspected_groups) == ["nr"]
    assert list(prepared(tmp_path, table.drop(columns="nr")).suspected_groups) == ["height"]
    assert not prepared(tmp_path, table, group="nr").suspected_groups
    assert not prepared(tmp_path, pd.concat([frame()] * 3)).suspected_groups


@pytest.mark.parametrize("seeds", [1, 2])
def test_a_period_of_one_class_is_named_and_decides_nothing(tmp_path, seeds):
    table = frame(3, rows=300).replace({"y": {"q": "p"}}).assign(day=range(300))
    table.loc[240:, "y"] = "p"
    results = studied(tmp_path, table, "logistic_gd", time="day", metric="auc", seeds=seeds, drop=["day"])
    assert results.answer.startswith("There is not enough data to say")
    assert f"Test period {seeds} holds a single class" in results.answer and "± 0.000" not in results.answer
    worse = results.score("error_rate") > results.score("error_rate", "majority")
    assert ("wrong more often than the baseline" in results.answer) == worse and (worse or seeds == 2)
    assert "That is a clear gain" not in results.words
    assert ("a ROC AUC of" in results.answer) == (seeds == 2)
    assert results["learning"].query("model != 'majority'")["score"].gt(0.8).all()
