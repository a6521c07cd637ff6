"""Long sweeps: cells that fail, hang or keep files, and looking at a sweep that has not ended."""

import os
import re
import subprocess
import sys
from itertools import combinations

import psutil
import pytest
from paper_support import command, compute, is_alive, optreport, tables, wait_until, write
from support import edit

from optreport import load
from optreport.errors import InputError

FRAGILE = """
import os, signal, subprocess, time, warnings

@experiment(seed=[0], how=["raises", "fine", "crashes", "hangs", "warns", "exits"])
@options(timeout=3)
def run(seed, how):
    if not os.path.exists("mended"):
        if how == "raises":
            raise ValueError("no")
        if how == "crashes":
            os.kill(os.getpid(), signal.SIGSEGV)
        if how == "hangs":
            print(subprocess.Popen(["sleep", "1000"]).pid, file=open("child", "w"), flush=True)
            time.sleep(1000)
        if how == "exits":
            os._exit(3)
    if how == "warns":
        warnings.warn("mind the step")
    return {"x": len(how)}
"""


def test_a_failing_cell_stops_no_other_and_the_next_build_tries_only_those(tmp_path):
    outcome = compute(write(tmp_path, experiments=FRAGILE), check=False)
    assert outcome.computed == {"run": 2} and tables(tmp_path) == {}
    for cause in (
        "experiments.py:9: in run (seed=0, how=raises): ValueError: no",
        "in run (seed=0, how=crashes): it crashed (Segmentation fault)",
        "in run (seed=0, how=hangs): it ran past its timeout of 3 s",
        "in run (seed=0, how=exits): it ended its process, with the status 3",
    ):
        assert cause in outcome.error
    assert "ValueError: no (the other cells go on)" in outcome.said
    assert "1 cell of run: UserWarning: mind the step (see results/logs/run/seed_0.log)" in outcome.said
    assert 'experiments.py", line 11 in run' in (tmp_path / "results/logs/run/seed_0.log").read_text()
    child = int((tmp_path / "child").read_text())
    wait_until(lambda: not psutil.pid_exists(child) or not is_alive(psutil.Process(child)))

    said = command(tmp_path, "status")[1]
    assert re.search(r"^run +2 +4 +0 ", said, re.MULTILINE) and said.count("in run: ValueError") == 1
    assert "    seed=0, how=raises\n" in said
    assert load("run", tmp_path).to_dict("list") == {"seed": [0, 0], "how": ["fine", "warns"], "x": [4, 5]}
    (tmp_path / "mended").touch()
    assert compute(tmp_path).computed == {"run": 4}
    assert "Every cell is finished" in command(tmp_path, "status")[1]


def test_a_failure_can_be_a_result(tmp_path):
    compute(write(tmp_path, experiments=FRAGILE.replace("timeout=3", "timeout=3, allow_failures=True")))
    assert tables(tmp_path)["run.csv"].decode().split() == [
        "seed,how,outcome,x",
        '0,"raises","error",',
        '0,"fine","ok",4',
        '0,"crashes","error",',
        '0,"hangs","timeout",',
        '0,"warns","ok",5',
        '0,"exits","error",',
    ]
    (tmp_path / "mended").touch()
    assert compute(tmp_path).jobs == {}
    edit(tmp_path / "experiments.py", "timeout=3", "timeout=30")
    assert compute(tmp_path).computed == {"run": 1}
    edit(tmp_path / "experiments.py", ", allow_failures=True", "")
    assert compute(tmp_path).computed == {"run": 3}


@pytest.mark.parametrize(("failing", "finished"), [("True", 0), ("method == 'a'", 80), ("seed == 0", 140)])
def test_a_step_is_given_up_only_if_all_its_first_cells_fail_alike(tmp_path, failing, finished):
    code = f"""
        @experiment(seed=range(8), method=["a", "b"], rate=range(10))
        def run(seed, method, rate):
            assert not ({failing})
            return {{"x": rate}}
    """
    outcome = compute(write(tmp_path, experiments=code), check=False)
    assert outcome.computed.total() == finished
    if not finished:
        assert "7 cells failed like this" in outcome.error and "153 others did not run" in outcome.error


