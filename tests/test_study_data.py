"""From a table to arrays: what is used, what is left out, and what must not leak."""

import numpy as np
import pandas as pd
import pytest
from study_support import dataset_of, frame, prepared

from optreport.data.preprocessing import Preprocessor
from optreport.errors import InputError


def left_out(result):
    return {row["column"]: row["reason"] for row in result["left_out"]}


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
    assert prepared(tmp_path, table, task=task)["profile"]["classes"] == classes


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
    kinds = {row["column"]: row["kind"] for row in result["columns"]}
    assert kinds == {"a": "numbers", "colour": "categories", "income": "numbers", "year": "categories"}
    assert (result["profile"]["rows"], result["profile"]["rows_without_target"]) == (118, 2)
    assert [row["column"] for row in prepared(tmp_path, table, features=["serial,a"])["columns"]] == [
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
    flagged = {row["column"] for row in prepared(tmp_path, table)["columns"] if row["giveaway"]}
    assert flagged == ({"code", "word"} if classes else {"code"})


def test_duplicates_and_groups_stay_on_one_side(tmp_path):
    table = frame(2).assign(patient=np.arange(120) // 3)
    table = pd.concat([table, table[:30]], ignore_index=True).assign(id=range(150))
    for options, together in (({"drop": ["patient"]}, table["a"]), ({"group": "patient"}, table["patient"])):
        dataset = dataset_of(tmp_path, table, **options)
        assert dataset.profile["duplicates"] == 30
        for seed in range(5):
            test, folds = dataset.split(seed)
            assert sum(together[part].nunique() for part in (test, *folds)) == together.nunique()


def test_unavoidable_repeats_are_not_copies(tmp_path):
    profile = prepared(tmp_path, frame(2)[["colour", "y"]])["profile"]
    assert (profile["duplicates"], profile["units"]) == (None, 120)


def test_a_rare_class_reduces_the_folds_and_is_in_each(tmp_path):
    table = frame(2)
    table.loc[:3, "y"] = "rare"
    dataset = dataset_of(tmp_path, table)
    test, folds = dataset.split(1)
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
    assert result["data"]["values"][:, -1].tolist() == (table["ticked"] == "").tolist()
    assert left_out(prepared(tmp_path, frame(rows=12).assign(hour=np.arange(12) + 1))) == {}


def test_chance_repeats_are_not_copies_and_merged_spellings_are_named(tmp_path):
    answers = np.random.default_rng(0).choice(["no", "maybe", "yes"], (300, 7))
    table = pd.DataFrame(answers, columns=list("abcdefy"))
    table.loc[0, "a"] = "YES"
    profile = prepared(tmp_path, table)["profile"]
    assert table.duplicated().any() and profile["duplicates"] is None
    assert profile["merged"] == [{"column": "a", "spellings": ["YES", "yes"]}]


def test_a_class_of_one_row_leaves_the_folds_alone(tmp_path):
    table = frame(2)
    table.loc[0, "y"] = "only"
    test, folds = dataset_of(tmp_path, table).split(1)
    assert len(folds) == 5 and 0 not in test
