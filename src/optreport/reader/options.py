"""What a user can say about a file, and what the reader says back. Nothing here imports NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from optreport.errors import InputError

DECIMALS = ("point", "comma")
DATE_ORDERS = ("dmy", "mdy", "ymd")
COMPRESSED = (".gz", ".bz2", ".xz", ".zip")


@dataclass(frozen=True)
class ReadingOptions:
    """The options for reading. `header=None` expects one, and checks that it looks like one."""

    header: bool | None = None
    skip_rows: int = 0
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    missing: Sequence[str] | None = None  # None for the usual texts
    date_order: str | None = None
    header_rows: int | None = None
    numeric: Sequence[str] = ()

    def __post_init__(self) -> None:
        for key in ("missing", "numeric"):
            if (given := getattr(self, key)) is not None:  # a config gives -999 as a number
                texts = [given] if isinstance(given, str | int | float) else given
                object.__setattr__(self, key, tuple(str(text).strip() for text in texts))
        if self.skip_rows < 0:
            raise InputError("--skip-rows cannot be negative")
        if self.header_rows is not None and (self.header_rows < 1 or self.header is False):
            raise InputError("--header-rows must be at least 1, and cannot go with --no-header")
        for option, value, choices in (
            ("--decimal", self.decimal, DECIMALS),
            ("--date-order", self.date_order, DATE_ORDERS),
        ):
            if value not in (None, *choices):
                raise InputError(f"{option} must be {' or '.join(choices)}, not “{value}”")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding “{self.encoding}” is not known; common ones are windows-1252 and utf-16"
            ) from None


KEYS = tuple(field.name for field in fields(ReadingOptions))


@dataclass(frozen=True)
class Conventions:
    """How a study's file was spelt. `missing` holds for later files too; the others only settle doubts."""

    missing: list[str] | None = None
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None


@dataclass(frozen=True)
class Note:
    """A plain sentence on what the reader did. A warning is about something that may be wrong."""

    text: str
    warning: bool = False


def stem(path: Path) -> str:
    """The file's name without its type: "sales" for sales.csv.gz."""
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem
