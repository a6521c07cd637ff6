"""Holdout, k-fold and forward splits, as arrays of row numbers."""

import numpy as np

from optreport.arrays import Array


def k_fold(order: Array, folds: int) -> list[Array]:
    """Deal the rows into `folds` validation sets whose sizes differ by at most one."""
    return [order[fold::folds] for fold in range(folds)]


def holdout_count(units: int, fraction: float) -> int:
    """How many of a stratum's units to hold out: at least one, but never so many that under two remain."""
    return max(0, min(max(1, round(fraction * units)), units - 2)) if fraction else 0


def _most_held_out(sizes: Array, fraction: float) -> float:
    """A test set may pass its share of a stratum's rows by a quarter, or by one unit of the usual size."""
    goal = holdout_count(int(sizes.sum()), fraction)
    return goal + max(goal / 4, float(np.median(sizes)))


def _held_out(sizes: Array, fraction: float) -> Array:
    """Marks the first units that make up `fraction` of the rows, passing over any that would overshoot."""
    goal, ceiling = holdout_count(int(sizes.sum()), fraction), _most_held_out(sizes, fraction)
    enough, most_units = max(1, goal - np.median(sizes) / 2), len(sizes) - 2 if goal else 0
    surely = max(0, min(most_units, int(np.searchsorted(np.cumsum(sizes), enough))))
    chosen, rows, units = np.arange(len(sizes)) < surely, sizes[:surely].sum(), surely
    for place in range(surely, len(sizes)):
        if rows >= enough or units >= most_units:
            break
        if rows + sizes[place] <= ceiling:
            chosen[place], rows, units = True, rows + sizes[place], units + 1
    return chosen


def too_large_to_test(units: Array, strata: Array, test_fraction: float) -> int:
    """Counts the rows of the units that `grouped_split` never holds out, because of their size."""
    sizes = np.bincount(units)
    by_stratum = (sizes[strata == stratum] for stratum in np.unique(strata))
    return sum(int(own[own > _most_held_out(own, test_fraction)].sum()) for own in by_stratum)


def grouped_split(
    units: Array, strata: Array, test_fraction: float, folds: int, generator: np.random.Generator
) -> tuple[Array, list[Array]]:
    """Test rows, and the other rows in folds.

    `units` gives each row's unit, whose rows stay together; `strata` gives each unit's stratum, which is
    spread evenly over the test set and the folds. The test set has about `test_fraction` of the rows, however
    uneven the units are.
    """
    shuffled, sizes = generator.permutation(len(strata)), np.bincount(units)
    training_units = []
    for stratum in np.unique(strata):
        members = shuffled[strata[shuffled] == stratum]
        training_units.append(members[~_held_out(sizes[members], test_fraction)])
    fold_of_unit = np.full(len(strata), -1)
    for fold, members in enumerate(k_fold(np.concatenate(training_units), folds)):
        fold_of_unit[members] = fold
    test, *validation = (np.flatnonzero(fold_of_unit[units] == fold) for fold in range(-1, folds))
    return test, validation


def forward_blocks(times: Array, blocks: int, share: float, earlier_times: int = 1) -> list[Array]:
    """The latest `share` of the rows in consecutive blocks of about equal size, earliest first.

    Equal times stay together, so there may be fewer blocks. At least `earlier_times` distinct times come
    before the first.
    """
    distinct, place, counts = np.unique(times, return_inverse=True, return_counts=True)
    if len(distinct) <= earlier_times:
        return []
    rows_before = (np.cumsum(counts) - counts)[earlier_times:]
    wanted = len(times) * (1 - share + share * np.arange(blocks) / blocks)
    starts = earlier_times + np.unique([np.abs(rows_before - rows).argmin() for rows in wanted])
    block_of_row = np.searchsorted(starts, place, side="right") - 1
    return [np.flatnonzero(block_of_row == block) for block in range(len(starts))]


def stratified_sample(strata: Array, size: int, generator: np.random.Generator) -> Array:
    """`size` of the rows, in order, with each stratum in proportion and none left out if there is room."""
    shuffled = generator.permutation(len(strata))
    turn = np.empty(len(strata))
    for stratum in np.unique(strata):
        members = shuffled[strata[shuffled] == stratum]
        turn[members] = np.arange(len(members)) / len(members)
    return np.sort(np.argsort(turn, kind="stable")[:size])
