"""The build's side of its workers: processes that are started on demand. `server.py` is the other side."""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from optreport.engine.plan.jobs import Job
from optreport.engine.run.reports import Report
from optreport.engine.run.server import mark_if_done, noting_faults
from optreport.errors import InputError
from optreport.paths import CACHE, PACKAGE, ROOT, USERS_CACHE, numba_cache

T = TypeVar("T")

STEPS = "steps"  # the worker that loads the user's code
WORKER_LOG = Path("results/logs/worker.log")


def thread_limits(threads: int) -> dict[str, str]:
    names = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")]
    return dict.fromkeys([*names, "VECLIB_MAXIMUM_THREADS"], str(threads))


def worker_environment(name: str = STEPS) -> dict[str, str]:
    """Jobs run this very package, and keep our libraries' caches in the build's folder."""
    search_path = [] if PACKAGE in ROOT.parents else [str(PACKAGE.parent)]
    environment = os.environ | thread_limits(1)
    environment |= {
        "PYTHONPATH": os.pathsep.join(filter(None, [*search_path, os.environ.get("PYTHONPATH")])),
        "PYTHONHASHSEED": "0",  # so that a loop over a set gives the same rows in every build
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(CACHE.resolve() / "matplotlib"),
        "MPL_IGNORE_SYSTEM_FONTS": "1",
        "NUMBA_CACHE_DIR": str(numba_cache(Path())),
    }
    if name == STEPS and USERS_CACHE in environment:  # a cell's own libraries keep their usual caches
        environment["XDG_CACHE_HOME"] = environment.pop(USERS_CACHE)
        if not environment["XDG_CACHE_HOME"]:
            del environment["XDG_CACHE_HOME"]
    return environment


class Worker:
    def __init__(self, name: str) -> None:
        WORKER_LOG.parent.mkdir(parents=True, exist_ok=True)
        self._control, its_control = socket.socketpair()
        start = "from optreport.engine.run.server import main; main()"
        with WORKER_LOG.open("ab") as log, its_control:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", start, str(its_control.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=worker_environment(name),
                pass_fds=[its_control.fileno()],
            )

    def send(self, asked: object, detail: object) -> Connection:
        """Asks without waiting for the answer. Closing the connection ends a job."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        connection = Connection(ours.detach())
        connection.send((asked, detail))
        return connection

    @property
    def has_died(self) -> bool:
        return self._process.poll() is not None

    def stop(self) -> None:
        self._control.close()
        self._process.terminate()
        self._process.wait()


class Workers:
    """Runs functions and jobs in the workers that they name. Any thread may use it."""

    def __init__(self, saves_reports: bool = True) -> None:
        """Jobs that are no part of a build must not save reports, since a build may be running."""
        self._saves_reports = saves_reports
        self.reports: dict[str, Report] = {}  # of the jobs that have ended, by marker
        self._workers: dict[str, Worker] = {}
        self._running: set[Connection] = set()
        self._lock = threading.RLock()  # a signal's handler may call `close`
        self._is_stopped = False

    def __getitem__(self, name: str) -> Worker:
        with self._lock:
            if self._is_stopped:
                raise BrokenPipeError
            if name not in self._workers or self._workers[name].has_died:
                self._workers[name] = Worker(name)
            return self._workers[name]

    def start(self, worker: str, function: Callable[[], object]) -> None:
        """Has a worker call a function meanwhile."""
        self[worker].send(function, ()).close()

    def call(self, worker: str, function: Callable[..., T], *arguments: Any) -> T:
        """Calls a top-level function in the worker itself, so what it loads stays loaded."""
        try:
            with self[worker].send(function, arguments) as connection:
                answer = connection.recv()
        except (EOFError, ConnectionError):
            raise InputError(f"Python died while it loaded the code; see {WORKER_LOG}") from None
        if isinstance(answer, InputError):
            raise answer
        return answer

    def run(self, job: Job) -> Report:
        report = self._run(
            job, Report(job.project, job.step, str(job.marker), str(job.log), self._saves_reports)
        )
        self.reports[report.job] = report
        return report

    def _run(self, job: Job, report: Report) -> Report:
        try:
            with self[job.task.worker].send(job.task, report) as connection, self._until_closed(connection):
                return connection.recv()
        except (EOFError, OSError):
            cause = f"the job of {job.rule.name} was killed or crashed; it may need more memory"
            report.error, report.holds_back = f"{cause} (see {job.log})", True
            if not self._is_stopped:
                report.save()
            return report

    @contextmanager
    def _until_closed(self, connection: Connection) -> Iterator[None]:
        """Lets `close` end a job, even one whose worker is borrowed or has died."""
        with self._lock:
            if self._is_stopped:
                raise BrokenPipeError
            self._running.add(connection)
        try:
            yield
        finally:
            with self._lock:
                self._running.remove(connection)

    def close(self) -> None:
        with self._lock:
            self._is_stopped = True
            for connection in self._running:
                with suppress(OSError), socket.socket(fileno=os.dup(connection.fileno())) as own:
                    own.shutdown(socket.SHUT_RDWR)
        for worker in self._workers.values():
            worker.stop()


class ThisProcess(Workers):
    """Does the workers' work here, one job at a time and without forks, for a debugger or a profiler."""

    def __init__(self) -> None:
        super().__init__(saves_reports=False)

    def start(self, worker: str, function: Callable[[], object]) -> None:
        function()

    def call(self, worker: str, function: Callable[..., T], *arguments: Any) -> T:
        return function(*arguments)

    def _run(self, job: Job, report: Report) -> Report:
        with noting_faults(report):
            job.task.run(report, isolated=False)
            mark_if_done(report)
        return report
