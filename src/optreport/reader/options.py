"""What a user can say about a file, and what the reader says back. Nothing here imports NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from optreport.errors import InputError

COMPRESSED = (".gz", ".bz2", ".xz", ".zip")

Name = str | int  # a column without a header goes by its number
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]


def option(text: str, metavar: str | None = None, *, one_per_flag: bool = False, **limits: Any) -> Meta:
    """Describes a field that is a config key, a keyword of `run_study` and a command-line flag at once.

    `text` and `metavar` are for --help. A list takes several values after one flag, unless `one_per_flag`.
    `limits` are msgspec's constraints: `seeds: Annotated[int, option("the number of splits", "N", ge=1)]`.
    """
    return Meta(description=text, extra={"metavar": metavar, "one_per_flag": one_per_flag}, **limits)


class ReadingOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a file is read. Where an option is None, the reader infers it or asks for it."""

    header: Annotated[
        bool | None, option("whether the first row names the columns; without it they go by number, from 1")
    ] = None
    skip_rows: Annotated[int, option("lines above the header, if that is in doubt", "N")] = 0
    header_rows: Annotated[int | None, option("the header has N rows; the first names the columns", "N")] = (
        None
    )
    sheet: Annotated[Name | None, option("the sheet of a workbook that has several", "NAME")] = None
    encoding: Annotated[str | None, option("such as windows-1252 or utf-16, if it is not UTF-8", "NAME")] = (
        None
    )
    missing: Annotated[
        Sequence[str | int | float] | None,
        option('what means missing, such as -999 (default: NA, null, ? and the like; "" for none)', "TEXT"),
    ] = None
    decimal: Annotated[DecimalMark | None, option("the decimal mark, if the file leaves it open")] = None
    date_order: Annotated[DateOrder | None, option("the order of dates such as 01/02/2024, likewise")] = None
    numeric: Annotated[
        Sequence[Name],
        option("these hold amounts, though they have leading zeros or look like dates", "COLUMN"),
    ] = ()

    def __post_init__(self) -> None:
        if self.skip_rows < 0:
            raise InputError("--skip-rows cannot be negative")
        if self.header_rows is not None and (self.header_rows < 1 or self.header is False):
            raise InputError("--header-rows must be at least 1, and cannot go with --no-header")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding “{self.encoding}” is not known; common ones are windows-1252 and utf-16"
            ) from None

    @property
    def missing_texts(self) -> list[str] | None:
        """Returns `missing` as text, since a config gives -999 as a number."""
        return None if self.missing is None else [str(entry).strip() for entry in self.missing]


@dataclass(frozen=True)
class Conventions:
    """How a study's file was written. `missing` holds for later files too; the others only settle doubts."""

    missing: list[str] | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Note:
    """A plain sentence on what the reader did. A warning is about something that may be wrong."""

    text: str
    warning: bool = False
    may_name_columns: bool = False  # it is about a skipped row that could be the header


def stem(path: Path) -> str:
    """Returns the file's name without its type: "sales" for sales.csv.gz."""
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem
