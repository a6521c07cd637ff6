"""Whole builds and rebuilds, in a copy of the project."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from resources import PROJECT, measure_rules
from timing import Result, race, within

_TRIVIAL = """
rule all:
    input: expand("out/{{i}}", i=range({jobs}))
rule one:
    output: "out/{{i}}"
    shell: "touch {{output}}"
"""


def _snakemake(folder: Path, *options: str) -> int:
    """The number of jobs that ran."""
    command = [sys.executable, "-m", "snakemake", "--cores=2", *options]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    return len(re.findall("^Finished jobid", log, re.MULTILINE))


def _copy(folder: Path) -> Path:
    parts = ("Snakefile", "environment.yml", "src", "workflow", "templates", "config", "profiles")
    shutil.copytree(
        PROJECT, folder, ignore=lambda at, names: [n for n in names if Path(at) == PROJECT and n not in parts]
    )
    return folder


def rebuilds() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        project, trivial = _copy(Path(scratch, "project")), Path(scratch, "trivial")
        jobs = _snakemake(project)
        trivial.mkdir()
        (trivial / "Snakefile").write_text(_TRIVIAL.format(jobs=jobs - 1))
        assert _snakemake(trivial, "--scheduler=greedy") == jobs
        edits, template = count(), project / "templates" / "report" / "conclusions.html"
        original = template.read_text()

        def edit_and_rebuild() -> int:
            sentence = f"This is edit number {next(edits)}."
            template.write_text(f"{original}<p>{sentence}</p>")
            ran = _snakemake(project)
            assert sentence in (project / "report" / "report.html").read_text()
            return ran

        weasyprint = [
            sys.executable,
            "-m",
            "weasyprint",
            project / "report" / "report.html",
            trivial / "alone.pdf",
        ]
        contenders = (
            partial(_snakemake, project),
            partial(_snakemake, trivial),
            edit_and_rebuild,
            partial(subprocess.check_call, weasyprint),
        )
        (idle, trivial_idle, rebuild, alone), answers = race(*contenders, repeats=5)
        assert answers == [0, 0, 2, 0]
        yield within(
            "A run with nothing to do", f"Snakemake on {jobs} trivial jobs", [idle, trivial_idle], 1.5
        )
        yield within(
            "A rebuild after editing one sentence",
            "that run, plus WeasyPrint alone",
            [rebuild, idle + alone],
            1.25,
        )


def _clean_build(*options: str) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        _snakemake(PROJECT, f"--directory={scratch}", *options)
        return Path(scratch, "report", "report.pdf").read_bytes()


def more_cores() -> Iterator[Result]:
    (eight, two), pdfs = race(partial(_clean_build, "--cores=8"), _clean_build, repeats=3, warm_up=False)
    assert pdfs[0] == pdfs[1]
    yield Result("A clean build", "", f"{two:.0f} s", "< 60 s", two < 60)
    yield within("A clean build with `--cores 8`", "`--cores 2`", [eight, two], 1)


def more_seeds() -> Iterator[Result]:
    seconds, pdfs = race(
        partial(_clean_build, "--config", "seeds=200"), _clean_build, repeats=3, warm_up=False
    )
    assert pdfs[0] != pdfs[1]
    yield within("A clean build with `seeds=200`", "`seeds=20`", seconds, 10)


def memory() -> Iterator[Result]:
    def megabytes(seeds: int) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as scratch:
            return {
                rule: peak
                for rule, (peak, _) in measure_rules(Path(scratch), "--config", f"seeds={seeds}").items()
            }

    few, many = megabytes(20), megabytes(200)
    growth = max(many[rule] / few[rule] for rule in few if rule.endswith("_sweep") or rule == "seed_dataset")
    yield Result(
        "Peak memory of a per-seed job, `seeds=200`",
        "`seeds=20`",
        f"{growth:.2f}× the size",
        "the same",
        growth < 1.05,
    )
    largest = max(many.values())
    yield Result("Peak memory of the largest job", "", f"{largest:.0f} MB", "< 1 GB", largest < 1000)
