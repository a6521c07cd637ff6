"""Internal: reads the columns of a table of runs, and refuses tables that would give a wrong answer."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from optreport.arrays import Array
from optreport.errors import InputError, suggestion

if TYPE_CHECKING:
    from pandas import DataFrame

Names = str | Sequence[str]

OUTCOME = "outcome"  # the engine adds this column to an experiment that allows failures
REACHED = "reached"  # and `to_target` adds this one


def existing(rows: "DataFrame", names: Names) -> list[str]:
    listed = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    for name in listed:
        if name not in rows.columns:
            raise InputError(f"there is no column {name}{suggestion(name, rows.columns)}")
    return listed


def seed_columns(rows: "DataFrame", seed: Names, by: Sequence[str] = ()) -> list[str]:
    """The columns that tell a group's runs apart. A table need not have the default one."""
    if seed == "seed" and seed not in rows.columns:
        return []
    return [name for name in existing(rows, seed) if name not in by]


def numbers(rows: "DataFrame", name: str) -> Array:
    """A column as floats, with NaN where a cell is empty."""
    existing(rows, name)
    try:
        return rows[name].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(f"the column {name} must hold numbers") from None


def finite(rows: "DataFrame", name: str) -> Array:
    """A column as floats, with NaN for all that are not finite."""
    values = numbers(rows, name)
    return np.where(np.isfinite(values), values, np.nan)


def failed(rows: "DataFrame") -> Array:
    """Marks the rows of cells that raised an error or ran out of time."""
    if OUTCOME not in rows.columns:
        return np.zeros(len(rows), bool)
    return rows[OUTCOME].isin(["error", "timeout"]).to_numpy()


def not_reached(rows: "DataFrame") -> Array:
    """Marks the rows of `to_target` whose runs never got there."""
    if REACHED not in rows.columns:
        return np.zeros(len(rows), bool)
    return rows[REACHED].isin([False]).to_numpy()


def group_numbers(rows: "DataFrame", by: Sequence[str]) -> Array:
    """Numbers the rows' groups from 0, in order of appearance. A missing label is a label too."""
    if not by:
        return np.zeros(len(rows), int)
    return rows.groupby(list(by), sort=False, dropna=False, observed=True).ngroup().to_numpy()


def members(groups: Array) -> list[Array]:
    """The positions of each group's rows."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups)))[:-1]


def first_rows(groups: Array) -> Array:
    return np.unique(groups, return_index=True)[1]


def described(rows: "DataFrame", names: Iterable[str], row: int = 0) -> str:
    """Names a row by some of its cells, as in "method=adam, seed=3"."""
    return ", ".join(f"{name}={rows[name].iloc[row]}" for name in names)


def label_of(value: Any) -> Any:
    """A function stands in a table under its name."""
    return value.__name__ if callable(value) else value


def refuse_repeated_seeds(
    rows: "DataFrame", by: Sequence[str], seeds: Sequence[str], metrics: Sequence[str]
) -> None:
    """Rows of one seed are not independent, and pooling them would mix unlike settings."""
    if seeds:
        refuse_repeats(rows, [*by, *seeds], metrics)


def refuse_repeats(rows: "DataFrame", keys: Sequence[str], metrics: Sequence[str]) -> None:
    keys = list(dict.fromkeys(keys))
    repeated = rows[rows.duplicated(keys, keep=False)]
    if repeated.empty:
        return
    group = repeated[group_numbers(repeated, keys) == 0]
    varying = [name for name in rows.columns if name not in metrics and group[name].nunique(dropna=False) > 1]
    advice = advice_on(varying[0]) if varying else "keep one of them"
    raise InputError(f"{len(group)} rows have {described(group, keys)}; {advice}")


def advice_on(varying: str) -> str:
    return f"their {varying} varies, so group by it too, or keep one value"


def refuse_outside_0_and_1(name: str, share: Any) -> None:
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 < share < 1:
        raise InputError(f"{name} must be a number between 0 and 1, not {share!r}")
