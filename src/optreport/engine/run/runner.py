"""Runs jobs without Snakemake: for `--watch`, `keep`, `verify`, `debug`, the tests, and a mere prose edit."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from optreport.engine.plan.jobs import Job
from optreport.engine.run.reports import Report
from optreport.engine.run.worker import Workers


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(
    jobs: Iterable[Job], workers: Workers, cores: int = 1, on_end: Callable[[Job, Report], None] | None = None
) -> list[Report]:
    """Runs the due jobs, each after those that it needs. A job that fails holds back only those that need it.

    The jobs must be in such an order already. A need that is not among them counts as met.
    """
    waiting = [job for job in jobs if job.is_due]
    unmet, reports = set(waiting), []

    def note(job: Job, report: Report) -> None:
        reports.append(report)
        if not report.holds_back:
            unmet.remove(job)
        if on_end:
            on_end(job, report)

    if cores == 1:
        for job in waiting:
            if unmet.isdisjoint(job.needs):
                note(job, workers.run(job))
        return reports

    running: dict[Future[Report], Job] = {}
    pool = ThreadPoolExecutor(cores)
    try:
        while True:
            for job in [job for job in waiting if unmet.isdisjoint(job.needs)]:
                if not running or sum(j.rule.threads for j in (job, *running.values())) <= cores:
                    waiting.remove(job)
                    running[pool.submit(workers.run, job)] = job
            if not running:
                return reports
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                note(running.pop(future), future.result())
    finally:
        pool.shutdown(wait=False)  # after Ctrl-C, the jobs end when their workers are stopped
