"""Whether one method is really better than another."""

import math
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from optreport.analysis import columns, paired_tests
from optreport.analysis.columns import Names
from optreport.analysis.paired_tests import Test
from optreport.arrays import Array
from optreport.engine.evidence import Evidence
from optreport.errors import InputError, suggestion

if TYPE_CHECKING:
    from pandas import DataFrame


def beats(
    rows: "DataFrame",
    metric: str,
    by: str,
    winner: Any,
    loser: Any = None,
    *,
    higher_is_better: bool = False,
    level: float = 0.05,
    seed: Names = "seed",
    test_fraction: float | None = None,
) -> Evidence:
    """Tests whether `winner` is better than `loser`, pairing their runs by seed.

        beats(final, "test_loss", by="method", winner="adam", loser="sgd")

    The test is a two-sided paired t-test. A run whose metric is not finite has failed. If the loser fails, it
    loses that pair, and a sign test is used; so it is where all differences are equal. If the winner fails,
    or if neither side varies between seeds, there is no test and the result is false. A seed that one side
    lacks is left out, with a warning.

    The evidence has the `test` and its `p`; the mean `difference` (winner − loser) over the pairs in which
    both finished, with the t-test's interval from `low` to `high`; the numbers of `pairs`, `wins` and
    `losses`; the `loser`; and which of the two is `ahead`.

    Args:
        rows: One row for each run.
        metric: The column to compare.
        by: The column that names the methods.
        winner: The method that is claimed to be better.
        loser: A method, a list of them, or None for all the others. Each must be beaten after Holm's
            correction. The evidence is that of the closest, with Bonferroni's wider interval.
        higher_is_better: Whether a higher metric wins, in place of a lower one.
        level: The significance level.
        seed: The column or columns that pair the runs.
        test_fraction: The share of the rows that each split tests on, such as 0.2 for five folds. Give it
            whenever seeds only split one table anew. Such splits overlap, and the plain test then often
            finds a difference between equal methods. It applies Nadeau and Bengio's correction.
    """
    columns.existing(rows, by)
    seeds = [name for name in columns.existing(rows, seed) if name != by]
    columns.refuse_outside_0_and_1("level", level)
    if test_fraction is not None:
        columns.refuse_outside_0_and_1("test_fraction", test_fraction)
    winner = columns.label_of(winner)
    losers = _losers(rows, by, winner, loser)
    rows = rows[np.any([_labelled(rows, by, label) for label in (winner, *losers)], axis=0)]
    columns.refuse_repeats(rows, [by, *seeds], [metric])

    sign = -1 if higher_is_better else 1
    scores = sign * columns.finite(rows, metric)
    paired = [_pair(rows, scores, by, seeds, winner, one) for one in losers]
    tests = [_test(pairs, level / len(losers), test_fraction) for pairs in paired]
    adjusted = paired_tests.holm([test.p for test in tests])
    won = [p < level and test.lead > 0 for p, test in zip(adjusted, tests, strict=True)]
    # Holm's correction can give several the same p, and then the smallest lead is the closest.
    doubts = [
        (not test.lead > 0, math.isnan(p), p, -test.lead) for p, test in zip(adjusted, tests, strict=True)
    ]
    closest = doubts.index(max(doubts))

    pairs, test = paired[closest], tests[closest]
    difference = sign * pairs.mean_difference
    failures = {"winner_failures": pairs.winner_failures, "loser_failures": pairs.loser_failures}
    if pairs.failures and columns.REACHED not in rows.columns:
        failures["diverged"] = pairs.failures
    return Evidence(
        all(won),
        ahead=winner if test.lead > 0 else pairs.loser if test.lead < 0 else None,
        test=test.name,
        p=adjusted[closest],
        difference=difference,
        low=difference - test.margin,
        high=difference + test.margin,
        pairs=len(pairs.winners),
        wins=pairs.wins,
        losses=pairs.losses,
        loser=pairs.loser,
        **failures,
    )


