"""Part II on the user's files, and the files that it hands out."""

import numpy as np
import pandas as pd
import pytest
from part_two_support import SMALL, Built, plan

from optreport.errors import InputError
from optreport.launch import build

NEEDS_TRUTH = [
    "true_rmse",
    "test_error",
    "best_test_error",
    "worst_test_error",
    "test_rows",
    "negative",
    "positive",
]


def given_back(data, sets=4):
    validation = [f"{data}/svm_validation_{n}.csv" for n in range(1, sets + 1)]
    return {
        "polynomial": SMALL["polynomial"] | {"data": f"{data}/polynomial.csv"},
        "kernel_svm": SMALL["kernel_svm"] | {"train": f"{data}/svm_train.csv", "validation": validation},
    }


@pytest.fixture(scope="module")
def variant(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("variant"), typeset=False, **SMALL, variant="s0417")


def test_the_handouts_reproduce_every_result_that_needs_no_truth(variant, tmp_path):
    again = Built(tmp_path, **given_back(variant.folder / "results" / "data"), variant="s0417")
    tables = [path.stem for path in (variant.folder / "results" / "tables").glob("[kp]*.csv")]
    assert len(tables) >= 14
    for name in [*tables, "kernel_estimates"]:
        first, second = (
            report[name].drop(columns=NEEDS_TRUTH, errors="ignore") for report in (variant, again)
        )
        pd.testing.assert_frame_equal(first, second, check_exact=True, obj=name)
    assert "The curve behind them is not known" in again and "stand in" not in again
    assert not (tmp_path / "results" / "data").exists()


def test_no_handout_gives_its_bias_away(variant):
    data = variant.folder / "results" / "data"
    training = pd.read_csv(data / "svm_train.csv")
    verdicts = variant["kernel_audit"].verdict.tolist()
    assert sorted(verdicts) == ["cleared", "cleared", "leaked", "skewed"]
    for number, verdict in enumerate(verdicts, 1):
        rows = pd.read_csv(data / f"svm_validation_{number}.csv")
        assert list(rows) == ["x1", "x2", "x3", "x4", "label"] and len(rows) == 100
        assert set(rows.label) == {-1, 1} and np.count_nonzero(np.diff(rows.label)) > 4
        places = rows.merge(training.reset_index())["index"]
        assert len(places) == (100 if verdict == "leaked" else 0)
        assert places.empty or abs(np.corrcoef(places, places.index)[0, 1]) < 0.3


def test_part_ones_handouts_are_its_samples(tmp_path):
    sizes = {"data": {"samples": 200, "test_samples": 300}, "linear_regression": {"sample_sizes": [4]}}
    report = Built(tmp_path, typeset=False, sections=["closed_form"], seeds=1, **sizes)
    files = {path.stem: pd.read_csv(path) for path in (tmp_path / "results" / "data").iterdir()}
    assert len(files) == 9 and [
        len(files[f"split_{part}"]) for part in ("training", "validation", "test")
    ] == [160, 40, 300]
    rows = files["unsplit_training"]
    theta = np.linalg.lstsq(rows[["x1", "x2"]].assign(b=1), rows.y, rcond=None)[0]
    fit = report["closed_form_fits"].query("model == 'large sample'")
    assert fit[["w1", "w2", "b"]].to_numpy().ravel() == pytest.approx(theta)


def test_handouts_follow_the_config_and_survive_being_given_back(tmp_path):
    def files_after(config):
        build(tmp_path, ["--cores=1"], {"sections": ["audit"]} | config, quiet=True)
        return {path.name: path.read_bytes() for path in (tmp_path / "results" / "data").iterdir()}

    first = files_after(SMALL)
    assert len(first) == 7
    second = files_after(given_back("results/data", sets=2))
    kept = ["polynomial.csv", "svm_train.csv", "svm_validation_1.csv", "svm_validation_2.csv"]
    assert second == {name: first[name] for name in kept}
    third = files_after(SMALL | {"kernel_svm": SMALL["kernel_svm"] | {"validation_kinds": ["fair"]}})
    assert sorted(third) == ["polynomial.csv", "svm_test.csv", "svm_train.csv", "svm_validation_1.csv"]


