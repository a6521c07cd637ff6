"""What a row of results says about runs that gave no number, so that no statistic hides them.

The columns are those of `summarise` and `to_target`, and the `status` of a solver's fit.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

Row = Mapping[str, Any]

_OF_FINITE_RUNS = ("mean", "std", "low", "high")
_QUARTILES = ("median", "q1", "q3")  # infinite values count in these
STATISTICS = (*_OF_FINITE_RUNS, *_QUARTILES, "runs", "infinite")


class Runs(NamedTuple):
    kept: int
    total: int

    @property
    def lost(self) -> int:
        return self.total - self.kept

    def __str__(self) -> str:
        return f"{self.kept:,} of {self.total:,}"


def _count(row: Row, name: str) -> int | None:
    cell = row.get(name)
    return int(cell) if isinstance(cell, int | float) and math.isfinite(cell) else None


def runs_behind(row: Row, column: str) -> Runs | None:
    """Returns the runs that the statistic in `column` is made of, if it leaves any out."""
    metric, _, statistic = column.rpartition("_")
    total, kept, diverged = (_count(row, name) for name in ("seeds", f"{metric}_runs", "diverged"))
    if total is None or statistic not in (*_OF_FINITE_RUNS, *_QUARTILES):
        return None
    if kept is not None and statistic in _QUARTILES:
        kept += _count(row, f"{metric}_infinite") or 0
    elif kept is None and diverged is not None and f"{metric}_std" in row:  # one count serves all metrics
        kept = total - diverged
    return Runs(kept, total) if kept is not None and kept < total else None


def instead_of(row: Row, column: str) -> str:
    """Returns the words that stand for a cell that is empty or infinite, or "" if the row gives no reason."""
    cell, (metric, _, statistic) = row[column], column.rpartition("_")
    if cell == math.inf:
        missed = row.get("reached") is False or "not_reached" in row
        return "not reached" if missed else ""
    if not (cell is None or (isinstance(cell, float) and math.isnan(cell))):
        return ""
    if statistic in STATISTICS and _count(row, f"{metric}_runs"):  # one run has no deviation
        return ""
    if row.get("status") in ("diverged", "budget spent"):
        return str(row["status"])
    if _count(row, "not_reached"):
        return "not reached"
    if row.get("outcome") in ("error", "timeout"):
        return "failed" if row["outcome"] == "error" else "timed out"
    if any(_count(row, name) for name in row if name.endswith("_runs")):  # only this metric is lacking
        return ""
    return "failed" if _count(row, "failed") else "diverged" if row.get("diverged") else ""
