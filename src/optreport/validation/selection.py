"""The rules by which a setting is chosen."""

import math
from collections.abc import Sequence

from optreport.rows import Row

PART_ONE_DECIMALS = 4
RELATIVE_TIE = 1e-9


def mark_chosen(rows: Sequence[Row], validation: str, training: str, setting: str) -> None:
    """Part I's rule: lowest validation score at four decimals, then training score, then smallest setting.

    A run that diverged has no scores, and so is never chosen.
    """

    def rank(row: Row) -> tuple[float, ...]:
        return (
            round(row[validation], PART_ONE_DECIMALS),
            round(row[training], PART_ONE_DECIMALS),
            row[setting],
        )

    usable = [row for row in rows if math.isfinite(row[validation]) and not row.get("diverged")]
    best = min(usable, key=rank, default=None)
    for row in rows:
        row["chosen"] = row is best


def first_best(scores: Sequence[float]) -> int | None:
    """The first score that is the lowest up to rounding; list the strongest regularisation first.

    Scores that are not finite are passed over.
    """
    lowest = min((score for score in scores if math.isfinite(score)), default=None)
    if lowest is None:
        return None
    return next(index for index, score in enumerate(scores) if score <= lowest + RELATIVE_TIE * abs(lowest))
