"""What a piece of work was made from, and whether that still stands.

Files are polled by name, and compared with the digests that the work itself saw. So a save is noticed
whenever it came, and so are a remade folder, a re-pointed link, and a change on NFS, which send no event.
"""

import asyncio
import os
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from optreport.engine.fingerprint.entries import current_digest, entry_path
from optreport.files import MISSING, content_digest, has_settled, text_digest

_SHORTEST_PAUSE = 0.05  # seconds
_REST = 20  # times as long as a look took, so that a folder of many files does not keep a core busy

Stamp = tuple[int, ...]


class Input(NamedTuple):
    """A file, folder or pattern, and the function that digests it."""

    path: Path
    digest_of: Callable[[Path], str] = content_digest
    entry: str = ""  # as the engine recorded a read; it says how to digest, in place of `digest_of`

    def digest(self) -> str:
        try:
            return current_digest(self.entry) if self.entry else self.digest_of(self.path)
        except (OSError, ValueError):
            return MISSING


Digests = dict[Input, str]


def as_they_are(inputs: Iterable[Input]) -> Digests:
    return {one: one.digest() for one in inputs}


def of_files(digests: Mapping[str, str], digest_of: Callable[[Path], str] = content_digest) -> Digests:
    return {Input(Path(file), digest_of): digest for file, digest in digests.items()}


def of_reads(reads: Mapping[str, str]) -> Digests:
    """Leaves out what no save can change, such as environment variables."""
    return {
        Input(path, entry=entry): digest for entry, digest in reads.items() if (path := entry_path(entry))
    }


def modules_digest(folder: Path) -> str:
    """Digests the Python files in a folder and in those just below it."""
    files = sorted([*folder.glob("[!.]*.py"), *folder.glob("[!.]*/[!.]*.py")])
    return text_digest(repr([(file, content_digest(file)) for file in files]))


class Inputs:
    def __init__(self, digests: Digests) -> None:
        self.digests = digests
        self._checked: dict[Input, Stamp] = {}  # the files that were as expected, while they had this stamp

    def have_changed(self) -> bool:
        for one, expected in self.digests.items():
            stamp = _stamp(one.path)
            if stamp and stamp == self._checked.get(one):
                continue
            if one.digest() != expected:
                return True
            if stamp and stamp == _stamp(one.path):
                self._checked[one] = stamp
        return False


async def until(condition: Callable[[], object]) -> None:
    """Polls in a thread, since a file may be large or its server slow."""

    def look() -> tuple[object, float]:
        start = time.thread_time()
        return condition(), time.thread_time() - start

    while True:
        is_met, seconds = await asyncio.to_thread(look)
        if is_met:
            return
        await asyncio.sleep(max(_SHORTEST_PAUSE, _REST * min(seconds, 0.25)))


def _stamp(path: Path) -> Stamp | None:
    """Gives what changes whenever a file does. A folder has nothing of the kind, nor a file just saved."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # NFS would answer `stat` from its cache
    except (OSError, ValueError):
        return None
    try:
        status = os.fstat(descriptor)
    except OSError:
        return None
    finally:
        os.close(descriptor)
    if not stat.S_ISREG(status.st_mode) or not has_settled(status):
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns
