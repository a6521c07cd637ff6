"""The store of finished cells. It only grows, until `optreport clean`.

    results/.store/v1/PROJECT/STEP/CODE/        a shelf: one step under one version of its code and settings
        000001-3fa9c2.cells                     a journal: a line for each cell that one job ran
        written/DIGEST                          names a file that the step's code both names and writes
        files/DIGEST                            a part of a result that is too large for a line

A journal has one writer, and each of its lines has a checksum. So the store needs no locks, is safe on a
network file system, and loses to damage only the lines concerned.
"""

import hashlib
import io
import os
import statistics
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import msgspec

from optreport.engine.kinds import Result
from optreport.engine.store.digests import exact_digest
from optreport.engine.store.records import Content, Outcome, Record
from optreport.errors import InputError
from optreport.files import bytes_digest, partial_path, text_digest, write_atomically
from optreport.paths import shown

STORE = Path("results/.store")
VERSION = "v1"
CELL_FOLDERS = Path("results/cells")
_LARGEST_IN_LINE = 64_000  # bytes
_SLOW = 1  # seconds. A slower cell is worth the wait for the disk.

_decode_record = msgspec.json.Decoder(Record).decode
_decode_parts = msgspec.json.Decoder(dict[str, bytes]).decode


class Stored(NamedTuple):
    """A record, and where its line is."""

    record: Record
    journal: Path
    offset: int
    size: int


class Shelf:
    def __init__(self, folder: Path, only: Collection[str] | None = None) -> None:
        """With `only`, other keys are skipped, so that a job's memory does not grow with its step."""
        self.folder = folder.absolute()  # a cell may change the working folder
        self.damaged: set[Path] = set()
        self._only = None if only is None else {key.encode() for key in only}
        self._index: dict[str, list[Stored]] | None = None

    @property
    def journals(self) -> list[Path]:
        """From the oldest on. Their names say so, not their dates."""
        return sorted(self.folder.glob("[0-9]*.cells"))

    def __iter__(self) -> Iterator[Stored]:
        for journal in self.journals:
            offset = 0
            with journal.open("rb") as file:
                for line in file:
                    # Each line is: checksum, space, key, space, record, tab, small parts.
                    if self._only is None or line[9:25] in self._only:
                        if _is_sound(line):
                            record = _decode_record(line[26 : line.index(b"\t")])
                            yield Stored(record, journal, offset, len(line))
                        else:
                            self.damaged.add(journal)
                    offset += len(line)

    def history(self, key: str) -> list[Stored]:
        """Gives the records of a key, the latest first."""
        if self._index is None:
            self._index = {}
            for stored in self:
                self._index.setdefault(stored.record.key, []).insert(0, stored)
        return self._index.get(key, [])

    def standing(self, key: str) -> list[Stored]:
        """Gives the records of a key that have not been withdrawn, the latest first."""
        return list(takewhile(lambda s: s.record.facts.outcome != Outcome.WITHDRAWN, self.history(key)))

    def file(self, content: Content) -> Path | None:
        """Gives the file of a part that has one."""
        return self.folder / "files" / content.digest if content.size > _LARGEST_IN_LINE else None

    def is_whole(self, stored: Stored) -> bool:
        for content in stored.record.contents.values():
            if (path := self.file(content)) and exact_digest(path) != content.digest:
                self.damaged.add(path)
                return False
        return True

    def line(self, stored: Stored) -> bytes:
        with stored.journal.open("rb", buffering=0) as file:
            line = os.pread(file.fileno(), stored.size, stored.offset)
        if not _is_sound(line):
            raise InputError(f"{shown(stored.journal)} changed during the build; run the command again")
        return line

    def open(self, stored: Stored, part: str) -> BinaryIO:
        """Opens a part of a result for which `is_whole` holds."""
        if path := self.file(stored.record.contents[part]):
            return path.open("rb")
        return io.BytesIO(_decode_parts(self.line(stored).partition(b"\t")[2])[part])

    def read(self, stored: Stored, part: str) -> bytes:
        with self.open(stored, part) as file:
            return file.read()

    def written(self) -> set[str]:
        """Gives the files that some cell has written, such as a log. They are no input to any other."""
        return {os.fsdecode(path.read_bytes()) for path in self.folder.glob("written/[!.]*")}

    def note_written(self, entries: Iterable[str]) -> None:
        for entry in entries:
            if not (path := self.folder / "written" / text_digest(entry)).exists():
                write_atomically(path, os.fsencode(entry))

    def new_journal_path(self) -> Path:
        last = max((int(path.name.partition("-")[0]) for path in self.journals), default=0)
        return self.folder / f"{last + 1:06}-{os.urandom(4).hex()}.cells"