def test_a_failed_dataset_holds_back_only_its_own_receivers(tmp_path):
    code = """
        @options(block=4)
        @dataset(seed=range(4))
        def data(seed):
            return {"x": 1 / (seed - 2)}

        @options(block=4)
        @experiment
        def run(data):
            return data
    """
    outcome = compute(write(tmp_path, experiments=code), check=False)
    assert (
        outcome.computed == {"data": 3, "run": 3} and "in data (seed=2): ZeroDivisionError" in outcome.error
    )


def test_a_cell_that_dies_with_a_pool_open_does_not_hang_the_build(tmp_path):
    code = """
        import os
        from concurrent.futures import ProcessPoolExecutor

        @experiment
        def run():
            print(ProcessPoolExecutor(1).submit(os.getpid).result(), file=open("child", "w"), flush=True)
            os.kill(os.getpid(), 9)
    """
    assert "it was killed" in compute(write(tmp_path, experiments=code), check=False).error
    child = int((tmp_path / "child").read_text())
    wait_until(lambda: not psutil.pid_exists(child) or not is_alive(psutil.Process(child)))


def test_threads_work_after_openmp_ran_at_the_top_level(tmp_path):
    code = """
        import numpy as np
        from sklearn.cluster import KMeans
        from threadpoolctl import threadpool_info

        POINTS = np.random.default_rng(0).normal(size=(2000, 2))
        KMeans(2, random_state=0).fit(POINTS)

        @options(threads=2, timeout=100)
        @experiment
        def run():
            KMeans(2, random_state=0).fit(POINTS)
            return {"fewest": min(pool["num_threads"] for pool in threadpool_info())}
    """
    compute(write(tmp_path, experiments=code))
    assert tables(tmp_path) == {"run.csv": b"fewest\n2\n"}


def test_a_cell_has_a_folder_that_outlives_a_kill_and_is_checked(tmp_path, monkeypatch):
    code = """
        import os
        from optreport import cell_folder

        @experiment(name=["../../up", "b"])
        def train(name):
            checkpoint = cell_folder() / "checkpoint"
            if not checkpoint.exists():
                checkpoint.write_text("half")
                if "OPTREPORT_FRAGILE" in os.environ:
                    os.kill(os.getpid(), 9)
            (cell_folder() / "weights").write_text(checkpoint.read_text() + name)
            return {"weights": cell_folder() / "weights"}

        @experiment
        def use(train):
            return {"text": " ".join(open(path).read() for path in train.weights)}
    """
    monkeypatch.setenv("OPTREPORT_FRAGILE", "1")
    assert compute(write(tmp_path, experiments=code), check=False).computed == {}
    assert compute(tmp_path).computed == {"train": 2, "use": 1}
    before, weights = tables(tmp_path), sorted(tmp_path.glob("results/cells/paper/train/*/weights"))
    assert before["use.csv"] == b'text\n"half../../up halfb"\n' and len(weights) == 2

    monkeypatch.delenv("OPTREPORT_FRAGILE")
    weights[0].write_text("altered")
    assert compute(tmp_path).computed == {"train": 1} and tables(tmp_path) == before
    weights[1].unlink()
    assert compute(tmp_path).computed == {"train": 1} and tables(tmp_path) == before
    assert command(tmp_path, "verify", "--all")[0] == 0
    edit(tmp_path / "experiments.py", ', "b"', "")
    compute(tmp_path)
    command(tmp_path, "clean", "--yes")
    assert sum(path.exists() for path in weights) == 1 and compute(tmp_path).jobs == {}


def test_the_cells_of_one_seed_use_all_cores_unless_split_says_otherwise(tmp_path):
    code = "@experiment(seed=[0], n=range(8))\ndef run(seed, n):\n    return {'x': n}"
    assert compute(write(tmp_path / "a", experiments=code), cores=2).jobs["run"] == 4
    assert (
        compute(write(tmp_path / "b", experiments="@options(split='seed')\n" + code), cores=2).jobs["run"]
        == 1
    )
    assert tables(tmp_path / "a") == tables(tmp_path / "b")


