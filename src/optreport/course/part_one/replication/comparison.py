"""Our number beside each of those in Lee's report.

The published values are only ever compared with: none of them enters a computed one.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pandas import DataFrame

from optreport import Evidence, compare, finding, options, table
from optreport.course.part_one.boundaries import line
from optreport.paths import CONFIG

COLUMNS = ["table", "row", "column", "statistic", "published", "computed"]
TOLERANCE = 5.1e-5  # half a unit of the fourth decimal, and a little for figures made from rounded ones


@table
@options(outputs=("replication.csv",))
def replication(
    regression_tables: Mapping[int, Any],
    classification_tables: Mapping[int, Any],
    published: Path = CONFIG / "published.csv",
) -> DataFrame:
    """Each published number and ours. There are no rows unless the settings are the published ones."""
    tables = {**regression_tables, **classification_tables}
    if not tables:
        return DataFrame(columns=COLUMNS)

    def computed(number: int, row: str, column: str, statistic: str) -> float:
        cells = tables[number][float(row) if row[0].isdigit() else row]
        return cells[column if statistic == "value" else f"{column}_{statistic}"]

    cells = pd.read_csv(published)
    return cells.assign(computed=[computed(*place) for place in cells[COLUMNS[:4]].to_numpy()])


@table
def replication_summary(replication: DataFrame) -> DataFrame:
    """The match, table by table. A published NaN is matched by a run that diverged, and by nothing else."""
    if replication.empty:
        return DataFrame()
    both_missing = replication.published.isna() & replication.computed.isna()
    misses = (replication.published - replication.computed).abs().fillna(math.inf).mask(both_missing, 0)
    summary = misses.groupby(replication.table).agg(
        numbers="size", matched=lambda miss: int((miss <= TOLERANCE).sum()), largest_difference="max"
    )
    return summary.assign(tolerance=TOLERANCE).reset_index()


@finding
def published_numbers_reproduced(replication_summary: DataFrame, sgd_work: DataFrame) -> Evidence:
    """Every number in Lee's tables is reproduced."""
    if replication_summary.empty:
        return Evidence(False)
    matched, numbers = replication_summary[["matched", "numbers"]].sum().tolist()
    boundary = line(sgd_work.set_index("method").loc["SGD"])
    return compare(matched, "=", numbers, tolerance=TOLERANCE, sgd_intercept=boundary["intercept"])
