"""`optreport study` and `predict`, as a user runs them."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from study_support import frame
from support import PROJECT, Pdf, build, jobs_in

from optreport.cli import main

NAMES = {"a": "<b>", "b": "{{ x }}", "colour": "$a_b$", "y": "=1+1"}
LABELS = {"p": "=2+2", "q": "<script>", "r": "007"}
NAME = "my données $(x)"


def optreport(folder, *words, **environment):
    return subprocess.run(
        [sys.executable, "-m", "optreport", *words],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )


def awkward(table):
    return table.assign(y=table["y"].map(LABELS)).rename(columns=NAMES)


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    table = frame(3)
    awkward(pd.concat([table, table[:2]])).to_csv(folder / f"{NAME}.csv", index=False)
    awkward(table[:30]).to_csv(folder / "seen.csv", index=False)
    awkward(frame(3, seed=1)).to_csv(folder / "fresh.csv", index=False)
    awkward(frame(3, seed=2).query("y == 'p'")).to_csv(folder / "lopsided.csv", index=False)
    before = (folder / f"{NAME}.csv").read_bytes()
    sets = [f"--validation={name}.csv" for name in ("seen", "fresh", "lopsided")]
    words = ["study", f"{NAME}.csv", "--target", "=1+1", "--seeds=3", "--out", "the out", *sets]
    result = optreport(folder, *words)
    assert result.returncode == 0, result.stderr
    assert (folder / f"{NAME}.csv").read_bytes() == before
    return folder, words, result.stdout


def results(folder):
    return folder / "the out" / "results" / "studies" / NAME


def test_the_report_opens_with_the_answer_and_keeps_text_as_text(studied):
    folder, _, printed = studied
    pdf = Pdf(folder / "the out" / "report" / f"{NAME}.pdf")
    summary = pd.read_csv(results(folder) / "summary.csv")
    assert list(summary) == ["model", "metric", "mean", "std"] and summary["model"].nunique() == 7
    headline = summary.query("model == 'selected' and metric == 'error_rate'").iloc[0]
    assert f"an error rate of {headline['mean']:.1%} ± {headline['std']:.1%}" in pdf
    assert (
        "The lead over the baseline in error rate is real" in pdf and "Two rows repeat an earlier row" in pdf
    )
    assert all(text in pdf for text in (*NAMES.values(), *LABELS.values()))
    assert "<script>" not in (folder / "the out" / "report" / f"{NAME}.html").read_text()
    assert not any('"=' in path.read_text() for path in results(folder).glob("*.csv"))
    assert (
        printed.startswith("The best model")
        and f"the out/report/{NAME}.pdf" in printed
        and "rule " not in printed
    )
    assert pd.read_csv(results(folder) / "validation.csv")["verdict"].tolist() == [
        "leaked",
        "cleared",
        "skewed",
    ]


def test_predict_matches_names_and_copes_with_gaps(studied, tmp_path, capsys):
    new = frame(3, seed=5)
    table = awkward(new).iloc[:, ::-1].rename(columns=str.upper).assign(extra="x")
    table.loc[0, "$A_B$"], table.loc[1, "<B>"] = "purple", None
    table.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    assert main(["predict", str(results(studied[0]) / "model.json"), str(tmp_path / "new.csv")]) == 0
    output = capsys.readouterr()
    predicted = pd.read_csv(io.StringIO(output.out), dtype=str)["'=1+1"]
    assert set(predicted) == {"'=2+2", "<script>", "007"} and "never saw in 1 of the rows" in output.err
    assert np.mean(predicted.str.lstrip("'") == new["y"].map(LABELS)) > 0.75


def test_predict_refuses_what_it_cannot_use(studied, tmp_path, capsys):
    model = json.loads((results(studied[0]) / "model.json").read_text())
    (tmp_path / "new.csv").write_text("a,b\n1,2\n")
    for document, message in (
        (model, "there is no column “<b>”"),
        (model | {"version": 2}, "upgrade optreport"),
        (model | {"means": [1, 2]}, "damaged"),
        ([], "is not a model.json"),
    ):
        (tmp_path / "model.json").write_text(json.dumps(document))
        assert main(["predict", str(tmp_path / "model.json"), str(tmp_path / "new.csv")]) == 1
        assert message in capsys.readouterr().err


def test_a_model_of_format_version_one_keeps_its_meaning(tmp_path, capsys):
    (tmp_path / "new.csv").write_text("kind,x\nb,5\nNA,\nnew,1\n")
    assert main(["predict", str(PROJECT / "tests" / "model_v1.json"), str(tmp_path / "new.csv")]) == 0
    assert capsys.readouterr().out.split() == ["y", "17.0", "10.0", "10.0"]


def test_a_name_belongs_to_its_file_and_target(studied):
    folder, words, _ = studied
    for other in (["--target", "<b>"], ["--name", "report"]):
        result = optreport(folder, *words, *other)
        assert result.returncode == 1 and "--name" in result.stderr and len(result.stderr.splitlines()) == 1
    assert "--name" in optreport(folder, "study", "fresh.csv", *words[2:], "--name", NAME).stderr


def test_the_documented_new_model_joins_the_study_and_reruns_no_other(studied):
    folder, words, _ = studied
    page = (PROJECT / "docs" / "extending.md").read_text()
    (folder / "nearest_mean.py").write_text(page.partition("```python\n")[2].partition("```")[0])
    (folder / "mine.yaml").write_text(page.partition("```yaml\n")[2].partition("```")[0])
    result = optreport(folder, *words, "--configfile", "mine.yaml", PYTHONPATH=".")
    assert result.returncode == 0, result.stderr
    ran = jobs_in((folder / "the out" / "results" / "logs" / "study.log").read_text())
    assert (ran["study_split"], ran["study_final"]) == (3, 1) and "study_data" not in ran
    assert "nearest mean" in Pdf(folder / "the out" / "report" / f"{NAME}.pdf")
    assert "nearest mean" in (results(folder) / "figures" / "score_plot.svg").read_text()


def test_a_shuffled_target_listed_in_the_config_is_no_better_than_the_baseline(tmp_path):
    table = frame()
    table.assign(y=np.random.default_rng(0).permutation(table["y"])).to_csv(
        tmp_path / "noise.csv", index=False, header=False
    )
    build(
        tmp_path,
        {
            "build_report": False,
            "studies": {"noise": {"file": "noise.csv", "target": 4, "header": False, "seeds": 4}},
        },
    )
    pdf = Pdf(tmp_path / "report" / "noise.pdf")
    assert "no better than the baseline" in pdf and "is real" not in pdf and not pdf.has_unformatted_values
    assert "mse" in set(pd.read_csv(tmp_path / "results" / "studies" / "noise" / "summary.csv")["metric"])


def test_the_documented_python_runs():
    blocks = (PROJECT / "docs" / "python.md").read_text().split("```python\n")[1:]
    code = "\n".join(block.partition("```")[0] for block in blocks)
    printed = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert (
        printed
        == [line.partition("  # ")[2] for line in code.splitlines() if line.startswith("print(")]
        != []
    )
