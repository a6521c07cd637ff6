"""From a table to arrays: what is used, what is left out, and what must not leak."""

import numpy as np
import pandas as pd
import pytest
from study_support import dataset_of, frame, prepared

from optreport.errors import InputError
from optreport.study.prepare.calendar import calendar_part
from optreport.study.prepare.describe import range_of
from optreport.study.prepare.preprocessing import Preprocessor


def parts(split):
    return split.test, [rows for _, rows in split.folds]


def left_out(result):
    return {name: reason.value for name, reason in result.left_out.items()}


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        (["b", " B", "a"], None, ["a", "b"]),
        ([2, 4], None, ["2", "4"]),
        ([3, 10, 5], None, ["3", "5", "10"]),
        ([3, 10, 5], "regression", []),
        ([0.5, 1.5, 2.5], None, []),
        (range(15), None, []),
        (range(15), "classification", list(map(str, range(15)))),
    ],
)
def test_the_task_is_inferred_or_given(tmp_path, values, task, classes):
    table = frame().assign(y=np.resize(list(values), 120))
    assert prepared(tmp_path, table, task=task).profile["classes"] == classes


def test_what_is_left_out_and_what_is_not(tmp_path):
    generator = np.random.default_rng(0)
    table = frame().assign(
        serial=np.arange(120) + 1001,
        shuffled=generator.permutation(120),
        customer_id=generator.choice(10**6, 120, replace=False),
        name=[f"person {i}x" for i in range(120)],
        day=pd.date_range("2024-01-01", periods=120).strftime("%d/%m/%Y"),
        month=np.resize(["3 Jan 2020", "Feb 4, 2021"], 120),
        order_date=generator.integers(45_000, 45_050, 120),
        same=1.5,
        nothing=None,
        income=np.sort(
            generator.choice(10**6, 120, replace=False)
        ),  # unique whole numbers, but a measurement
        year=generator.integers(1990, 2020, 120),
    )
    table.loc[:1, "y"] = np.nan
    result = prepared(tmp_path, table, drop=["B"], categorical=["year"])
    assert left_out(result) == {
        "b": "on request",
        **dict.fromkeys(["serial", "shuffled", "customer_id"], "serial numbers"),
        "name": "nearly unique text",
        **dict.fromkeys(["day", "month", "order_date"], "dates or times"),
        "same": "constant",
        "nothing": "empty",
    }
    kinds = {row.column: row.kind for row in result.column_records}
    assert kinds == {"a": "numbers", "colour": "categories", "income": "numbers", "year": "categories"}
    assert result.profile["rows"] == 118 and "2 rows were left out" in result.profile["notes"][0]["text"]
    assert [row.column for row in prepared(tmp_path, table, features=["serial,a"]).column_records] == [
        "a",
        "serial",
    ]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(a=["oops", *t["a"][1:]]), {}, "line 2: “oops” in column “a” is not a number"),
        (
            lambda t: t.assign(a=["unknown"] * 80 + [*t["a"][80:]]),
            {},
            "“unknown” in column “a” is not a number",
        ),
        (lambda t: t.assign(y=["oops", *t["y"][1:]]), {}, "“oops” in column “y” is not a number"),
        (lambda t: t.assign(a=[f"{i % 30} kg" for i in range(120)]), {}, "numbers followed by “kg”"),
        (lambda t: t, {"target": "z"}, "no column “z”; the columns are a, b, colour, y"),
        (lambda t: t, {"drop": ["y"]}, "is the target"),
        (lambda t: t.assign(y="yes"), {}, "has a single class"),
        (lambda t: t.assign(y=["yes"] * 118 + ["no"] * 2), {}, "too few rows"),
        (lambda t: t[:9], {}, "too few rows"),
        (lambda t: t, {"group": "colour"}, "too few rows: they form 3 groups"),
        (lambda t: t, {"task": "classification"}, "120 classes, more than the limit of 20"),
        (lambda t: t, {"metric": "auc"}, "regression, whose metrics are rmse, mse, mae; not auc"),
        (lambda t: t, {"time": "y"}, "is the target"),
        (lambda t: t, {"time": "colour"}, "neither dates nor numbers"),
        (lambda t: t.assign(a=[1, 2] * 60), {"time": "a", "seeds": 1}, "three different times"),
        (
            lambda t: t.assign(a=range(120), b=list(range(6)) * 20),
            {"time": "a", "group": "b", "seeds": 1},
            "leave --group out",
        ),
        (lambda t: t[["y"]].assign(c=1), {}, "no column is left"),
    ],
)
def test_refusals(tmp_path, change, options, message):
    with pytest.raises(InputError, match=message):
        prepared(tmp_path, change(frame()), **options)


