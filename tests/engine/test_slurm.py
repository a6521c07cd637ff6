"""Builds on a real Slurm. They run only with `pytest -m slurm`, as root on Debian (docs/cluster.md)."""

import json
import os
import re
import shutil
import signal
import sys
from contextlib import contextmanager

import pytest
from paper_support import copy_example, optreport, published, tables, write
from slurm_support import running_cluster, unpack_packages, wait_until
from study_support import frame
from support import PROJECT, QUICK, build, differing, merged, planned

from optreport import load

pytestmark = pytest.mark.slurm

OPTREPORT = [sys.executable, "-m", "optreport"]
PAPER = [*OPTREPORT, "paper", "--profile", "slurm"]
BOTH = pytest.mark.parametrize("slurm", ["accounting", "plain"], indirect=True)
ONE = pytest.mark.parametrize("slurm", ["accounting"], indirect=True)

# Each cell notes its start and end. The second cell of seed 0 lasts as long as the file `hold` exists.
SWEEP = """
    import os, subprocess

    @options(split="seed", minutes={minutes})
    @experiment(seed=range({seeds}), rate=[1, 2, 3])
    def sweep(seed, rate):
        wait = "while [ -e hold ]; do sleep 0.2; done" if (seed, rate) == (0, 2) else "true"
        note = f"{{seed}} {{rate}} $SLURM_JOB_ID >>events"
        subprocess.run(f"echo start {{note}}; {{wait}}; echo end {{note}}", shell=True, check=True)
        return {{"loss": seed / rate}}
"""


@pytest.fixture(scope="module")
def slurm(request):
    root = unpack_packages(request.config.cache.mkdir("slurm"))
    with running_cluster(root, accounting=request.param == "accounting") as cluster:
        yield cluster


@pytest.fixture
def cluster(slurm):
    slurm.wait_until_idle()
    yield slurm
    slurm.cancel_all()


def events(folder, kind, cell=""):
    """Gives the ids of the jobs in which a cell, or any, has started or ended."""
    text = (folder / "events").read_text() if (folder / "events").exists() else ""
    return [line.split()[3:] for line in text.splitlines() if line.startswith(f"{kind} {cell}")]


def said(folder):
    return (folder / "terminal").read_text()


@contextmanager
def started(cluster, folder, *words):
    with (folder / "terminal").open("w") as terminal:
        process = cluster.popen(*words, cwd=folder, stdout=terminal, stderr=terminal, start_new_session=True)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()
        print(said(folder))


@contextmanager
def held_sweep(cluster, folder, seeds=2, minutes=10):
    """Yields a build, and the id of its job that is in the middle of a cell."""
    write(folder, experiments=SWEEP.format(seeds=seeds, minutes=minutes))
    (folder / "hold").touch()
    with started(cluster, folder, *PAPER) as process:
        wait_until(lambda: events(folder, "start", "0 2") or process.poll() is not None)
        yield process, events(folder, "start", "0 2")[0][0]


def assert_whole(folder, seeds=2, interrupted=0):
    """Every cell has its row, and none ran twice unless it was interrupted."""
    assert len(load("sweep", folder)) == len(events(folder, "end")) == 3 * seeds
    assert len(events(folder, "start")) == 3 * seeds + interrupted


@pytest.mark.parametrize(
    ("slurm", "name"),
    [("accounting", "race"), ("plain", "coverage")],
    indirect=["slurm"],
    scope="module",
)
def test_an_example_paper_equals_the_local_one(cluster, tmp_path, name):
    local, remote = (copy_example(name, tmp_path / place) for place in ("local", "remote"))
    assert cluster.run(*PAPER, cwd=remote).stdout == "Report: report/paper.pdf\n"
    assert set(cluster.jobs(remote, "%T %N")) == {"COMPLETED n1", "COMPLETED n2"}
    optreport(local, "paper")
    assert "Nothing to be done" in optreport(remote, "paper").stderr and published(remote) == published(local)


