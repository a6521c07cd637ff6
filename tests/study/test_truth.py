"""Whole studies of generated tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from study_support import studied

from optreport.study.interface import load_model


def features(rows, seed):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.normal(size=(rows, 4)), columns=["strong", "weak", "idle", "spare"])
    return table.assign(
        shop=generator.choice(list("abcd"), rows), tint=generator.choice(list("xyz"), rows)
    ), generator


def with_classes(rows, seed, classes):
    table, generator = features(rows, seed)
    score = 1.5 * table["strong"] - 0.7 * table["weak"] + 1.5 * (table["shop"] == "a") - 1.5
    logits = np.column_stack([0 * score, score, table["weak"]][:classes])
    chances = softmax(logits, axis=1)
    places = (generator.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    return table.assign(y=np.array(list("pqr"))[places]), chances


@pytest.mark.parametrize(
    ("model", "classes", "metric", "tolerance"),
    [
        ("svm_lp", 2, "auc", 0.02),
        ("logistic_gd", 3, "log_loss", 0.035),
        ("boosted_trees", 2, "error_rate", 0.05),
    ],
)
def test_probabilities_are_close_to_the_true_ones(tmp_path, model, classes, metric, tolerance):
    results = studied(tmp_path, with_classes(5000, 0, classes)[0], model, metric=metric, seeds=2)
    fresh, chances = with_classes(3000, 1, classes)
    stated = (
        load_model(results.model).predict(fresh, probabilities=True).filter(like="probability:").to_numpy()
    )
    assert np.abs(stated - chances).mean() < tolerance
    entropy = -np.mean(np.sum(chances * np.log(chances), axis=1))
    assert results.score("log_loss") == pytest.approx(entropy, abs=0.04)
    bands = results["reliability"].query("predictions > 100")
    assert bands["observed"].to_numpy() == pytest.approx(bands["stated"], abs=0.1)
    if classes == 2:
        flagged, ill = chances[:, 1] >= 0.3, fresh["y"] == "q"
        row = results["thresholds"].set_index("threshold").loc[0.3]
        assert [row["found"], row["false_alarms"]] == pytest.approx(
            [flagged[ill].mean(), flagged[~ill].mean()], abs=0.07
        )


def with_numbers(rows, seed):
    table, generator = features(rows, seed)
    signal = 3 * (table["strong"] > 0) + 0.6 * table["weak"] + 2 * (table["shop"] == "a")
    return table.assign(y=signal + (0.2 + 0.6 * expit(signal - 2)) * generator.normal(size=rows))


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    return studied(tmp_path_factory.mktemp("numbers"), with_numbers(1500, 0), "ridge", "boosted_trees")


def test_ninety_percent_intervals_cover_about_ninety_percent(numbers):
    fresh = with_numbers(5000, 1)
    predicted = load_model(numbers.model).predict(fresh, interval=0.9)
    assert fresh["y"].between(predicted["lower"], predicted["upper"]).mean() == pytest.approx(0.9, abs=0.025)
    reported = numbers["intervals"].set_index("level").loc[0.9]
    assert reported["coverage_mean"] == pytest.approx(0.9, abs=0.03)
    assert reported["width_mean"] == pytest.approx((predicted["upper"] - predicted["lower"]).mean(), rel=0.1)


def test_importance_finds_the_true_columns_and_their_effects(numbers):
    assert numbers["importance"].query("matters")["column"].tolist() == ["strong", "shop", "weak"]
    assert "rely most on “strong”, then on “shop” and “weak”" in numbers.answer
    assert "not what causes it" in numbers.answer
    strong, shop = (numbers["effects"].query(f"column == '{name}'") for name in ("strong", "shop"))
    assert strong["mean"].iloc[-1] - strong["mean"].iloc[0] == pytest.approx(3, abs=0.3)
    assert (shop["mean"] - shop["mean"].iloc[1]).tolist() == pytest.approx([2, 0, 0, 0], abs=0.2)


def test_a_simple_model_is_called_as_good_only_where_it_is(numbers, tmp_path):
    assert "The best simple model, ridge regression, has an RMSE" in numbers.answer
    table, generator = features(1500, 0)
    bent = table.assign(y=table["strong"] + 0.1 * table["weak"] ** 2 + generator.normal(size=1500))
    results = studied(tmp_path, bent, "ridge", "polynomial", features=["strong", "weak"])
    assert "polynomial" in results.answer.partition(".")[0] and "A simple model does a" in results.answer


def test_a_drift_that_random_splits_hide_shows_in_time(tmp_path):
    table, generator = features(900, 0)
    # The meter wanders with time and so does the level, though neither tells the other's future.
    level, meter = np.cumsum(generator.normal(size=(2, 900)) + np.array([[0], [2]]), axis=1)
    table = table.assign(meter=meter, day=pd.date_range("2020-01-01", periods=900))
    table["y"] = table["strong"] + level / 3 + 0.3 * generator.normal(size=900)
    table = table.sample(frac=1, random_state=0)
    for name in ("random", "time"):
        (tmp_path / name).mkdir()
    at_random = studied(tmp_path / "random", table, "boosted_trees", seeds=2)
    in_time = studied(tmp_path / "time", table, "boosted_trees", seeds=4, time="day")
    assert in_time.score("rmse") > 2 * at_random.score("rmse")
    assert "“day” holds dates" in at_random.answer and "add --time day" in at_random.answer
    assert (
        "The future is harder than random splits suggest" in in_time.answer and "--time" not in in_time.answer
    )
    assert in_time["blocks"]["start"].iloc[0] == "2021-03-26"  # day 450 of 900


def test_a_date_gives_its_weekday_and_a_steady_future_is_not_called_harder(tmp_path):
    table, generator = features(400, 0)
    days = pd.date_range("2023-01-02", periods=400)
    table = table.assign(
        day=days, y=5.0 * (days.day_of_week == 5) + table["strong"] + 0.3 * generator.normal(size=400)
    )
    results = studied(tmp_path, table, "ridge", time="day", seeds=5)
    assert results.score("rmse") < 0.35 and "is real" in results.answer and "harder" not in results.answer
    assert "rely most on the weekday of “day”" in results.answer
    effect = results["effects"].query("column == 'day'")
    assert effect.loc[effect["mean"].idxmax(), "label"] == "Sat"
    future = table[:2].assign(day=["2024-02-09", "2024-02-10"], strong=0)
    assert load_model(results.model).predict(future)["y"].tolist() == pytest.approx([0, 5], abs=0.3)


@pytest.mark.parametrize("classes", [0, 2])
def test_a_shuffled_target_is_no_better_than_the_baseline(tmp_path, classes):
    table = with_classes(200, 0, 2)[0] if classes else with_numbers(200, 0)
    results = studied(tmp_path, table.assign(y=np.random.default_rng(0).permutation(table["y"])), seeds=4)
    assert results.answer.startswith("The models are no better than the baseline")
    assert "is real" not in results.answer and "rely most" not in results.answer
