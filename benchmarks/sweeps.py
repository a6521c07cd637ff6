"""The engine: many small cells, a store with a past, a clone, a large dataset, and R's targets."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
from release import RELEASE, checked_out
from resources import PROJECT, measure_rules
from timing import Result, faster, race, within

_SWEEP = """
import time
from optreport import experiment

@experiment(seed=range({seeds}), rate=range({rates}))
def sweep(seed, rate):
    end = time.process_time() + {seconds}
    while time.process_time() < end:
        pass
    return {{"x": seed * rate + {offset}}}
"""
_LARGE = """
import numpy as np
from optreport import dataset, experiment

@dataset
def data():
    return {"x": np.ones(125_000_000)}

@experiment(seed=[0], n=range(3))
def sweep(data, seed, n):
    return {"x": data["x"].sum()}
"""
_TARGETS = """
library(targets)
list(
  tar_target(seed, 0:99),
  tar_target(rate, 0:{last_rate}),
  tar_target(sweep, data.frame(seed = seed, rate = rate, x = seed * rate), pattern = cross(seed, rate)),
  tar_target(file, {{write.csv(sweep, "sweep.csv"); "sweep.csv"}}, format = "file")
)
"""
_TABLE = "results/tables/sweep.csv"


def _write(folder: Path, code: str) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / "paper.md").write_text("A sweep.\n")
    (folder / "experiments.py").write_text(code)
    return folder


def _sweep(folder: Path, seeds: int, rates: int = 100, seconds: float = 0, offset: int = 0) -> Path:
    return _write(folder, _SWEEP.format(seeds=seeds, rates=rates, seconds=seconds, offset=offset))


def _optreport(folder: Path, *words: str, checkout: Path = PROJECT) -> str:
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    command = [sys.executable, "-m", "optreport", *words]
    return subprocess.check_output(command, cwd=folder, env=environment, stderr=subprocess.STDOUT, text=True)


def _total(folder: Path, *, checkout: Path = PROJECT, cores: int = 2) -> int:
    """Builds the sweep's table, and gives the sum of its results."""
    _optreport(folder, "paper", ".", _TABLE, f"--cores={cores}", checkout=checkout)
    return pd.read_csv(folder / _TABLE).x.sum()


def _peak(folder: Path) -> float:
    return max(megabytes for megabytes, _ in measure_rules(folder).values())


def many_cells(seeds: int) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch, checked_out(RELEASE) as earlier:
        ours, theirs = (_sweep(Path(scratch, name), seeds, seconds=0.005) for name in ("ours", "theirs"))
        builds = partial(_total, ours), partial(_total, theirs, checkout=earlier)
        seconds, totals = race(*builds, repeats=1, warm_up=False)
        assert totals == [sum(range(seeds)) * sum(range(100))] * 2
        files, megabytes = sum(path.is_file() for path in ours.rglob("*")), _peak(ours)
    work = f"{100 * seeds:,} cells of 5 ms, from the command to the CSV, {seconds[0]:.0f} s"
    yield within(work, RELEASE, seconds, 1.1)
    yield Result(
        "Their folder; the largest job",
        "",
        f"{files:,} files; {megabytes:.0f} MB",
        "< 5,000 files",
        files < 5000,
    )


def generations() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        old, new = Path(scratch, "old"), Path(scratch, "new")
        for offset in range(10, 0, -1):
            _total(_sweep(old, seeds=100, offset=offset))
        for folder in (old, new):
            _optreport(_sweep(folder, seeds=100), "paper")
        seconds, said = race(partial(_optreport, old, "paper"), partial(_optreport, new, "paper"), repeats=5)
        assert (
            all("Nothing to be done" in text for text in said)
            and len(list(old.glob("results/.store/*/*/*/*/"))) == 11
        )
    yield within("Nothing to do, with ten old generations of 10,000 cells", "with one", seconds, 1.2)


def status_and_clone() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        _optreport(paper := _sweep(Path(scratch, "paper"), seeds=1000), "paper")
        uncommitted, numbers = (
            shutil.ignore_patterns(".*", "logs", "report", "findings.csv", "sources.csv"),
            count(),
        )

        def first_build() -> str:
            return _optreport(
                shutil.copytree(paper, Path(scratch, str(next(numbers))), ignore=uncommitted), "paper"
            )

        commands = partial(_optreport, paper, "paper"), partial(_optreport, paper, "status"), first_build
        (idle, status, clone), said = race(*commands, repeats=3)
        assert (
            "Nothing to be done" in said[0]
            and "100,000" in said[1]
            and said[2] == "Report: report/paper.pdf\n"
        )
    yield within("`status` at 100,000 cells", f"nothing to do, {idle:.1f} s", [status, idle], 2)
    yield within("A clone's first build of them, to the PDF", "the same", [clone, idle], 2)


def large_and_slow() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        total = _total(large := _write(Path(scratch, "large"), _LARGE))
        assert total == 3 * 125_000_000
        gigabytes = _peak(large) * 2**20 / 1e9
        yield Result(
            "The largest job of a 1 GB dataset", "", f"{gigabytes:.2f} GB", "≤ 2.2 GB", gigabytes <= 2.2
        )
        builds = (partial(_total, _sweep(Path(scratch, str(n)), 1, 8, seconds=1), cores=n) for n in (2, 1))
        seconds, totals = race(*builds, repeats=1, warm_up=False)
        assert totals == [0, 0]
        yield faster("Eight one-second cells of one seed, on two cores", "one core", seconds, 1.3)


def beside_targets() -> Iterator[Result]:
    """Both have one core. Our time includes the PDF."""
    if not (rscript := shutil.which("Rscript")):
        sys.exit("this benchmark needs Rscript on the PATH, with the package targets")

    def ours(folder: Path, rates: int) -> int:
        _optreport(_sweep(folder, seeds=100, rates=rates), "paper", "--cores=1")
        return pd.read_csv(folder / _TABLE).x.sum()

    def theirs(folder: Path, rates: int) -> int:
        folder.mkdir(exist_ok=True)
        (folder / "_targets.R").write_text(_TARGETS.format(last_rate=rates - 1))
        subprocess.run([rscript, "-e", "targets::tar_make()"], cwd=folder, check=True, capture_output=True)
        return pd.read_csv(folder / "sweep.csv").x.sum()

    stages = {
        "2,000 trivial cells from nothing": 20,
        "The same with nothing to do": 20,
        "After one more rate": 21,
    }
    times: dict[str, list[list[float]]] = {work: [] for work in stages}
    for _ in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            for work, rates in stages.items():
                runs = (partial(run, Path(scratch, run.__name__), rates) for run in (ours, theirs))
                seconds, totals = race(*runs, repeats=1, warm_up=False)
                assert totals == [sum(range(100)) * sum(range(rates))] * 2
                times[work].append(seconds)
    for work, own in times.items():
        medians = pd.DataFrame(own).median().tolist()
        yield faster(f"{work}, {medians[0]:.1f} s", "R's targets", medians, 1)