def test_users_files_are_audited(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(260, 2)), columns=["u", "v"])
    rows["kind"] = np.where(rows["u"] > 0, "*up*", "$down$")
    parts = {
        "train": rows[:120],
        "skew": rows[120:].query("u > 0"),
        "leak": rows[100:160],
        "fair": rows[160:],
    }
    for name, part in parts.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False, sep=";", decimal=",")
    (tmp_path / "points.csv").write_text("# Measured on Monday\nx,y\n0,1\n1,3\n2,5\n4,9\n")
    sets = {"train": "train.csv", "validation": ["skew.csv", "leak.csv", "fair.csv"]}
    report = Built(
        tmp_path,
        polynomial=SMALL["polynomial"] | {"data": "points.csv"},
        kernel_svm=SMALL["kernel_svm"] | sets,
    )
    for phrase in (
        "The audit finds set 1 skewed",
        "The audit finds set 2 leaked. Set 2 shares 20 of its 60 rows",
        "We validate on set 3",
        "The files hold no test set",
        "The label “$down$” is class −1 and “*up*” is class +1",
        "A note from reading points.csv",
    ):
        assert phrase in report
    assert report["polynomial_degrees"].objective.max() < 1e-20  # the points lie on a line


def test_coarse_features_are_no_leak(tmp_path):
    generator = np.random.default_rng(0)
    for name, count in (("train", 500), ("first", 100), ("second", 100)):
        rows = pd.DataFrame(generator.integers(5, size=(count, 4)), columns=list("abcd"))
        rows.assign(label=rows.sum(axis=1) > 8).to_csv(tmp_path / f"{name}.csv", index=False)
    sets = {"train": "train.csv", "validation": ["first.csv", "second.csv"]}
    report = Built(tmp_path, kernel_svm=sets, sections=["audit"])
    assert report["kernel_audit"].shared_rows.min() > 30 and set(report["kernel_audit"].verdict) == {
        "cleared"
    }
    assert "which explains the shared rows of sets 1 and 2" in report


@pytest.mark.parametrize(
    ("key", "content", "message"),
    [
        ("data", "a,b,label\n1,2,0\n3,4,1\n", "it needs two columns, x and y, but has a, b, label"),
        ("data", "x,y\n1,2\n2,\n3,4\n", "line 3 has a missing value"),
        ("data", "x,y\n1,2\n1,3\n", "at least two different values of x"),
        ("data", "x,y\n1,2\n2e7,3\n", "beyond a million"),
        ("train", "a,label\n1,x\n2,y\n3,z\n", "must hold two labels but holds 3"),
        ("train", "a,label\n1,x\n2,y\n", "kernel_svm.folds is 10, more than the 2 training rows"),
        ("validation", "a,label\n1,x\n2,z\n", "line 3: the label “z” is not in good.csv"),
        ("validation", "b,label\n1,x\n2,y\n", "there is no column “a”"),
        ("validation", "a,label\n1,x\n,y\n", "line 3 has a missing value"),
        ("validation", "a,label\n" + "1,x\n" * 5001, "more rows than the limit of 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_when_planning(tmp_path, key, content, message):
    (tmp_path / "good.csv").write_text("a,label\n" + "".join(f"{n},{'xy'[n % 2]}\n" for n in range(200)))
    (tmp_path / "bad.csv").write_text(content)
    config = {
        "data": {"polynomial": {"data": "bad.csv"}},
        "train": {"kernel_svm": {"train": "bad.csv", "validation": ["bad.csv"]}},
        "validation": {"kernel_svm": {"train": "good.csv", "validation": ["good.csv", "bad.csv"]}},
    }
    with pytest.raises(InputError, match=message):
        plan(tmp_path, **config[key])
