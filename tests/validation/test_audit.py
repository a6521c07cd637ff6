"""The audit of validation sets, and the recipe of the kernel SVM's data."""

from decimal import Decimal

import numpy as np
import pytest
from scipy import stats

from optreport.course.part_two.recipes import Blobs
from optreport.validation.audit import (
    balance_p_value,
    chance_of_equal_rows,
    distribution_p_value,
    is_leak,
    shared_rows,
)


def coarse(generator, rows, levels, features=4):
    values = generator.integers(levels, size=(rows, features))
    return np.column_stack([values, values.sum(axis=1) > features * (levels - 1) / 2]).astype(float)


@pytest.mark.parametrize("levels", [2, 5, 10, 20, 40])
def test_rows_that_repeat_by_chance_are_seldom_a_leak(levels):
    generator = np.random.default_rng(levels)
    samples = [(coarse(generator, 500, levels), coarse(generator, 100, levels)) for _ in range(150)]
    assert any(shared_rows(*pair) for pair in samples)
    assert sum(is_leak(*pair, 0.01) for pair in samples) <= 6  # 1% of 150, and its 99.9% quantile


@pytest.mark.parametrize("levels", [5, 10, 40])
def test_a_copy_of_coarse_rows_is_still_a_leak(levels):
    training = coarse(np.random.default_rng(0), 500, levels)
    assert is_leak(training, training[:100], 0.01)


@pytest.mark.parametrize("features", [1, 4])
def test_one_shared_row_of_measurements_is_a_leak(features):
    rows = Blobs(np.array([[-1.0] * features, [1.0] * features]), 1).draw(np.random.default_rng(0), 600)
    assert is_leak(rows[:500], rows[499:], 0.01) and not is_leak(rows[:500], rows[500:], 0.01)


def test_the_chance_of_equal_rows_counts_pairs():
    assert chance_of_equal_rows([np.array([1, 1, 2, 2]), np.array([5, 5, 5, 6])]) == pytest.approx(
        2 / 6 * 3 / 6
    )
    assert chance_of_equal_rows([np.array([1, 1, 1]), np.array([0.1, 0.2, 0.3])]) == 0


@pytest.mark.parametrize(("features", "width"), [(4, 0.3), (200, 0.3), (4, 0.02)])
def test_labels_are_the_exact_vote(features, width):
    generator = np.random.default_rng(1)
    centres = generator.uniform(-1, 1, (40, features))
    rows = Blobs(centres, width).draw(generator, 60)
    for *point, label in rows:
        votes = [Decimal(-np.sum((point - centre) ** 2) / (2 * width**2)).exp() for centre in centres]
        assert label == (1 if sum(votes[20:]) > sum(votes[:20]) else -1)
    assert 0.2 < np.mean(rows[:, -1] > 0) < 0.8


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.6, 0.3, 0.1)])
def test_the_audit_seldom_flags_a_fair_sample(shares):
    generator = np.random.default_rng(0)
    p_values = [
        balance_p_value(*(generator.choice(len(shares), n, p=shares) for n in (500, 100)))
        for _ in range(1000)
    ]
    assert np.sum(np.array(p_values) < 0.01) <= stats.binom.ppf(0.999, 1000, 0.01)
    assert np.mean(np.array(p_values) < 0.2) > 0.08  # and is not merely timid


def test_shared_rows_survive_a_spreadsheet():
    rows = np.random.default_rng(0).normal(size=(50, 3))
    saved = np.array([[float(f"{value:.15g}") for value in row] for row in rows[:10]])
    assert shared_rows(rows, np.vstack([saved, rows[10:20] + 1e-6])) == 10


def test_one_row_cannot_show_another_distribution():
    assert distribution_p_value(np.arange(10.0), np.array([99.0])) == pytest.approx(2 / 11)
