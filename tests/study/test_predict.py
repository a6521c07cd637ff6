"""`optreport predict`."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from study_support import frame, studied

from optreport.cli import main
from optreport.reader import limits
from optreport.reader import table as reader

RELEASE = Path(__file__).parent / "saved_by_release"
LABELS = {"p": "=2+2", "q": "<script>", "r": "007"}


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    table = frame(3).replace({"y": LABELS})
    return studied(tmp_path_factory.mktemp("classes"), table, "logistic_gd", seeds=1, typeset=False).model


@pytest.fixture(scope="module")
def regressor(tmp_path_factory):
    table = frame().assign(year=np.resize(range(70, 83), 120))
    options = {"seeds": 1, "typeset": False, "missing": [-999]}
    return studied(tmp_path_factory.mktemp("numbers"), table, "least_squares", **options).model


@pytest.fixture
def predict(tmp_path, capsys):
    def run(model, content, *options, status=0):
        """The output as text, and the notes or the error."""
        (tmp_path / "new.csv").write_text(content, encoding="utf-8")
        capsys.readouterr()
        assert main(["predict", str(model), str(tmp_path / "new.csv"), *options]) == status
        out, err = capsys.readouterr()
        return (pd.read_csv(io.StringIO(out), dtype=str, keep_default_na=False) if out else None), err

    return run


@pytest.mark.parametrize("name", ["kernel_ridge", "kernel_svm", "logistic_gd", "polynomial"])
def test_version_one_predicts_as_the_release_did(predict, name):
    rows, expected = (RELEASE / "rows.csv").read_text(), pd.read_csv(RELEASE / f"{name}.csv")
    is_number = expected["y"].dtype == float
    output, _ = predict(RELEASE / f"{name}.json", rows)
    assert list(output) == ["y"]
    if is_number:
        assert output["y"].astype(float).tolist() == pytest.approx(expected["y"].tolist(), rel=1e-12)
    else:
        assert output["y"].tolist() == expected["y"].tolist()
    option = ["--interval", "0.9"] if is_number else ["--probabilities"]
    output, error = predict(RELEASE / f"{name}.json", rows, *option, status=1)
    assert output is None and error.endswith("run the study again\n") and error.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "options"), [("second_trees", ["--probabilities"]), ("second_kernel", ["--interval", "0.9"])]
)
def test_version_two_predicts_as_the_release_did(predict, name, options):
    output, _ = predict(RELEASE / f"{name}.json", (RELEASE / "rows.csv").read_text(), *options)
    expected = pd.read_csv(RELEASE / f"{name}.csv")
    pd.testing.assert_frame_equal(output.astype(expected.dtypes), expected, rtol=1e-12)


def test_a_label_in_quotes_is_predicted_as_it_was_written(predict, tmp_path):
    table = frame(2).replace({"y": {"p": "'-1'", "q": "'1'"}})
    model = studied(tmp_path, table, "svm_lp", seeds=1, typeset=False).model
    assert set(predict(model, table.to_csv(index=False))[0]["y"]) == {"'-1'", "'1'"}


def test_version_one_keeps_its_meaning(predict):
    output, _ = predict(RELEASE / "by_hand.json", "kind,x\nb,5\nNA,\nnew,1\n")
    assert output["y"].tolist() == ["17.0", "10.0", "10.0"]


def test_names_are_matched_and_gaps_are_said(predict, classifier):
    new = frame(3, seed=5)
    table = new.iloc[:, ::-1].rename(columns=str.upper).assign(extra="x")
    table.loc[0, "COLOUR"], table.loc[1, "B"] = "purple", None
    output, notes = predict(classifier, "New rows\n" + table.to_csv(index=False, sep=";", decimal=","))
    assert list(output) == ["y"] and set(output["y"]) == {"'=2+2", "<script>", "007"}
    assert np.mean(output["y"].str.lstrip("'") == new["y"].map(LABELS)) > 0.75
    assert notes.splitlines() == [
        "note: Line 1 (“New rows”) was skipped above the header.",
        "note: “b” is missing in 1 of the rows.",
        "note: “colour” has a category that the model never saw in 1 of the rows.",
    ]


def test_probabilities_sum_to_one_and_agree_with_the_class(predict, classifier):
    output, _ = predict(classifier, frame(seed=5).to_csv(index=False), "--probabilities")
    chances = output.set_index("y").astype(float)
    assert sorted(chances) == sorted(f"probability:{label}" for label in LABELS.values())
    assert chances.sum(axis=1).tolist() == pytest.approx([1] * 120)
    assert chances.idxmax(axis=1).tolist() == list("probability:" + chances.index.str.lstrip("'"))


def test_kept_columns_stay_as_they_were_written(predict, regressor):
    rows = "id,a,b,colour,year,Y\n007,-1e-05,5.10,red,75,NA\n=A1,1,5,blue,75,3\n"
    output, _ = predict(regressor, rows, "--keep", "id", "a,b", "y", "--interval", "0.9")
    assert list(output) == ["id", "a", "b", "Y", "predicted:y", "lower", "upper"]
    assert output.iloc[:, :4].to_numpy().tolist() == [
        ["007", "-1e-05", "5.10", "NA"],
        ["'=A1", "1", "5", "3"],
    ]
    assert (np.diff(output[["lower", "predicted:y", "upper"]].astype(float)) > 0).all()


def test_far_values_are_said_and_the_study_s_missing_texts_hold(predict, regressor):
    output, notes = predict(regressor, "a,b,colour,year\n-999,5,red,83\n,5,red,83\n0,5,red,1970\n")
    assert output["y"][0] == output["y"][1]
    assert "“year” is far outside the training range of 70 to 82 in 1 of the rows" in notes
    assert "“a” is missing in 2" in notes and notes.count("\n") == 2


def test_a_long_file_is_predicted_in_parts(predict, regressor, monkeypatch):
    rows = frame(rows=3000).assign(year=1970).to_csv(index=False)
    whole, _ = predict(regressor, rows)
    monkeypatch.setattr(limits, "MOST_ROWS", 100)
    monkeypatch.setattr(reader, "CHUNK_ROWS", 100)
    parts, notes = predict(regressor, rows)
    assert parts["y"].astype(float).tolist() == pytest.approx(whole["y"].astype(float).tolist(), rel=1e-12)
    assert notes.count("in 3,000 of the rows") == 1


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("a,b\n1,2\n", [], "there is no column “colour” or “year”"),
        ("a,b,colour,year\n1,2,red,75\n", ["--keep", "id"], "there is no column “id”"),
        ("a,b,colour,year\n1,2,red,75\n", ["--probabilities"], "--interval gives a range"),
        ("a,b,colour,year\n1,2,red,75\n", ["--interval", "90"], "between 0 and 1"),
        ("a,b,colour,year\n1,2,red,75\n", ["--interval", "0.9999"], "support intervals up to"),
        ("a,b,colour,year,Lower\n1,2,red,75,1\n", ["--interval", "0.9", "--keep", "lower"], "cannot be kept"),
    ],
)
def test_refusals_write_no_output(predict, regressor, rows, options, message):
    output, error = predict(regressor, rows, *options, status=1)
    assert output is None and message in error
