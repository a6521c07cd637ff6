"""What a study says about tables that could mislead."""

import re

import numpy as np
import pandas as pd
import pytest
from study_support import frame, studied

from optreport.study.interface import load_model


@pytest.fixture(scope="module")
def tips(tmp_path_factory):
    """A target that is often zero, with one huge miss, copies under new numbers, and a later file."""
    folder, table = tmp_path_factory.mktemp("tips"), frame(rows=3000)
    table["y"] = np.maximum(0, table["y"] - 1)
    table.loc[7, "y"] = 21.98765
    table = pd.concat([table, table[:3]]).assign(ticket_id=range(3003))
    later = frame(rows=200, seed=1)
    later.assign(y=np.maximum(0, later["y"] - 1) + 4).to_csv(folder / "later.csv", index=False)
    return studied(folder, table, "ridge", seeds=2, test_fraction=0.5, validation=["later.csv"])


def test_two_splits_are_too_few_for_a_verdict(tips):
    assert tips.answer.startswith("There is not enough data to say") and "--seeds 10" in tips.answer
    assert "no better" not in tips.answer and "is real" not in tips.answer


def test_predictions_of_what_is_never_negative_are_not(tips):
    predicted = load_model(tips.model).predict(frame(seed=2), interval=0.9)
    assert predicted["y"].min() == 0 == predicted["lower"].min() and "is raised to zero" in tips.words


def test_the_bands_of_misses_hold_each_tested_row_once(tips):
    bands, tested = tips["miss_bands"], tips["all_misses"]["rows"].item()
    assert bands["rows"].sum() == tested == pytest.approx(0.75 * 3003, rel=0.03)
    assert (np.diff(bands.filter(regex=r"p\d")) >= 0).all() and bands["predicted"].is_monotonic_increasing


def test_a_worse_validation_score_is_in_the_answer(tips):
    assert re.search(r"On later.csv the saved model’s RMSE is \d\.\d+, clearly worse", tips.answer)


def test_what_was_left_out_or_ignored_is_named(tips):
    assert "Left out as serial numbers: “ticket_id”" in tips.answer
    assert "Three rows repeat an earlier row in every column but “ticket_id”" in tips.words


def test_a_target_that_is_a_sum_is_warned_of(tmp_path):
    table = frame().assign(y=lambda t: 3 * t["a"] + t["b"])
    answer = studied(tmp_path, table, "least_squares").answer
    assert "“y” can be worked out exactly from “a” and “b”" in answer and "--drop" in answer
    assert "0.00000" not in answer


@pytest.mark.parametrize(("categorical", "advice"), [([], "--categorical"), (["code"], "--drop")])
def test_advice_to_drop_a_column_needs_a_model_that_used_it(tmp_path, categorical, advice):
    code = np.tile(np.arange(1, 9), 15)
    table = frame().assign(
        code=code, y=np.array([1, 9, 9, 1, 1, 9, 9, 1])[code - 1] + 0.5 + frame(seed=1)["a"] / 100
    )
    answer = studied(tmp_path, table.drop(columns="a"), "ridge", categorical=categorical).answer
    assert re.findall("--[a-z]+", answer) == [advice]
    assert ("no better than the baseline" in answer) == (not categorical)


def test_a_strong_category_that_others_improve_on_is_no_giveaway(tmp_path):
    table = frame().assign(y=lambda t: 30 * (t["colour"] == "red") + 1.5 * t["a"] + frame(seed=1)["a"] / 3)
    assert "Warning" not in studied(tmp_path, table, "ridge").answer


def test_a_rare_class_that_balanced_error_would_find_is_on_the_first_page(tmp_path):
    table = frame(rows=1500)
    exposed = table["a"] > 1
    table["y"] = np.where(
        np.random.default_rng(0).random(1500) < np.where(exposed, 0.22, 0.005), "spill", "sea"
    )
    results = studied(tmp_path, table, "logistic_gd")
    assert "is real" not in results.answer and "--metric balanced_error" in results.answer
    assert int(re.search(r"equally finds (\d+)%", results.answer)[1]) > 75


def test_a_gain_of_a_few_test_rows_is_not_called_clear(tmp_path):
    results = studied(tmp_path, frame(2, rows=40), "logistic_gd", seeds=1)
    assert "no clear gain from more rows" in results.words and "±" not in results.answer


def test_a_skewed_target_s_intervals_are_called_lopsided(tmp_path):
    table = frame(rows=600).assign(y=lambda t: t["y"] + 3 * np.random.default_rng(1).exponential(size=600))
    results = studied(tmp_path, table, "least_squares")
    row = results["intervals"].set_index("level").loc[0.9]
    assert row["above_mean"] > 0.06 and row["below_mean"] < 0.025
    assert f"{row['above_mean']:.1%} of the true values lie above" in results.answer


def test_a_category_s_weight_is_its_difference_from_the_commonest(tmp_path):
    smoker = np.resize(["no", "no", "no", "yes"], 120)
    table = frame().assign(smoker=smoker, y=lambda t: 24_000 * (smoker == "yes") + 300 * t["y"])
    results = studied(tmp_path, table, "lasso")
    (weight,) = results["coefficients"].query("feature == 'smoker'").itertuples()
    assert (weight.category, weight.reference) == ("yes", "no")
    assert weight.weight == pytest.approx(24_000, rel=0.005)
    assert re.search(rf"smoker: yes, against no\s*{weight.weight:,.0f}", results.words)
    assert "one side" not in results.answer and "saved model holds" not in results.answer


@pytest.mark.parametrize(("classes", "model"), [(0, "ridge"), (2, "logistic_gd")])
def test_the_smallest_table_gets_a_report_without_what_it_cannot_show(tmp_path, classes, model):
    results = studied(tmp_path, frame(classes, rows=10), model, seeds=1)
    assert results.answer.startswith("There is not enough data to say")
    assert "Half of the misses" not in results.words and "stated and observed" not in results.words
