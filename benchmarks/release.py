"""Beside an earlier release, which is taken from git and run with the same libraries.

It also needs those that only it used: `pip install latex2mathml "ziamath<0.14" pybtex watchfiles`.
"""

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from resources import PROJECT
from timing import Result, race, within

RELEASE = "d61888d"


@contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    """Gives a folder with that commit's files. Its code and ours are compiled, as after an installation."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for checkout in PROJECT, Path(folder):
            compileall.compile_dir(checkout / "src", quiet=1)
        yield Path(folder)


def _race(run: Callable[[Path, Path], object], repeats: int) -> tuple[list[float], list]:
    """`run` gets each checkout, ours first, and an empty folder."""

    def from_nothing(checkout: Path) -> object:
        with tempfile.TemporaryDirectory() as out:
            return run(checkout, Path(out))

    with checked_out(RELEASE) as earlier:
        checkouts = PROJECT, earlier
        return race(
            *(partial(from_nothing, checkout) for checkout in checkouts), repeats=repeats, warm_up=False
        )


def _run(checkout: Path, *words: object) -> None:
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    command = [sys.executable, "-m", *map(str, words), "--cores=2"]
    subprocess.run(command, cwd=checkout, env=environment, check=True, capture_output=True)


def course_report() -> Iterator[Result]:
    def build(checkout: Path, out: Path) -> pd.DataFrame:
        _run(checkout, "snakemake", f"--directory={out}")
        return pd.read_csv(out / "results" / "replication.csv")

    seconds, (ours, theirs) = _race(build, repeats=3)
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, rtol=1e-9)
    yield within(f"A clean build of the course report, {seconds[0]:.0f} s", RELEASE, seconds, 1.1)


def study(work: str, table: pd.DataFrame, target: str, repeats: int) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(file := Path(scratch, "table.csv"), index=False)

        def error_rate(checkout: Path, out: Path) -> pd.Series:
            _run(checkout, "optreport", "study", file, f"--target={target}", f"--out={out}")
            summary = pd.read_csv(out / "results/studies/table/summary.csv", index_col=["model", "metric"])
            return summary.loc["selected", "error_rate"]

        seconds, (ours, theirs) = _race(error_rate, repeats)
    assert ours["mean"] <= theirs["mean"] + theirs["std"]
    yield within(f"{work}, {seconds[0]:.0f} s", RELEASE, seconds, 1.1)
