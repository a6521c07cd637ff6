"""Never a stale number: after edits, crashes and builds that get in each other's way."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from paper_support import compute, is_alive, optreport, tables, wait_until, write
from support import PROJECT, edit, snakemake

from optreport.documents.build import unfinished_build
from optreport.engine.run.worker import Workers
from optreport.files import atomically

EXPERIMENTS = """
from pathlib import Path
from helpers import helper

CONSTANT = {constant}

def up(x): return x + {up}
def down(x): return x - {down}

@dataset(seed=range({seeds}))
def data(seed, size={size}, file=Path("data.txt")):
    return {{"x": seed * size + int(file.read_text())}}

@experiment(method={methods}, rate={rates})
def runs(data, method, rate, steps=2):
    for step in range(steps):
        yield {{"step": step, "loss": CONSTANT * rate * method(helper(data["x"])) + step * {body}}}

@table
def {name}(runs):
    return runs.groupby("method").loss.{statistic}()

@experiment(scale=[1, 2])
def again({name}, scale):
    return {{"total": scale * {name}.loss.sum()}}
"""
CHOICES = {
    **dict.fromkeys(["constant", "up", "down", "size", "body", "helper", "file", "steps"], (1, 2, 3)),
    "seeds": (1, 3, 40),
    "methods": ("[up, down]", "[down, up]", "[up]"),
    "rates": ("[1, 2]", "[2.0, 1.0]", "[1, 2, 3]"),
    "name": ("summary", "overview"),
    "statistic": ("mean", "max"),
}


def write_state(folder, state):
    helpers = f"def helper(x): return x * {state['helper']}"
    write(folder, experiments=EXPERIMENTS.format(**state), helpers=helpers)
    (folder / "data.txt").write_text(str(state["file"]))
    for name in ("experiments.py", "helpers.py", "data.txt"):
        os.utime(folder / name, (1e9, 1e9))  # so that no date gives an edit away
    return {"runs": {"steps": state["steps"]}}


def damage(folder, chance):
    if chance.random() < 0.3:
        shutil.rmtree(folder / ".snakemake")
    for pattern in ("tables/*", ".store/**/*.cells"):
        for path in chance.sample(sorted(folder.glob(f"results/{pattern}")), chance.choice([0, 1, 2])):
            times, content = path.stat(), path.read_bytes()
            path.unlink()
            if chance.random() < 0.7:
                path.write_bytes(chance.choice([content[:-3], content.replace(b"1", b"7")]))
                os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_tables_are_those_of_a_clean_build(tmp_path, seed):
    chance, folder = random.Random(seed), tmp_path / "paper"
    history = [{key: values[0] for key, values in CHOICES.items()}]
    for turn in range(7):
        config = write_state(folder, history[-1])
        (folder / "config.json").write_text(json.dumps(config))
        # Sometimes an edit is only looked at, or only partly built.
        whole = turn in (0, 6) or chance.random() < 0.7
        target = (
            ["results/tables/again.csv"] if whole else chance.choice([["-n"], ["results/tables/runs.csv"]])
        )
        optreport(folder, "paper", ".", *target, "--configfile", "config.json")
        if whole:
            compute(tmp_path / str(turn), write_state(tmp_path / str(turn), history[-1]))
            assert tables(folder) == tables(tmp_path / str(turn)), history
            damage(folder, chance)
        edits = {key: chance.choice(CHOICES[key]) for key in chance.sample(sorted(CHOICES), 3)}
        history.append(chance.choice(history) if chance.random() < 0.3 else history[-1] | edits)


SLOW = """
import os, time

@experiment(seed=range(2), n=range(4))
def run(seed, n):
    if n == 2:
        open(f"waiting-{seed}", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.02)
    return {"x": seed + n + 0}
