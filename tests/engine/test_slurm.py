"""Opt-in: `pytest -m slurm`, as root, with Debian's slurm-wlm, munge and iproute2 installed."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from paper_support import copy_example, optreport, published, write
from study_support import frame
from support import PROJECT, QUICK, build, differing, merged, planned

pytestmark = pytest.mark.slurm


def wait_until(ready, what):
    deadline = time.monotonic() + 60
    while not ready():
        assert time.monotonic() < deadline, f"{what} did not start"
        time.sleep(0.2)


@pytest.fixture
def cluster():
    """Yields a function that runs commands on a one-node Slurm, whose network has only loopback."""
    namespace, host = f"optreport-{os.getpid()}", socket.gethostname().partition(".")[0]
    with ExitStack() as cleanup:
        state = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        state.chmod(0o755)  # munged insists
        settings = {
            "ClusterName": "optreport",
            "SlurmctldHost": f"{host}(127.0.0.1)",
            "SlurmUser": "root",
            "AuthInfo": f"socket={state}/munge",
            "StateSaveLocation": state / "controller",
            "SlurmdSpoolDir": state / "node",
            "SlurmctldPidFile": state / "controller.pid",
            "SlurmdPidFile": state / "node.pid",
            "ProctrackType": "proctrack/linuxproc",
            "MailProg": "/bin/true",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SchedulerParameters": "batch_sched_delay=0",
            "MinJobAge": 3600,
            "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs={os.cpu_count()} RealMemory=8000",
            "PartitionName": "only Nodes=ALL Default=YES",
        }
        config = state / "slurm.conf"
        config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        environment = os.environ | {"SLURM_CONF": str(config)}
        inside = ["nsenter", f"--net=/run/netns/{namespace}"]  # `ip netns exec` would hide the cgroups

        def run(*words, cwd=state, check=True):
            result = subprocess.run(
                [*inside, *words],
                cwd=cwd,
                env=environment | {"PWD": str(cwd)},
                capture_output=True,
                text=True,
                timeout=3000,
            )
            assert not check or result.returncode == 0, result.stderr[-4000:]
            return result

        def start(*words):
            daemon = cleanup.enter_context(subprocess.Popen([*inside, *words], env=environment))
            cleanup.callback(daemon.terminate)

        subprocess.run(["ip", "netns", "add", namespace], check=True)
        cleanup.callback(subprocess.run, ["ip", "netns", "delete", namespace])
        run("ip", "link", "set", "lo", "up")
        run(
            "ip", "address", "add", "127.0.0.2/8", "dev", "lo"
        )  # with 127.0.0.1 alone, Slurm resolves no name
        run("mungekey", "--create", f"--keyfile={state}/key")
        files = (f"--{option}-file={state}/{option}" for option in ("key", "pid", "seed"))
        start("munged", "--foreground", f"--socket={state}/munge", *files)
        wait_until((state / "munge").exists, "munged")
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: run("sinfo", "--noheader", "--format=%T").stdout.strip() == "idle", "the node")
        yield run


NO_ACCOUNTING = ["--slurm-status-command=squeue", "--slurm-no-account"]
IMPATIENT = ["--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1"]
PAPER = [sys.executable, "-m", "optreport", "paper", "--profile=slurm", *NO_ACCOUNTING, *IMPATIENT]


@pytest.mark.parametrize("name", ["race", "coverage"])
def test_a_paper_on_slurm_equals_the_local_one(cluster, tmp_path, name):
    local, remote = (copy_example(name, tmp_path / place) for place in ("local", "remote"))
    optreport(local, "paper")
    assert cluster(*PAPER, cwd=remote).stdout == "Report: report/paper.pdf\n"
    states = cluster("squeue", "--noheader", "--states=all", "--format=%T").stdout.split()
    assert set(states) == {"COMPLETED"} and len(states) >= 10
    assert "Nothing to be done" in optreport(remote, "paper").stderr and published(remote) == published(local)


def test_a_steps_needs_reach_slurm_and_its_fault_reaches_the_terminal(cluster, tmp_path):
    code = """
        @options(memory_mb=321, minutes=7, threads=2)
        @experiment(seed=[5])
        def run(seed):
            return {"x": seed / 0}
    """
    result = cluster(*PAPER, "--latency-wait=1", cwd=write(tmp_path, experiments=code), check=False)
    assert "error: experiments.py:5: in run (seed=5): ZeroDivisionError" in result.stderr
    asked = cluster("squeue", "--noheader", "--states=all", "--format=%m %l %c").stdout
    assert asked.split() == ["321M", "7:00", "2"]


def test_a_sweep_and_a_study_on_slurm_equal_the_local_ones(cluster, tmp_path):
    frame().to_csv(tmp_path / "table.csv", index=False)
    config = merged(
        QUICK, {"seeds": 120, "studies": {"table": {"file": "../table.csv", "target": "y", "seeds": 4}}}
    )
    local, remote = tmp_path / "local", tmp_path / "remote"
    local.mkdir()
    remote.mkdir()
    (remote / "variant.json").write_text(json.dumps(config))
    workflow = [
        f"--snakefile={PROJECT}/Snakefile",
        f"--profile={PROJECT}/profiles/slurm",
        "--directory=remote",
        "--configfile=remote/variant.json",
    ]
    cluster(sys.executable, "-m", "snakemake", *workflow, *NO_ACCOUNTING, *IMPATIENT, cwd=tmp_path)

    states = cluster("squeue", "--noheader", "--states=all", "--format=%T").stdout.split()
    assert set(states) == {"COMPLETED"} and len(states) < 60
    assert planned(remote) == {}
    assert differing(remote, build(local, config)) == []
