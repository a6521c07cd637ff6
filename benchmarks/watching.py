"""The delay of --watch, from a save to the new page."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.request import urlopen

from resources import PROJECT
from timing import Result

from workflow import copy_of_project


def _delay(folder: Path, command: list[str], text: Path, page: str) -> float:
    """The median time from a save until the server has announced and sent the new page."""
    words = [sys.executable, "-m", "optreport", *command, "--watch", "--port=0"]
    with subprocess.Popen(
        words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as watcher:
        try:
            address = re.search(r"http://[\d.:]+/", watcher.stdout.readline())[0]
            news = (json.loads(line[5:]) for line in urlopen(f"{address}.news?page={page}") if line.strip())
            version = next(item["version"] for item in news if item["version"] and not item["busy"])
            delays, original = [], text.read_text()
            for number in range(7):
                began = time.perf_counter()
                text.write_text(f"{original}\n\nThis is edit number {number}.\n")
                version = next(item["version"] for item in news if item["version"] != version)
                assert f"edit number {number}".encode() in urlopen(address + page).read()
                delays.append(time.perf_counter() - began)
                time.sleep(1)  # so that the next save comes while the PDF is being made, or just after
            return statistics.median(delays)
        finally:
            watcher.terminate()


def watching() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        paper = shutil.copytree(PROJECT / "examples/race", Path(scratch, "race"))
        seconds = _delay(paper, ["paper"], paper / "paper.md", "paper.html")
        yield Result(
            "`--watch`: a prose edit of the example paper", "", f"{seconds:.2f} s", "< 1 s", seconds < 1
        )
        project = copy_of_project(Path(scratch, "project"))
        text = project / "templates/course/introduction.md"
        seconds = _delay(project / "src", ["build", "--out", str(project)], text, "report.html")
        yield Result("The same, of the course report", "", f"{seconds:.2f} s", "< 2 s", seconds < 2)
