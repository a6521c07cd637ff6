"""Cells as text: in numbered rows as they are read, and in packed columns as they are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from optreport.reader.options import Note

Line = tuple[int, list[str]]

UNCOMPUTED = "(a formula without a value)"


@dataclass(frozen=True)
class RawRows:
    """The rows of a file that are not blank."""

    lines: Iterator[Line]
    separator: str = ""  # none in a workbook
    notes: list[Note] = field(default_factory=list)


def filled_width(cells: list[str]) -> int:
    """Returns the number of cells up to the last that is not empty."""
    if not cells or cells[-1]:
        return len(cells)
    return "\0".join(cells).rstrip("\0").count("\0") + 1 if any(cells) else 0


def cell_text(value: object) -> str:
    """Returns a value of a workbook or a data frame, as a text file would hold it."""
    if not isinstance(value, float):
        return str(value).replace("\0", "").strip()
    text = str(value).removesuffix(".0")
    # A true number must not look like 1.234, which could be thousands.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


@dataclass(frozen=True)
class Block:
    """Some rows. Each column's cells are joined by NULs, which takes a tenth of the memory of strings."""

    lines: Sequence[int]
    packed: list[bytes]

    @classmethod
    def of(cls, lines: Sequence[tuple[int, Sequence[str]]]) -> Self:
        numbers, rows = zip(*lines, strict=True)
        return cls(numbers, ["\0".join(cells).encode(errors="replace") for cells in zip(*rows, strict=True)])

    @property
    def size(self) -> int:
        return sum(map(len, self.packed))

    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(column.decode().split("\0") for column in self.packed), strict=True)


@dataclass(frozen=True)
class Columns:
    """`columns[i]` unpacks a column's cells."""

    blocks: list[Block]

    def __getitem__(self, index: int) -> list[str]:
        packed = [block.packed[index] for block in self.blocks]
        return b"\0".join(packed).decode().split("\0") if packed else []
