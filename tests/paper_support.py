"""Small papers for the engine's tests, and two ways to build them."""

import io
import os
import shutil
import subprocess
import sys
import textwrap
import time
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import psutil
from support import PROJECT

from optreport.cli import main
from optreport.documents.build import Build, make_plan
from optreport.documents.notices import expected
from optreport.documents.paper import load_paper
from optreport.documents.terminal import Terminal
from optreport.engine.project import Request
from optreport.engine.run.worker import Workers
from optreport.errors import InputError

IMPORTS = "from optreport import dataset, experiment, figure, finding, options, table\n"


def write(folder, **files):
    """Python files by their stem; `experiments` gets the decorators imported on its first line."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "paper.md").exists():
        (folder / "paper.md").write_text("# Results\n\nNothing yet.\n")
    for name, code in files.items():
        (folder / f"{name}.py").write_text(
            IMPORTS * (name == "experiments") + textwrap.dedent(code).lstrip("\n")
        )
    return folder


class Outcome:
    """What a build did: cells by step, jobs by rule, and what it said."""

    def __init__(self):
        self.computed, self.jobs, self.forecast, self.said, self.error = Counter(), Counter(), [], "", ""


def compute(folder, config=None, *, check=True, cores=1, forced=()):
    """The real plan, workers and jobs, run by our own runner and without any typesetting."""
    outcome = Outcome()
    with chdir(folder):
        workers, terminal = Workers(), Terminal(folder)
        terminal.stream = io.StringIO()
        try:
            build = Build(make_plan(Request(load_paper, config or {}), workers), workers, terminal)
            build.schedule(cores, forced)
            jobs = [job for job in build.jobs if job.is_due and job.step]
            outcome.jobs.update(job.rule.name for job in jobs)
            outcome.forecast = [one.line("would run") for one in expected(build.surveys.values(), jobs)]
            try:
                build.run(cores, only=jobs)
            finally:
                for report in build.reports:
                    outcome.computed += {report.step: report.computed * report.counts_cells}
        except InputError as error:
            outcome.error = str(error)
            if check:
                raise
        finally:
            workers.close()
            outcome.said = terminal.stream.getvalue()
    return outcome


def optreport(folder, *words, check=True, **popen):
    result = subprocess.run(
        [sys.executable, "-m", "optreport", *map(str, words)],
        cwd=folder,
        capture_output=True,
        text=True,
        **popen,
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def command(folder, *words):
    """Runs a command that starts no Snakemake in this process, and gives its status and its output."""
    with chdir(folder), redirect_stdout(said := io.StringIO()), redirect_stderr(said):
        status = main(list(map(str, words)))
    return status, said.getvalue()


def tables(folder):
    paths = (folder / "results" / "tables").glob("*.csv")
    return {path.name: path.read_bytes() for path in paths if path.stem not in ("findings", "sources")}


def edit_in_disguise(path, old, new):
    """At the same size and date, where neither Python's .pyc files nor Snakemake would notice."""
    times, text = Path(path).stat(), Path(path).read_text()
    assert old in text and len(old) == len(new)
    Path(path).write_text(text.replace(old, new))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def wait_until(ready):
    deadline = time.monotonic() + 120
    while not ready():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def copy_example(name, folder):
    outputs = shutil.ignore_patterns("results", "report", "optreport.lock", ".snakemake", "__pycache__")
    return shutil.copytree(PROJECT / "examples" / name, folder, ignore=outputs)


def published(folder):
    files = [
        *folder.glob("report/**/*.*"),
        *folder.glob("results/tables/*"),
        *folder.glob("results/figures/*"),
    ]
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
