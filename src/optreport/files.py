"""Atomic writing and content digests."""

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

MISSING = "missing"  # the content digest of what does not exist
CLUTTER = frozenset({".DS_Store", "__pycache__"})  # what Finder and Python leave in any folder

_CHUNK_BYTES = 1 << 20
_COARSEST_CLOCK = 2  # seconds: some file systems date a change no more finely
_known_digests: dict[tuple[int, ...], str] = {}


def partial_path(folder: Path) -> Path:
    """Return a name for a file that is still being written."""
    return folder / f".{os.urandom(8).hex()}.partial"  # process ids repeat between nodes


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    """Make `path` appear whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(path.parent)
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with atomically(path) as file:
        file.write(content)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def text_digest(text: str) -> str:
    return bytes_digest(text.encode(errors="surrogateescape"))


def content_digest(path: Path) -> str:
    """Return a digest of a file, or of all the files in a folder, that is the same in every clone.

    A text file, which is one with no NUL byte, has the same digest whether its lines end in LF or CRLF. Links
    to folders are followed. A process reads an unchanged file only once.
    """
    try:
        if not path.is_dir():
            return _file_content_digest(path)
    except OSError:  # what cannot be read is as good as missing
        return MISSING
    files = sorted((file.relative_to(path).as_posix(), file) for file in _files_in(path, frozenset()))
    return text_digest(repr([(name, content_digest(file)) for name, file in files]))


def _files_in(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    # A link may lead back up, and a disk's lost+found may not be entered.
    if (real := folder.resolve()) in ancestors or not os.access(real, os.R_OK | os.X_OK):
        return
    for path in folder.iterdir():
        if path.name in CLUTTER:
            continue
        if path.is_dir():
            yield from _files_in(path, ancestors | {real})
        elif path.is_file():
            yield path


def has_settled(status: os.stat_result) -> bool:
    """A file that has only just changed could change again without getting a new date."""
    return time.time() - status.st_ctime > _COARSEST_CLOCK


def _file_content_digest(path: Path) -> str:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        return MISSING
    state = (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
    if state in _known_digests:
        return _known_digests[state]
    settled = has_settled(status)
    digest = _text_file_digest(path) or file_digest(path)
    if settled:
        _known_digests[state] = digest
    return digest


def _text_file_digest(path: Path) -> str | None:
    """Return the digest of a text with LF for each CRLF, or None if the file is not text."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            while chunk.endswith(b"\r") and (following := file.read(1)):
                chunk += following
            if b"\0" in chunk:
                return None
            digest.update(chunk.replace(b"\r\n", b"\n") if b"\r" in chunk else chunk)
    return digest.hexdigest()[:16]
