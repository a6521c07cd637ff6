"""A real Slurm of two nodes on this machine, in a network namespace that has only loopback.

Debian's packages are unpacked and not installed, so no service starts and nothing is left behind.
"""

import os
import re
import socket
import subprocess
import sysconfig
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

PACKAGES = ["slurm-wlm", "slurmdbd", "munge", "mariadb-server"]
NODES = {"n1": 17001, "n2": 17002}  # and their ports
HOST = socket.gethostname().partition(".")[0]


def unpack_packages(folder):
    """Gives a root folder with the packages, and all that they need which is not installed."""
    if not (root := folder / "root").exists():
        simulate = ["apt-get", "install", "--simulate", "--reinstall", "--no-install-recommends", *PACKAGES]
        needed = re.findall(r"^Inst (\S+)", subprocess.check_output(simulate, text=True), re.MULTILINE)
        subprocess.run(["apt-get", "download", "--quiet=2", *needed], cwd=folder, check=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, folder / "unpacked"], check=True)
        (folder / "unpacked").rename(root)
    return root


def wait_until(ready, seconds=120):
    deadline = time.monotonic() + seconds
    while not ready():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def write_settings(path, settings):
    path.write_text("".join(f"{key}={value}\n" for key, value in settings))
    path.chmod(0o600)  # slurmdbd insists


