"""What is remembered of a cell."""

from enum import StrEnum

import msgspec


class Outcome(StrEnum):
    OK = "ok"
    ERROR = "error"  # this and TIMEOUT are results, under `allow_failures`
    TIMEOUT = "timeout"
    FAILED = "failed"  # no result: the next build tries again
    WITHDRAWN = "withdrawn"  # by --forcerun: the earlier records of this key no longer count


class Facts(msgspec.Struct, omit_defaults=True, gc=False):
    """How a cell came about. The store and the lock file both have these; most cells have the defaults."""

    outcome: Outcome = Outcome.OK
    reads: dict[str, str] = {}  # the digest of each file, folder or variable that it read
    identity: str = ""  # what stands for a dataset in its receivers' keys, if not its key and reads
    folder: str = ""  # its `cell_folder()`
    files: dict[str, str] = {}  # the digest of each file in that folder
    timeout: float = 0  # the limit that it passed
    machine: str = ""  # of a cell with measured times
    kept: str = ""  # how far `optreport keep` checked, if it carried the cell over


class Content(msgspec.Struct, array_like=True, gc=False):
    """One part of a result."""

    digest: str
    size: int


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    key: str
    facts: Facts = msgspec.field(default_factory=Facts)
    contents: dict[str, Content] = {}
    seconds: float = 0
    cause: str = ""  # of a failure
