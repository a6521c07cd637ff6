"""One build at a time in a folder, whatever machine it is on, and none beside a dead build's jobs."""

import fcntl
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from optreport.engine.snakemake import submissions
from optreport.engine.store import leases
from optreport.errors import InputError
from optreport.paths import INTERNAL

_LOCK = Path("results/.stamps/lock")  # where every release has had it
_LEASES = Path(INTERNAL, "leases/builds")


class BusyError(InputError):
    """Another build holds the lock, or has left jobs on a cluster."""


@contextmanager
def locked(say: Callable[[str], None] | None = None) -> Iterator[None]:
    """Holds the folder's lock. Unlike Snakemake's, it goes with the process: a crash needs no --unlock.

    A build that died may have left jobs on a cluster. Given `say`, we cancel those that are queued, and say
    that we wait for the others. Otherwise they make the folder busy.
    """
    _LOCK.parent.mkdir(parents=True, exist_ok=True)
    with _LOCK.open("w") as lock:
        if _lock_this_machine(lock):
            for lease in leases.current(_LEASES):
                if lease.is_of_this_machine:  # its holder would have the file's lock, were it alive
                    lease.path.unlink(missing_ok=True)
        with leases.holding(_LEASES, socket.gethostname()) as own:
            if rival := leases.living_rival(own):
                raise BusyError(f"another build is running in {Path.cwd()}, on {rival.holder}")
            if not say and (jobs := submissions.left_behind()):
                raise BusyError(
                    f"an earlier build still has jobs on the cluster. Wait for them, or run `scancel {jobs}`"
                )
            submissions.take_over(say or print)
            yield


def _lock_this_machine(lock: IO[str]) -> bool:
    """Gives False if the file system has no locks."""
    for _ in range(3):
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.1)  # it may only be `is_building`
        except OSError:
            return False
        else:
            return True
    raise BusyError(f"another build is running in {Path.cwd()}")


def is_building() -> bool:
    try:
        with _LOCK.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        has_locks = True
    except BlockingIOError:
        return True
    except OSError:
        has_locks = False
    with suppress(OSError):  # the folder may be read-only
        builds = [lease for lease in leases.current(_LEASES) if not (has_locks and lease.is_of_this_machine)]
        return bool(builds or submissions.computing())
    return False
