"""The delay of --watch, from a save until the server gives the new page."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
from release import RELEASE, checked_out
from resources import PROJECT
from timing import Result, faster

from workflow import copy_of_project

_RATES = [0.02, 0.05, 0.2, 0.5, 2]  # each is added to those before
_OUTPUTS = shutil.ignore_patterns("results", "report", "optreport.lock", ".snakemake")
_THINKING = 3  # seconds between a PDF and the next save


class Watcher:
    def __init__(self, process: subprocess.Popen, page: str) -> None:
        self._output = process.stdout
        self._page = re.search(r"http://127[\d.:]+/\w*/?", self._output.readline())[0] + page
        self._wait_for_pdf()

    def delay(self, file: Path, text: str, phrase: str) -> float:
        """Saves the text, and waits for the page with this phrase."""
        began = time.perf_counter()
        file.write_text(text)
        while phrase.encode() not in urlopen(self._page).read():
            assert time.perf_counter() < began + 120, f"the page never said: {phrase}"
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        self._wait_for_pdf()
        return seconds

    def _wait_for_pdf(self) -> None:
        next(line for line in self._output if line.startswith("Report:"))
        time.sleep(_THINKING)


@contextmanager
def _watching(checkout: Path, folder: Path, command: str, page: str) -> Iterator[Watcher]:
    with subprocess.Popen(
        [sys.executable, "-m", "optreport", command, "--watch", "--port=0", "--cores=2"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            yield Watcher(process, page)
        finally:
            process.terminate()


def _adding_rates(checkout: Path, example: Path) -> tuple[float, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(example, Path(scratch, "race"), ignore=_OUTPUTS)
        with (folder / "paper.md").open("a") as text:
            text.write("\nThe last rate is {{ config.race.rate[-1]|string }} today.\n")
        code, delays = (folder / "experiments.py").read_text(), []
        with _watching(checkout, folder, "paper", "paper.html") as watcher:
            for rate in _RATES:
                code = re.sub(r"(rate=\[.*)\]", rf"\1, {rate}]", code)
                delays.append(watcher.delay(folder / "experiments.py", code, f"rate is {rate} today"))
        return statistics.median(delays), pd.read_csv(folder / "results/tables/race.csv")


def one_more_rate() -> Iterator[Result]:
    """Both sides get the earlier release's example."""
    with checked_out(RELEASE) as earlier:
        sides = [_adding_rates(checkout, earlier / "examples/race") for checkout in (PROJECT, earlier)]
    seconds, (ours, theirs) = zip(*sides, strict=True)
    assert set(_RATES) < set(ours.rate)
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, rtol=1e-9)
    yield faster(f"`--watch`: one more rate in the example paper, {seconds[0]:.2f} s", RELEASE, seconds, 2)


def _editing_prose(watcher: Watcher, file: Path) -> float:
    original, phrases = file.read_text(), [f"This is edit number {number}." for number in range(5)]
    return statistics.median(watcher.delay(file, f"{original}\n\n{phrase}\n", phrase) for phrase in phrases)


def prose_edits() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        paper = shutil.copytree(PROJECT / "examples/race", Path(scratch, "race"), ignore=_OUTPUTS)
        with _watching(PROJECT, paper, "paper", "paper.html") as watcher:
            seconds = _editing_prose(watcher, paper / "paper.md")
        work = "`--watch`: a prose edit of the example paper"
        yield Result(work, "", f"{seconds:.2f} s", "< 1 s", seconds < 1)

        project = copy_of_project(Path(scratch, "project"))
        with _watching(project, project, "build", "report.html") as watcher:
            seconds = _editing_prose(watcher, project / "templates/course/introduction.md")
        yield Result("The same, of the course report", "", f"{seconds:.2f} s", "< 2 s", seconds < 2)
