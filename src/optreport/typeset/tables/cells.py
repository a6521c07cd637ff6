"""From rows to the text of a table's cells, with columns, headers and digits that need no options."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from optreport.errors import InputError, suggestion
from optreport.typeset import formats
from optreport.typeset.jinja.filters import as_text
from optreport.typeset.jinja.marks import PRIVATE
from optreport.typeset.lost_runs import STATISTICS
from optreport.typeset.results import no_column, same
from optreport.typeset.tables.model import Kind
from optreport.typeset.values import Record, Table

_STYLES = (*formats.FORMATS, "text", "label", "bar")
# The statistics that stand in brackets after a metric, for each value of `spread=`.
SPREADS = {"std": (), "interval": ("low", "high"), "quartiles": ("q1", "q3")}


@dataclass(frozen=True)
class Column:
    """What the author asks for."""

    header: Any = None
    style: str | Callable[[Record], str] = ""
    options: tuple[Any, ...] = ()
    missing: str = ""
    of: str = ""  # the table's column, where the key differs so that it can be shown twice


def column(header: Any = None, style: Any = "", *options: Any, missing: str = "", of: str = "") -> Column:
    if style and not callable(style) and style not in _STYLES:
        raise InputError(f"there is no column style “{style}”{suggestion(style, _STYLES)}")
    return Column(header, style, options, missing, of)


def is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def default_keys(table: Table, rows: Sequence[Record], mark: str) -> list[str]:
    """A metric's statistics are one column, and a count of lost runs is left out if it is zero throughout."""
    counts = ("diverged", "failed", "not_reached") if "seeds" in table.columns else ("diverged",)
    keys = []
    for name, cells in table.columns.items():
        stem, _, statistic = name.rpartition("_")
        if table.has_spread(stem) and statistic in STATISTICS:
            keys.append(stem)
        elif name != mark and (name not in counts or any(cells[row.index_] for row in rows)):
            keys.append(name)
    return list(dict.fromkeys(keys))


def values(table: Table, rows: Sequence[Record], key: str) -> list[Any]:
    name = table.column_of(key)
    if name not in table.columns and table.columns:
        raise no_column(table, key)
    return [table.columns[name][row.index_] for row in rows]


def ends_of(table: Table, key: str, spread: str) -> list[str]:
    """Returns the columns that stand in brackets after a metric, if any do."""
    ends = [f"{key}_{statistic}" for statistic in SPREADS[spread]] if table.has_spread(key) else []
    if lacking := [name for name in ends if name not in table.columns]:
        call = "summarise(…, interval=0.95)" if spread == "interval" else "summarise"
        raise InputError(f'spread="{spread}" needs the column {lacking[0]} in {table.name}; {call} adds it')
    return ends


def best(table: Table, rows: Sequence[Record], key: str, pick: Callable[..., Any]) -> list[bool]:
    """Marks every row that ties for the best value, among those that lost the fewest runs."""
    cells = values(table, rows, key)
    lost = [runs.lost if (runs := table.runs(key, row.index_)) else 0 for row in rows]
    fewest, worst = min(lost, default=0), math.inf if pick is min else -math.inf
    rivals = {i: c for i, c in enumerate(cells) if lost[i] == fewest and not is_missing(c) and c != worst}
    winner = pick(rivals.values(), default=None)
    return [index in rivals and same(rivals[index], winner) for index in range(len(rows))]


def _format(asked: Column, numbers: list[Any], stds: list[Any], places: int | None) -> formats.Format:
    def as_asked(value: Any) -> str:
        return formats.FORMATS[str(asked.style)](value, *asked.options)

    shown = as_asked if asked.style else formats.for_column(numbers, stds, places)
    mixed = len({formats.TIMES_TEN in shown(n) for n in numbers if n and math.isfinite(n)}) > 1
    if mixed and (shown is formats.setting or asked.style == "setting"):
        return lambda value: formats.scientific(value, formats.digits_of(value))
    if mixed and asked.style == "count":
        return partial(formats.fixed, places=0)
    if mixed and asked.style == "significant":
        return partial(formats.scientific, digits=min((*asked.options, 3)))
    return shown


def texts(
    table: Table, rows: Sequence[Record], key: str, asked: Column, places: int | None, ends: Sequence[str]
) -> tuple[Kind, list[str]]:
    if callable(asked.style):
        return "markdown", [asked.style(row).strip() for row in rows]
    found = values(table, rows, key)
    present = [cell for cell in found if not is_missing(cell)]
    numbers = list(filter(_is_number, present))
    if asked.style == "bar":
        longest = max((abs(number) for number in numbers if math.isfinite(number)), default=0) or 1
        shares = (cell / longest if _is_number(cell) and math.isfinite(cell) else 0 for cell in found)
        return ("bar", [f"{share:.3f}" for share in shares])
    if asked.style in ("text", "label", "yes_no") or (present and not numbers):
        word = formats.yes_no if asked.style == "yes_no" else as_text
        words = [
            asked.missing or formats.NOTHING if is_missing(c) else PRIVATE.sub("", word(c)) for c in found
        ]
        wraps = asked.style == "text" or (not asked.style and max(map(len, words), default=0) > 20)
        return ("text" if wraps else "label", words)
    brackets = [values(table, rows, name) for name in ends]
    spreads = values(table, rows, f"{key}_std") if table.has_spread(key) else []
    if ends and spreads:  # half an interval's width settles the digits, as a deviation does
        spreads = [(high - low) / 2 for low, high in zip(*brackets, strict=True) if None not in (low, high)]
    elif ends:
        numbers += [cell for side in brackets for cell in side if not is_missing(cell)]
    shown = _format(asked, numbers, spreads, places)

    def text(index: int, cell: Any) -> str:
        if is_missing(cell) and asked.missing:
            return asked.missing
        runs = table.runs(key, rows[index].index_)
        return number(index, cell) + (f" ({runs})" if runs else "")

    def number(index: int, cell: Any) -> str:
        if (words := table.words(key, rows[index].index_)) or is_missing(cell):
            return words or formats.NOTHING
        if not _is_number(cell):
            return PRIVATE.sub("", as_text(cell))
        if ends:
            return formats.with_brackets(shown, cell, *(side[index] for side in brackets))
        return formats.with_spread(
            shown, cell, math.nan if not spreads or spreads[index] is None else spreads[index]
        )

    return ("number", [text(index, cell) for index, cell in enumerate(found)])
