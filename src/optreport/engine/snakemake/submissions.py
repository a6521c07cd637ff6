"""Keeps a cell from running in two jobs at once, though jobs on a cluster can outlive their build.

A build records its name before it submits anything. A job takes a lease, and then starts only if that record
still stands. So whoever deletes the record, and then waits for the leases, has the folder to itself.
"""

import os
import random
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from optreport.engine.snakemake import slurm_commands
from optreport.engine.store import leases
from optreport.errors import InputError
from optreport.files import text_digest, write_atomically
from optreport.paths import INTERNAL
from optreport.wording import counted

_RECORD = Path(INTERNAL, "submission.json")
_LEASES = Path(INTERNAL, "leases/jobs")
_NAME = "OPTREPORT_SUBMISSION"  # a job inherits this variable from its build


class Submission(msgspec.Struct):
    name: str  # of all its Slurm jobs
    clusters: list[str]  # empty for the default one
    folder: bytes  # a copy of the folder has no say over these jobs


def record(name: str, clusters: Collection[str]) -> None:
    os.environ[_NAME] = name
    submission = Submission(name, sorted(clusters), bytes(Path.cwd()))
    write_atomically(_RECORD, msgspec.json.encode(submission))


def forget() -> None:
    """From now on, no job of the recorded build starts."""
    _RECORD.unlink(missing_ok=True)


def _recorded() -> Submission | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(_RECORD.read_bytes(), type=Submission)
    return None


def _of_this_folder() -> Submission | None:
    return found if (found := _recorded()) and found.folder == bytes(Path.cwd()) else None


@contextmanager
def turn_on_node(work: str) -> Iterator[None]:
    """Waits for any other job with the same `work`. Slurm starts a job anew if its node only seems dead."""
    if not (name := os.environ.pop(_NAME, None)):  # a step within a job, or another executor's job
        yield
        return
    while True:
        with leases.holding(_LEASES / text_digest(work), os.environ.get("SLURM_JOB_ID", "")) as own:
            if not ((submission := _recorded()) and submission.name == name):
                raise InputError("the build that submitted this job has ended")
            if not leases.current(own.parent, but=own):
                yield
                return
        print("Waiting for an earlier start of this job, which is still running.", flush=True)
        time.sleep(random.uniform(1, leases.RENEWAL))


def computing() -> list[str]:
    """Gives the ids of the jobs that are at work in this folder."""
    return sorted({lease.holder for lease in leases.current(_LEASES)})


def left_behind() -> str:
    """Lists the ids of the jobs that are at work or queued."""
    jobs = set(computing())
    if submission := _of_this_folder():
        found = slurm_commands.statuses(submission.name, submission.clusters) or {}
        jobs |= {job for job, status in found.items() if status.state not in slurm_commands.ENDINGS}
    return " ".join(sorted(jobs))


def take_over(say: Callable[[str], None]) -> None:
    """Cancels the queued jobs of a build that died, and waits for those that are computing."""
    if submission := _of_this_folder():
        slurm_commands.cancel(submission.clusters, f"--name={submission.name}", "--state=PENDING")
    forget()
    if jobs := computing():
        say(
            f"Waiting for {counted(len(jobs), 'job')} that an earlier build left running. "
            f"`scancel {' '.join(jobs)}` ends the wait, and keeps the finished cells."
        )
        while computing():
            time.sleep(leases.RENEWAL / 5)
    shutil.rmtree(_LEASES, ignore_errors=True)  # a folder for each job has piled up
