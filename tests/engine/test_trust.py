"""Never a stale number: after edits, crashes and builds that get in each other's way."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import psutil
import pytest
from paper_support import compute, is_alive, optreport, tables, wait_until, write
from support import PROJECT, edit, snakemake

from optreport.csv_files import read_csv
from optreport.documents.build import unfinished_build
from optreport.engine.run.worker import Workers
from optreport.engine.store.shelves import Shelf
from optreport.files import atomically

EXPERIMENTS = """
import dataclasses, functools, os, random, runpy
from pathlib import Path
from helpers import helper

CONSTANT = {constant}
FOLDER = Path("{folder}/train")
SEEN = []
first, second = (lambda x: x + 1), (lambda x: x + 2)

class Settings:
    @dataclasses.dataclass
    class Inner:
        size: int = {nested}

@functools.cache
def loaded():
    return int(Path("cached.txt").read_text())

loaded()

def up(x, by=0): return x + {up} + by
def down(x): return x - {down}
bound = functools.update_wrapper(functools.partial(up, by={partial}), helper)

@dataset(seed=range({seeds}))
def data(seed, size={size}, file=Path("data.txt")):
    undeclared = int(Path("extra", f"{{seed % 2}}.txt").read_text())
    return {{"x": seed * size + int(file.read_text()) + undeclared + random.random()}}

@experiment(method={methods}, rate={rates})
def runs(data, method, rate, steps=2):
    SEEN.append(rate)
    for step in range(steps):
        loss = CONSTANT * rate * method(helper(data["x"])) + step * {body}
        yield {{"step": step, "loss": loss + len(SEEN)}}

@table
def {name}(runs):
    return runs.groupby("method").loss.{statistic}()

@experiment(scale=[1, 2])
def again({name}, scale):
    hidden = Settings.Inner().size + loaded() + {function}(0) + len(os.listdir(FOLDER))
    return {{"total": scale * {name}.loss.sum() + 1000 * hidden}}

@experiment
def scripted():
    return {{"x": runpy.run_path("script.py")["X"]}}
"""
NUMBERS = "constant up down size body helper file steps nested partial cached undeclared listed script"
CHOICES = {
    **dict.fromkeys(NUMBERS.split(), (1, 2, 3)),
    "seeds": (1, 3, 5),
    "methods": ("[up, down, bound]", "[down, up]", "[bound]"),
    "rates": ("[1, 2]", "[2.0, 1.0]", "[1, 2, 3]"),
    "name": ("summary", "overview"),
    "statistic": ("mean", "max"),
    "function": ("first", "second"),
    "folder": ("v1", "v2"),
}


def write_state(folder, state, chance):
    helpers, script = f"def helper(x): return x * {state['helper']}", f"X = {state['script']}"
    write(folder, experiments=EXPERIMENTS.format(**state), helpers=helpers, script=script)
    files = {"data.txt": state["file"], "cached.txt": state["cached"], "v2/train/a": ""}
    files |= {"extra/0.txt": state["undeclared"], "extra/1.txt": 0}
    shutil.rmtree(folder / "v1", ignore_errors=True)
    for name, content in (files | {f"v1/train/{n}": "" for n in range(state["listed"] + 1)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(str(content))
    for path in folder.rglob("*"):  # so that no date gives an edit away
        os.utime(path, (date := chance.choice([1e9, 4e9]), date))
    return {"runs": {"steps": state["steps"]}}


def damage(folder, chance):
    """Spoils what the store can restore."""
    if chance.random() < 0.3:
        shutil.rmtree(folder / ".snakemake", ignore_errors=True)
    for pattern in ("tables/*", ".steps/paper/*/*"):
        paths = sorted(folder.glob(f"results/{pattern}"))
        for path in chance.sample(paths, min(len(paths), chance.choice([0, 1, 2]))):
            times, content = path.stat(), path.read_bytes()
            path.unlink()
            if chance.random() < 0.7:
                path.write_bytes(chance.choice([content[:-3], content.replace(b"1", b"7")]))
                os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def runs_by_key(folder):
    """A record has a time only if its cell ran."""
    records = (stored.record for path in folder.glob("results/.store/*/paper/*/*/") for stored in Shelf(path))
    return Counter((record.key, *sorted(record.facts.reads.items())) for record in records if record.seconds)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_tables_are_those_of_a_clean_build_and_no_cell_runs_twice(tmp_path, seed):
    chance, folder = random.Random(seed), tmp_path / "paper"
    history, built = [{key: values[0] for key, values in CHOICES.items()}], []
    for turn in range(10):
        state = history[-1]
        (tmp_path / "config.json").write_text(json.dumps(config := write_state(folder, state, chance)))
        words, before = ("--configfile", tmp_path / "config.json"), runs_by_key(folder)
        # Sometimes an edit is only looked at, only partly built, or tried with another config.
        match "whole" if turn in (0, 9) else chance.choice(["whole"] * 4 + ["dry", "part", "trial"]):
            case "dry":
                optreport(folder, "paper", ".", "-n", *words)
            case "part":
                optreport(folder, "paper", ".", "results/tables/runs.csv", *words)
            case "trial":
                compute(folder, {"runs": {"steps": 4, "rate": [7]}})
            case "whole":
                if turn % 3:
                    compute(folder, config)
                else:
                    optreport(
                        folder,
                        "paper",
                        ".",
                        *(f"results/tables/{t}.csv" for t in ("again", "scripted")),
                        *words,
                    )
                compute(tmp_path / str(turn), write_state(tmp_path / str(turn), state, chance))
                assert tables(folder) == tables(tmp_path / str(turn)), history
                assert state not in built or runs_by_key(folder) == before
                built.append(state)
                damage(folder, chance)
        assert set(runs_by_key(folder).values()) == {1}
        edits = {key: chance.choice(CHOICES[key]) for key in chance.sample(sorted(CHOICES), 5)}
        history.append(chance.choice(built) if turn == 8 or chance.random() < 0.2 else state | edits)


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


def test_a_forced_run_that_is_stopped_leaves_no_old_cell_among_the_new(tmp_path):
    (write(tmp_path, experiments=SLOW.replace("seed + n + 0", "time.time()")) / "go").touch()
    compute(tmp_path)
    for name in ("go", "waiting-0", "waiting-1"):
        (tmp_path / name).unlink()
    start, command = time.time(), [sys.executable, "-m", "optreport", "paper", ".", TABLE, "--cores=1"]
    with subprocess.Popen([*command, "--forcerun", "run"], cwd=tmp_path) as build:
        wait_until(lambda: list(tmp_path.glob("waiting-*")))
        build.send_signal(signal.SIGINT)
    (tmp_path / "go").touch()
    assert compute(tmp_path).computed == {"run": 6} and read_csv(tmp_path / TABLE).x.min() > start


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
