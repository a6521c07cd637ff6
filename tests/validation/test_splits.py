"""Splits, samples, the choice of a setting, and tests of a lead."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from optreport.validation.selection import first_best
from optreport.validation.significance import corrected_t_test, serial_t_test
from optreport.validation.splits import forward_blocks, grouped_split, k_fold, stratified_sample


@pytest.mark.parametrize(("rows", "folds"), [(10, 10), (103, 10), (7, 2)])
def test_folds_partition_the_rows_evenly(rows, folds):
    parts = k_fold(np.random.default_rng(0).permutation(rows), folds)
    assert sorted(np.concatenate(parts)) == list(range(rows))
    assert len(parts) == folds and np.ptp([len(part) for part in parts]) <= 1


@pytest.mark.parametrize("seed", range(10))
def test_grouped_splits_keep_units_whole_and_strata_even(seed):
    generator = np.random.default_rng(seed)
    units, strata = (
        generator.permutation(np.r_[np.arange(100), generator.integers(100, size=80)]),
        np.repeat([0, 1], [80, 20]),
    )
    test, folds = grouped_split(units, strata, 0.2, 4, generator)
    assert sorted(np.concatenate([test, *folds])) == list(range(180))
    assert sum(len(set(units[part])) for part in (test, *folds)) == 100
    assert np.bincount(strata[units[test]]) == pytest.approx(0.2 * np.bincount(strata[units]), abs=3)
    assert np.ptp([np.bincount(strata[np.unique(units[fold])]) for fold in folds], axis=0).max() <= 1


def test_every_row_is_as_likely_to_be_tested():
    tests = [
        grouped_split(np.arange(50), np.zeros(50), 0.2, 2, np.random.default_rng(seed))[0]
        for seed in range(500)
    ]
    assert stats.chisquare(np.bincount(np.concatenate(tests))).pvalue > 0.001


def test_ties_are_relative_and_go_to_the_first():
    assert first_best([math.nan, 2e-9 * (1 + 1e-12), 2e-9, 3e-9]) == 1
    assert first_best([3e-9, 2e-9]) == 1
    assert first_best([math.nan]) is None


def test_the_corrected_t_test():
    differences = np.array([0.02, 0.05, -0.01, 0.04])
    assert corrected_t_test(differences, 0, 0.1) == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)
    t = stats.ttest_1samp(differences, 0).statistic / math.sqrt(2)  # 1/4 + 1/4 doubles the variance
    assert corrected_t_test(differences, 0.25, 0.1) == pytest.approx(2 * stats.t.sf(t, 3))
    assert math.isnan(corrected_t_test(differences[:1], 0.25, 0.1))
    assert corrected_t_test(np.zeros(5), 0.25, 0.1) == 1
    assert corrected_t_test(np.full(2, 0.25), 0.25, 1 / 4) > 0.4  # one row in four, twice, proves nothing
    assert corrected_t_test(np.full(2, 0.5), 0.25, 1 / 200) < 0.01


def test_overlapping_splits_fool_the_plain_test_but_not_the_corrected_one():
    generator, alarms = np.random.default_rng(0), []
    for _ in range(400):
        by_row = generator.normal(size=100)  # two equally good models
        differences = np.array([by_row[generator.permutation(100)[:20]].mean() for _ in range(20)])
        alarms.append([corrected_t_test(differences, ratio, 0.1) < 0.05 for ratio in (0, 0.25)])
    plain, corrected = np.mean(alarms, axis=0)
    assert plain > 0.3 and corrected < 0.08


@pytest.mark.parametrize("seed", range(10))
def test_forward_blocks_follow_one_another_and_keep_equal_times_together(seed):
    generator = np.random.default_rng(seed)
    times = generator.integers(generator.integers(4, 300), size=400)
    blocks = forward_blocks(times, 5, 0.5, earlier_times=2)
    earlier = np.setdiff1d(np.arange(400), np.concatenate(blocks))
    parts = [times[rows] for rows in (earlier, *blocks)]
    assert 1 <= len(blocks) <= 5 and len(set(parts[0])) >= 2 and sum(map(len, parts)) == 400
    assert all(first.max() < second.min() for first, second in itertools.pairwise(parts))


def test_forward_blocks_of_distinct_times_are_even():
    assert [block.tolist() for block in forward_blocks(np.arange(10)[::-1], 2, 0.4)] == [[2, 3], [0, 1]]
    assert forward_blocks(np.array([1, 1, 2]), 3, 0.5, earlier_times=2) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_stratified_sample_keeps_proportions_and_the_rarest_class(seed):
    strata = np.repeat([0, 1, 2], [7000, 2997, 3])
    sample = stratified_sample(strata, 100, np.random.default_rng(seed))
    assert len(set(sample)) == 100 and np.abs(np.bincount(strata[sample]) - [70, 30, 1]).max() <= 1
    assert 2 in strata[sample]


def test_the_serial_test_is_the_plain_one_unless_neighbours_are_alike():
    zigzag = np.array([1.0, 3, 0.5, 2.5, 1, 2])
    assert serial_t_test(zigzag, 0.01) == pytest.approx(stats.ttest_1samp(zigzag, 0).pvalue)
    noise = np.random.default_rng(0).normal(size=(3000, 11))
    alike = noise[:, 1:] + noise[:, :-1]  # no lead at all
    assert np.mean(stats.ttest_1samp(alike, 0, axis=1).pvalue < 0.05) > 0.14
    assert np.mean([serial_t_test(row, 0.01) < 0.05 for row in alike]) < 0.1