@dataclass(frozen=True)
class _Pairs:
    """Two methods' scores on the seeds that both have. Lower is better, and NaN is a failed run."""

    winner: Any
    loser: Any
    winners: Array
    losers: Array

    @property
    def gaps(self) -> Array:
        """The differences in the pairs where both finished."""
        gaps = paired_tests.differences(self.winners, self.losers)
        return gaps[~np.isnan(gaps)]

    @property
    def mean_difference(self) -> float:
        return float(self.gaps.mean()) if len(self.gaps) else math.nan

    @property
    def winner_failures(self) -> int:
        return int(np.isnan(self.winners).sum())

    @property
    def loser_failures(self) -> int:
        return int(np.isnan(self.losers).sum())

    @property
    def failures(self) -> int:
        """The number of pairs in which either failed."""
        return len(self.winners) - len(self.gaps)

    @property
    def wins(self) -> int:
        return int((self.gaps < 0).sum()) + self.failures - self.winner_failures

    @property
    def losses(self) -> int:
        return int((self.gaps > 0).sum()) + self.failures - self.loser_failures


def _labelled(rows: "DataFrame", by: str, label: Any) -> Array:
    import pandas as pd

    return (rows[by].isna() if pd.isna(label) else rows[by].isin([label])).to_numpy()


def _losers(rows: "DataFrame", by: str, winner: Any, loser: Any) -> list[Any]:
    labels = rows[by].drop_duplicates().tolist()
    named = labels if loser is None else loser if isinstance(loser, list | tuple) else [loser]
    losers = list(dict.fromkeys(map(columns.label_of, named)))
    for label in (winner, *losers):
        if not _labelled(rows, by, label).any():
            raise InputError(f"no row has {by}={label}{suggestion(label, labels)}")
    winning = _labelled(rows, by, winner)
    losers = [label for label in losers if not winning[_labelled(rows, by, label)].any()]
    if not losers:
        raise InputError(f"there is no other {by} to compare {winner} with")
    return losers


def _pair(rows: "DataFrame", scores: Array, by: str, seeds: list[str], winner: Any, loser: Any) -> _Pairs:
    seed = columns.group_numbers(rows, seeds)
    first, second = (np.flatnonzero(_labelled(rows, by, label)) for label in (winner, loser))
    for label, own, other in ((winner, first, second), (loser, second, first)):
        if len(lacking := other[~np.isin(seed[other], seed[own])]):
            warnings.warn(
                f"comparing {winner} with {loser} leaves out {len(lacking)} of {len(other)} seeds, which "
                f"{label} lacks; the first is {columns.described(rows, seeds, lacking[0])}",
                stacklevel=3,
            )
    _, in_first, in_second = np.intersect1d(seed[first], seed[second], return_indices=True)
    both = np.column_stack([scores[first[in_first]], scores[second[in_second]]])
    winners, losers = both[_without_copies(rows[seeds].iloc[first[in_first]], both)].T
    return _Pairs(winner, loser, winners, losers)


def _without_copies(seeds: "DataFrame", scores: Array) -> Array:
    """Returns the pairs that count. Where runs vary by family but ignore their seed, a family counts once."""
    kept = np.arange(len(seeds))
    for name in seeds.columns:
        groups = columns.group_numbers(seeds.iloc[kept], list(seeds.columns.drop(name)))
        firsts = kept[columns.first_rows(groups)]
        same = np.allclose(scores[kept], scores[firsts[groups]], paired_tests.ROUNDING, 0, equal_nan=True)
        if same and 1 < len(firsts) < len(kept):
            warnings.warn(
                f"the runs are the same for every {name}, so {len(kept)} pairs count as {len(firsts)}",
                stacklevel=4,
            )
            kept = firsts
    return kept


def _test(pairs: _Pairs, level: float, test_fraction: float | None) -> Test:
    if pairs.winner_failures:
        return Test(None)
    if len(pairs.winners) < 2:
        return Test(None, lead=pairs.wins - pairs.losses)
    size = np.nanmax(np.abs([pairs.winners, pairs.losers]))
    sides = [side for side in (pairs.winners, pairs.losers) if not np.isnan(side).all()]
    if not any(np.isnan(side).any() or paired_tests.varies(side, np.abs(side).max()) for side in sides):
        warnings.warn(
            f"neither {pairs.winner} nor {pairs.loser} varies between seeds, so there is nothing to test. "
            'Does the experiment use its seed? If nothing in it is random, use compare(a, "<", b)',
            stacklevel=3,
        )
        return Test(None, lead=pairs.wins - pairs.losses)
    if pairs.failures or not paired_tests.varies(pairs.gaps, size):
        return paired_tests.sign_test(pairs.wins, pairs.losses, test_fraction)
    return paired_tests.t_test(pairs.gaps, level, test_fraction)
