"""Asks Slurm about the jobs of one build, which share a name. It needs no accounting, and no Snakemake."""

import os
import subprocess
from collections.abc import Collection
from typing import NamedTuple

# How a job can end, and what we say of it. In any other state it may still run.
ENDINGS = {
    "COMPLETED": "ended",
    "FAILED": "failed",
    "CANCELLED": "was cancelled",
    "TIMEOUT": "ran out of time, and needs more `minutes`",
    "OUT_OF_MEMORY": "ran out of memory, and needs more `memory_mb`",
    "NODE_FAIL": "lost its node",
    "BOOT_FAIL": "lost its node",
    "PREEMPTED": "was preempted",
    "DEADLINE": "missed its deadline",
    "FORGOTTEN": "ended, and Slurm no longer knows how",
}


class Status(NamedTuple):
    state: str
    reason: str = ""  # why it is pending


def statuses(name: str, clusters: Collection[str]) -> dict[str, Status] | None:
    """Gives the jobs by their ids, but for those that ended minutes ago. Gives None if Slurm is silent."""
    text = _output(clusters, "squeue", f"--name={name}", "--all", "--states=all", "-h", "--format=%i|%T|%r")
    if text is None:
        return None
    rows = (line.strip().split("|", 2) for line in text.splitlines() if line.count("|") >= 2)
    return {job: Status(state, reason) for job, state, reason in rows}


def final_status(job: str, clusters: Collection[str]) -> Status:
    """Gives the end of a job that has left the queue, which only accounting can know."""
    text = _output(clusters, "sacct", f"--jobs={job}", "-X", "--noheader", "--parsable2", "--format=State")
    state = (text or "").strip().partition(" ")[0]  # as in "CANCELLED by 1000"
    return Status(state if state in ENDINGS else "FORGOTTEN")


def cancel(clusters: Collection[str], *which: str) -> None:
    for cluster in [[cluster] for cluster in clusters] or [[]]:
        _output(cluster, "scancel", *which)


def _output(clusters: Collection[str], *words: str) -> str | None:
    # A user's defaults for these commands could hide jobs from us, or ask for confirmation.
    defaults = ("SQUEUE_", "SACCT_", "SCANCEL_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(defaults)}
    command = [*words, *([f"--clusters={','.join(clusters)}"] if clusters else [])]
    try:
        return subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        return None
