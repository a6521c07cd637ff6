"""A build as its Snakefile sees it. We say which jobs are due, and Snakemake schedules them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from optreport.documents import notices
from optreport.documents.build import Build, unfinished_build
from optreport.documents.cluster_jobs import ClusterJobs, is_held_back
from optreport.documents.requests import config_from
from optreport.documents.session import exiting_on_faults, session
from optreport.engine.plan.jobs import Job, Rule
from optreport.engine.project import Project, Request
from optreport.engine.snakemake import internals, submissions
from optreport.engine.store.build_lock import locked
from optreport.errors import InputError

_CLUSTER_WIDTH = 4  # few slices of slow cells are cut up as they would be for so many cores


class Workflow:
    """Gives a Snakefile its rules and targets. It imports no step and no numerical library."""

    @exiting_on_faults(status=2)
    def __init__(
        self, workflow: Any, config: Mapping[str, Any], load: Callable[[Request], Sequence[Project]]
    ) -> None:
        if internals.is_module(workflow):
            raise InputError("optreport's workflow cannot be a Snakemake module; use `include:` instead")
        # Once Snakemake has moved to --directory, only the shell's PWD says where the command was typed.
        typed_in = Path(os.environ.get("PWD", ".") if internals.has_moved(workflow) else ".").resolve()
        self._workflow, self._session = workflow, session(typed_in)
        self._is_on_node = internals.is_on_node(workflow)
        self._cluster: ClusterJobs | None = None
        if self._is_on_node:
            self._start_on_node()
            return
        if not internals.is_dry_run(workflow):
            self._session.start_typesetter()
        config = config_from(internals.config_files(workflow), internals.config_entries(workflow), config)
        self._build = self._session.build_for(
            Request(load, config, typed_in, internals.threads_set(workflow))
        )
        self._build.jobs = []
        internals.around_execution(workflow, self._execution)

    def _start_on_node(self) -> None:
        """A node runs what was planned, whatever has been edited since."""
        if not (planned := unfinished_build()):
            raise InputError("the build that submitted this job has ended")
        self._build = Build(planned[0], self._session.workers, self._session.terminal)
        self._build.jobs = planned[1]
        internals.around_execution(self._workflow, self._execution_on_node)

    @contextmanager
    def _execution_on_node(self, _: internals.Execution) -> Iterator[None]:
        self._session.catch_signals()
        work = internals.work_on_node(self._workflow)
        with exiting_on_faults(), submissions.turn_on_node(work), closing(self._session.workers):
            yield

    @property
    def rules(self) -> list[Rule]:
        return self._build.plan.rules

    @property
    def targets(self) -> list[str]:
        return list(map(str, self._build.plan.targets))

    @property
    def scopes(self) -> list[str]:
        return sorted(project.scope for project in self._build.plan.steps.projects.values() if project.scope)

    def is_local(self, rule: Rule) -> bool:
        # On a node, a further srun and Snakemake for each job would cost more than the job.
        return self._is_on_node or (
            rule.local and rule.name not in internals.rules_with_resources_set(self._workflow)
        )

    def inputs(self, rule: Rule) -> Callable[[Any], list[str]]:
        return lambda wildcards: [str(needed.marker) for needed in self._job(rule, wildcards).needs]

    def resources(self, rule: Rule) -> dict[str, Callable[[Any], int]]:
        def amount(name: str) -> Callable[[Any], int]:
            return lambda wildcards: self._job(rule, wildcards).resources[name]

        return {name: amount(name) for name in rule.resources}

    def run(self, marker: str) -> None:
        if is_held_back(job := self._jobs[Path(marker)]):
            raise InputError(f"{job.rule.name} needs a job that did not finish")
        report = self._build.workers.run(job)
        if report.holds_back:
            raise InputError(report.error or f"not all cells finished; see {report.log}")

    def _job(self, rule: Rule, wildcards: Any) -> Job:
        return self._jobs[Path(rule.marker.format(**wildcards))]

    @cached_property
    def _jobs(self) -> dict[Path, Job]:
        """Where nothing is to run, as for --dag, they are the jobs of a build from nothing."""
        jobs = self._build.jobs or self._build.schedule(1, forced={rule.name for rule in self.rules})
        return {job.marker: job for job in jobs}

    @contextmanager
    def _execution(self, execution: internals.Execution) -> Iterator[None]:
        is_dry_run, cores = internals.is_dry_run(self._workflow), execution.cores
        self._session.catch_signals()
        with exiting_on_faults(), nullcontext() if is_dry_run else locked(self._session.terminal.say):
            jobs = self._build.schedule(cores or _CLUSTER_WIDTH, internals.forced_rules(self._workflow))
            due = [job for job in jobs if job.is_due]
            idle = {rule.name for rule in self.rules} - {job.rule.name for job in due}
            forced = internals.forced_rules(self._workflow)
            internals.decide_what_runs(self._workflow, [str(job.marker) for job in due], idle - forced)
            if execution.executor.name == "slurm":
                from optreport.engine.snakemake.slurm_plugin import followed

                self._cluster = ClusterJobs(self._build, self._session)
                execution.executor = followed(execution.executor, execution.executor_settings, self._cluster)
            with self._dry_run() if is_dry_run else self._real_run(cores):
                yield

    def _chosen_jobs(self) -> list[Job]:
        """Targets and options such as --until may leave out some that are due."""
        outputs = internals.outputs_to_make(self._workflow)
        return [job for job in self._build.jobs if str(job.marker) in outputs]

    def _listening(self, listener: internals.Listener) -> Any:
        return internals.listening(listener, silence=not internals.wants_detail(self._workflow))

    @contextmanager
    def _dry_run(self) -> Iterator[None]:
        chosen: list[Job] = []
        listener = internals.Listener(lambda: chosen.extend(self._chosen_jobs()), lambda done, total: None)
        with self._listening(listener):
            yield
        print(listener.job_table or "Nothing to be done.")
        if chosen:
            surveys = self._build.surveys.values()
            expected = notices.expected(surveys, chosen)
            print(
                "",
                *notices.forecast_lines(expected, "would run", len(expected)) or ["No cell would run."],
                sep="\n",
            )
            for line in (line for survey in surveys for line in notices.before_computing(survey)):
                print(line)
        for file in self._build.edited_files():
            print(f"{file} was edited by hand, and would be made again.")

    @contextmanager
    def _real_run(self, cores: int | None) -> Iterator[None]:
        build, failure = self._build, ""
        with ExitStack() as running:

            def begin() -> None:
                self._session.catch_signals()
                with exiting_on_faults():
                    build.begin(self._chosen_jobs())
                    if cores is None:  # a node reads the plan even for a rule of the user's own
                        build.share_plan()
                running.enter_context(build.reporting())

            listener = internals.Listener(begin, build.terminal.progress)
            try:
                with self._listening(listener):
                    yield
            except Exception:
                if not listener.job_table:  # no job was tried: Snakemake explains a wrong target
                    raise
                failure = next(iter(listener.complaints), "the workflow failed")[:600]
                if log := internals.log_file(self._workflow):
                    failure += f" (see {build.terminal.path(log)})"
        if self._session.is_stopped:
            raise KeyboardInterrupt
        if self._cluster:
            build.workers.reports |= self._cluster.reports()
            failure = self._cluster.other_failure or failure
        build.conclude(cores or 1, failure=failure)
