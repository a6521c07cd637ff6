"""What code reads while it runs is recorded through Python's audit events.

with recording(dependencies.named_files) as reads:
    step()
stored = reads.digests()
...
outdated = [describe_entry(entry) for entry, digest in stored.items() if current_digest(entry) != digest]
"""

import glob
import json
import os
import resource
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FrameType
from typing import IO, Any, NamedTuple

from optreport.engine.fingerprint.entries import (
    current_digest,
    definition_digest,
    entry_path,
    fixed_part,
    listing,
    listing_digest,
    with_names,
)
from optreport.engine.fingerprint.environment import watch_environment
from optreport.engine.fingerprint.libraries import is_library, is_users, library_folders
from optreport.engine.fingerprint.portable import absolute, portable_name
from optreport.engine.fingerprint.syntax import File, parsed
from optreport.files import CLUTTER, MISSING, content_digest, text_digest, write_atomically
from optreport.paths import CACHE, PACKAGE

EDITED = "edited while the cell ran"  # no content has this digest

_SMALLEST_COMMIT_BYTES = 8192  # a database rewrites only the pages that change
_ENGINE_FOLDERS = ("results/.store", "results/.cache", "results/.steps", "results/logs", ".snakemake")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/fonts/", "/usr/share/zoneinfo/")
# What these modules read is their own affair: they import code, quote it in warnings, or keep caches.
_BOOKKEEPERS = (
    "importlib._bootstrap",
    "_frozen_importlib",
    "importlib.metadata",
    "importlib_metadata",
    "zipimport",
    "linecache",
    "numba.core",
    "matplotlib.font_manager",
    "torch._inductor",
    "triton",
    "jax._src.compilation_cache",
    "optreport.engine.fingerprint.",
)


class _Start(NamedTuple):
    """This is how things stood before the cell could touch a file."""

    bytes_written: int
    has_changed_in_a_cell: bool


