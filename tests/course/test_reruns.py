"""What the course report reruns after each kind of change. test_reuse.py and test_trust.py have the rules."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from paper_support import wait_until
from support import QUICK, Pdf, command, copy_project, differing, edit, jobs_in, merged, snakemake, table

CONFIG = merged(QUICK, {"polynomial": {"data": "../points.csv"}})
POINTS = "x,y\n0,1\n1,0\n2,4\n3,2\n5,8\n6,7\n7,9\n9,3\n"
PER_SEED = ("seed_dataset", "closed_form_sweep", "logistic_sweep", "sgd_sweep")
REPLICATION = {"regression_tables": 1, "classification_tables": 1}  # they check for the published settings
TYPESETTING = {"report_text", "report_pages", "report", "report_claims"}


def plan(folder, **popen):
    """The rules with jobs to run, and the number of cells that each step is sure to run."""
    said = snakemake(folder, "--dry-run", **popen).stdout
    return set(jobs_in(said)), {
        step: int(n) for step, n in re.findall(r"^(\w+): (\d+) of", said, re.MULTILINE)
    }


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("reruns") / "clean", CONFIG)
    (folder.parent / "points.csv").write_text(POINTS)
    result = snakemake(folder, cores=8)
    assert result.stdout == "Report: report/report.pdf\n" and len(result.stderr.splitlines()) < 12
    return folder


@pytest.fixture
def project(clean):
    """A copy of the finished build, which is also a test that moving one reruns nothing."""
    yield shutil.copytree(clean, clean.parent / "a copy")
    shutil.rmtree(clean.parent / "a copy")
    (clean.parent / "points.csv").write_text(POINTS)


def configure(folder, changes):
    (folder / "variant.json").write_text(json.dumps(merged(CONFIG, changes)))


def test_the_quick_variant_is_a_report_with_other_numbers(clean):
    pdf = Pdf(clean / "report" / "report.pdf")
    fit = table(clean, "closed_form_fits").iloc[0]
    assert "seed 777" in pdf and "three seeds" in pdf
    assert f"300 {fit.b:.4f} {fit.w1:.4f}" in pdf and "1.4862" not in pdf


def test_touch_and_edits_that_no_step_reaches_rerun_nothing(project):
    for path in [project.parent / "points.csv", *sorted(project.rglob("*"), reverse=True)]:
        os.utime(path)
    for file in ("src/optreport/solvers/driver.py", "src/optreport/cli/new.py", "templates/study/answer.md"):
        (project / file).write_text((project / file).read_text() + "\n# A comment\n")
    assert plan(project) == (set(), {})


def test_an_edit_that_is_looked_at_and_undone_reruns_nothing(project):
    solver = project / "src/optreport/solvers/svm_lp.py"
    original = solver.read_text()
    edit(solver, "return Fit(theta,", "return Fit(2 * theta,")
    assert plan(project)[1] == {"svm_programme": 1}
    solver.write_text(original)
    assert plan(project) == (set(), {})


def test_prose_and_the_title_rerun_the_typesetting_alone(project):
    configure(project, {"title": "Another"})
    assert plan(project) == (TYPESETTING, {})
    configure(project, {})
    with (project / "templates/course/sgd.md").open("a") as text:
        text.write("One more sentence.")
    assert plan(project) == (TYPESETTING, {})


@pytest.mark.parametrize(
    ("changes", "cells"),
    [
        ({"hinge_descent": {"learning_rates": [1, 2]}}, {"hinge_descent": 1} | REPLICATION),
        ({"linear_regression": {"sample_sizes": [5, 500]}}, {"closed_form_sweep": 3}),
        ({"kernel_svm": {"permutations": 30}}, {"kernel_permutations": 26}),
    ],
)
def test_a_setting_reruns_what_reads_it(project, changes, cells):
    configure(project, changes)
    assert plan(project)[1] == cells


def test_more_seeds_run_only_the_new_ones(project):
    configure(project, {"seeds": 5})
    cells = plan(project)[1]
    assert [cells[step] for step in PER_SEED] == [2] * 4 and "hinge_descent" not in cells


def test_a_library_upgrade_reruns_its_users(project):
    newer = project / "site" / "llvmlite-99.dist-info"  # which only Numba needs
    newer.mkdir(parents=True)
    (newer / "METADATA").write_text("Name: llvmlite\nVersion: 99\n")
    cells = plan(project, env=os.environ | {"PYTHONPATH": str(newer.parent)})[1]
    assert "kernel_grid" in cells and "closed_form_sweep" not in cells


def test_a_data_file_changed_under_an_older_time(project):
    assert plan(project) == (set(), {})  # which leaves a plan to be reused
    edit(project.parent / "points.csv", "9,3", "9,4")
    os.utime(project.parent / "points.csv", (1e9, 1e9))
    assert "polynomial_scaled" in (rules := plan(project)[0]) and "kernel_grid" not in rules


def test_a_sequence_of_changes_ends_where_a_clean_build_does(project, clean):
    solver = project / "src/optreport/solvers/svm_lp.py"
    configure(project, {"seeds": 4, "hinge_descent": {"learning_rates": [0.5]}})
    edit(solver, "return Fit(theta,", "return Fit(2 * theta,")
    changed = [
        "results/tables/svm_programme.csv",
        "results/tables/sgd_batches.csv",
        "results/tables/hinge_rates.csv",
    ]
    snakemake(project, *changed)
    assert set(changed) <= set(differing(project, clean))
    configure(project, {})
    edit(solver, "return Fit(2 * theta,", "return Fit(theta,")
    shutil.rmtree(project / ".snakemake")
    (project / "results/figures/sgd_losses.svg").unlink()
    assert not set(plan(project)[1]) & set(PER_SEED)
    snakemake(project)
    assert differing(project, clean) == []


def test_faults_lose_no_work_and_one_core_gives_the_bytes_of_eight(clean):
    folder = copy_project(clean.parent / "faults", CONFIG)

    def finished():
        return {path: path.stat().st_mtime_ns for path in folder.glob("results/.store/**/*.cells")}

    for stop in (signal.SIGINT, signal.SIGKILL):
        wanted = len(finished()) + 6
        with subprocess.Popen(command(folder, cores=1), cwd=folder, start_new_session=True) as run:
            wait_until(lambda wanted=wanted: len(finished()) >= wanted or run.poll() is not None)
            os.killpg(run.pid, stop)
        assert run.returncode != 0

    before = {path: time for path, time in finished().items() if path.stat().st_size}
    snakemake(folder, cores=1)
    assert before.items() <= finished().items()
    assert differing(folder, clean) == [] and not list(folder.rglob("*.partial"))
