"""The values behind a mean, found in the tables that its step read, and shown only if they give that mean."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from statistics import fmean, median
from typing import Any

from optreport.typeset.lost_runs import STATISTICS
from optreport.typeset.results import Results
from optreport.typeset.values import Table

_DEEPEST = 3


def inputs_of(results: Results, name: str) -> Iterator[str]:
    """The tables that a result was made from, the nearest first."""
    level, seen = [name], {name}
    for _ in range(_DEEPEST):
        read = (other for one in level for other in results.sources[one].inputs if other in results.sources)
        level = [other for other in dict.fromkeys(read) if other not in seen]
        seen.update(level)
        yield from (other for other in level if results.kind(other) == "table")


def metric_of(key: str) -> str:
    stem, _, statistic = key.rpartition("_")
    return stem if statistic in STATISTICS and stem else key


@lru_cache(maxsize=256)
def _index(runs: Table, key: str) -> dict[Any, set[int]]:
    rows = defaultdict(set)
    for number, cell in enumerate(runs.columns[key]):
        rows[cell].add(number)
    return dict(rows)


@lru_cache(maxsize=8192)
def behind(table: Table, row: int, metric: str, runs: Table) -> tuple[str, list[Any], list[Any]] | None:
    """The column that tells the runs apart, its values, and the metric's."""
    centres = {f"{metric}_mean": fmean, f"{metric}_median": median, metric: fmean}
    centre = next((name for name in centres if name in table.columns), None)
    if centre is None or metric not in runs.columns or not isinstance(table.columns[centre][row], float):
        return None
    chosen = None
    for key in table.columns:
        if key != metric and key in runs.columns:  # one that matches no run is a statistic, not a key
            matching = _index(runs, key).get(table.columns[key][row], set())
            chosen = (matching if chosen is None else chosen & matching) or chosen
    numbers = sorted(chosen or runs.numbers)
    cells = [runs.columns[metric][number] for number in numbers]
    known = [cell for cell in cells if isinstance(cell, int | float) and not math.isnan(cell)]
    counted = known if centres[centre] is median else list(filter(math.isfinite, known))
    expected = table.columns[centre][row]
    if counted:
        varied = centre != metric or len(set(counted)) > 1
        matches = varied and math.isclose(centres[centre](counted), expected, rel_tol=1e-9)  # type: ignore[operator]
    else:  # no run gave a number, and the runs show why
        matches = table.runs(centre, row) == (0, len(cells))
    if not matches:
        return None
    for key in sorted(runs.columns, key=lambda key: key != "seed"):
        labels = [runs.columns[key][number] for number in numbers]
        if key != metric and len(set(labels)) == len(labels) and not isinstance(labels[0], float):
            return key, labels, cells
    return "row", [number + 1 for number in numbers], cells