class Reads:
    """This holds what one cell has read and written. `recording` makes it."""

    def __init__(self, declared: Collection[Path] = ()) -> None:
        self.folder = os.getcwd()  # noqa: PTH109 (a Path would take longer than a small cell)
        self._declared = declared
        self._digests: dict[str, str] = {}
        self._files: dict[str, Path] = {}  # by entry, as are the listings
        self._listings: dict[str, tuple[Path, set[str]]] = {}
        self._written: set[Path] = set()
        self._may_write: set[str] = set()  # entries of the files that were opened for reading and writing
        self._unobserved: dict[str, _Start] = {}  # the files that C code may have read or written
        self._from_children: IO[bytes] | None = None
        self._is_child = False

    def digests(self) -> dict[str, str]:
        """Return the digest of each thing that was read, by its entry. Call this after the `with` block."""
        return self._digests

    def written(self) -> set[str]:
        """Return the entries of the files that the cell wrote. They are no input to its step."""
        return {self._entry("file", path) for path in self._written if not self._is_ignored(path)}

    def read_file(self, path: Path, *, observed: bool = True, may_write: bool = False) -> None:
        """`observed` is false where no audit event would tell if the file is written."""
        if not (entry := self._new_entry("file", path)):
            return
        if entry not in self._files:
            if path.is_dir():
                return
            self._files[entry] = absolute(path)
            if not observed:
                self._unobserved[entry] = _Start(_bytes_written(), self._marker(entry).exists())
        elif observed:
            self._unobserved.pop(entry, None)
        if may_write:
            self._may_write.add(entry)
        self._note(entry, lambda: content_digest(path))

    def read_listing(self, kind: str, path: Path) -> None:
        if entry := self._new_entry(kind, path):
            if entry not in self._listings:
                folder = path if kind == "folder" else fixed_part(path)
                self._listings[entry] = absolute(folder), listing(kind, path)
            self._note(entry, lambda: listing_digest(self._listings[entry][1]))

    def run_code(self, file: str) -> None:
        with suppress(OSError, SyntaxError, ValueError):
            syntax = File(file, Path(file).read_bytes()).whole
            if entry := self._new_entry("code", Path(file)):
                self._note(entry, lambda: syntax.digest)
            for library in filter(is_library, syntax.imported_packages - sys.stdlib_module_names):
                self.read_other(f"library:{library}")

    def unpickle(self, file: str, name: str) -> None:
        """A pickle names its classes, and the step's own code need not."""
        if entry := self._new_entry("code", Path(file)):
            self._note(with_names(entry, [name]), lambda: definition_digest(parsed(file), name))

    def read_other(self, entry: str) -> None:
        self._note(entry, lambda: current_digest(entry))

    def write(self, path: Path) -> None:
        self._written.add(absolute(path))

    def _note(self, entry: str, digest: Callable[[], str]) -> None:
        if entry not in self._digests:
            self._digests[entry] = digest()
            if self._is_child and self._from_children:
                self._from_children.write(json.dumps([entry, self._digests[entry]]).encode() + b"\n")

    def _new_entry(self, kind: str, path: Path) -> str | None:
        """Return the entry for a path, or None if it is no input."""
        whole = absolute(path)
        if (
            self._is_ignored(whole)
            or _is_within(whole, self._written)
            or _is_within(whole, self._declared_paths)
        ):
            return None
        return self._entry(kind, path if os.getcwd() == self.folder else whole)  # noqa: PTH109

    def _entry(self, kind: str, path: Path) -> str:
        return f"{kind}:{portable_name(path, Path(self.folder))}"

    @cached_property
    def _declared_paths(self) -> set[Path]:
        return {absolute(self.folder / path) for path in self._declared}

    def _is_ignored(self, path: Path) -> bool:
        text = f"{path}/"
        if text.startswith(("/dev/shm/", f"{self.folder}/")):
            folders = [f"{self.folder}/{name}/" for name in _ENGINE_FOLDERS]
        else:
            folders = list(_SYSTEM_FOLDERS)
        return text.startswith((*folders, *library_folders(), f"{PACKAGE}/")) or not CLUTTER.isdisjoint(
            path.parts
        )

    def _finish(self) -> None:
        if self._from_children:
            with self._from_children as lines:
                lines.seek(0)
                for entry, digest in map(json.loads, lines):
                    self._digests.setdefault(entry, digest)
                    if entry.startswith("file:") and (path := entry_path(entry)):
                        self._files.setdefault(entry, absolute(self.folder / path))
        for entry, path in self._files.items():
            self._check_file(entry, path)
        for entry, (folder, names) in self._listings.items():
            own = {path.relative_to(folder) for path in self._written if folder in path.parents}
            left_out = {path.parts[0] if entry.startswith("folder:") else str(path) for path in own}
            del self._digests[entry]
            if not _is_within(folder, self._written):
                left_out = {name for name in left_out if name in names or (folder / name).exists()}
                self._digests[with_names(entry, left_out)] = listing_digest(names, left_out)

    def _check_file(self, entry: str, path: Path) -> None:
        """Drop a file that the cell wrote, and mark one that somebody else edited meanwhile."""
        if not _is_within(path, self._written) and content_digest(path) != self._digests[entry]:
            if entry in self._may_write:
                self._written.add(path)
            elif entry in self._unobserved and self._seems_own_output(entry, path):
                del self._digests[entry]
            else:
                self._digests[entry] = EDITED
        if _is_within(path, self._written) or entry.replace("file:", "code:", 1) in self._digests:
            self._digests.pop(entry, None)

    def _seems_own_output(self, entry: str, path: Path) -> bool:
        """Tell a write by C code, such as `torch.save`, from an edit. Python sees neither.

        The file is the cell's own if the cell made it. It is also taken to be if the cell wrote enough bytes
        and the same has happened before. That is remembered in the cache.
        """
        start, is_new = self._unobserved[entry], self._digests[entry] == MISSING
        size = path.stat().st_size if path.is_file() else 0
        if not is_new and _bytes_written() - start.bytes_written < min(size, _SMALLEST_COMMIT_BYTES):
            return False
        write_atomically(self._marker(entry), b"")
        return is_new or start.has_changed_in_a_cell

    def _marker(self, entry: str) -> Path:
        return Path(self.folder, CACHE, "outputs", text_digest(entry))


