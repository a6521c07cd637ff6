"""All that we use of Snakemake beyond its documented interface. Each function has a test."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.utils import available_cpu_count
from snakemake_interface_scheduler_plugins.registry import SchedulerPluginRegistry


def run_command(words: Sequence[str]) -> None:
    """Runs `snakemake` in this process, which it then ends."""
    from snakemake.cli import main

    main(["--scheduler=greedy", *words])


def parse_config(entries: Sequence[str]) -> dict[str, Any]:
    from snakemake.cli import parse_config

    return parse_config(entries)


def is_on_node(workflow: Any) -> bool:
    """A cluster's node parses the Snakefile again."""
    return workflow.remote_exec or workflow.subprocess_exec


def work_on_node(workflow: Any) -> str:
    """Names the jobs that a node was asked for."""
    return repr(
        sorted(
            (job.rulename, sorted(job.wildcards_dict.items())) for job in workflow.dag_settings.target_jobs
        )
    )


def is_module(workflow: Any) -> bool:
    return not workflow.modifier.is_main_snakefile()


def is_dry_run(workflow: Any) -> bool:
    return workflow.output_settings.dryrun


def wants_detail(workflow: Any) -> bool:
    return workflow.output_settings.verbose or workflow.output_settings.printshellcmds


def has_moved(workflow: Any) -> bool:
    """Tells whether --directory was given."""
    return workflow.overwrite_workdir is not None


def config_files(workflow: Any) -> list[Path]:
    """Gives those of --configfile."""
    return list(workflow.config_settings.configfiles)


def config_entries(workflow: Any) -> list[str]:
    """Gives those of --config, as they were typed."""
    return list(workflow.config_settings.config_args or ())


def threads_set(workflow: Any) -> dict[str, int]:
    """Gives those of --set-threads, by rule."""
    given = {rule: getattr(n, "value", n) for rule, n in workflow.resource_settings.overwrite_threads.items()}
    return {rule: int(count) for rule, count in given.items() if str(count).isdigit()}


def rules_with_resources_set(workflow: Any) -> set[str]:
    """Gives the rules that --set-resources or --set-threads names."""
    return {*workflow.resource_settings.overwrite_resources, *workflow.resource_settings.overwrite_threads}


def forced_rules(workflow: Any) -> set[str]:
    """Gives the rules that --forceall or --forcerun names."""
    settings = workflow.dag_settings
    return {rule.name for rule in workflow.rules} if settings.forceall else set(map(str, settings.forcerun))


@dataclass
class Execution:
    cores: int | None  # None on a cluster
    executor: Any  # the plugin, which may be replaced
    executor_settings: Any


def around_execution(workflow: Any, context: Callable[[Execution], AbstractContextManager[None]]) -> None:
    """Runs the workflow inside `context`, and with our settings, so that a paper needs no profile.

    We cannot use `onstart` and `onsuccess`, which are skipped under --no-hooks and when nothing is due.
    """
    execute = workflow.execute

    def execute_within(**arguments: Any) -> Any:
        settings, cores = workflow.execution_settings, None
        settings.use_threads = True  # or each `run:` would start a Snakemake of its own
        settings.lock = False  # the build takes a lock that a crash releases
        settings.keep_going = True
        workflow.dag_settings.force_incomplete = True  # a killed rule of the user's own runs again
        if arguments["executor_plugin"].common_settings.local_exec:
            workflow.scheduling_settings.max_jobs_per_timespan = None  # its timer delays the exit
            # More jobs at once than there are processors would only slow the build.
            workflow.register_resource("_cores", cores := min(workflow.cores, available_cpu_count()))
        # The default solves an integer programme each round, which costs more than most jobs.
        arguments["scheduler_plugin"] = SchedulerPluginRegistry().get_plugin("greedy")
        arguments["scheduler_settings"] = arguments["greedy_scheduler_settings"]
        with context(
            execution := Execution(cores, arguments["executor_plugin"], arguments["executor_settings"])
        ):
            return execute(**arguments | {"executor_plugin": execution.executor})

    workflow.execute = execute_within


def decide_what_runs(workflow: Any, due: Collection[str], idle_rules: Collection[str]) -> None:
    """Has the jobs run that make the files in `due`, and none of `idle_rules`, whatever dates say."""
    build_dag = workflow._build_dag

    def build_decided_dag() -> None:
        dag = workflow.dag
        dag.forcefiles.update(due)
        allowed = dag.rules_allowed_for_needrun or {rule.name for rule in workflow.rules}
        dag.rules_allowed_for_needrun = set(allowed) - set(idle_rules)
        build_dag()

    workflow._build_dag = build_decided_dag


def outputs_to_make(workflow: Any) -> set[str]:
    """Gives the outputs of the jobs that are about to run, once Snakemake has said how many they are."""
    return {str(file) for job in workflow.dag.needrun_jobs() for file in job.output}


class Listener(logging.Handler):
    """Follows Snakemake's events."""

    def __init__(self, on_start: Callable[[], None], on_progress: Callable[[int, int], None]) -> None:
        super().__init__()
        self._on_start, self._on_progress = on_start, on_progress
        self.job_table = ""  # empty until there is a job to run
        self.complaints: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        event, details = str(getattr(record, "event", "")), vars(record)
        if "stats" in details and not self.job_table:
            self.job_table = record.getMessage().strip()
            self._on_start()
        elif event == "progress":
            self._on_progress(details["done"], details["total"])
        elif record.levelno >= logging.ERROR:
            self.complaints.append(" ".join(str(details.get("rule_msg") or record.msg).split()))


@contextmanager
def listening(handler: logging.Handler, silence: bool) -> Iterator[None]:
    """Gives Snakemake's events to `handler`. With `silence` they go to its log file but not the terminal."""
    streams = [h for h in logger.handlers if silence and h.name == "DefaultStreamHandler"]
    before, logger.handlers = logger.handlers, [handler, *(h for h in logger.handlers if h not in streams)]
    try:
        yield
    finally:
        logger.handlers = before


def log_file(workflow: Any) -> str | None:
    return next(iter(workflow.logger_manager.get_logfile()), None)
