"""One version of the code: it is loaded, its steps are run, and its text is published on every save."""

import asyncio
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from optreport.documents.build import Build
from optreport.documents.frozen import FrozenBuild, frozen_plan
from optreport.documents.planning import BuildPlan
from optreport.documents.terminal import Terminal
from optreport.documents.text_jobs import TextTask
from optreport.engine.faults import explain
from optreport.engine.plan.jobs import Job
from optreport.engine.run.reports import Report, clear_reports, failure_summary, read_reports, warning_lines
from optreport.engine.run.worker import STEPS
from optreport.engine.store.build_lock import BusyError, is_building, locked
from optreport.engine.store.lock_file import LOCK_FILE, read_lock
from optreport.errors import InputError
from optreport.typeset.manuscript import Manuscript
from optreport.watch import dependencies
from optreport.watch.inputs import Digests, Input, Inputs, as_they_are, until
from optreport.watch.loading import load_steps
from optreport.watch.order import Order
from optreport.watch.preview import Preview, last_manuscripts
from optreport.watch.view import View
from optreport.watch.workers import Crew

T = TypeVar("T")
_LONG = 3  # seconds. Until then, the next build's worker would only take a core from this one.
_PUBLISHING = "Making the PDF…"


async def _digested(inputs: Iterable[Input]) -> Digests:
    return await asyncio.to_thread(as_they_are, inputs)


