"""What a whole build makes of files, globals and generators. fingerprint/ tests each rule alone."""

import os
import sqlite3

import pytest
from paper_support import compute, optreport, tables, write
from support import edit, snakemake

from optreport.csv_files import read_csv
from optreport.paths import TEMPLATES


def column(folder, name="x", step="run"):
    return read_csv(folder / f"results/tables/{step}.csv")[name].tolist()


def test_each_cell_depends_on_the_files_that_it_reads_and_the_folders_that_it_lists(tmp_path):
    code = """
        import os

        @dataset(seed=range(3))
        def data(seed):
            with open(f"parts/{seed}") as file:
                return {"x": int(file.read())}

        @experiment
        def run(data):
            return data

        @experiment
        def count():
            return {"x": len(os.listdir("parts"))}
    """
    (write(tmp_path, experiments=code) / "parts").mkdir()
    for seed in "012":
        (tmp_path / "parts" / seed).write_text(seed)
    compute(tmp_path)
    (tmp_path / "parts/1").write_text("7")
    assert compute(tmp_path).computed == {"data": 1, "run": 1} and column(tmp_path) == [0, 7, 2]
    (tmp_path / "parts/more").touch()
    assert compute(tmp_path).computed == {"count": 1} and column(tmp_path, step="count") == [4]


def test_a_database_outside_the_folder_and_a_variable_are_followed(tmp_path, monkeypatch):
    code = """
        import os, sqlite3

        @experiment
        def run():
            (x,) = sqlite3.connect("../data.db").execute("select x from t").fetchone()
            return {"x": x * int(os.environ["FACTOR"])}
    """
    paper, database = write(tmp_path / "paper", experiments=code), sqlite3.connect(tmp_path / "data.db")
    database.executescript("create table t(x); insert into t values (2)")
    words = "paper", ".", "results/tables/run.csv"  # a command of its own inherits the variable
    monkeypatch.setenv("FACTOR", "1")
    optreport(paper, *words)
    database.executescript("update t set x = 3")
    database.close()
    optreport(paper, *words)
    assert column(paper) == [3]
    monkeypatch.setenv("FACTOR", "1234567")
    optreport(paper, *words)
    assert column(paper) == [3 * 1234567] and "1234567" not in (paper / "optreport.lock").read_text()


def test_a_step_that_reads_a_result_by_its_path_follows_it_in_one_build(tmp_path):
    code = """
        @experiment
        def run():
            with open("results/tables/source.csv") as file:
                return {"x": int(file.read().split()[1]) + 1}

        @experiment
        def source():
            return {"x": 10}
    """
    compute(write(tmp_path, experiments=code))
    assert column(tmp_path) == [11]
    edit(tmp_path / "experiments.py", "10", "20")
    compute(tmp_path)
    assert column(tmp_path) == [21] and compute(tmp_path).jobs == {}


def test_a_file_that_cells_write_is_no_input(tmp_path):
    code = """
        from pathlib import Path

        CHECKPOINT = Path("best.txt")

        @experiment(seed=[0], n=range(4))
        def run(seed, n):
            if n % 2:
                CHECKPOINT.write_text(str(n))
            return {"x": n}
    """
    compute(write(tmp_path, experiments=code))
    assert compute(tmp_path).jobs == {}
    assert compute(tmp_path, {"run": {"n": [0, 1, 2, 3, 5]}}).computed == {"run": 1}
    assert compute(tmp_path).computed == {}


@pytest.mark.parametrize(
    ("top", "use"),
    [
        ("LOG = open('lines.txt')", "len(LOG.readlines())"),
        ("SEEN = [0, 0]", "SEEN.append(0) or len(SEEN)"),
        ("class Box:\n    n = 2", "setattr(Box, 'n', Box.n + 1) or Box.n"),
        ("import os", "(len(open('lines.txt').readlines()), os.chdir('..'))[0]"),
    ],
)
def test_no_cell_sees_what_an_earlier_one_did(tmp_path, top, use):
    code = f"{top}\n@experiment(seed=range(2), n=range(2))\ndef run(seed, n):\n    return {{'x': {use}}}"
    (write(tmp_path, experiments=code) / "lines.txt").write_text("a\nb\nc\n")
    compute(tmp_path)
    assert column(tmp_path) == [3] * 4


def test_global_generators_are_seeded_by_cell_whatever_the_order(tmp_path):
    torch = """
        import random
        _generator = random.Random()
        manual_seed, rand = _generator.seed, _generator.random
    """
    code = """
        import random
        import numpy as np
        import torch

        np.random.seed(0)
        torch.manual_seed(0)

        @experiment(seed=[0, 1], n=ORDER)
        def run(seed, n):
            return {"a": random.random(), "b": np.random.rand(), "c": torch.rand()}
    """
    site, drawn = write(tmp_path / "site", torch=torch), []
    (site / "torch-1.dist-info").mkdir()
    (site / "torch-1.dist-info/METADATA").write_text("Name: torch\nVersion: 1\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(site))
        for order in ("[0, 1]", "[1, 0]"):
            compute(paper := write(tmp_path / order, experiments=code.replace("ORDER", order)))
            drawn.append(read_csv(paper / "results/tables/run.csv").set_index(["seed", "n"]).sort_index())
    assert drawn[0].equals(drawn[1]) and drawn[0].stack().nunique() == 12


def test_dates_decide_nothing_and_a_killed_rule_of_the_users_runs_again(tmp_path):
    write(tmp_path, experiments="@experiment\ndef run():\n    return {'x': 1}")
    own_rule = """
rule mine:
    input: "results/tables/run.csv"
    output: "copy.csv"
    shell: "echo half > {output}; test -e go || kill -9 0; cp {input} {output}"
"""
    (tmp_path / "Snakefile").write_text((TEMPLATES / "starter/Snakefile").read_text() + own_rule)
    assert snakemake(tmp_path, "copy.csv", check=False, start_new_session=True).returncode
    (tmp_path / "go").touch()
    snakemake(tmp_path, "copy.csv")
    assert (tmp_path / "copy.csv").read_text() == "x\n1\n"

    for path in tmp_path.rglob("*"):  # as after unzipping in another time zone
        os.utime(path, (4e9, 4e9))
    edit(tmp_path / "experiments.py", "1", "2")
    optreport(tmp_path, "paper", ".", "results/tables/run.csv")
    assert tables(tmp_path) == {"run.csv": b"x\n2\n"}


def test_a_config_file_is_read_as_it_was_typed(tmp_path):
    write(tmp_path, experiments="@experiment\ndef run(steps=1, title='', label=''):\n    return locals()")
    words = "paper", ".", "results/tables/run.csv", "--configfile", "mine.yaml"
    (tmp_path / "mine.yaml").write_text("run:\n  steps: 010\n  title: 1.10\n")
    optreport(tmp_path, *words)
    assert tables(tmp_path)["run.csv"].split()[1] == b'10,"1.10",""'
    (tmp_path / "mine.yaml").write_text("run:\n\tsteps: 2\n")
    assert optreport(tmp_path, *words, check=False).stderr.startswith("error: mine.yaml:2: ")
