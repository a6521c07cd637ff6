"""optreport.lock: which cells the published results hold, so that a clone need not compute them again."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from optreport.engine.store.digests import result_digest
from optreport.engine.store.records import Facts
from optreport.errors import InputError
from optreport.files import write_atomically

LOCK_FILE = "optreport.lock"
VERSION = 1


class Group(msgspec.Struct, omit_defaults=True, kw_only=True):
    """Cells that came about alike."""

    facts: Facts = msgspec.field(default_factory=Facts)
    keys: dict[str, str]  # by the cell's name


class Entry(msgspec.Struct, omit_defaults=True, kw_only=True):
    """One step's results as they stand."""

    kind: str
    code: str  # the digest of its code and settings, which names its shelf
    layout: str  # the digest of all its keys, in the order of its rows
    axes: list[str] = []
    has_outcome: bool = False
    functions: dict[str, str] = {}  # the digest of each function on an axis
    files: dict[str, str] = {}  # the digest of each published file
    written: list[str] = []  # files that its cells write, and so do not depend on
    cells: list[Group]

    def __iter__(self) -> Iterator[tuple[str, str, Facts]]:
        """Gives the name, key and facts of each cell."""
        return ((name, key, group.facts) for group in self.cells for name, key in group.keys.items())

    @property
    def is_intact(self) -> bool:
        return all(result_digest(Path(file)) == digest for file, digest in self.files.items())


def grouped(cells: Iterable[tuple[str, str, Facts]]) -> list[Group]:
    groups: dict[bytes, Group] = {}
    for name, key, facts in cells:
        if (alike := msgspec.json.encode(facts)) not in groups:
            groups[alike] = Group(facts=facts, keys={})
        groups[alike].keys[name] = key
    return list(groups.values())


class Lock(msgspec.Struct, omit_defaults=True, kw_only=True):
    version: int
    outdated: list[str] = []  # the steps that the last build left unfinished
    # These three are those of the last build that finished every step.
    config: dict[str, Any] = {}
    libraries: dict[str, str] = {}
    sources: dict[str, str] = {}  # the digests of the user's code and of the declared files
    steps: dict[str, Entry] = {}
    document: dict[str, Any] = {}  # what the text needs to know of the steps; the engine does not read it


class _Versioned(msgspec.Struct):
    version: int


def read_lock(path: Path) -> Lock:
    """Gives an empty lock if there is no such file."""
    if not path.exists():
        return Lock(version=VERSION)
    content = path.read_bytes()
    try:
        if (version := msgspec.json.decode(content, type=_Versioned).version) != VERSION:
            raise InputError(
                f"{path} is of version {version}, and this optreport reads only version {VERSION}. "
                "Nothing was changed; upgrade optreport"
            )
        lock = msgspec.json.decode(content, type=Lock)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if re.search(rb"^(<{7}|={7}|>{7})", content, re.MULTILINE):
            raise InputError(
                f"{path} has the marks of a merge conflict. Take one side's results whole, with "
                f"`git checkout MERGE_HEAD -- {path} results`, and build again. Your own cells are still "
                "in the store, so only those that neither side has will run"
            ) from None
        raise damaged(path, str(error)) from None
    for name, entry in lock.steps.items():
        # These become paths, and the file may come from anyone.
        paths = [*entry.files, *(group.facts.folder for group in entry.cells if group.facts.folder)]
        keys = [entry.code, *(key for group in entry.cells for key in group.keys.values())]
        if not (name.isidentifier() and all(map(is_result, paths)) and all(map(_is_digest, keys))):
            raise damaged(path, f"in the step {name}")
    return lock


_is_digest = re.compile("[0-9a-f]{16}").fullmatch


def is_result(path: str) -> bool:
    return path.startswith("results/") and ".." not in path.split("/")


def damaged(path: Path, where: str) -> InputError:
    return InputError(
        f"{path} is damaged ({where}). Restore it with `git checkout -- {path}`. Or delete it: a build then "
        "uses the cells in the store, and `optreport keep` takes over those that only the CSV files have"
    )


def write_lock(path: Path, lock: Lock) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(lock), indent=1) + b"\n")