class Cluster:
    def __init__(self, root, state, cleanup):
        self.root, self.state, self._cleanup, self.daemons = root, state, cleanup, {}
        self._libraries = root / "usr/lib" / sysconfig.get_config_var("MULTIARCH")
        programs = [state / "bin", root / "usr/bin", root / "usr/sbin", os.environ["PATH"]]
        self.environment = os.environ | {
            "SLURM_CONF": str(state / "slurm.conf"),
            "PATH": os.pathsep.join(map(str, programs)),
            "LD_LIBRARY_PATH": f"{self._libraries}:{self._libraries}/slurm-wlm",
        }
        self._common = [
            ("SlurmUser", "root"),
            ("PluginDir", self._libraries / "slurm-wlm"),
            # A job that lost its node is queued again once its credential has expired.
            ("AuthInfo", f"socket={state}/munge,cred_expire=20"),
        ]
        self._inside = []

    def popen(self, *words, cwd=None, **options):
        environment = self.environment | {"PWD": str(cwd or self.state)}
        command = [*self._inside, *map(str, words)]
        return subprocess.Popen(command, cwd=cwd or self.state, env=environment, text=True, **options)

    def run(self, *words, cwd=None, check=True):
        with self.popen(*words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                output, errors = process.communicate(timeout=1800)
            finally:
                process.kill()
        assert not check or process.returncode == 0, errors[-4000:]
        return subprocess.CompletedProcess(words, process.returncode, output, errors)

    def jobs(self, folder, fields="%T", states="all"):
        """Gives these fields of each job that was submitted from a folder."""
        lines = self.run("squeue", "--noheader", f"--states={states}", f"--format=%Z|{fields}").stdout
        rows = (line.split("|") for line in lines.splitlines())
        return [values for place, values in rows if Path(place) == folder]

    def start_node(self, name):
        self._start(name, "slurmd", "-D", "-N", name, "-d", self.state / "bin/slurmstepd")

    def wait_until_idle(self):
        states = ["sinfo", "--noheader", "--format=%D %T"]
        wait_until(lambda: self.run(*states, check=False).stdout.strip() == f"{len(NODES)} idle")

    def cancel_all(self):
        self.run("scancel", "--user=root")
        wait_until(lambda: not self.run("squeue", "--noheader").stdout)

    def _start(self, name, *words):
        with (self.state / f"{name}.log").open("a") as log:
            self.daemons[name] = daemon = self.popen(*words, stdout=log, stderr=log, start_new_session=True)
        self._cleanup.callback(daemon.wait)
        self._cleanup.callback(daemon.terminate)

    def start_network(self):
        # With 127.0.0.1 alone, Slurm resolves no name.
        script = (
            "ip link set lo up && ip address add 127.0.0.2/8 dev lo && touch network && exec sleep infinity"
        )
        self._start("network", "unshare", "--net", "sh", "-c", script)
        wait_until((self.state / "network").exists, 10)
        self._inside = ["nsenter", f"--net=/proc/{self.daemons['network'].pid}/ns/net"]

    def start_munge(self):
        self.run("mungekey", "--create", f"--keyfile={self.state}/key")
        files = (f"--{kind}-file={self.state}/{kind}" for kind in ("key", "pid", "seed"))
        self._start("munged", "munged", "--foreground", f"--socket={self.state}/munge", *files)
        wait_until((self.state / "munge").exists)

    def configure(self, accounting):
        state = self.state
        (state / "bin").mkdir()
        for daemon in ("slurmctld", "slurmd", "slurmstepd"):  # they must run under these very names
            (state / "bin" / daemon).symlink_to(self.root / f"usr/sbin/{daemon}-wlm")
        # Snakemake drops SLURM_CONF before it calls srun, as it does for a rule of the user's own.
        srun = f'#!/bin/sh\nSLURM_CONF={state}/slurm.conf exec {self.root}/usr/bin/srun "$@"\n'
        (state / "bin/srun").write_text(srun)
        (state / "bin/srun").chmod(0o755)
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": f"{HOST}(127.0.0.1)",
            "StateSaveLocation": state / "controller",
            "SlurmdSpoolDir": state / "%n",
            "SlurmctldPidFile": state / "controller.pid",
            "SlurmdPidFile": state / "%n.pid",
            "ProctrackType": "proctrack/linuxproc",
            "MailProg": "/bin/true",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=2",
            "SlurmdParameters": "config_overrides",
            "SlurmdTimeout": 20,
            "ReturnToService": 2,
            "MinJobAge": 3600,
        }
        if accounting:
            settings |= {
                "AccountingStorageType": "accounting_storage/slurmdbd",
                "AccountingStorageHost": "127.0.0.1",
                "AccountingStoragePass": state / "munge",
                "AccountingStorageEnforce": "associations",
            }
        nodes = [
            ("NodeName", f"{name} NodeHostname={HOST} NodeAddr=127.0.0.1 Port={port} CPUs=2 RealMemory=8000")
            for name, port in NODES.items()
        ]
        partition = ("PartitionName", "main Nodes=ALL Default=YES")
        write_settings(state / "slurm.conf", [*self._common, *settings.items(), *nodes, partition])

    def start_accounting(self):
        state = self.state
        database = ["--no-defaults", f"--basedir={self.root}/usr", f"--datadir={state}/db", "--user=root"]
        self.run(
            "mariadb-install-db", *database, "--auth-root-authentication-method=normal", "--skip-test-db"
        )
        self._start("db", "mariadbd", *database, f"--socket={state}/db.socket", "--bind-address=127.0.0.1")
        wait_until((state / "db.socket").exists)
        settings = {
            "DbdHost": HOST,
            "DbdAddr": "127.0.0.1",
            "PidFile": state / "slurmdbd.pid",
            "StorageType": "accounting_storage/mysql",
            "StorageHost": "127.0.0.1",
            "StorageUser": "root",
        }
        write_settings(state / "slurmdbd.conf", [*self._common, *settings.items()])
        self._start("slurmdbd", "slurmdbd", "-D")
        add = ["sacctmgr", "--immediate", "add"]
        wait_until(lambda: self.run(*add, "cluster", "test", check=False).returncode == 0)
        self.run(*add, "account", "lab")
        self.run(*add, "user", "root", "account=lab")

    def start_slurm(self):
        self._start("slurmctld", "slurmctld", "-D")
        for name in NODES:
            self.start_node(name)
        self.wait_until_idle()


@contextmanager
def running_cluster(root, accounting):
    """Each node has two CPUs. With accounting, jobs are charged to the account `lab`."""
    with ExitStack() as cleanup:
        state = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        state.chmod(0o755)  # munged insists
        cluster = Cluster(root, state, cleanup)
        cluster.start_network()
        cluster.start_munge()
        cluster.configure(accounting)
        if accounting:
            cluster.start_accounting()
        cluster.start_slurm()
        try:
            yield cluster
        finally:
            cluster.cancel_all()
