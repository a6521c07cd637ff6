"""The process of a build: its workers, its terminal, its plan, and how it ends."""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from optreport.documents.build import Build, make_plan
from optreport.documents.terminal import Terminal
from optreport.documents.text_jobs import TYPESETTER, load_typesetter
from optreport.engine.project import Request
from optreport.engine.run.worker import Workers
from optreport.errors import InputError
from optreport.paths import anchor_python_path

LIFELINE = "OPTREPORT_LIFELINE"  # set where standard input is a pipe from the command that started us


class Session:
    def __init__(self, typed_in: Path) -> None:
        self.terminal, self.workers = Terminal(typed_in), Workers()
        self.is_stopped = False
        self.has_lost_caller = False  # it was stopped by a dropped connection, say, and not by the user
        self._builds: dict[str, Build] = {}
        atexit.register(self._end)
        anchor_python_path(typed_in)
        if os.environ.pop(LIFELINE, None):
            threading.Thread(target=self._stop_with_caller, daemon=True).start()

    def start_typesetter(self) -> None:
        self.workers.start(TYPESETTER, load_typesetter)

    def build_for(self, request: Request) -> Build:
        """Plans once, though both the command and then its Snakefile may ask."""
        if request.digest not in self._builds:
            if self._builds:  # a profile has changed the config, and the steps must be imported afresh
                self.workers.close()
                self.workers = Workers()
            self._builds = {
                request.digest: Build(make_plan(request, self.workers), self.workers, self.terminal)
            }
        return self._builds[request.digest]

    def catch_signals(self) -> None:
        """Stops the jobs at once. Snakemake's own handlers would wait for them to end."""

        def stop(number: int, _: object) -> None:
            if not self.is_stopped:
                self.is_stopped = True
                self.has_lost_caller |= number == signal.SIGHUP
                self.workers.close()
                raise KeyboardInterrupt

        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, stop)
            if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
                signal.signal(signal.SIGHUP, stop)

    def _stop_with_caller(self) -> None:
        """A caller that wants the build stopped writes to the pipe. One that dies only closes it."""
        is_asked = os.read(0, 1)
        self.has_lost_caller |= not (is_asked or self.is_stopped)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    def _end(self) -> None:
        self.is_stopped = True  # a signal must not interrupt this
        self.workers.close()


@cache
def session(typed_in: Path) -> Session:
    return Session(typed_in)


@contextmanager
def exiting_on_faults(status: int = 1) -> Iterator[None]:
    """Ends the process with a few lines, where Snakemake would give a traceback of the Snakefile."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        sys.exit(status)
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)
