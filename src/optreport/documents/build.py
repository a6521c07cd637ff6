"""One build, from its plan to its last message. Snakemake or our own runner runs the jobs in between."""

import pickle
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from optreport.documents import notices, plan_cache, tidying
from optreport.documents.locked_text import locked_form
from optreport.documents.planning import BuildPlan, plan_documents
from optreport.documents.terminal import Terminal
from optreport.documents.text_jobs import TYPESETTER, TextTask, load_typesetter, text_jobs
from optreport.engine.fingerprint.entries import describe_entry, entry_path
from optreport.engine.plan import bookkeeping
from optreport.engine.plan.jobs import Job
from optreport.engine.plan.schedule import Schedule
from optreport.engine.plan.survey import Survey
from optreport.engine.project import Request
from optreport.engine.run.reports import FIRST_FAULT, Report, clear_reports, failure_summary, read_reports
from optreport.engine.run.runner import run_jobs
from optreport.engine.run.worker import STEPS, Workers
from optreport.engine.store.lock_file import LOCK_FILE
from optreport.errors import InputError
from optreport.files import write_atomically
from optreport.paths import INTERNAL
from optreport.wording import first_few

# The plan and jobs of the build that is running, or that last ended with steps unfinished.
UNFINISHED = Path(INTERNAL, "unfinished.pickle")
_LONG = 10  # seconds. A build that takes longer says what it has to do.
_MOST_ROUNDS = 5


def make_plan(request: Request, workers: Workers) -> BuildPlan:
    if plan := plan_cache.recall(request):
        return plan
    try:
        plan = workers.call(STEPS, plan_documents, request)
    except InputError as error:
        if "ModuleNotFoundError" in str(error) and Path(LOCK_FILE).exists():
            hint = "To set the text from the results as they are, use `optreport paper --frozen`."
            raise InputError(f"{error}\n{hint}") from None
        raise
    plan_cache.remember(plan)
    return plan


def unfinished_build() -> tuple[BuildPlan, list[Job]] | None:
    with suppress(Exception):  # a pickle that is damaged, or of another release, raises all kinds
        return pickle.loads(UNFINISHED.read_bytes())
    return None