@ONE
def test_the_course_sweep_and_a_study_equal_the_local_ones(cluster, tmp_path):
    frame().to_csv(tmp_path / "table.csv", index=False)
    study = {"file": "../table.csv", "target": "y", "seeds": 2}
    config = merged(QUICK, {"seeds": 40, "studies": {"table": study}})
    local, remote = tmp_path / "local", tmp_path / "remote"
    local.mkdir()
    remote.mkdir()
    (remote / "variant.json").write_text(json.dumps(config))
    options = [f"--snakefile={PROJECT}/Snakefile", f"--profile={PROJECT}/profiles/slurm"]
    options += ["--directory=remote", "--configfile=remote/variant.json"]
    cluster.run(sys.executable, "-m", "snakemake", *options, cwd=tmp_path)

    states = cluster.jobs(remote) + cluster.jobs(tmp_path)
    assert set(states) == {"COMPLETED"} and len(states) < 60
    assert planned(remote) == {}
    assert differing(remote, build(local, config)) == []


@BOTH
def test_a_cancelled_job_ends_the_build_and_names_its_cells(cluster, tmp_path):
    with held_sweep(cluster, tmp_path) as (process, job):
        wait_until(lambda: events(tmp_path, "end", "1 3"))
        status = cluster.run(*OPTREPORT, "status", cwd=tmp_path).stdout
        assert "A build is running" in status and re.search(r"sweep +4 +0 +2", status)
        assert len(load("sweep", tmp_path)) == 4
        cluster.run("scancel", job)
        assert process.wait(120) == 1
    assert f"error: Slurm job {job} was cancelled" in said(tmp_path) and "crashed" not in said(tmp_path)
    assert "Computed 4 cells" in said(tmp_path)
    assert "2 cells of sweep did not finish: seed=0, rate=2; seed=0, rate=3" in said(tmp_path)
    (tmp_path / "hold").unlink()
    cluster.run(*PAPER, cwd=tmp_path)
    assert_whole(tmp_path, interrupted=1)


@ONE
def test_a_job_that_runs_out_of_time_keeps_its_finished_cells(cluster, tmp_path):
    with held_sweep(cluster, tmp_path, seeds=1, minutes=1) as (process, job):
        assert process.wait(120) == 1
    assert f"error: Slurm job {job} ran out of time" in said(tmp_path)
    assert "2 cells of sweep did not finish" in said(tmp_path)
    (tmp_path / "hold").unlink()
    optreport(tmp_path, "paper")
    assert_whole(tmp_path, seeds=1, interrupted=1)


@ONE
def test_a_job_whose_slurmd_is_killed_does_not_run_twice_at_once(cluster, tmp_path):
    with held_sweep(cluster, tmp_path, seeds=1) as (process, job):
        [node] = cluster.jobs(tmp_path, "%N")
        cluster.daemons[node].kill()
        try:  # the job computes on, while Slurm starts it again on the other node
            wait_until(lambda: cluster.jobs(tmp_path, "%N", "RUNNING") not in ([], [node]))
            wait_until(
                lambda: "Waiting for an earlier start" in next(tmp_path.rglob(f"{job}.log")).read_text()
            )
            (tmp_path / "hold").unlink()
            assert process.wait(120) == 0
        finally:
            cluster.start_node(node)
    assert_whole(tmp_path, seeds=1)


@pytest.mark.parametrize(
    ("slurm", "number", "again"),
    [
        ("accounting", signal.SIGHUP, PAPER),
        ("accounting", signal.SIGKILL, PAPER),
        ("plain", signal.SIGKILL, [*OPTREPORT, "paper"]),
    ],
    indirect=["slurm"],
    ids=["hangup", "kill", "kill, then a local build"],
    scope="module",
)
def test_the_next_build_waits_for_the_jobs_of_a_dead_one(cluster, tmp_path, number, again):
    with held_sweep(cluster, tmp_path) as (process, job):
        wait_until(lambda: events(tmp_path, "end", "1 3"))
        os.killpg(process.pid, number)
        process.wait(120)
    clean = [*OPTREPORT, "clean", "--yes"]
    wait_until(
        lambda: "still has jobs on the cluster" in cluster.run(*clean, cwd=tmp_path, check=False).stderr
    )
    with started(cluster, tmp_path, *again) as process:
        wait_until(lambda: re.search(rf"left running. `scancel [\d ]*\b{job}\b", said(tmp_path)))
        (tmp_path / "hold").unlink()
        assert process.wait(120) == 0
    assert_whole(tmp_path)


