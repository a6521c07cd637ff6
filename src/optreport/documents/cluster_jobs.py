"""What becomes of a build's jobs on a cluster, in terms of steps and cells."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from optreport.documents.build import Build
from optreport.documents.session import Session
from optreport.engine.plan.jobs import Job
from optreport.engine.plan.model import spell
from optreport.engine.plan.survey import Survey
from optreport.engine.run.reports import Report, read_reports
from optreport.engine.run.tasks import StepTask
from optreport.files import write_atomically
from optreport.wording import counted, first_few

_MOST_SAID = 3  # ends of jobs, while the build goes on
_STAND_IN = b"unfinished"  # the marker of a job that did not finish, in a group that went on


def _has_stand_in(job: Job) -> bool:
    with suppress(OSError), job.marker.open("rb") as marker:
        return marker.read(len(_STAND_IN)) == _STAND_IN
    return False


def is_held_back(job: Job) -> bool:
    return any(needed.is_due and _has_stand_in(needed) for needed in job.needs)


def _is_done(job: Job) -> bool:
    return job.marker.exists() and not _has_stand_in(job)


def _empty_report(job: Job) -> Report:
    return Report(job.project, job.step, str(job.marker), str(job.log))


def _saved_report(job: Job) -> Report:
    empty = _empty_report(job)
    return next((report for report in read_reports(empty.folder) if report.job == empty.job), empty)


class _End(NamedTuple):
    cause: str
    log: Path | None


class ClusterJobs:
    """Follows the jobs for the Slurm executor. `slurm_plugin.Follower` explains the methods."""

    def __init__(self, build: Build, session: Session) -> None:
        self._build, self._session = build, session
        self._jobs: Mapping[str, Job] = {str(job.marker): job for job in build.jobs}
        self._ends: dict[Job, _End] = {}  # of the jobs that could not report their own
        self._said: set[str] = set()
        self.other_failure = ""  # of a rule of the user's own

    @property
    def leaves_jobs(self) -> bool:
        return self._session.has_lost_caller

    def say(self, line: str) -> None:
        with suppress(OSError):  # the terminal may have gone
            self._build.terminal.say(line)

    def _ours(self, markers: Sequence[str]) -> list[Job]:
        return [self._jobs[marker] for marker in markers if marker in self._jobs]

    def submitting(self, markers: Sequence[str]) -> None:
        for job in self._ours(markers):
            job.marker.unlink(missing_ok=True)
            self._ends.pop(job, None)

    def are_done(self, markers: Sequence[str]) -> bool:
        return sum(map(_is_done, self._ours(markers))) == len(markers)

    def note_end(self, markers: Sequence[str], cause: str, log: Path | None, by_itself: bool) -> None:
        unfinished = [job for job in self._ours(markers) if not _is_done(job)]
        if by_itself and any(is_held_back(job) or _saved_report(job).holds_back for job in unfinished):
            return  # a report has the cause
        if by_itself and log and (complaint := _last_error(log)):
            cause += f": {complaint}"
        end = _End(cause, log if by_itself else None)
        self._ends |= dict.fromkeys(unfinished, end)
        if not unfinished:
            self.other_failure = self.other_failure or self._described(end)
        if len(self._said) < _MOST_SAID and cause not in self._said:
            self._said.add(cause)
            self.say(f"{cause} (the other jobs go on)")

    def lets_rest_go_on(self, markers: Sequence[str]) -> bool:
        """Snakemake fails a group as a whole, which would hold back all that needs its finished jobs."""
        jobs = self._ours(markers)
        unfinished = [job for job in jobs if not _is_done(job)]
        if len(jobs) < len(markers) or unfinished == jobs or any(job.rule.outputs for job in unfinished):
            return False
        for job in unfinished:
            write_atomically(job.marker, _STAND_IN)
        return True

    def _described(self, end: _End) -> str:
        return f"{end.cause} (see {self._build.terminal.path(end.log)})" if end.log else end.cause

    def reports(self) -> dict[str, Report]:
        """Gives reports, by marker, that name the cells which were left by jobs that ended early."""
        projects = self._build.plan.steps.projects
        surveys = {name: Survey(projects[name]) for name in {job.project for job in self._ends}}
        reports = {job: _saved_report(job) for job in self._ends}
        left: dict[_End, dict[str, list[str]]] = {}  # the cells, by step
        for job, report in reports.items():
            names = left.setdefault(self._ends[job], {}).setdefault(job.step or job.rule.name, [])
            if isinstance(job.task, StepTask) and (step := projects[job.project].steps[job.step]).axes:
                due = surveys[job.project].states[step].due
                cells = [cell for cell in job.task.cells if cell in due]
                names += [spell(step.labels(cell)) for cell in cells]
                report.counts_cells, report.computed = True, len(job.task.cells) - len(cells) - report.reused
        for job, end in self._ends.items():
            reports[job].error = "\n".join([self._described(end), *_left_lines(left[end])])
        return {report.job: report for report in reports.values()}


def _left_lines(cells_by_step: Mapping[str, Sequence[str]]) -> list[str]:
    lines = [
        f"  {counted(len(cells), 'cell')} of {step} did not finish: {'; '.join(first_few(cells, 5))}"
        if cells
        else f"  {step} did not finish"
        for step, cells in cells_by_step.items()
    ]
    return first_few(lines, 4)


def _last_error(log: Path) -> str:
    with suppress(OSError):
        text = log.read_text(encoding="utf-8", errors="replace")
        lines = [line for line in text.splitlines() if line[:1].strip()]  # a traceback's are indented
        ours = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        return "".join((ours or lines)[-1:])[:300]
    return ""
