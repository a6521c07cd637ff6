"""Runs cells in a fork of their job, so that a crash, a hang or a changed global costs only one of them."""

import faulthandler
import fcntl
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

from optreport.engine.faults import explain
from optreport.errors import InputError

T = TypeVar("T")
_HEARTBEAT = 0.2  # seconds between looks at whether the fork still lives
_inherited: list[Connection] = []


@dataclass(frozen=True)
class Death:
    """The fork ended in the middle of an item."""

    seconds: float
    timed_out: bool = False
    exit_code: int = 0  # a signal's number, if negative

    @property
    def was_stopped(self) -> bool:
        """A scheduler or a user asked it to end, which says nothing about the cell."""
        return -self.exit_code in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGIO)


def die_with(descriptor: int, process: int) -> None:
    """Has the system end a process, or a group if negative, once the other end of a pipe or socket closes.

    This needs no thread, and so works while C code holds Python's lock.
    """
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(descriptor, fcntl.F_SETOWN, process)
    fcntl.fcntl(descriptor, fcntl.F_SETFL, fcntl.fcntl(descriptor, fcntl.F_GETFL) | os.O_ASYNC)


def keep_from_forks(connection: Connection) -> None:
    """A process that a cell leaves behind would otherwise hold it open, and the build would wait."""
    _inherited.append(connection)


def isolated(produce: Callable[[], Iterable[T]], timeout: float | None) -> Iterator[T | Death]:
    """Yields what `produce` yields in a fork, each item within `timeout` seconds of the last.

    The fork leads a process group, so whatever it starts ends with it.
    """
    receiver, sender = Pipe(duplex=False)
    lifeline, held = os.pipe()
    sys.stdout.flush()
    if not (child := os.fork()):
        os.close(held)
        _serve(produce, sender, lifeline)
    sender.close()
    os.close(lifeline)
    fork = _Fork(child)
    try:
        while (item := fork.next_item(receiver, timeout)) is not None:
            if isinstance(item, InputError):
                raise item
            yield item  # type: ignore[misc]
            if isinstance(item, Death):
                break
    finally:
        fork.end()
        receiver.close()
        os.close(held)


class _Fork:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._exit_code: int | None = None
        with suppress(OSError):  # the fork does this too, and either may come first
            os.setpgid(pid, pid)

    def next_item(self, receiver: Connection, timeout: float | None) -> object:
        start = time.monotonic()
        while True:
            has_ended = self._wait(os.WNOHANG)
            if receiver.poll(0 if has_ended else min(_HEARTBEAT, timeout or _HEARTBEAT)):
                with suppress(EOFError, OSError):
                    return receiver.recv()
                has_ended = self._wait(0)
            seconds = time.monotonic() - start
            if has_ended:
                return Death(seconds, exit_code=self._exit_code or 0)
            if timeout and seconds > timeout:
                self.end()
                return Death(seconds, timed_out=True)

    def _wait(self, options: int) -> bool:
        if self._exit_code is None and (ended := os.waitpid(self._pid, options))[0]:
            self._exit_code = os.waitstatus_to_exitcode(ended[1])
        return self._exit_code is not None

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)
        self._wait(0)


def _serve(produce: Callable[[], Iterable[object]], sender: Connection, lifeline: int) -> NoReturn:
    own_pid = os.getpid()
    try:
        os.setpgid(0, 0)
        die_with(lifeline, -own_pid)
        for connection in _inherited:
            connection.close()
        faulthandler.enable(2)
        try:
            for item in produce():
                if os.getpid() != own_pid:  # the cell forked, and its child has come back here
                    break
                sys.stdout.flush()
                sender.send(item)
            else:
                sender.send(None)
        except Exception as error:
            sender.send(InputError(explain(error)))
    finally:
        os._exit(0)
