"""A lease is a file that its holder keeps touching. It shows other machines that a process is alive.

File locks cannot do that everywhere: under Lustre's `localflock` each machine has locks of its own.
"""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

RENEWAL, EXPIRY = 5.0, 30.0  # seconds


class Lease(NamedTuple):
    path: Path
    holder: str  # in words for a message
    renewed: float

    @property
    def is_of_this_machine(self) -> bool:
        return self.path.stem == socket.gethostname()


@contextmanager
def holding(folder: Path, holder: str) -> Iterator[Path]:
    """Holds a new lease in `folder`. If someone takes it for expired, this process is interrupted."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder.absolute() / f"{socket.gethostname()}.{os.urandom(4).hex()}"
    path.write_text(holder, encoding="utf-8")
    released = threading.Event()

    def renew() -> None:
        while not released.wait(RENEWAL):
            try:
                os.utime(path)
            except FileNotFoundError:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
                return
            except OSError:  # the file server may be back by the next time
                continue

    (renewer := threading.Thread(target=renew, daemon=True)).start()
    try:
        yield path
    finally:
        released.set()
        renewer.join()
        path.unlink(missing_ok=True)


def current(folder: Path, but: Path | None = None) -> list[Lease]:
    """Gives the leases in and below `folder` that have not expired, and deletes the others."""
    leases = []
    for path in sorted(set(folder.absolute().rglob("[!.]*.*")) - {but}):
        # NFS may answer a plain `stat` from its cache, but asks the server when a file is opened.
        with suppress(OSError), path.open(encoding="utf-8") as file:
            leases.append(Lease(path, file.read(), os.fstat(file.fileno()).st_mtime))
    if not leases:
        return []
    (clock := folder / ".clock").touch()  # the file server's clock may differ from ours
    oldest = clock.stat().st_mtime - EXPIRY
    for lease in leases:
        if lease.renewed < oldest:
            lease.path.unlink(missing_ok=True)
    return [lease for lease in leases if lease.renewed >= oldest]


def living_rival(own: Path) -> Lease | None:
    """Watches the other leases beside ours until one is renewed, or all have expired."""
    first_seen: dict[Path, float] = {}
    while rivals := current(own.parent, but=own):
        for rival in rivals:
            if first_seen.setdefault(rival.path, rival.renewed) != rival.renewed:
                return rival
        time.sleep(RENEWAL / 10)
    return None
