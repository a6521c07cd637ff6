"""Tidy results and their CSV form: text is quoted, and numbers are bare and at full precision."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

Row = dict[str, Any]

_FORMULA = re.compile(r"(?![+-][\d.,]*$)[=+\-@\t\r]")


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text.lstrip("'")) else text


class Rows(list[Row]):
    """A list of rows that remembers its columns and the file that it came from."""

    def __init__(self, rows: Iterable[Row] = (), columns: Sequence[str] = (), source: str = "") -> None:
        super().__init__(rows)
        self._columns, self.source = list(columns), source

    @property
    def columns(self) -> list[str]:
        return self._columns or list(dict.fromkeys(key for row in self for key in row))

    def _view(self, rows: Iterable[Row]) -> Self:
        return type(self)(rows, self._columns, self.source)

    def where(self, **wanted: Any) -> Self:
        return self._view(row for row in self if all(row[key] == value for key, value in wanted.items()))

    def without(self, **unwanted: Any) -> Self:
        return self._view(row for row in self if all(row[key] != value for key, value in unwanted.items()))

    def one(self, **wanted: Any) -> Row:
        (row,) = self.where(**wanted)
        return row

    def column(self, key: str) -> list[Any]:
        return [row[key] for row in self]

    def groups(self, key: str) -> dict[Any, Self]:
        """The rows by their value of `key`, in order of first appearance."""
        grouped: dict[Any, list[Row]] = {}
        for row in self:
            grouped.setdefault(row[key], []).append(row)
        return {value: self._view(rows) for value, rows in grouped.items()}

    def top(self, key: str, count: int) -> Self:
        """The first `count` rows for each value of `key`."""
        return self._view(row for group in self.groups(key).values() for row in group[:count])

    def lowest(self, key: str) -> Row:
        return min(self, key=lambda row: row[key])

    def highest(self, key: str) -> Row:
        return max(self, key=lambda row: row[key])

    @property
    def chosen(self) -> Row | None:
        """The row that the selection rule marked, if any run was fit to be chosen."""
        return next((row for row in self if row["chosen"]), None)

    def to_csv(self) -> str:
        text, columns = io.StringIO(), self.columns
        csv.writer(text, lineterminator="\n").writerows([columns] if columns else [])
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerows([_to_cell(row.get(key)) for key in columns] for row in self)
        return text.getvalue()

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open(encoding="utf-8", newline="") as file:
            columns = next(csv.reader(file), [])
            lines = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
            rows = [dict(zip(columns, map(_from_cell, line), strict=True)) for line in lines]
        return cls(rows, columns, path.as_posix())


def from_columns(**columns: Any) -> Rows:
    """Rows from equally long sequences; a single number or text is repeated."""
    lists = {key: v for key, v in columns.items() if hasattr(v, "__len__") and not isinstance(v, str)}
    return Rows(
        (columns | dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)),
        list(columns),
    )


def _to_cell(value: Any) -> str | int | float:
    if isinstance(value, str):
        return spreadsheet_safe(str(value))
    return _number(math.nan if value is None else float(value))


def _from_cell(cell: str | float) -> str | int | float:
    if isinstance(cell, str):
        return cell[1:] if cell.startswith("'") and _FORMULA.match(cell.lstrip("'")) else cell
    return _number(cell)


def _number(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
