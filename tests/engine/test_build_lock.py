"""One build at a time, across machines that do not share file locks, and none beside a dead build's jobs."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from paper_support import compute, is_alive, wait_until, write

from optreport.engine.snakemake import slurm_commands, submissions
from optreport.engine.store import build_lock, leases
from optreport.engine.store.build_lock import BusyError, is_building, locked
from optreport.errors import InputError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(leases, "RENEWAL", 0.05)
    monkeypatch.setenv("OPTREPORT_SUBMISSION", "")


@pytest.fixture
def move_to(monkeypatch):
    """Moves to another machine, which has locks of its own, as under Lustre's localflock."""

    def move(host):
        monkeypatch.setattr(socket, "gethostname", lambda: host)
        monkeypatch.setattr(build_lock, "_LOCK", Path(f"lock-of-{host}"))

    return move


@pytest.fixture
def cancelled(monkeypatch):
    """Slurm has one queued job, and this lists what it was asked to cancel."""
    asked = []
    monkeypatch.setattr(slurm_commands, "cancel", lambda clusters, *which: asked.append(which))
    monkeypatch.setattr(slurm_commands, "statuses", lambda *_: {"8": slurm_commands.Status("PENDING")})
    return asked


def crash():
    """Leaves behind what `kill -9` would."""
    with locked():
        [lease] = Path("results").rglob("builds/[!.]*")
    lease.touch()
    return lease


def test_two_login_nodes_do_not_both_get_the_lock(move_to):
    move_to("login1.example.org")
    with locked():
        move_to("login2.example.org")
        assert is_building()
        with pytest.raises(BusyError, match=r"running in .*, on login1\.example\.org"), locked():
            pass
    with locked():
        assert is_building()


def test_a_crash_on_this_machine_frees_the_lock_at_once(monkeypatch):
    monkeypatch.setattr(leases, "EXPIRY", float("inf"))
    lease = crash()
    assert not is_building()
    with locked():
        assert not lease.exists()


def test_a_crash_on_another_machine_frees_the_lock_once_its_lease_expires(move_to, monkeypatch):
    move_to("login1")
    lease = crash()
    move_to("login2")
    monkeypatch.setattr(leases, "EXPIRY", 0.3)
    with locked():
        assert not lease.exists()


def test_a_build_that_was_taken_for_dead_stops():
    with pytest.raises(KeyboardInterrupt), leases.holding(Path("leases"), "me") as lease:
        lease.unlink()
        threading.Event().wait(60)


def test_a_build_waits_for_a_dead_ones_running_jobs_and_cancels_its_queued_ones(cancelled, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    submissions.record("dead", [])
    said = []
    with ExitStack() as job:
        job.enter_context(submissions.turn_on_node("seed 0"))
        with pytest.raises(BusyError, match="`scancel 7 8`"), locked():
            pass
        assert is_building() and not cancelled

        def say(line):
            said.append(line)
            threading.Timer(0.2, job.close).start()

        with locked(say):
            assert not submissions.computing()
    assert "`scancel 7`" in said[0] and cancelled == [("--name=dead", "--state=PENDING")]

    monkeypatch.setenv("OPTREPORT_SUBMISSION", "dead")  # a job that Slurm starts all the same
    with pytest.raises(InputError, match="has ended"), submissions.turn_on_node("seed 1"):
        pass


def test_a_build_in_a_copy_of_the_folder_cancels_nothing(cancelled, tmp_path):
    submissions.record("alive", [])
    (tmp_path / "copy").mkdir()
    (tmp_path / "results").rename(tmp_path / "copy/results")
    os.chdir(tmp_path / "copy")
    with locked(print):
        assert not cancelled


def test_a_hangup_stops_a_local_build_and_keeps_its_finished_cells(tmp_path):
    code = """
        import subprocess

        @options(block=2)
        @experiment(seed=[0, 1])
        def sweep(seed):
            if seed:
                subprocess.run("touch started; while [ -e hold ]; do sleep 0.1; done", shell=True)
            return {"x": seed}
    """
    (write(tmp_path, experiments=code) / "hold").touch()
    with subprocess.Popen([sys.executable, "-m", "optreport", "paper"], start_new_session=True) as command:
        wait_until((tmp_path / "started").exists)
        processes = psutil.Process(command.pid).children(recursive=True)
        os.killpg(command.pid, signal.SIGHUP)
    wait_until(lambda: not any(map(is_alive, processes)))
    assert not list(tmp_path.glob("results/.steps/leases/builds/[!.]*"))  # it ended in order
    (tmp_path / "hold").unlink()
    assert compute(tmp_path).computed == {"sweep": 1}
