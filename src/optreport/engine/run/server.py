"""The worker's own side: one process that loads code, and forks for each job.

Starting Python and importing the libraries takes far longer than most jobs do. A fork starts at once, runs
the very code that was digested, and leaves nothing behind for the next job.
"""

import fcntl
import gc
import os
import resource
import signal
import socket
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from optreport.engine.faults import explain
from optreport.engine.fingerprint.sources import import_exactly
from optreport.engine.plan.jobs import Task
from optreport.engine.run.isolation import die_with, keep_from_forks
from optreport.engine.run.reports import Report
from optreport.errors import InputError
from optreport.wording import counted


def _log(error: BaseException) -> str:
    """Writes a fault to the log, and gives its short form."""
    with suppress(OSError):  # the disk may be full
        if isinstance(error, InputError):
            print(f"error: {error}", file=sys.stderr)
        else:
            traceback.print_exception(error)
    return explain(error)


@contextmanager
def noting_faults(report: Report) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        report.error, report.holds_back = _log(error), True


def mark_if_done(report: Report) -> None:
    if not report.holds_back and not (marker := Path(report.job)).exists():
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def _run(task: Task, report: Report) -> None:
    (log := Path(report.log)).parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    start = time.perf_counter()
    task.run(report, isolated=True)
    mark_if_done(report)
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = max(usage.ru_maxrss for usage in usages) / (2**20 if sys.platform == "darwin" else 2**10)
    if report.counts_cells:
        print(f"{counted(report.computed, 'cell')} computed and {report.reused:,} reused", end="; ")
    print(f"{time.perf_counter() - start:.2f} s, {peak:.0f} MB", flush=True)


def _be_the_job(connection: Connection, task: Task, report: Report) -> NoReturn:
    """The job ends as soon as whoever asked for it closes the connection, or dies."""
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        gc.set_threshold(100_000)  # the default makes drawing and compiling a fifth slower
        gc.enable()
        flags = fcntl.fcntl(connection, fcntl.F_GETFL)
        die_with(connection.fileno(), os.getpid())
        keep_from_forks(connection)
        if not connection.poll():
            with noting_faults(report):
                _run(task, report)
            report.save()
            fcntl.fcntl(connection, fcntl.F_SETFL, flags)
            connection.send(report)
    finally:
        os._exit(0)


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        return InputError(_log(error))


def serve(control: socket.socket) -> NoReturn:
    """Each request comes as a connection of its own: a function to call, or a task to run in a fork."""
    children: set[int] = set()

    def stop(*_: object) -> NoReturn:
        for child in children:
            os.kill(child, signal.SIGKILL)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, stop)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        children.difference_update([child for child in children if os.waitpid(child, os.WNOHANG)[0]])
        os.set_inheritable(descriptors[0], False)
        with Connection(descriptors[0]) as connection, suppress(BrokenPipeError, EOFError):
            asked, detail = connection.recv()
            if not isinstance(report := detail, Report):
                connection.send(_answer(asked, detail))
                continue
            with noting_faults(report):
                asked.prepare()
            if report.error:
                report.save()
                connection.send(report)
                continue
            sys.stdout.flush()
            gc.freeze()  # a collection in the fork would copy every page
            if not (child := os.fork()):
                control.close()
                _be_the_job(connection, asked, report)
            children.add(child)
    stop()


def main() -> NoReturn:
    gc.disable()  # this process only loads code, and collecting would take a fifth of that time
    import_exactly()
    serve(socket.socket(fileno=int(sys.argv[1])))
