"""Whole builds and rebuilds of the course report, in a copy of the project."""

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

from optreport.documents.text_jobs import read_staged

_TRIVIAL = """
rule all:
    input: expand("out/{{i}}", i=range({jobs}))
rule one:
    output: "out/{{i}}"
    shell: "touch {{output}}"
"""
_PDF_ALONE = """
import sys, pathlib
from optreport.typeset.pdf import to_pdf
assert to_pdf(pathlib.Path(sys.argv[1]).read_text()).startswith(b"%PDF")
"""


def snakemake(folder: Path, *options: str) -> int:
    """The number of jobs that ran."""
    command = [sys.executable, "-m", "snakemake", "--cores=2", *options]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    return max(map(int, re.findall(r"^(\d+) of \d+ (?:jobs|steps)", log, re.MULTILINE)), default=0)


def copy_of_project(folder: Path) -> Path:
    parts = ("Snakefile", "src", "workflow", "templates", "config", "profiles")
    shutil.copytree(
        PROJECT, folder, ignore=lambda at, names: [n for n in names if Path(at) == PROJECT and n not in parts]
    )
    return folder


def rebuilds() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        project, trivial = copy_of_project(Path(scratch, "project")), Path(scratch, "trivial")
        jobs = snakemake(project)
        trivial.mkdir()
        (trivial / "Snakefile").write_text(_TRIVIAL.format(jobs=jobs - 1))
        assert snakemake(trivial, "--scheduler=greedy") == jobs
        edits, text = count(), project / "templates" / "course" / "introduction.md"
        original = text.read_text()

        def edit_and_rebuild() -> int:
            sentence = f"This is edit number {next(edits)}."
            text.write_text(f"{original}\n\n{sentence}\n")
            ran = snakemake(project)
            assert sentence in (project / "report" / "report.html").read_text()
            return ran

        staged = read_staged((project / "results/.steps/report/text.msgpack").read_bytes())
        (trivial / "print.html").write_text(staged.print_html)
        contenders = (
            partial(snakemake, project),
            partial(snakemake, trivial),
            edit_and_rebuild,
            partial(
                subprocess.check_call, [sys.executable, "-c", _PDF_ALONE, trivial / "print.html"], cwd=project
            ),
        )
        (idle, trivial_idle, rebuild, alone), answers = race(*contenders, repeats=5)
        assert answers == [0, 0, 5, 0]
        yield within(
            "A run with nothing to do", f"Snakemake on {jobs} trivial jobs", [idle, trivial_idle], 1.5
        )
        yield within(
            "A rebuild after editing one sentence",
            "that run, plus WeasyPrint alone",
            [rebuild, idle + alone],
            1.25,
        )


def _clean_build(*options: str) -> tuple[bytes, dict[str, float]]:
    """The PDF, and each rule's peak memory."""
    with tempfile.TemporaryDirectory() as scratch:
        snakemake(PROJECT, f"--directory={scratch}", *options)
        peaks = {rule: peak for rule, (peak, _) in measure_rules(Path(scratch)).items()}
        return Path(scratch, "report", "report.pdf").read_bytes(), peaks


def scaling() -> Iterator[Result]:
    builds = _clean_build, partial(_clean_build, "--cores=8"), partial(_clean_build, "--config", "seeds=200")
    (plain, eight, more), ((pdf, few), (same, _), (other, many)) = race(*builds, repeats=1, warm_up=False)
    assert pdf == same != other
    yield Result("A clean build", "", f"{plain:.0f} s", "< 60 s", plain < 60)
    yield within("A clean build with `--cores 8`", "`--cores 2`", [eight, plain], 1)
    yield within("A clean build with `seeds=200`", "`seeds=20`", [more, plain], 10)
    per_seed = [rule for rule in few if rule.endswith("_sweep") or rule == "seed_dataset"]
    growth = max(many[rule] for rule in per_seed) / max(few[rule] for rule in per_seed)
    yield Result(
        "Peak memory of a per-seed job, `seeds=200`",
        "`seeds=20`",
        f"{growth:.2f}× the size",
        "the same",
        growth < 1.05,
    )
    largest = max(many.values())
    yield Result("Peak memory of the largest job", "", f"{largest:.0f} MB", "< 1 GB", largest < 1000)
