"""Digests of results. Those of large files are remembered for as long as the file is untouched."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from optreport.files import MISSING, file_digest, has_settled, text_digest, write_atomically
from optreport.paths import CACHE

_LARGE = 4_000_000  # bytes


def exact_digest(path: Path) -> str:
    return _remembered(path, file_digest)


def result_digest(path: Path) -> str:
    """Gives a digest that stays the same if git turns a text file's line ends into CRLF."""
    return _remembered(path, _digest_as_written)


def result_bytes(path: Path) -> bytes:
    """Reads a result with the line ends that it was written with."""
    content = path.read_bytes()
    return content.replace(b"\r\n", b"\n") if _was_converted(content[:100_000]) else content


def folder_digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): result_digest(path) for path in files}


def _was_converted(start: bytes) -> bool:
    return start.partition(b"\n")[0].endswith(b"\r") and b"\0" not in start


def _digest_as_written(path: Path) -> str:
    with path.open("rb") as file:
        if not _was_converted(file.read(100_000)):
            return file_digest(path)
        file.seek(0)
        digest = hashlib.sha256()
        for line in file:
            digest.update(line.replace(b"\r\n", b"\n"))
        return digest.hexdigest()[:16]


def _remembered(path: Path, digest_of: Callable[[Path], str]) -> str:
    """Unlike a file's date, the time of its inode's last change cannot be set back by any program."""
    if not path.is_file():
        return MISSING
    if (status := path.stat()).st_size < _LARGE:
        return digest_of(path)
    note = CACHE / "digests" / text_digest(f"{digest_of.__name__} {path.absolute()}")
    state = f"{status.st_size} {status.st_ino} {status.st_ctime_ns} "
    with suppress(OSError, ValueError):
        if (text := note.read_text()).startswith(state):
            return text.removeprefix(state)
    settled, digest = has_settled(status), digest_of(path)
    if settled:
        with suppress(OSError):  # the folder may be someone else's
            write_atomically(note, (state + digest).encode())
    return digest