@ONE
def test_ctrl_c_cancels_the_jobs(cluster, tmp_path):
    with held_sweep(cluster, tmp_path, seeds=1) as (process, _):
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(120) == 130
    wait_until(lambda: cluster.jobs(tmp_path) == ["CANCELLED"])


@ONE
def test_a_failing_cell_in_a_group_is_shown_at_once_and_stops_no_other(cluster, tmp_path):
    code = """
        import subprocess

        @dataset(seed=[0, 1])
        def data(seed):
            return {"n": seed}

        @experiment()
        def bad(data):
            return {"x": 1 / data["n"]}

        @experiment()
        def good(data):
            subprocess.run("mkdir alone && sleep 1 && rmdir alone", shell=True, check=True)
            return {"x": data["n"]}

        @options(minutes=5)
        @table
        def later(good):
            subprocess.run("while [ -e hold ]; do sleep 0.2; done", shell=True)
            return good
    """
    (write(tmp_path, experiments=code) / "hold").touch()
    groups = ["--groups", "data=g", "bad=g", "good=g", "--group-components", "g=2", "--latency-wait=600"]
    with started(cluster, tmp_path, *PAPER, *groups) as process:
        wait_until(lambda: "in bad (seed=0): ZeroDivisionError" in said(tmp_path))
        (tmp_path / "hold").unlink()
        assert process.wait(120) == 1
    assert "error: experiments.py:10: in bad (seed=0)" in said(tmp_path) and "group" not in said(tmp_path)
    assert set(tables(tmp_path)) == {"good.csv", "later.csv"} and len(load("bad", tmp_path)) == 1
    assert sorted(cluster.jobs(tmp_path)) == ["COMPLETED", "FAILED"]


@BOTH
def test_resources_reach_slurm_under_a_profile_that_was_copied_from_version_0_1(cluster, tmp_path):
    code = """
        import numpy, threadpoolctl

        @options(memory_mb=321, minutes=7)
        @experiment(seed=[5])
        def run(seed):
            return {"threads": threadpoolctl.threadpool_info()[0]["num_threads"], "x": numpy.ones(1)[0]}

        @table
        def summary(run):
            return run
    """
    profile = shutil.copytree(PROJECT / "profiles/slurm", write(tmp_path, experiments=code) / "mine")
    with (profile / "config.yaml").open("a") as config:  # as that version's manual advised
        config.write("slurm-status-command: squeue\nslurm-no-account: true\n")
    options = ["--profile=mine", "--set-threads", "run=2", "--set-resources", "summary:mem_mb=654"]
    cluster.run(*OPTREPORT, "paper", *options, cwd=tmp_path)
    assert sorted(cluster.jobs(tmp_path, "%m %l %c")) == ["321M 7:00 2", "654M 30:00 1"]
    assert load("summary", tmp_path).threads.tolist() == [2]


@ONE
def test_a_job_that_slurm_refuses_gives_its_reason(cluster, tmp_path):
    write(tmp_path, experiments=SWEEP.format(seeds=2, minutes=1))
    errors = cluster.run(*PAPER, "--set-resources", "sweep:mem_mb=99999", cwd=tmp_path, check=False).stderr
    assert "Memory specification can not be satisfied" in errors
    assert "6 cells of sweep did not finish" in errors


@ONE
def test_a_rule_of_the_users_own_runs_on_a_node(cluster, tmp_path):
    optreport(tmp_path, "new", "paper")
    folder = tmp_path / "paper"
    with (folder / "Snakefile").open("a") as snakefile:
        snakefile.write('\n\nrule mine:\n    output: "mine.txt"\n    shell: "echo $SLURM_JOB_ID >{output}"\n')
    cluster.run(
        sys.executable, "-m", "snakemake", "mine.txt", f"--profile={PROJECT}/profiles/slurm", cwd=folder
    )
    assert (folder / "mine.txt").read_text().split() == cluster.jobs(folder, "%i")