def test_timed_cells_run_while_no_other_does(tmp_path):
    code = """
        import time

        def span():
            start = time.time()
            time.sleep(0.1)
            return {"start": start, "end": time.time()}

        @experiment(seed=range(3))
        def other(seed):
            return span()

        @options(timed=["start", "end"])
        @experiment(seed=range(3))
        def timed(seed):
            return span()
    """
    compute(write(tmp_path, experiments=code), cores=6)
    timed, other = (load(name, tmp_path)[["start", "end"]].values.tolist() for name in ("timed", "other"))
    for first, second in [*combinations(timed, 2), *((a, b) for a in timed for b in other)]:
        assert first[1] <= second[0] or second[1] <= first[0]
    assert re.search(r'"machine": ".+, 1 thread"', (tmp_path / "optreport.lock").read_text())


LOOKED_AT = """
import os, time

@dataset(seed=range(2))
def data(seed):
    return {"x": 10 * seed}

@experiment(rate=[0.1, 1, 2])
def run(data, rate):
    if rate == 2 and not os.path.exists("go"):
        open("waiting", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.02)
    secret = 41 + 1
    return {"y": data["x"] / (rate - 3)}

@table
def best(run):
    return run.nsmallest(1, "y")
"""


def test_status_and_load_work_during_a_build_with_its_config(tmp_path):
    write(tmp_path, experiments=LOOKED_AT)
    words = ["paper", ".", "results/tables/best.csv", "--seeds=3", "--cores=1"]
    with subprocess.Popen([sys.executable, "-m", "optreport", *words], cwd=tmp_path) as build:
        try:
            wait_until((tmp_path / "waiting").exists)
            said = command(tmp_path, "status")[1]
            assert said.startswith("A build is running.") and re.search(r"^run +2 +0 +7 ", said, re.MULTILINE)
            assert load("run", tmp_path).rate.tolist() == [0.1, 1]
            with pytest.raises(InputError, match="best has not been made yet"):
                load("best", tmp_path)
        finally:
            (tmp_path / "go").touch()
    assert build.returncode == 0
    assert load("run", tmp_path, rate=2).y.tolist() == [0, -10, -20] and load("best", tmp_path).y[0] == -20
    assert load("data", tmp_path, seed=2) == {"x": 20} and load("data", tmp_path)[1] == {"x": 10}
    with pytest.raises(InputError, match="there is no step rnu; the steps are data, run, best"):
        load("rnu", tmp_path)
    with pytest.raises(InputError, match=r"has no value 5; the choices are 0\.1, 1"):
        load("run", tmp_path, rate=5)


def test_debug_runs_one_cell_under_pdb_and_stores_nothing(tmp_path):
    (write(tmp_path, experiments=LOOKED_AT.replace("[0.1, 1, 2]", "[0.1, 1, 3]")) / "go").touch()
    said = optreport(tmp_path, "debug", "run", "seed=1", "rate=1").stdout
    assert said == "Running run (seed=1, rate=1).\ny\n-5.0\nNothing was stored.\n"
    failed = optreport(tmp_path, "debug", "run", "seed=1", "rate=3", check=False, input="p secret\nq\n")
    assert failed.returncode == 1 and "ZeroDivisionError" in failed.stderr and "(Pdb) 42" in failed.stdout
    assert "the choices are 0, 1" in optreport(tmp_path, "debug", "run", "seed=7", check=False).stderr
    assert not list(tmp_path.rglob("*.cells")) and not (tmp_path / "optreport.lock").exists()


@pytest.mark.parametrize("own", [None, "/somewhere/cache"])
def test_a_cell_keeps_the_users_own_cache_folder(tmp_path, own):
    code = "import os\n@experiment\ndef run():\n    return {'x': os.environ.get('XDG_CACHE_HOME', 'unset')}"
    environment = {name: value for name, value in os.environ.items() if name != "XDG_CACHE_HOME"}
    environment |= {"XDG_CACHE_HOME": own} if own else {}
    optreport(write(tmp_path, experiments=code), "paper", ".", "results/tables/run.csv", env=environment)
    assert load("run", tmp_path).x[0] == (own or "unset")
