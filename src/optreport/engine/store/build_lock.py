"""One build at a time in a folder."""

import fcntl
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from optreport.errors import InputError

_LOCK = Path("results/.stamps/lock")  # where every release has had it


class BusyError(InputError):
    """Another build holds the lock."""


@contextmanager
def locked() -> Iterator[None]:
    """Unlike Snakemake's lock, this one goes with the process: no --unlock after a crash."""
    _LOCK.parent.mkdir(parents=True, exist_ok=True)
    with _LOCK.open("w") as lock:
        for attempts_left in (2, 1, 0):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not attempts_left:
                    raise BusyError(f"another build is running in {Path.cwd()}") from None
                time.sleep(0.1)  # it may only be `is_building`
            except OSError:
                print("warning: this file system has no locks; run one build at a time here", file=sys.stderr)
                break
        yield


def is_building() -> bool:
    try:
        with _LOCK.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