@pytest.mark.parametrize("classes", [0, 3])
def test_a_giveaway_is_found_and_a_good_feature_is_not(tmp_path, classes):
    table = frame(classes).sort_values("y")
    place = table["y"].rank(method="dense")
    table = table.assign(code=np.exp(place / 20) + np.random.default_rng(0).normal(size=120) * 1e-4)
    if classes:
        table["word"] = "is " + table["y"]
    flagged = {row.column for row in prepared(tmp_path, table).column_records if row.giveaway}
    assert flagged == ({"code", "word"} if classes else {"code"})


def test_duplicates_and_groups_stay_on_one_side(tmp_path):
    table = frame(2).assign(patient=np.arange(120) // 3)
    table = pd.concat([table, table[:30]], ignore_index=True).assign(id=range(150))
    for options, together in (({"drop": ["patient"]}, table["a"]), ({"group": "patient"}, table["patient"])):
        result = prepared(tmp_path, table, **options)
        assert result.profile["duplicates"] == 30 and result.profile["ignored_in_copies"] == ["id"]
        for seed in range(5):
            test, folds = parts(result.dataset.split(seed))
            assert sum(together[part].nunique() for part in (test, *folds)) == together.nunique()


@pytest.mark.parametrize(
    ("repeats", "common", "duplicates"),
    [
        ({0: 200}, 200, 0),
        ({0: 200, 1: 150, 2: 2}, 350, 1),
        ({0: 15, 1: 2}, 15, 1),
        (dict.fromkeys(range(10), 30), 0, 290),  # oversampled
        (dict.fromkeys(range(400), 10), 0, 3600),
    ],
)
def test_a_common_row_is_no_copy(tmp_path, repeats, common, duplicates):
    table = frame(2, rows=400)
    result = prepared(tmp_path, table.loc[table.index.repeat([repeats.get(row, 1) for row in range(400)])])
    assert (result.profile["common_rows"], result.profile["duplicates"]) == (common, duplicates)
    for seed in range(10):
        assert len(result.dataset.split(seed).test) == pytest.approx(0.2 * result.profile["rows"], rel=0.25)


def test_a_group_too_large_for_a_test_set_is_only_trained_on(tmp_path):
    result = prepared(
        tmp_path, frame(rows=300).assign(site=np.maximum(0, np.arange(-120, 180) // 3)), group="site"
    )
    assert result.profile["rows_never_tested"] == 123
    assert {len(result.dataset.split(seed).test) for seed in range(10)} == {60}


def test_unavoidable_repeats_are_not_copies(tmp_path):
    profile = prepared(tmp_path, frame(2)[["colour", "y"]]).profile
    assert (profile["duplicates"], profile["units"]) == (None, 120)


def test_a_rare_class_reduces_the_folds_and_is_in_each(tmp_path):
    table = frame(2)
    table.loc[:3, "y"] = "rare"
    dataset = dataset_of(tmp_path, table)
    test, folds = parts(dataset.split(1))
    assert len(folds) == 3 and all(np.sum(part < 4) == 1 for part in (test, *folds))


def test_preprocessing():
    numbers = np.r_[1.0, np.full(4, 3), np.full(4, 1), 3, np.nan]
    codes = np.r_[np.zeros(5), np.ones(3), 2, 3, np.nan]  # the last two categories are rare
    preprocessor, features = Preprocessor.fit(np.column_stack([numbers, codes, np.full(11, 0.1)]), [0, 5, 0])
    assert features[0] == pytest.approx([-1, 0.5, -0.3, -0.2, 0])
    assert not features[-1].any()
    rare, unseen, absent = preprocessor.transform(np.array([[4, 2, 9], [4, -1, 9], [4, 4, 9.0]]))
    assert (
        rare == pytest.approx([2, -0.5, -0.3, 0.8, 0])
        and np.array_equal(rare, unseen)
        and np.array_equal(rare, absent)
    )


def test_measurements_that_only_resemble_identifiers_or_constants_are_kept(tmp_path):
    generator = np.random.default_rng(0)
    table = frame().assign(
        temperature=np.arange(120) + 20,
        year=np.arange(120) + 1900,
        price_index=generator.choice(5000, 120, replace=False),
        sales_to_date=generator.uniform(2e4, 9e4, 120),
        ticked=generator.choice(["x", ""], 120),
    )
    result = prepared(tmp_path, table)
    assert left_out(result) == {}
    assert result.dataset.values[:, -1].tolist() == (table["ticked"] == "").tolist()
    assert left_out(prepared(tmp_path, frame(rows=12).assign(hour=np.arange(12) + 1))) == {}


def test_chance_repeats_are_not_copies_and_merged_spellings_are_named(tmp_path):
    answers = np.random.default_rng(0).choice(["no", "maybe", "yes"], (300, 7))
    table = pd.DataFrame(answers, columns=list("abcdefy"))
    table.loc[0, "a"] = "YES"
    profile = prepared(tmp_path, table).profile
    assert table.duplicated().any() and profile["duplicates"] is None
    assert profile["merged"] == [{"column": "a", "spellings": ["YES", "yes"]}]


def test_a_class_of_one_row_leaves_the_folds_alone(tmp_path):
    table = frame(2)
    table.loc[0, "y"] = "only"
    test, folds = parts(dataset_of(tmp_path, table).split(1))
    assert len(folds) == 5 and 0 not in test


@pytest.mark.parametrize(
    ("formula", "named"),
    [
        (lambda t: t["u"] + t["v"], {"u", "v"}),
        (lambda t: (t["u"] * t["v"] / t["w"]).round(3), {"u", "v", "w"}),
        (lambda t: t["u"] + t["v"] + np.random.default_rng(1).normal(size=len(t)), set()),
    ],
)
def test_the_columns_of_a_formula_are_named(tmp_path, formula, named):
    amounts = pd.DataFrame(np.random.default_rng(0).uniform(1, 60, (120, 3)).round(1), columns=list("uvw"))
    table = frame().join(amounts).assign(y=formula)
    table.loc[:5, "b"] = np.nan
    assert {row.column for row in prepared(tmp_path, table).column_records if row.in_formula} == named


def test_columns_that_differ_only_in_their_labels_are_twins(tmp_path):
    table = frame().assign(
        code=lambda t: t["colour"].map({"red": 7, "green": 1, "blue": 3}), shop=[1, 2, 3] * 40
    )
    assert prepared(tmp_path, table).profile["twins"] == [["colour", "code"]]


def test_rare_categories_count_as_one_input(tmp_path):
    table = frame().assign(colour=["red"] * 60 + [f"shade {i // 2}" for i in range(60)])
    assert dataset_of(tmp_path, table).inputs == 4


def test_a_subsample_keeps_a_rare_class(tmp_path):
    table = frame(2, rows=2000)
    table.loc[:2, "y"] = "rare"
    dataset = dataset_of(tmp_path, table)
    assert all(2 in dataset.target[dataset.sample(np.arange(2000), 50, seed)] for seed in range(5))


def test_calendar_parts_are_those_of_pandas():
    moments = pd.date_range("1961-03-01", periods=3000, freq="211h")
    days = ((moments - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
    for part, expected in (
        ("hour", moments.hour),
        ("weekday", moments.day_of_week),
        ("month", moments.month - 1),
    ):
        assert calendar_part(days, part).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("step", "calendar"),
    [("h", ("hour",)), ("D", ("weekday",)), ("5D", ("weekday", "month")), ("MS", ("month",))],
)
def test_a_date_that_is_asked_for_gives_the_parts_that_recur(tmp_path, step, calendar):
    table = frame().assign(day=pd.date_range("2020-01-01", periods=120, freq=step))
    result = prepared(tmp_path, table, features=["day", "a"])
    assert [(c.categories, c.calendar) for c in result.dataset.columns] == [(0, ()), (0, calendar)]


@pytest.mark.parametrize("as_dates", [True, False])
def test_in_time_everything_is_fitted_on_earlier_rows_whatever_the_order_of_the_file(tmp_path, as_dates):
    steps = np.arange(120) // 4
    table = frame().assign(
        when=pd.Timestamp("2021-05-01") + pd.to_timedelta(steps, "D") if as_dates else steps
    )
    table.loc[0, "when"] = None
    options = {"time": "when", "seeds": 3}
    result = prepared(tmp_path, table.sample(frac=1, random_state=0), **options)
    dataset, times = result.dataset, result.dataset.times
    assert np.array_equal(dataset.values, dataset_of(tmp_path, table, **options).values)
    assert list(dataset.blocks) == [1, 2, 3] and result.profile["rows_without_time"] == 1
    for split in map(dataset.split, dataset.blocks):
        assert times[split.training].max() < times[split.test].min() and len(split.folds) == 5
        for earlier, later in split.folds:
            assert times[earlier].max() < times[later].min() and {*earlier, *later} <= {*split.training}
    assert times[split.test].max() == times.max()


def test_in_time_a_group_is_not_trained_on_before_it_is_tested(tmp_path):
    table = frame().assign(when=range(120), patient=np.arange(120) // 7)
    dataset = dataset_of(tmp_path, table, time="when", group="patient", seeds=2)
    for split in map(dataset.split, (1, 2)):
        assert not set(table["patient"][split.training]) & set(table["patient"][split.test])


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1989, 2008, 2014], ["1989", "2008", "2014"]),
        ([1e-11, 2.5e-11, 4e-11], ["1e−11", "2.5e−11", "4e−11"]),
        ([-3.14159, 12789, 1234567.8], ["−3.142", "12,789", "1,234,568"]),
        ([1000.01, 1000.02, 1000.04], ["1000.01", "1000.02", "1000.04"]),
    ],
)
def test_values_are_shown_as_people_write_them(values, shown):
    assert list(range_of(np.repeat(values, 5).astype(float)).values()) == shown


def test_categories_are_listed_from_the_commonest(tmp_path):
    table = frame().assign(colour=np.repeat(list("abcdef"), [1, 1, 1, 17, 60, 40]))
    (row,) = (row for row in prepared(tmp_path, table).column_records if row.column == "colour")
    assert (row.values, row.rare) == ("e, f, d and 3 more", 3)


@pytest.mark.parametrize(
    ("most", "options", "fits"),
    [(20, {}, 2), (100, {}, 5), (20, {"group": "shop"}, 5), (20, {"time": "a"}, 5)],
)
def test_folds_share_a_subsample_only_where_none_is_scored_on_its_rows(tmp_path, most, options, fits):
    table = frame(3, rows=400).assign(shop=np.arange(400) % 25)
    dataset = dataset_of(tmp_path, table, seeds=1, **options)
    split = dataset.split(1)
    samples = dataset.samples_of_folds(split, most, seed=1)
    assert len(set(map(id, samples))) == fits
    for sample, (fitted_on, _) in zip(samples, split.folds, strict=True):
        assert len(sample) == most and set(sample) <= set(fitted_on)
