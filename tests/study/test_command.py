"""`optreport study` as a user runs it."""

import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import study_support
from study_support import MODULES, frame
from support import PROJECT, Pdf

from optreport.engine.store.shelves import Shelf
from optreport.errors import InputError
from optreport.files import file_digest
from optreport.launch import build
from optreport.reader import table as reader
from optreport.study.models.loading import model_in
from optreport.study.names import task_file
from optreport.study.project import projects

NAMES = {"a": "<b>", "b": "{{ x }}", "colour": "$a_b$", "y": "=1+1"}
LABELS = {"p": "=2+2", "q": "<script>", "r": "007"}
FILE, NAME = "my données $(x) a<b>.csv", "my données $(x) a_b_"


def optreport(folder, *words, **environment):
    command = [sys.executable, "-m", "optreport", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | environment)


def awkward(table):
    return table.assign(y=table["y"].map(LABELS)).rename(columns=NAMES)


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("study"), frame(3)
    awkward(pd.concat([table, table[:2]])).to_csv(folder / FILE, index=False)
    awkward(table[:30]).to_csv(folder / "seen.csv", index=False)
    awkward(frame(3, seed=1)).to_csv(folder / "fresh.csv", index=False)
    awkward(frame(3, seed=2).query("y == 'p'")).to_csv(folder / "lopsided.csv", index=False)
    before = (folder / FILE).read_bytes()
    sets = [f"--validation={name}.csv" for name in ("seen", "fresh", "lopsided")]
    words = ["study", FILE, "--target", "=1+1", "--seeds=3", "--out", "the out", *sets]
    result = optreport(folder, *words, "--cores=2")
    assert result.returncode == 0, result.stderr
    assert (folder / FILE).read_bytes() == before
    return folder, words, result.stdout


def results(folder):
    return folder / "the out" / "results" / "studies" / NAME


def test_the_report_opens_with_the_answer_and_keeps_text_as_text(studied):
    folder, _, printed = studied
    pdf, summary = (
        Pdf(folder / "the out" / "report" / f"{NAME}.pdf"),
        pd.read_csv(results(folder) / "summary.csv"),
    )
    assert list(summary) == ["model", "metric", "mean", "std"]
    assert set(summary["model"]) == {*MODULES["classification"], "average-of-best", "selected"}
    headline = summary.query("model == 'selected' and metric == 'error_rate'").iloc[0]
    assert f"an error rate of {headline['mean']:.1%} ± {headline['std']:.1%}" in pdf
    assert (
        "The lead over the baseline in error rate is real" in pdf and "Two rows repeat an earlier row" in pdf
    )
    assert all(text in pdf for text in (*NAMES.values(), *LABELS.values())) and not pdf.has_unformatted_values
    assert "&lt;script&gt;" in (page := (folder / "the out" / "report" / f"{NAME}.html").read_text())
    assert "called <script>" not in page
    assert not any('"=' in path.read_text() for path in results(folder).glob("*.csv"))
    assert printed.startswith("The best model") and "shares rows with the table" in " ".join(printed.split())
    assert printed.splitlines()[-2:] == [
        f"Report: the out/report/{NAME}.pdf",
        f"Model:  the out/results/studies/{NAME}/model.json",
    ]
    assert pd.read_csv(results(folder) / "validation.csv")["verdict"].tolist() == [
        "leaked",
        "cleared",
        "skewed",
    ]


def test_one_core_gives_the_same_files_as_two(studied):
    folder, words, _ = studied
    assert optreport(folder, *words, "--cores=1", "--out=alone").returncode == 0
    again = folder / "alone" / "results" / "studies" / NAME
    for name in ("model.json", "summary.csv", "importance.csv", "cv_curves.csv"):
        assert (again / name).read_bytes() == (results(folder) / name).read_bytes()


def test_a_name_belongs_to_its_file_and_target(studied):
    folder, words, _ = studied
    for other in (["--target", "<b>"], ["--name", "report"]):
        result = optreport(folder, *words, *other)
        assert result.returncode == 1 and "--name" in result.stderr and len(result.stderr.splitlines()) == 1


def test_the_documented_new_model_joins_the_study_and_reruns_no_other(studied):
    folder, words, _ = studied
    page = (PROJECT / "docs" / "models.md").read_text()
    (folder / "nearest_mean.py").write_text(page.partition("```python\n")[2].partition("```")[0])
    (folder / "mine.yaml").write_text(page.partition("```yaml\n")[2].partition("```")[0])

    def fits():
        store = folder / "the out" / "results" / ".store"
        shelves = (Shelf(path) for step in ("split", "final") for path in store.glob(f"**/study_{step}/*/"))
        return {(stored.journal, stored.offset) for shelf in shelves for stored in shelf}

    before = fits()
    result = optreport(folder, *words, "--configfile", "mine.yaml", PYTHONPATH=".")
    assert result.returncode == 0, result.stderr
    assert before < fits() and len(fits() - before) == 3 + 1
    assert "nearest mean" in Pdf(folder / "the out" / "report" / f"{NAME}.pdf")
    assert "nearest mean" in (results(folder) / "figures" / "score_plot.svg").read_text()


