"""The best value of a setting."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from optreport.analysis import columns
from optreport.analysis.columns import Names
from optreport.arrays import Array
from optreport.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


def tuned(
    rows: "DataFrame",
    by: Names,
    over: Names,
    on: str,
    *,
    higher_is_better: bool = False,
    seed: Names = "seed",
) -> "DataFrame":
    """Returns each group's rows at the setting with the best mean. A tie goes to the first.

        tuned(tuning, by="method", over=["rate", "beta"], on="validation_loss")

    A setting is never chosen if one of its runs diverged or failed, or if it lacks a seed that the group has:
    its mean would be over the easier runs only. Among rows from `to_target`, the settings that reach the
    target most often come first, and the mean of the runs that reach it decides between them.

    Args:
        rows: One row for each run.
        by: The columns that name a group, each of which gets its own setting.
        over: The columns that name a setting.
        on: The column whose mean decides.
        higher_is_better: Whether the highest mean wins, in place of the lowest.
        seed: The column or columns that tell a setting's runs apart.
    """
    keys, settings = columns.existing(rows, by), columns.existing(rows, over)
    seeds = columns.seed_columns(rows, seed, [*keys, *settings])
    columns.refuse_repeated_seeds(rows, [*keys, *settings], seeds, [on])
    scores = columns.finite(rows, on) * (-1 if higher_is_better else 1)
    chosen = np.zeros(len(rows), bool)
    for members in columns.members(columns.group_numbers(rows, keys)):
        group = rows.iloc[members]
        place = f" for {columns.described(group, keys)}" if keys else ""
        chosen[members] = _best(group, scores[members], settings, seeds, place)
    return rows[chosen].reset_index(drop=True)


def _best(group: "DataFrame", scores: Array, settings: list[str], seeds: list[str], place: str) -> Array:
    """Marks the rows of the group's best setting."""
    import pandas as pd

    setting = columns.group_numbers(group, settings)
    missed = columns.not_reached(group) & np.isnan(scores)
    runs = pd.DataFrame({"missed": missed, "score": scores, "counts": missed | ~np.isnan(scores)})
    found = runs.groupby(setting).agg({"missed": "sum", "score": "mean", "counts": "sum"})
    wanted = len(group[seeds].drop_duplicates()) if seeds else np.bincount(setting)
    complete = found[found.counts == wanted]
    named = " and ".join(settings)
    if complete.empty:
        raise InputError(f"every {named}{place} has a run that diverged, failed or is missing")
    if complete.score.isna().all() and len(complete) > 1:
        warnings.warn(f"no {named}{place} ever reaches the target, so the first is taken", stacklevel=3)
    return setting == complete.sort_values(["missed", "score"], kind="stable").index[0]