@dataclass(frozen=True)
class TopLevelRead:
    """The user's code read this while it was being loaded, before any step ran."""

    entry: str
    digest: str
    statement: tuple[str, int] | None  # the file and line of the top-level statement that was running
    callers: frozenset[CodeType]
    is_database: bool


class _TopLevelReads(Reads):
    def __init__(self) -> None:
        super().__init__()
        self.all: dict[TopLevelRead, None] = {}
        self.opened: dict[tuple[int, int], Path] = {}
        self._inputs: list[TopLevelRead] = []
        self._sizes = (0, 0)  # the numbers of reads and writes that `_inputs` was made from

    def _note(self, entry: str, digest: Callable[[], str]) -> None:
        frames = list(_stack())
        modules = [f for f in frames if f.f_code.co_name == "<module>" and is_users(f.f_code.co_filename)]
        statement = (modules[0].f_code.co_filename, modules[0].f_lineno) if modules else None
        callers = frozenset(frame.f_code for frame in frames)
        self.all[TopLevelRead(entry, digest(), statement, callers, entry in self._unobserved)] = None

    def read_file(self, path: Path, **how: bool) -> None:
        super().read_file(path, **how)
        if path.is_file():
            status = path.stat()
            self.opened[status.st_dev, status.st_ino] = absolute(path)

    def run_code(self, file: str) -> None:
        """Imported modules are followed by name, and a script is recorded as the file that it is."""

    def inputs(self) -> list[TopLevelRead]:
        """Return the reads, but for those of files that the top-level code writes itself."""
        if self._sizes != (sizes := (len(self.all), len(self._written))):
            own = {entry for entry, path in self._files.items() if _is_within(path, self._written)}
            self._sizes, self._inputs = sizes, [read for read in self.all if read.entry not in own]
        return self._inputs


class _Recorder(threading.local):
    is_busy = False  # recording reads files too


_recorder = _Recorder()
_top_level = _TopLevelReads()
_active: Reads | None = None


@contextmanager
def recording(named_files: Iterable[Path] = (), declared: Collection[Path] = ()) -> Iterator[Reads]:
    """Record what is read within the block, in any thread and in forked children.

    `named_files` count as read unless the block writes them, since a reader written in C raises no audit
    event. `declared` files and folders are left out, because they are part of the step's digest already.
    """
    global _active
    install_hooks()
    reads, outer = Reads(declared), _active
    _active = None
    try:
        for path in named_files:
            with suppress(OSError, ValueError):  # it was only a text, which cannot be a path
                reads.read_file(path, observed=False)
        _active = reads
        yield reads
    finally:
        _active = None
        reads._finish()
        _active = outer


def record_top_level_reads() -> None:
    global _active
    install_hooks()
    _top_level.folder = str(Path.cwd())
    _active = _top_level


def top_level_reads() -> list[TopLevelRead]:
    return _top_level.inputs()


def files_opened_at_top_level() -> dict[tuple[int, int], Path]:
    """Return the files that top-level code has opened for reading, by their device and inode."""
    return _top_level.opened


@cache
def install_hooks() -> None:
    sys.addaudithook(_audit)
    watch_environment(lambda name: _active.read_other(f"environment:{name}") if _active else None)
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def _before_fork() -> None:
    if _active and _active is not _top_level and not _active._from_children:
        _active._from_children = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115