def test_several_studies_in_one_config(tmp_path):
    frame().to_csv(tmp_path / "bare.csv", index=False, header=False)
    frame(2).assign(day=range(120)).to_csv(tmp_path / "labels.csv", index=False)
    studies = {
        "numbers": {"file": "bare.csv", "target": 4, "header": False, "seeds": 2, "first_seed": 5},
        "classes": {"file": "labels.csv", "target": "y", "time": "day", "seeds": 1, "metric": "auc"},
    }
    few = {task: dict.fromkeys(list(own)[2:]) for task, own in MODULES.items()}
    build(tmp_path, ["--cores=2"], {"build_report": False, "studies": studies, "models": few}, quiet=True)
    for name, metric, phrase in (("numbers", "mse", "seeds 5 to 6"), ("classes", "auc", "one test period")):
        pdf = Pdf(tmp_path / "report" / f"{name}.pdf")
        assert phrase in pdf and not pdf.has_unformatted_values
        assert metric in set(pd.read_csv(tmp_path / "results" / "studies" / name / "summary.csv")["metric"])


def planned(folder, studies, models=MODULES):
    with chdir(folder):
        return projects(studies, models, lambda file, key: Path(file).resolve())


def test_an_owner_left_by_the_last_release_still_holds_its_name(tmp_path):
    for seed, name in enumerate(("first", "second")):
        frame(seed=seed).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "results/studies/mine").mkdir(parents=True)
    owner = {"file": "moved.csv", "digest": file_digest(tmp_path / "first.csv"), "target": "Y"}
    (tmp_path / "results/studies/mine/owner.json").write_text(json.dumps(owner))
    assert planned(tmp_path, {"mine": {"file": "first.csv", "target": "y"}})[0].name == "mine"
    with pytest.raises(InputError, match=r"belongs to a study of “Y” in moved\.csv"):
        planned(tmp_path, {"mine": {"file": "second.csv", "target": "y"}})


@pytest.mark.parametrize(
    ("study", "models", "message"),
    [
        ({"file": "a.csv"}, {}, "studies.a needs the key `target`"),
        (
            {"file": "a.csv", "target": "y", "seed": 1},
            {},
            "studies.a.seed is not a known key; did you mean seeds?",
        ),
        ({"file": "a.csv", "target": "y"}, {"mean": None}, "models.regression.mean is the baseline"),
        ({"file": "a.csv", "target": "y"}, {"selected": "x"}, "is a reserved name"),
        (
            {"file": "a.csv", "target": "y"},
            {"mine": "no_such_module"},
            "mine needs the module no_such_module",
        ),
        (
            {"file": "a.csv", "target": "y"},
            {"mine": "optreport.arrays"},
            "must define MODEL = Model(…) at its top level",
        ),
    ],
)
def test_faults_in_the_config(tmp_path, study, models, message):
    frame().to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=re.escape(message)):
        planned(tmp_path, {"a": study}, MODULES | {"regression": MODULES["regression"] | models})


def test_a_module_that_calls_run_model_is_told_how_to_upgrade(tmp_path, monkeypatch):
    (tmp_path / "old_style.py").write_text("from optreport.study.jobs import run_model\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"must define MODEL = .* in place of .* run_model"):
        model_in("old_style", "models.regression.old")


def test_each_file_is_read_once(tmp_path, monkeypatch):
    opened, open_source = [], reader.open_source
    monkeypatch.setattr(
        reader, "open_source", lambda path, *a, **k: opened.append(path.name) or open_source(path, *a, **k)
    )
    frame(seed=1).to_csv(tmp_path / "later.csv", index=False)
    study_support.studied(tmp_path, frame(), "ridge", seeds=1, validation=["later.csv"], typeset=False)
    assert opened == ["table.csv", "later.csv"]


@pytest.mark.parametrize(
    ("task", "classes", "models"),
    [("classification", 3, ["logistic_gd", "logistic_sgd", "kernel_svm"]), ("regression", 0, ["lasso"])],
)
def test_what_is_compiled_ahead_is_what_the_task_calls(tmp_path, task, classes, models):
    def loops(*words):
        """The compiled loops that a process saves, and those that it loads."""
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
        log = subprocess.check_output(
            [sys.executable, *words], cwd=PROJECT / "tests", env=environment, text=True
        )
        return [set(re.findall(rf"data {verb} .*/(.*)\.nbc", log)) for verb in ("saved", "loaded")]

    (tmp_path / "task").write_text(task)
    ahead, _ = loops("-m", "optreport.study.fit.precompile", str(tmp_path / "task"))
    options = f"*{models}, 'boosted_trees', typeset=False, seeds=1"
    study = f"studied(Path({str(tmp_path)!r}), frame({classes}), {options})"
    as_in_a_job = "from optreport.engine.fingerprint.sources import import_exactly; import_exactly()"
    compiled_late, loaded = loops("-c", f"{as_in_a_job}; from study_support import *; {study}")
    assert loaded and not compiled_late and (tmp_path / task_file("table")).read_text() == task
    assert any("lasso" in name for name in ahead) == (task == "regression")
    assert any("svm" in name for name in ahead) == (task == "classification")
