"""The worker's own side: one process that loads the steps, and forks for each job.

Starting Python and importing the libraries takes far longer than most jobs do. A fork starts at once, runs
the very code that was digested, and leaves nothing behind for the next job.
"""

import gc
import os
import resource
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from optreport.engine.faults import explain
from optreport.engine.fingerprint.sources import import_exactly
from optreport.engine.plan import Document, Job, Plan, Request
from optreport.engine.receipts import Receipt
from optreport.errors import InputError

if TYPE_CHECKING:
    from optreport.engine.planner import Planned

Task = Callable[[], Receipt]


class Server:
    """Each public method answers a request. One that returns a task has it run in a fork."""

    def __init__(self) -> None:
        self._planned: Planned | None = None

    def _steps(self, request: Request) -> "Planned":
        from optreport.documents import projects
        from optreport.engine.planner import Planned

        self._planned = self._planned or Planned(request, projects(request))
        return self._planned

    def plan(self, request: Request) -> Plan:
        return self._steps(request).plan

    def forecast(self, request: Request, due: set[tuple[str, str]], forced: set[str]) -> list[str]:
        from optreport.engine.forecast import forecast

        nodes = self._steps(request).nodes
        return forecast(list(nodes.values()), {nodes[key] for key in due}, forced)

    def step(self, request: Request, job: Job, forced: bool) -> Task:
        from optreport.engine.guards import watch
        from optreport.engine.jobs import run_step

        planned = self._steps(request)
        if not any(
            other.digest == job.digest and other.receipt == job.receipt for other in planned.plan.jobs
        ):
            raise InputError(
                f"the code, settings or files of {job.step} changed after the build was planned; "
                "run the command again"
            )
        node = planned.nodes[job.document, job.step]
        if job.action != "gather":
            if not node.step.has_cells or any(needed.outputs for needed in node.inputs.values()):
                _preload("pandas")
            if node.step.stage == "figure":
                _preload_figures()
            for module in sorted(node.reach.lazy_imports):
                _preload(module)
            if "numba" in node.reach.libraries:
                _preload_numba()
        return lambda: run_step(node, job, forced, watch(node))

    def load_typesetter(self) -> None:
        from optreport.pango import require_pango

        try:
            import_module("weasyprint")
        except (ImportError, OSError):
            require_pango()
            raise
        for module in ("pandas", "optreport.typeset.render", "optreport.typeset.pdf"):
            _preload(module)

    def document(self, document: Document, job: Job) -> Task:
        from optreport.engine.publishing import ACTIONS

        def task() -> Receipt:
            ACTIONS[job.action](document, receipt := Receipt(job.digest))
            return receipt

        return task


@cache
def _preload(module: str) -> None:
    with suppress(Exception):  # the job meets the fault itself, and says where
        import_module(module)


@cache
def _preload_figures() -> None:
    from optreport.plotting import warm_up

    warm_up()


@cache
def _preload_numba() -> None:
    """Its first call of a compiled function loads its tables of operations, even when that is cached."""
    with suppress(Exception):
        import_module("numba.core.registry").cpu_target.target_context.refresh()


def _run(task: Task, job: Job) -> None:
    log = job.path(job.rule.log)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    start = time.perf_counter()
    receipt = task()
    receipt.write(job.receipt)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cells = f"{receipt.computed} cells computed and {receipt.reused} reused; " * (job.action == "cells")
    print(*receipt.warnings, f"{cells}{time.perf_counter() - start:.2f} s, {peak:.0f} MB", sep="\n")


def _attempt(action: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return action(*arguments)
    except (Exception, SystemExit) as error:
        with suppress(OSError):  # the disk may be full
            if isinstance(error, InputError):
                print(f"error: {error}", file=sys.stderr)
            else:
                traceback.print_exception(error)
        return InputError(explain(error))


def _exit_on_close(connection: Connection) -> None:
    """Whoever asked for the pages no longer wants them, since the text has changed again."""
    connection.poll(None)
    os._exit(0)


def serve(control: socket.socket) -> None:
    """Each request comes as a connection of its own. When the build ends or dies, so do its jobs."""
    server = Server()
    children: set[int] = set()

    def stop(*_: object) -> None:
        for child in children:
            os.kill(child, signal.SIGKILL)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, stop)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        children.difference_update([child for child in children if os.waitpid(child, os.WNOHANG)[0]])
        with Connection(descriptors[0]) as connection, suppress(BrokenPipeError):
            method, arguments = connection.recv()
            answer = _attempt(getattr(server, method), *arguments)
            if not callable(answer):
                connection.send(answer)
                continue
            sys.stdout.flush()
            gc.freeze()  # a collection in the fork would copy every page
            if child := os.fork():
                children.add(child)
                continue
            try:
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                control.close()
                gc.set_threshold(100_000)  # the default makes drawing and compiling a fifth slower
                gc.enable()
                if method == "document":
                    threading.Thread(target=_exit_on_close, args=[connection], daemon=True).start()
                outcome = _attempt(_run, answer, arguments[1])
                with suppress(OSError):
                    sys.stdout.flush()
                connection.send(outcome)
            finally:
                os._exit(0)
    stop()


if __name__ == "__main__":
    gc.disable()  # this process only loads code, and collecting would take a fifth of that time
    import_exactly()
    serve(socket.socket(fileno=int(sys.argv[1])))
