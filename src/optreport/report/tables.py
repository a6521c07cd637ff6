"""The columns of a table: a header, and how a row becomes a cell."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from optreport.report.formats import FILTERS, NOTHING
from optreport.rows import Row

_PADDED = '<span style="padding-right:{}em">{}</span>'


@dataclass(frozen=True)
class Column:
    header: str
    cell: Callable[[Row], Any]
    align: str = "number"

    def cells(self, rows: Sequence[Row]) -> list[Any]:
        """Numbers with fewer decimals than others are padded, so that the points line up."""
        cells = [self.cell(row) for row in rows]
        if self.align != "number":
            return cells
        tails = [_decimals_width(str(cell)) for cell in cells]
        widest = max(filter(None, tails), default=0)
        return [
            cell if tail in (None, widest) else Markup(_PADDED).format(widest - (tail or 0), cell)
            for cell, tail in zip(cells, tails, strict=True)
        ]


def _decimals_width(text: str) -> float | None:
    """In em, from the decimal point on; None for anything but a plain number."""
    match = re.fullmatch(r"−?[\d,]+(?:\.(\d+))?", text)
    return match and (0.25 + 0.5 * len(match[1]) if match[1] else 0)


def _why_missing(row: Row) -> str:
    """A run that is no solution says so where its numbers would be."""
    if row.get("diverged"):
        return "diverged"
    return row["status"] if row.get("status") in ("diverged", "budget spent") else NOTHING


def column(header: str, key: str, style: str = "fixed", *options: Any, missing: str = "") -> Column:
    """`style` is "text", "label" (text that never wraps) or one of the formats, which takes `options`."""
    if style in ("text", "label"):
        return Column(header, lambda row: row[key], style)
    shown: Any = FILTERS[style]
    return Column(
        header,
        lambda row: missing or _why_missing(row) if math.isnan(row[key]) else shown(row[key], *options),
        align="mixed" if style == "evidence" else "number",
    )


def plus_minus(row: Row, key: str, style: str = "fixed", *options: Any) -> str:
    """The mean and deviation in the columns `key`_mean and `key`_std."""
    if math.isnan(row[f"{key}_mean"]):
        return _why_missing(row)
    shown: Any = FILTERS[style]
    return Markup("{}\u00a0±\u00a0{}").format(
        *(shown(row[f"{key}_{part}"], *options) for part in ("mean", "std"))
    )


def spread(header: str, key: str, style: str = "fixed", *options: Any) -> Column:
    return Column(header, lambda row: plus_minus(row, key, style, *options))


def iterations(header: str, prefix: str = "") -> Column:
    """The number of steps to the tolerance, or the status of a run that did not get there."""
    shown: Any = FILTERS["count"]
    status, steps = f"{prefix}status", f"{prefix}iterations"
    return Column(header, lambda row: shown(row[steps]) if row[status] == "converged" else row[status])
