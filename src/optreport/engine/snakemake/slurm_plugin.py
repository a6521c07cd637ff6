"""All that we use of the inside of Snakemake's Slurm plugin. pyproject.toml bounds its version.

The plugin submits the jobs, with all its options. We follow them ourselves, since it looks only every 40 s
or more, and waits for ever after `scancel`, after a preemption, and on a cluster without accounting.
"""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import snakemake_executor_plugin_slurm as plugin

from optreport.engine.snakemake import slurm_commands, submissions
from optreport.engine.snakemake.slurm_commands import ENDINGS, Status
from optreport.errors import InputError

_SHORTEST_WAIT, _LONGEST_WAIT = 1, 30  # seconds between two looks at the queue
_SHARE_OF_WAITS = 0.03  # of the time that the build has taken so far
_DEFAULT_WAIT = 10  # of --seconds-between-status-checks
_USUAL_REASONS = ("None", "Priority", "Resources", "BeginTime", "Prolog", "Cleaning")


class Follower(Protocol):
    """Knows the jobs within a Slurm job by their markers. A rule of the user's own has the marker ""."""

    @property
    def leaves_jobs(self) -> bool:
        """Tells whether the jobs should run on, now that the build stops."""

    def say(self, line: str) -> None: ...

    def submitting(self, markers: Sequence[str]) -> None: ...

    def are_done(self, markers: Sequence[str]) -> bool: ...

    def note_end(self, markers: Sequence[str], cause: str, log: Path | None, by_itself: bool) -> None:
        """Learns that a Slurm job did not finish its work. `by_itself` means that nothing stopped it."""

    def lets_rest_go_on(self, markers: Sequence[str]) -> bool:
        """Tells whether Snakemake should take a group for finished, though some of its jobs are not."""


def followed(executor_plugin: Any, settings: Any, follower: Follower) -> Any:
    """Gives the plugin with our executor in place of its own."""
    if settings.array_jobs:
        raise InputError(
            "--slurm-array-jobs is not supported; to submit fewer jobs, give the step @options(block=…)"
        )
    if not shutil.which("sbatch"):
        raise InputError("Slurm's sbatch is not on this machine; run the command on the cluster's login node")

    class FollowedExecutor(Executor):  # Snakemake wants a class, and makes the object itself
        def __init__(self, workflow: Any, logger: Any) -> None:
            super().__init__(workflow, logger, follower)

    return replace(executor_plugin, executor=FollowedExecutor)


def _markers(job: Any) -> list[str]:
    return [str(member.output.get("marker") or "") for member in (job if job.is_group() else [job])]


class Executor(plugin.Executor):
    def __init__(self, workflow: Any, logger: Any, follower: Follower) -> None:
        self._follower, self._start = follower, time.monotonic()
        self._clusters: set[str] = set()
        self._said: set[str] = set()
        self._has_submitted = False
        super().__init__(workflow, logger)

    def run_jobs(self, jobs: list[Any]) -> None:
        for job in jobs:
            self._follower.submitting(_markers(job))
        named = {job.resources.get(key) for job in jobs for key in ("cluster", "clusters", "slurm_cluster")}
        self._clusters = self._clusters | {str(cluster) for cluster in named if cluster}
        self._has_submitted = True
        submissions.record(self.run_uuid, self._clusters)
        super().run_jobs(jobs)

    async def sleep(self) -> None:
        """A short build looks often, and a long one spares the controller."""
        wait = min(max(_SHORTEST_WAIT, _SHARE_OF_WAITS * (time.monotonic() - self._start)), _LONGEST_WAIT)
        if (asked := self.workflow.remote_execution_settings.seconds_between_status_checks) != _DEFAULT_WAIT:
            wait = asked
        end = time.monotonic() + wait
        while self.wait and time.monotonic() < end:
            await asyncio.sleep(0.1)

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        found = slurm_commands.statuses(self.run_uuid, self._clusters) if active_jobs else {}
        if found is None and self.wait:
            self._say_once("Slurm does not answer. The build waits for it.")
        for info in active_jobs:
            job = info.external_jobid
            if found is None or not self._has_ended(
                info, found.get(job) or slurm_commands.final_status(job, self._clusters)
            ):
                yield info

    def _has_ended(self, info: Any, status: Status) -> bool:
        """If so, it tells Snakemake how."""
        job, markers, log = info.external_jobid, _markers(info.job), info.aux["slurm_logfile"]
        # A job stays COMPLETING while its node does not answer.
        is_over = status.state in ENDINGS or status.state == "COMPLETING"
        if status.state == "COMPLETED" or (is_over and self._follower.are_done(markers)):
            if not self.workflow.executor_settings.keep_successful_logs:
                log.unlink(missing_ok=True)
            self.report_job_success(info)
            return True
        if status.state not in ENDINGS:
            if status.state == "PENDING" and status.reason not in _USUAL_REASONS:
                self._say_once(f"Slurm keeps a job in the queue: {status.reason}")
            return False
        cause = f"Slurm job {job} {ENDINGS[status.state]}"
        self._follower.note_end(markers, cause, log, by_itself=status.state in ("FAILED", "FORGOTTEN"))
        will_be_retried = info.job.attempt <= info.job.restart_times
        if not will_be_retried and self._follower.lets_rest_go_on(markers):
            self.report_job_success(info)
        else:
            super().report_job_error(info, msg=f"{cause}. ", aux_logs=[str(log)])
        return True

    def report_job_error(self, job_info: Any, msg: str = "", **details: Any) -> None:
        """The plugin calls this if it could not submit a job."""
        cause = " ".join(msg.partition("sbatch call:")[0].split()).removesuffix(".")
        self._follower.note_end(_markers(job_info.job), cause, None, by_itself=False)
        super().report_job_error(job_info, msg, **details)

    def _say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self._follower.say(line)

    def cancel(self) -> None:
        self._job_submission_executor.shutdown(cancel_futures=True)
        if self._follower.leaves_jobs:
            self.wait = False  # `shutdown` would delete a folder that queued jobs look for
        else:
            self.shutdown()

    def shutdown(self) -> None:
        """It cancels by name, and so misses no job that was being submitted or looked at."""
        self._job_submission_executor.shutdown()
        if self._has_submitted:
            submissions.forget()
            slurm_commands.cancel(self._clusters, f"--name={self.run_uuid}")
        super().shutdown()
