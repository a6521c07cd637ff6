"""Studies from Python, on a data frame with the types that pandas gives."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from study_support import MODULES, frame

from optreport.errors import InputError
from optreport.study.interface import load_model, run_study


def typed(seed):
    table = frame(seed=seed)
    return pd.DataFrame(
        {
            "a": table["a"].astype("float32"),
            7: table["b"].round().astype("Int64").mask(table.index < 3),
            "region": table["colour"].map({"red": "NA", "green": "EU", "blue": None}),
            "dose": pd.Categorical(np.resize([1.125, 2.5], 120)),
            "member": pd.array(np.resize([True, False, None], 120), "boolean"),
            "seen": pd.date_range("2024-01-01", periods=120, freq="7h", tz="Europe/Paris"),
            "high": table["y"] > 2,
        }
    ).set_axis([f"row {i}" for i in range(120)])


@pytest.fixture(scope="module")
def summary(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    others = dict.fromkeys(set(MODULES["classification"]) - {"majority", "logistic_gd"})
    (out / "few.yaml").write_text(json.dumps({"models": {"classification": others}}))
    options = {"seeds": np.int64(2), "validation": typed(1), "drop": None}
    options["features"] = typed(0).columns[:-1]
    return run_study(typed(0), "high", out=out, cores=1, configfile=out / "few.yaml", **options)


def test_the_summary_comes_with_the_answer_and_the_files(summary):
    errors = summary.query("metric == 'error_rate'").set_index("model")["mean"]
    assert errors["selected"] < 0.2 < errors["majority"]
    assert "high" in summary.attrs["answer"] and Path(summary.attrs["report"]).read_bytes()[:4] == b"%PDF"
    features = json.loads(Path(summary.attrs["model"]).read_text())["features"]
    assert {feature["name"]: feature["categories"] or feature["dates"] for feature in features} == {
        "a": False,
        "7": False,
        "region": ["EU", "NA", "(empty)"],
        "dose": ["1.125", "2.5"],
        "member": ["False", "True", "(empty)"],
        "seen": True,
    }


def test_predictions_keep_the_index_and_the_target_s_type(summary):
    model, new = load_model(summary.attrs["model"]), typed(2)
    with pytest.warns(UserWarning) as notes:
        predicted = model.predict(new, probabilities=True)
    assert [str(note.message) for note in notes] == ["“7” is missing in 3 of the rows."]
    assert list(predicted) == ["high", "probability:False", "probability:True"]
    assert predicted["high"].dtype == bool and (predicted["high"] == new["high"]).mean() > 0.85
    assert model.predict(new[5:6]).to_dict() == predicted[5:6][["high"]].to_dict()
    assert model.predict(new[:0], probabilities=True).shape == (0, 3)
    with pytest.raises(InputError, match="the data frame: there is no column “a”"):
        model.predict(new.drop(columns="a"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros((20, 2)), "a data frame or a path, not ndarray"),
        (pd.DataFrame(), "has no columns"),
        (pd.DataFrame({("x", "y"): [1]}), "several levels"),
        ("absent.csv", "there is no file absent.csv"),
    ],
)
def test_what_is_no_table_is_refused_at_once(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        run_study(data, "y", out=tmp_path)
    assert not any(tmp_path.iterdir())