class Build:
    """Call `schedule`, `begin` and `conclude` in turn while holding the folder's lock, or else `run`."""

    def __init__(self, plan: BuildPlan, workers: Workers, terminal: Terminal) -> None:
        self.plan, self.workers, self.terminal = plan, workers, terminal
        self.surveys: dict[str, Survey] = {}
        self.jobs: list[Job] = []
        self.reports: list[Report] = []  # of all rounds
        self._begun: list[Job] = []
        self._has_run = False  # if only a rule of the user's own
        self._edited: list[str] = []
        self._forced: Collection[str] = ()

    def schedule(self, cores: int, forced: Collection[str] = ()) -> list[Job]:
        """Finds what is due. `forced` names the rules whose cells must run anew."""
        self.surveys, self.jobs, self._forced = {}, [], forced
        for name, project in self.plan.steps.projects.items():
            steps = [step for step in project.steps if project.rule_name(step) in forced]
            self.surveys[name] = survey = Survey(project, steps)
            jobs = Schedule(self.plan.steps.request, project, cores).add_due(survey).jobs
            due = [job for job in jobs if job.is_due]
            self.jobs += [*jobs, *text_jobs(project, self.plan.texts[name], survey.lock, due)]
        return self.jobs

    def edited_files(self) -> list[str]:
        published = (text.last_receipt("publish") for text in self.plan.texts.values())
        files = [file for survey in self.surveys.values() for file in survey.edited_files()]
        return [*files, *(file for receipt in published if receipt for file in receipt.edited)]

    def begin(self, jobs: Sequence[Job]) -> None:
        """Prepares for these jobs, which are about to run."""
        self._begun, self._edited = list(jobs), self._edited + self.edited_files()
        self._has_run = True
        clear_reports()
        self.workers.reports.clear()
        if any(isinstance(job.task, TextTask) and job.task.action == "pdf" for job in jobs):
            self.workers.call(TYPESETTER, load_typesetter)  # a missing Pango shows before any computing
        for name, survey in self.surveys.items():
            if not (running := {job.step for job in jobs if job.project == name and job.step}):
                continue
            self.terminal.say(*notices.before_computing(survey))
            bookkeeping.adopt_published(survey, running)
            if forced := [step for step in running if survey.project.rule_name(step) in self._forced]:
                bookkeeping.withdraw(Survey(survey.project), forced)
        if any(job.step for job in jobs):
            self.share_plan()

    def share_plan(self) -> None:
        """Leaves the plan and jobs where a cluster's nodes, `status` and `load` find them."""
        write_atomically(UNFINISHED, pickle.dumps((self.plan, self.jobs)))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """While jobs run, shows the first fault at once, and what a long build has to do."""
        ended = threading.Event()

        def watch() -> None:
            waited, has_forecast, has_fault = 0.0, False, False
            while not (has_forecast and has_fault) and not ended.wait(0.25):
                waited += 0.25
                if not has_fault and FIRST_FAULT.exists():
                    has_fault, fault = True, FIRST_FAULT.read_text(encoding="utf-8").partition("\n")[0]
                    self.terminal.say(f"{fault} (the other cells go on)")
                if not has_forecast and (waited >= 3 * _LONG or seconds >= _LONG):
                    has_forecast = True
                    self.terminal.say(*notices.forecast_lines(expected, "will run", most=2))

        expected = notices.expected(self.surveys.values(), self._begun)
        expected.sort(key=lambda forecast: (forecast.seconds or 0, forecast.due), reverse=True)
        seconds = sum(forecast.seconds or 0 for forecast in expected)
        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
            self.terminal.end_progress()

    def run(
        self,
        cores: int,
        on_end: Callable[[Job, Report], None] | None = None,
        only: Sequence[Job] | None = None,
    ) -> None:
        """Runs the due jobs, or `only` some of them, with our own runner, and concludes."""
        if due := [job for job in (self.jobs if only is None else only) if job.is_due]:
            self.begin(due)
            with self.reporting():
                run_jobs(due, self.workers, cores, on_end)
        self.conclude(cores, on_end)

    def conclude(
        self, cores: int, on_end: Callable[[Job, Report], None] | None = None, failure: str = ""
    ) -> None:
        """Records the results, and says how the build went. Raises InputError if anything failed.

        `failure` is the cause to give if no job has reported one.
        """
        wanted = {(job.project, job.step) for job in self._begun}
        skipped = {(job.project, job.step) for job in self.jobs if job.is_due} - wanted
        latest = self._end_round(cores)
        for _ in range(_MOST_ROUNDS):
            if not (jobs := self._next_round(skipped)):
                break
            self.begin(jobs)
            run_jobs(jobs, self.workers, cores, on_end)
            latest, failure = self._end_round(cores), ""
        self._record()
        self._tell(has_run=self._has_run)
        if cause := failure_summary(latest) or failure or self._changed_meanwhile(skipped):
            plan_cache.forget(self.plan.steps.request)
            raise InputError(cause)

    def _end_round(self, cores: int) -> list[Report]:
        if not self._begun:
            return []
        reports = list(({report.job: report for report in read_reports()} | self.workers.reports).values())
        self.reports += reports
        if any(job.step for job in self._begun):
            self.schedule(cores)
        return reports

    def _next_round(self, skipped: Collection[tuple[str, str]]) -> list[Job]:
        """A step that reads a result by its path may have run before that result was made, or not at all."""
        ran, written = {(job.project, job.step) for job in self._begun}, set[Path]()
        for name, survey in self.surveys.items():
            for step, state in survey.states.items():
                if state.current and (name, step.name) in ran:
                    written |= {
                        path.absolute() for file in step.files.values() for path in (file, file.parent)
                    }
        changed = (entry_path(entry) for survey in self.surveys.values() for entry in survey.changed_reads())
        if written.isdisjoint(path.absolute() for path in changed if path):
            return []
        return [job for job in self.jobs if job.is_due and (job.project, job.step) not in skipped]

    def _changed_meanwhile(self, skipped: Collection[tuple[str, str]]) -> str:
        for name, survey in self.surveys.items():
            for step, state in survey.states.items():
                if not state.is_done and (name, step.name) not in skipped and self._begun:
                    reads = ", ".join(map(describe_entry, sorted(survey.changed_reads())[:3]))
                    what = reads or f"an input of {step.name}"
                    return f"{what} changed during the build; run the command again"
        return ""

    def _record(self) -> None:
        for name, survey in self.surveys.items():
            text = self.plan.texts[name]
            lock = bookkeeping.new_lock(survey, self.plan.steps.request.config, locked_form(text.manuscript))
            if lock.steps != survey.lock.steps and not any(j.step and j.project == name for j in self._begun):
                bookkeeping.adopt_published(survey, running=())  # a step or a seed is gone, and may come back
            bookkeeping.record(survey, lock)
            if survey.is_done:
                tidying.delete_old_results(survey, text, self.plan.steps.watched)
            if self._begun:
                tidying.delete_partial_files(survey, text)
            survey.lock = lock
        if all(survey.is_done for survey in self.surveys.values()):
            UNFINISHED.unlink(missing_ok=True)

    def _tell(self, has_run: bool) -> None:
        terminal = self.terminal
        terminal.say(*notices.work_done(self.reports) if has_run else ["Nothing to be done."])
        if self._edited:
            remade = sorted(set(self._edited).difference(self.edited_files()))
            terminal.say(*notices.remade(map(terminal.path, remade)))
        for name, survey in self.surveys.items():
            if any(report.computed for report in self.reports if report.project == name):
                terminal.say(*notices.cleaning_hint(survey))
            text = self.plan.texts[name]
            if survey.is_done and text.is_published(survey.lock):
                terminal.say(*first_few([f"warning: {line}" for line in text.warnings()], 5))
                terminal.result(text, text.take_changes())