def _in_child() -> None:
    if _active:
        _active._is_child = True


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _HANDLERS and _active and not _recorder.is_busy:
        _recorder.is_busy = True
        try:
            # The call that raised the event will meet a bad path itself, and say so in its own words.
            with suppress(OSError, ValueError, TypeError):
                if event == "exec" or _is_on_behalf_of_a_step(event):
                    _HANDLERS[event](_active, *arguments)
        finally:
            _recorder.is_busy = False


def _stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals is not globals():
            yield frame
        frame = frame.f_back


def _is_on_behalf_of_a_step(event: str) -> bool:
    """Look at the calls that lie between the event and the user's code."""
    for frame in _stack():
        if is_users(frame.f_code.co_filename):
            return True
        module = frame.f_globals.get("__name__") or ""
        if module.startswith(_BOOKKEEPERS):
            return False
        is_globbing = module == "glob" or (module.startswith("pathlib") and "glob" in frame.f_code.co_name)
        if is_globbing and event == "os.scandir":  # the pattern is recorded instead
            return False
    return _active is not _top_level  # within a cell, our own steps and libraries' threads count too


def _is_within(path: Path, places: set[Path]) -> bool:
    return bool(places) and (path in places or not places.isdisjoint(path.parents))


def _bytes_written() -> int:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return 512 * sum(usage.ru_oublock for usage in usages)


def _path(given: Any) -> Path:
    return Path(os.fsdecode(given))  # a file descriptor raises TypeError, and was seen when it was opened


def _on_open(reads: Reads, file: Any, _mode: str | None, flags: int) -> None:
    if (path := _path(file)).is_dir():
        return
    if flags & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC):
        reads.write(path)
    else:
        reads.read_file(path, may_write=bool(flags & os.O_RDWR))


def _on_make_folder(reads: Reads, folder: Any, *_: object) -> None:
    if not (path := _path(folder)).exists():
        reads.write(path)


def _on_remove(reads: Reads, file: Any, folder_descriptor: int) -> None:
    if folder_descriptor < 0:
        reads.write(_path(file))


def _on_rename(reads: Reads, source: Any, target: Any, *_: object) -> None:
    reads.write(_path(source))
    reads.write(_path(target))


def _on_list(reads: Reads, folder: Any) -> None:
    reads.read_listing("folder", _path(folder or "."))


def _on_glob(reads: Reads, pattern: Any, _recursive: bool, folder: Any, _descriptor: int | None) -> None:
    reads.read_listing("glob", Path(glob.escape(os.fsdecode(folder or ".")), _path(pattern)))


def _on_connect(reads: Reads, database: Any) -> None:
    name = os.fsdecode(database).removeprefix("file:").partition("?")[0]
    if name not in ("", ":memory:"):
        reads.read_file(Path(name), observed=False)


def _on_load_library(reads: Reads, name: Any) -> None:
    if "/" in os.fsdecode(name):  # a bare name is one of the system's libraries
        reads.read_file(_path(name))


def _on_exec(reads: Reads, code: object) -> None:
    if isinstance(code, CodeType) and is_users(code.co_filename):
        reads.run_code(code.co_filename)


def _on_unpickle(reads: Reads, module: str, name: str) -> None:
    if is_users(file := getattr(sys.modules.get(module), "__file__", "")):
        reads.unpickle(file, name.partition(".")[0])


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _on_open,
    "os.mkdir": _on_make_folder,
    "os.remove": _on_remove,
    "os.rename": _on_rename,
    "os.listdir": _on_list,
    "os.scandir": _on_list,
    "glob.glob/2": _on_glob,
    "pathlib.Path.glob": lambda reads, folder, pattern: _on_glob(reads, pattern, True, folder, None),
    "pathlib.Path.rglob": lambda reads, folder, pattern: _on_glob(reads, f"**/{pattern}", True, folder, None),
    "sqlite3.connect": _on_connect,
    "ctypes.dlopen": _on_load_library,
    "exec": _on_exec,
    "pickle.find_class": _on_unpickle,
}
