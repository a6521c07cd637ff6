"""The rows of an experiment: from what a cell returns to lines of CSV, and back from the joined file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from optreport.csv_files import Cell as Label
from optreport.csv_files import fields, line, parse_field, split_rows, to_cell
from optreport.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS_IN_CELL = 1_000_000
MOST_ROWS = 5_000_000  # of one experiment
OUTCOME = "outcome"  # the column that `allow_failures` adds


class ResultError(InputError):
    """A step returned something that cannot be stored. Unlike a failed run, this is never a result."""


class Rows(msgspec.Struct, array_like=True):
    """One cell's rows for one file, without the cell's labels, which go in front when rows are joined."""

    columns: list[str] = []
    lines: list[str] = []


CellRows = dict[str, Rows]  # by the name of the output


def cell_name(labels: Mapping[str, Label]) -> str:
    """Names a cell in keys and in the lock file, whatever the order of its axes."""
    return ", ".join([f"{axis}={labels[axis]!r}" for axis in sorted(labels)])


def frame_of(value: Any) -> "DataFrame":
    """Gives what a table returned as a frame, with the index that a groupby or a pivot leaves as columns."""
    import pandas as pd

    if isinstance(value, pd.Series):
        value = value.to_frame(value.name or "value")
    elif isinstance(value, Iterable) and not isinstance(value, pd.DataFrame | Mapping | str):
        value = pd.DataFrame(list(value))
    if not isinstance(value, pd.DataFrame):
        raise ResultError(f"a table must return a data frame, not {type(value).__name__}")
    names = ["_".join(filter(None, map(str, n))) if isinstance(n, tuple) else str(n) for n in value.columns]
    frame = value.set_axis(names, axis=1)
    named = any(name is not None and name not in names for name in frame.index.names)
    labelled = frame.index.names == [None] and len(frame) and not pd.api.types.is_integer_dtype(frame.index)
    frame = frame.reset_index(drop=not (named or labelled))
    if frame.columns.has_duplicates:
        raise ResultError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]}")
    return frame


def rows_of(value: Any, labels: Mapping[str, Label]) -> Rows:
    """Checks and writes what the cell with these labels returned: a dict, a data frame or many dicts."""
    own: list[str] = []
    if isinstance(value, Mapping):
        value = [value]
    elif hasattr(value, "itertuples"):
        frame = frame_of(value)
        own = [name for name in frame if name not in labels]
        value = (dict(zip(frame, row, strict=True)) for row in frame.itertuples(index=False, name=None))
    elif isinstance(value, str) or not isinstance(value, Iterable):
        raise ResultError(
            f'it must return or yield rows, such as {{"loss": 0.5}}, not {type(value).__name__}'
        )

    lines: list[str] = []
    keys = None
    for row in value:
        if not isinstance(row, Mapping):
            raise ResultError(f'a row is a dict, such as {{"loss": 0.5}}, not {type(row).__name__}')
        if keys is None:
            keys, own = set(row), [name for name in row if name not in labels]
        elif row.keys() != keys:
            raise ResultError(f"row {len(lines) + 1} has {key_difference(row, keys)}, unlike the first")
        for name in labels.keys() & keys:
            if _field_of(row, name) != labels[name]:
                raise ResultError(
                    f"a row has {name}={row[name]!r}, but {name} is an axis; rename one of them"
                )
        lines.append(line([_field_of(row, name) for name in own]))
        if len(lines) > MOST_ROWS_IN_CELL:
            raise ResultError(f"it has more rows than the limit of {MOST_ROWS_IN_CELL:,} for one cell")
    return Rows(list(map(str, own)), lines)


def _field_of(row: Mapping[str, Any], name: str) -> Label:
    try:
        return to_cell(row[name])
    except TypeError as error:
        raise ResultError(f"the column {name}: {error}") from None


def key_difference(keys: Iterable[str], expected: Iterable[str]) -> str:
    parts = []
    if extra := set(keys) - set(expected):
        parts.append("the key " + ", ".join(sorted(map(str, extra))))
    if lacking := set(expected) - set(keys):
        parts.append("no key " + ", ".join(sorted(map(str, lacking))))
    return " and ".join(parts)


def lines_in_order(rows: Rows, columns: Sequence[str]) -> Iterable[str]:
    """Gives the lines with their fields in the order of `columns`."""
    if rows.columns == columns:
        return rows.lines
    places = [rows.columns.index(name) for name in columns]
    return (",".join(parts[place] for place in places) + "\n" for parts in map(fields, rows.lines))


def rows_by_cell(content: bytes, axes: Sequence[str], has_outcome: bool) -> dict[str, Rows] | None:
    """Takes an experiment's file apart again, by the cells' names. None if it has other axes."""
    columns, lines = split_rows(content)
    leading = columns[: len(axes)]
    if set(leading) != set(axes):
        return None
    start = len(axes) + 1 if has_outcome else len(axes)
    by_labels: dict[tuple[str, ...], list[str]] = {}
    for parts in map(fields, lines):
        by_labels.setdefault(tuple(parts[: len(axes)]), []).append(",".join(parts[start:]) + "\n")
    return {
        cell_name(dict(zip(leading, map(parse_field, labels), strict=True))): Rows(columns[start:], own)
        for labels, own in by_labels.items()
    }
