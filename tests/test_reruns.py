"""What the real Snakemake reruns after each kind of change, and what it does after a fault."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from support import (
    QUICK,
    Pdf,
    command,
    copy_project,
    differing,
    edit,
    jobs_in,
    merged,
    planned,
    snakemake,
    table,
)

CONFIG = merged(QUICK, {"polynomial": {"data": "../points.csv"}})
POINTS = "x,y\n0,1\n1,0\n2,4\n3,2\n5,8\n6,7\n7,9\n9,3\n"
PER_SEED = ("seed_dataset", "closed_form_sweep", "logistic_sweep", "sgd_sweep")
AFTER_SWEEPS = "closed_form_sizes logistic_sizes sgd_batches sgd_run boundaries replication report"
AFTER_SWEEPS += " closed_form_figures logistic_figures sgd_figures svm_figures"
POLYNOMIAL = (
    "polynomial_dataset polynomial_degrees polynomial_scaled polynomial_unscaled polynomial_figures report"
)


def once(names):
    return dict.fromkeys(names.split(), 1)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("reruns") / "clean", CONFIG)
    (folder.parent / "points.csv").write_text(POINTS)
    snakemake(folder, cores=8)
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
    assert "Single runs use seed 777" in pdf and "over three seeds" in pdf
    assert f"large sample 300 {fit.b:.4f} {fit.w1:.4f}" in pdf and "1.4862" not in pdf


def test_no_change_and_touch_rerun_nothing(project):
    assert planned(project) == {}
    for path in [project.parent / "points.csv", *sorted(project.rglob("*"), reverse=True)]:
        os.utime(path)
    assert planned(project) == {}


def test_a_branch_switch_and_back_reruns_nothing(project):
    def git(*words):
        subprocess.run(
            ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words],
            cwd=project,
            check=True,
            capture_output=True,
        )

    git("init", "-b", "main")
    git("add", "src")
    git("commit", "-m", "first")
    git("switch", "-c", "other")
    edit(project / "src/optreport/solvers/driver.py", "kept = {}", "kept = dict()")
    git("commit", "-am", "second")
    assert "hinge_descent" in planned(project)
    git("switch", "main")
    assert planned(project) == {}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("templates/report/sgd.html", "report"),
        ("templates/style.css", "report"),
        ("templates/study/answer.html", ""),
        ("src/optreport/cli.py", ""),
        ("src/optreport/report/figures/kernel.py", "kernel_figures report"),
        ("src/optreport/solvers/svm_lp.py", "linear_programme boundaries svm_figures replication report"),
        (
            "src/optreport/solvers/fista.py",
            "polynomial_scaled polynomial_unscaled polynomial_figures kernel_solvers report",
        ),
    ],
)
def test_an_edit_reruns_what_imports_it(project, file, expected):
    times = (project / file).stat()
    with (project / file).open("a") as source:
        source.write("\n\n")
    os.utime(project / file, (times.st_atime, times.st_mtime))
    assert planned(project) == once(expected)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"title": "Another"}, once("report")),
        (
            {"hinge_descent": {"learning_rates": [1, 2]}},
            once("hinge_descent boundaries svm_figures replication report"),
        ),
        (
            {"linear_regression": {"sample_sizes": [5, 500]}},
            {"closed_form_sweep": 3} | once("closed_form_sizes closed_form_figures replication report"),
        ),
        ({"seeds": 5}, dict.fromkeys(PER_SEED, 2) | once(AFTER_SWEEPS)),
        ({"seeds": 2}, once(AFTER_SWEEPS)),
        (
            {"kernel_svm": {"permutations": 30}},
            {"kernel_permutations": 2} | once("kernel_reliability kernel_figures report"),
        ),
    ],
)
def test_a_setting_reruns_what_reads_it(project, changes, expected):
    configure(project, changes)
    assert planned(project) == expected


def test_a_library_upgrade_reruns_its_users(project):
    newer = project / "site" / "llvmlite-99.dist-info"  # which only Numba needs
    newer.mkdir(parents=True)
    (newer / "METADATA").write_text("Name: llvmlite\nVersion: 99\n")
    result = snakemake(project, "--dry-run", env=os.environ | {"PYTHONPATH": str(newer.parent)})
    assert jobs_in(result.stdout) == once(
        "kernel_grid kernel_solvers kernel_permutations kernel_reliability kernel_figures report"
    )


def test_a_deleted_result_is_rebuilt(project):
    (project / "results/runs/closed_form_sweep/seed_2.csv").unlink()
    assert planned(project) == once(
        "closed_form_sweep closed_form_sizes closed_form_figures replication report"
    )


def test_a_data_file_changed_under_an_older_time(project):
    edit(project.parent / "points.csv", "9,3", "9,4")
    os.utime(project.parent / "points.csv", (1e9, 1e9))
    assert planned(project) == once(POLYNOMIAL)


def test_a_sequence_of_changes_ends_where_a_clean_build_does(project, clean):
    solver = project / "src/optreport/solvers/svm_lp.py"
    configure(project, {"seeds": 4, "hinge_descent": {"learning_rates": [0.5]}})
    edit(solver, "return Fit(theta,", "return Fit(2 * theta,")
    snakemake(project)
    assert {"results/tables/svm_programme.csv", "results/tables/sgd_batches.csv"} < set(
        differing(project, clean)
    )
    configure(project, {})
    edit(solver, "return Fit(2 * theta,", "return Fit(theta,")
    shutil.rmtree(project / ".snakemake")
    ran = jobs_in(snakemake(project).stderr)
    assert differing(project, clean) == [] and not set(ran) & set(PER_SEED)


def test_faults_lose_no_work_and_one_core_gives_the_bytes_of_eight(clean):
    folder = copy_project(clean.parent / "faults", CONFIG)

    def finished():
        return {path: path.stat().st_mtime_ns for path in folder.glob("results/**/*.csv")}

    for stop in (signal.SIGINT, signal.SIGKILL):
        wanted = len(finished()) + 8
        with subprocess.Popen(
            command(folder, cores=1), cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True
        ) as run:
            while len(finished()) < wanted and run.poll() is None:
                time.sleep(0.02)
            os.killpg(run.pid, stop)
        assert run.returncode != 0

    def no_room():
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (100_000, 100_000)
        )  # a write fails halfway, as on a full disk

    result = snakemake(folder, "--keep-going", cores=1, check=False, preexec_fn=no_room)
    assert result.returncode != 0 and "error: [Errno 27] File too large" in result.stderr

    edit(folder / "templates/report/sgd.html", "{{ section(", "{{ misspelt }}{{ section(")
    assert "'misspelt' is undefined" in snakemake(folder, cores=1, check=False).stderr
    assert not (folder / "report" / "report.pdf").exists()
    edit(folder / "templates/report/sgd.html", "{{ misspelt }}", "")

    before = finished()
    assert jobs_in(snakemake(folder, cores=1).stderr) == once("report")
    assert before.items() <= finished().items()
    assert differing(folder, clean) == [] and not list(folder.rglob("*.partial"))


def test_a_missing_pango_stops_the_build_before_it_computes(tmp_path):
    (tmp_path / "weasyprint.py").write_text("raise OSError('cannot load library libpango-1.0-0')")
    result = snakemake(tmp_path, check=False, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (
        result.returncode != 0
        and "apt install libpango" in result.stderr
        and "Traceback" not in result.stderr
    )
    assert not (tmp_path / "results" / "datasets").exists()