def _is_sound(line: bytes) -> bool:
    return line[:8] == b"%08x" % zlib.crc32(line[9:]) and line.endswith(b"\n")


@dataclass
class Parts:
    """A result that is ready to be recorded: its large parts are on the shelf already."""

    contents: dict[str, Content]
    small: dict[str, bytes]


class Journal:
    """Adds records to a shelf, in a file of its own that appears with the first."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._path = shelf, shelf.new_journal_path()

    def put(self, result: Result) -> Parts:
        parts = Parts({}, {})
        for name, part in result.items():
            if isinstance(part, bytes):
                parts.contents[name] = content = Content(bytes_digest(part), len(part))
                if path := self._shelf.file(content):
                    write_atomically(path, part)
                else:
                    parts.small[name] = part
            else:
                parts.contents[name], small = self._streamed(part)
                if small is not None:
                    parts.small[name] = small
        return parts

    def _streamed(self, write: Callable[[BinaryIO], None]) -> tuple[Content, bytes | None]:
        spool = _Spool(partial_path(self._shelf.folder / "files"))
        try:
            write(cast(BinaryIO, spool))
            spool.close()
            content = Content(spool.hash.hexdigest()[:16], spool.size)
            if not (path := self._shelf.file(content)):
                return content, bytes(spool.head)
            spool.path.replace(path)
            return content, None
        finally:
            spool.path.unlink(missing_ok=True)

    def add(self, record: Record, parts: Parts | None = None) -> None:
        if parts:
            record.contents = parts.contents
        encode = msgspec.json.encode
        body = b"%s %s\t%s\n" % (record.key.encode(), encode(record), encode(parts.small if parts else {}))
        if not self._path.exists():
            self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as file:
            file.write(b"%08x %s" % (zlib.crc32(body), body))
            if record.seconds > _SLOW:
                file.flush()
                os.fsync(file.fileno())


class _Spool:
    """Digests what is written to it, and moves to a file once that is large. So a dataset is never copied."""

    def __init__(self, path: Path) -> None:
        self.path, self.hash, self.size, self.head = path, hashlib.sha256(), 0, bytearray()
        self._file: BinaryIO | None = None

    def write(self, data: Any) -> None:
        data = data.raw() if hasattr(data, "raw") else data  # pickle hands over an array's own buffer
        self.hash.update(data)
        self.size += len(data)
        if self.size <= _LARGEST_IN_LINE:
            self.head += data
            return
        if not self._file:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("wb")
            self._file.write(self.head)
        self._file.write(data)

    def close(self) -> None:
        if self._file:
            self._file.close()


@dataclass(frozen=True)
class Store:
    """The shelves of one project, and its cells' own folders."""

    folder: Path
    cell_folders: Path

    def shelf(self, step: str, code: str, only: Collection[str] | None = None) -> Shelf:
        return Shelf(self.folder / step / code, only)

    def shelves(self, step: str = "*") -> list[Shelf]:
        return [Shelf(folder) for folder in sorted(self.folder.glob(f"{step}/*/"))]

    def typical_seconds(self, step: str, code: str) -> float | None:
        """Gives the mean time of some of the step's cells, under this code if any has run."""
        for shelf in (self.shelf(step, code), *self.shelves(step)):
            records = (stored.record for stored in islice(shelf, 1000))
            if times := [r.seconds for r in records if r.seconds and r.facts.outcome != Outcome.FAILED]:
                return statistics.fmean(times)
        return None


def refuse_other_versions() -> None:
    if others := sorted(path.name for path in STORE.glob("[!.]*") if path.name != VERSION):
        raise InputError(
            f"{STORE} has cells in the format {others[0]}, and this optreport reads only {VERSION}. "
            "Nothing was changed; upgrade optreport, or move that folder away"
        )