"""
TABLE = "results/tables/run.csv"


@pytest.fixture
def running(tmp_path):
    """A build whose first job has finished two cells, and waits for the file `go`."""
    command = [sys.executable, "-m", "optreport", "paper", ".", TABLE, "--cores=1", "--no-hooks"]
    folder = write(tmp_path, experiments=SLOW)
    with subprocess.Popen(
        command, cwd=folder, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as build:
        try:
            wait_until(lambda: list(folder.glob("waiting-*")) or build.poll() is not None)
            yield build
        finally:
            (folder / "go").touch()


@pytest.mark.parametrize(
    ("kill", "number"),
    [
        (os.kill, signal.SIGTERM),
        (os.kill, signal.SIGKILL),
        (os.killpg, signal.SIGINT),
        (os.killpg, signal.SIGKILL),
    ],
)
def test_a_stopped_build_leaves_no_process_and_loses_no_cell(running, tmp_path, kill, number):
    family = psutil.Process(running.pid).children(recursive=True)
    kill(running.pid, number)
    assert running.wait() != 0 and len(family) >= 3
    wait_until(lambda: not any(map(is_alive, family)))
    assert "Traceback" not in running.stderr.read()
    (tmp_path / "go").touch()
    assert "Computed 6 cells." in optreport(tmp_path, "paper", ".", TABLE).stderr
    assert (tmp_path / TABLE).read_text().split() == [
        "seed,n,x",
        *(f"{s},{n},{s + n}" for s in (0, 1) for n in range(4)),
    ]


def test_a_second_build_is_refused_and_an_edit_meanwhile_is_not_mixed_in(running, tmp_path):
    edit(tmp_path / "experiments.py", "n + 0", "n + 100")
    assert "another build is running" in optreport(tmp_path, "paper", check=False).stderr
    (tmp_path / "go").touch()
    assert running.wait() == 0
    assert "10" not in (tmp_path / TABLE).read_text()
    assert "Computed 8 cells." in optreport(tmp_path, "paper", ".", TABLE).stderr
    assert (tmp_path / TABLE).read_text().count(",10") == 8


def test_a_node_runs_only_what_was_planned(running, tmp_path, monkeypatch):
    edit(tmp_path / "experiments.py", "n + 0", "n + 100")
    monkeypatch.chdir(tmp_path)
    node = Workers()
    try:
        assert "changed after the build was planned" in node.run(unfinished_build()[1][1]).error
    finally:
        node.close()


def test_a_crashed_job_and_a_full_disk_are_named(tmp_path):
    code = """
        import os, signal

        @experiment(seed=[0], n=range(3))
        def run(seed, n):
            if n == 1 and not os.path.exists("go"):
                os.kill(os.getpid(), signal.SIGKILL)
            return {"x": "a" * 60_000}
    """
    write(tmp_path, experiments=code)
    assert (
        "in run (seed=0, n=1): it was killed; it may need more memory"
        in optreport(tmp_path, "paper", check=False).stderr
    )
    (tmp_path / "go").touch()

    def no_room():  # a write fails halfway, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    result = optreport(tmp_path, "paper", ".", TABLE, check=False, preexec_fn=no_room)
    assert result.stderr.endswith("error: [Errno 27] File too large\n")
    assert "Computed 1 cell." in optreport(tmp_path, "paper", ".", TABLE).stderr
    assert (tmp_path / TABLE).read_text().count("a") == 180_000 and not list(tmp_path.rglob("*.partial"))


def test_use_as_a_snakemake_module_is_refused(tmp_path):
    write(tmp_path, experiments=SLOW)
    module = f'module paper:\n    snakefile: "{PROJECT}/workflow/paper.smk"\nuse rule * from paper\n'
    (tmp_path / "Snakefile").write_text(module)
    assert "cannot be a Snakemake module" in snakemake(tmp_path, check=False).stderr


def test_writers_with_one_process_id_do_not_collide(tmp_path):
    with atomically(tmp_path / "a") as first, atomically(tmp_path / "b") as second:
        first.write(b"first")
        second.write(b"second")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "first", "b": "second"}


def test_a_missing_pango_stops_the_build_before_it_computes(tmp_path):
    write(tmp_path / "site", weasyprint="raise OSError('cannot load library libpango-1.0-0')")
    paper = write(tmp_path / "paper", experiments=SLOW)
    result = optreport(paper, "paper", check=False, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert result.returncode == 1 and "install" in result.stderr and "Traceback" not in result.stderr
    assert not list(paper.rglob("*.cells"))