class Attempt:
    """Cancelling `run` ends its jobs, and keeps the finished cells."""

    def __init__(self, order: Order, view: View, preview: Preview, crew: Crew, terminal: Terminal) -> None:
        self._order, self._view, self._preview, self._terminal = order, view, preview, terminal
        self._crew, self._workers = crew, crew.take()
        self._loop = asyncio.get_running_loop()
        self._code = Inputs({})  # a change to these stops the cells
        self._read: Digests = {}  # these count once the cells have ended, since a cell may write them
        self._after_cells: Inputs | None = None
        self._has_failed = self._is_cancelled = self._is_spent = False

    @property
    def is_computing(self) -> bool:
        return self._after_cells is None

    def is_outdated(self) -> bool:
        inputs = filter(None, (self._code, self._after_cells))
        return self._is_spent or any(one.have_changed() for one in inputs)

    async def run(self, previous: "Attempt | None") -> None:
        """The inputs of the previous attempt serve until this one knows its own."""
        self._view.say("Loading the code…")
        cures = await _digested(dependencies.of_faults())
        before = await _digested(previous._read if previous and previous._has_failed else ())
        timer = self._loop.call_later(_LONG, self._crew.prepare)
        try:
            plan = await self._load(previous._code.digests if previous else {})
            await (self._run_snakemake if self._order.options.needs_snakemake else self._run_steps)(plan)
            self._is_spent = True
        except Exception as error:  # whatever it is, the page must say so, and the next save must be heard
            self._fail(error)
            # A fault that comes back unchanged is not tried again until something is saved.
            is_repeated = previous and previous._has_failed and previous._read == self._read
            lock = as_they_are([Input(Path(LOCK_FILE))])  # a plain build may succeed meanwhile
            self._after_cells = Inputs(cures | lock | (before if is_repeated else self._read))
            self._crew.prepare()
        finally:
            timer.cancel()
            await asyncio.to_thread(self._workers.close)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, InputError | OSError):
            traceback.print_exception(error)
        self._has_failed, fault = True, str(error) if isinstance(error, InputError) else explain(error)
        self._terminal.say(f"error: {fault}")
        self._view.doubt_results()
        self._view.say(fault=fault)

    async def _load(self, earlier: Iterable[Input]) -> BuildPlan:
        order = self._order
        given = await _digested(order.inputs())
        self._code = Inputs(await _digested(earlier) | given)
        request = await asyncio.to_thread(order.request)
        if order.options.frozen:
            self._code = Inputs(given := given | as_they_are([Input(Path(LOCK_FILE))]))
            named = dependencies.of_lock(read_lock(Path(LOCK_FILE)))
            self._code = Inputs(given | await _digested(named))
            return await asyncio.to_thread(frozen_plan, request)
        if not order.is_paper:
            given |= await _digested(dependencies.of_config(request.config, order.typed_in))
            self._code = Inputs(self._code.digests | given)
        loading = await self._in_thread(lambda: self._workers.call(STEPS, load_steps, request))
        if loading.must_load_first:
            self._crew.may_preload = False
            if self._workers.has_preloaded:
                self._workers.close()
                self._crew.take().close()
                self._workers = self._crew.take()
                loading = await self._in_thread(lambda: self._workers.call(STEPS, load_steps, request))
        self._code = Inputs((given if loading.plan else self._code.digests) | loading.code)
        self._read = loading.reads
        if not loading.plan:
            raise InputError(loading.fault)
        if not self._view.pages:  # a first build's text may need none of the results that take long
            self._preview.show(text.manuscript for text in loading.plan.texts.values())
        return loading.plan

    async def _run_steps(self, plan: BuildPlan) -> None:
        build, due, ended = self._build(plan), list[Job](), list[Report]()

        def note(job: Job, report: Report) -> None:
            ended.append(report)
            progress = f"Running the steps: {len(ended)} of {max(len(ended), len(due))} jobs done"
            self._say_from_thread(progress, failure_summary(ended))

        def run() -> None:
            due.extend(job for job in build.schedule(self._order.options.cores) if job.step and job.is_due)
            if due:
                self._say_from_thread("Running the steps…")
                build.run(self._order.options.cores, note, only=due)

        try:
            await self._holding_lock(run)
        except (InputError, OSError):
            self._read |= await asyncio.to_thread(dependencies.of_cells, build.surveys.values())
            raise
        await self._keep_text_current(build, build.reports)

    async def _run_snakemake(self, plan: BuildPlan) -> None:
        await self._holding_lock(clear_reports)
        self._view.say("Building with Snakemake…")
        fault, reports = await self._order.run_plain_build(), read_reports()
        if fault and is_building():  # another build came first
            return
        build = self._build(plan)
        await self._holding_lock(build.schedule, 1)
        is_done = all(survey.is_done for survey in build.surveys.values())
        locks = [survey.lock for survey in build.surveys.values()]
        # A fault of the text is left to the preview, which sees when it is mended.
        has_failed = fault and not any(report.error and not report.step for report in reports)
        if is_done and not has_failed:
            await self._keep_text_current(build, reports)
            return
        self._read |= await asyncio.to_thread(dependencies.of_cells, build.surveys.values())
        self._read |= await _digested(i for k in locks for i in dependencies.of_lock(k))
        if has_failed or any(lock.outdated or not lock.steps for lock in locks):
            raise InputError(fault or "these options leave some steps unfinished")
        # The options have changed the steps, as a profile's config does, so only Snakemake can publish.
        self._trust([one for one in last_manuscripts() if one.name in plan.texts], reports)
        self._view.say()
        await self._next_save(self._preview.saves)

    async def _keep_text_current(self, build: Build, reports: Sequence[Report]) -> None:
        """Returns if a step turns out to be due again, as after `optreport clean`."""

        def manuscripts() -> list[Manuscript]:
            self._read |= dependencies.of_cells(build.surveys.values())
            return [text.as_it_stands(build.surveys[name].lock)[0] for name, text in build.plan.texts.items()]

        self._trust(await self._in_thread(manuscripts), reports)
        has_recorded = bool(reports)
        while True:
            self._view.say(_PUBLISHING)
            await self._preview.is_idle.wait()
            saves = self._preview.saves
            self._crew.prepare()
            if (fault := await self._holding_lock(self._publish, build.plan, has_recorded)) is None:
                return
            self._view.say(fault=fault)
            has_recorded = True
            await self._next_save(saves)

    def _publish(self, plan: BuildPlan, has_recorded: bool) -> str | None:
        """Gives the faults that the preview cannot see, or None if steps must run first."""
        build, unseen = self._build(plan), list[Report]()

        def note(job: Job, report: Report) -> None:
            if isinstance(job.task, TextTask) and job.task.action in ("pdf", "publish"):
                unseen.append(report)

        due = [job for job in build.schedule(1) if job.is_due]
        if any(job.step for job in due):
            return None
        self._say_from_thread(_PUBLISHING)
        try:
            if due or not has_recorded:
                build.run(1, note)  # the other cores are left to the preview
        except InputError as error:
            if not self._is_cancelled:
                self._terminal.say(f"error: {error}")
        return failure_summary(unseen)

    def _build(self, plan: BuildPlan) -> Build:
        return (FrozenBuild if self._order.options.frozen else Build)(plan, self._workers, self._terminal)

    def _trust(self, manuscripts: Iterable[Manuscript], reports: Sequence[Report]) -> None:
        self._after_cells = Inputs(dict(self._read))
        self._view.trust_results([line.removeprefix("warning: ") for line in warning_lines(reports)])
        self._preview.show(manuscripts)

    async def _next_save(self, saves: int) -> None:
        await until(lambda: self._preview.saves != saves)

    def _say_from_thread(self, busy: str, fault: str = "") -> None:
        if not self._is_cancelled:
            self._loop.call_soon_threadsafe(self._view.say, busy, fault)

    async def _holding_lock(self, function: Callable[..., T], *arguments: object) -> T:
        def call() -> T:
            with locked():
                return function(*arguments)

        while True:
            try:
                return await self._in_thread(call)
            except BusyError as error:
                self._view.say(f"Waiting: {error}")
                await asyncio.sleep(0.5)

    async def _in_thread(self, function: Callable[[], T]) -> T:
        work = asyncio.create_task(asyncio.to_thread(function))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            self._is_cancelled = True
            await asyncio.to_thread(self._workers.close)
            await asyncio.gather(work, return_exceptions=True)  # it may hold the lock
            raise
