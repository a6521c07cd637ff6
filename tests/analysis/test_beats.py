"""beats, against SciPy and in simulations of equal methods."""

import math
from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from analysis_support import by_seed, losses, runs, with_failure
from scipy import stats

from optreport import beats
from optreport.errors import InputError
from optreport.validation.significance import corrected_t_test

pytestmark = pytest.mark.filterwarnings("error", "ignore:neither a nor b varies")


@pytest.mark.parametrize("seed", range(8))
def test_beats_is_scipys_paired_test_on_the_seeds_that_both_have(seed):
    rows = runs(seed).query("rate == 2 and not (seed == 0 and method == 'a')")
    truth = stats.ttest_rel(losses(rows, "b")[1:], losses(rows, "a"))
    with pytest.warns(UserWarning, match="leaves out 1 of 8 seeds, which a lacks; the first is seed=0"):
        found = beats(rows, "loss", "method", "b", "a")
        mirrored = beats(rows, "loss", "method", "a", "b", higher_is_better=True)
    assert (found.p, found.low, found.high) == pytest.approx((truth.pvalue, *truth.confidence_interval()))
    assert (bool(found), found.pairs) == (truth.pvalue < 0.05 and truth.statistic < 0, 7)
    assert found.ahead == ("b" if truth.statistic < 0 else "a")
    assert bool(mirrored) == bool(found) and found.test == "paired t-test"


def test_beats_is_false_for_a_significant_loss():
    found = beats(runs().query("rate == 2"), "loss", "method", "c", "b")
    assert found.p < 0.001 and not found


@pytest.mark.parametrize("seed", range(8))
def test_beats_all_others_with_holms_correction(seed):
    rows = runs(seed, shifts=(0, 0.5, 0.55)).query("rate == 2")
    smaller, larger = sorted(stats.ttest_rel(losses(rows, "b"), losses(rows, other)).pvalue for other in "ac")
    found = beats(rows, "loss", "method", "b")
    assert found.p == pytest.approx(min(1, max(2 * smaller, larger)))
    assert bool(found) == (2 * smaller < 0.05 and larger < 0.05)


def a_beats_b(a, b, **options):
    return beats(by_seed(a=a, b=b), "loss", "method", "a", "b", **options)


def test_the_interval_is_widened_for_several_losers():
    rows = runs().query("rate == 2")
    found = beats(rows, "loss", "method", "b")
    truth = stats.ttest_rel(losses(rows, "b"), losses(rows, found.loser)).confidence_interval(0.975)
    assert (found.loser, found.low, found.high) == ("a", *map(pytest.approx, truth))


@pytest.mark.parametrize("failure", [inf, -inf, nan, None])
@pytest.mark.parametrize("higher", [False, True])
def test_a_failed_run_loses_its_pair_in_a_sign_test(failure, higher):
    fast = np.linspace(1, 2, 20) * (-1 if higher else 1)
    slow = [failure, fast[1], fast[2] / 2, *100 * fast[3:]]
    found = a_beats_b(fast, slow, higher_is_better=higher)
    assert found and (found.test, found.wins, found.losses, found.loser_failures) == ("sign test", 18, 1, 1)
    assert found.p == pytest.approx(stats.binomtest(18, 19).pvalue)


def test_a_failure_of_the_winner_makes_it_false():
    rows = with_failure(by_seed(a=range(19), b=range(100, 120)), method="a", seed=19)
    found = beats(rows, "loss", "method", "a", "b")
    assert not found and (found.test, found.winner_failures) == (None, 1) and math.isnan(found.p)


def test_a_run_that_misses_its_target_is_not_called_diverged():
    rows = by_seed(a=range(1, 9), b=[inf] * 8).eval("reached = loss < 99")
    found = beats(rows, "loss", "method", "a", "b")
    assert found and "diverged" not in repr(found)


@pytest.mark.parametrize(("a", "b", "ahead"), [(1, 2, "a"), (0.3, 0.1 + 0.2, None), (1, inf, "a")])
def test_runs_that_do_not_vary_give_no_test(a, b, ahead):
    with pytest.warns(UserWarning, match="compare"):
        found = a_beats_b([a] * 10, [b] * 10)
    assert not found and math.isnan(found.p) and (found.test, found.ahead) == (None, ahead)


def test_runs_that_ignore_their_seed_count_once_for_each_family():
    rows = by_seed(a=[1, 2, 3], b=[2, 2.5, 6]).rename(columns={"seed": "family"})
    copies = pd.concat(rows.assign(seed=seed) for seed in range(10))
    with pytest.warns(UserWarning, match="the same for every seed, so 30 pairs count as 3"):
        found = beats(copies, "loss", "method", "a", "b", seed=["family", "seed"])
    assert found.p == pytest.approx(stats.ttest_rel([1, 2, 3], [2, 2.5, 6]).pvalue)


@pytest.mark.parametrize(
    ("a", "b", "p"),
    [
        ([1], [2], nan),
        ([1, 2, 3], [1, 2, 3], 1),
        ([0.3, 0.6, 1.2] * 5, [0.1 + 0.2, 0.2 + 0.4, 0.4 + 0.8] * 5, 1),
        ([1, 2], [2, 3], 0.5),
        ([0.1, 0.7], [0.2, 0.8], 0.5),
        (range(6), range(1, 7), 2 / 2**6),
    ],
)
def test_one_seed_ties_and_equal_differences(a, b, p):
    found = a_beats_b(a, b)
    assert found.p == pytest.approx(p, nan_ok=True) and bool(found) == (p < 0.05)


def test_none_and_functions_are_labels():
    rows = by_seed(sum=[1, 2, 3.1], b=[5, 6, 7]).replace({"b": None})
    assert beats(rows, "loss", "method", sum) and beats(rows, "loss", "method", None, higher_is_better=True)


def test_test_fraction_is_the_correction_that_studies_use():
    a, b = np.random.default_rng(0).normal(size=(2, 10))
    found = a_beats_b(a, b + 1, test_fraction=0.2)
    error = np.std(a - b, ddof=1) * math.sqrt(1 / 10 + 20 / 80)
    assert found.p == pytest.approx(corrected_t_test(a - b - 1, 20 / 80, resolution=0))
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 9, np.mean(a - b - 1), error))
    with pytest.raises(InputError, match="test_fraction must be a number between 0 and 1, not 20"):
        a_beats_b(a, b, test_fraction=20)


TRIALS = 200


def share_of_findings(draw, **options):
    """How often either method beats the other. One call tells: the second would have the same p."""
    random, findings = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        a, b = draw(random)
        findings += a_beats_b(*((a, b) if np.isfinite(a).all() else (b, a)), **options).p < 0.05
    return findings / TRIALS


AT_MOST_THE_LEVEL = 0.05 + 2 * math.sqrt(0.05 * 0.95 / TRIALS)
EQUAL_METHODS = {
    "few seeds": lambda random: random.normal(size=(2, 2)),
    "ties": lambda random: random.binomial(3, 0.5, size=(2, 3)) / 10,
    "failures": lambda random: np.where(random.random((2, 15)) < 0.1, inf, random.lognormal(size=(2, 15))),
}


@pytest.mark.parametrize("case", EQUAL_METHODS)
def test_equal_methods_seldom_beat_each_other(case):
    assert share_of_findings(EQUAL_METHODS[case]) <= AT_MOST_THE_LEVEL


def resplit_errors(random, rows=100, tested=20, splits=30):
    """Two lines, each fitted to one of two equally useful features, on new splits of one table."""
    x = random.normal(size=(2, rows))
    y = x.sum(axis=0) + random.normal(size=rows)
    order = random.permuted(np.tile(np.arange(rows), (splits, 1)), axis=1)
    test, training = order[:, :tested], order[:, tested:]
    slopes = (x[:, training] * y[training]).sum(axis=2) / (x[:, training] ** 2).sum(axis=2)
    return ((slopes[..., None] * x[:, test] - y[test]) ** 2).mean(axis=2)


def test_resplits_of_one_table_need_test_fraction():
    assert share_of_findings(resplit_errors) > 0.3
    assert share_of_findings(resplit_errors, test_fraction=0.2) <= AT_MOST_THE_LEVEL


def test_the_sign_test_allows_for_resplits_too():
    def with_a_failure(random):
        errors = resplit_errors(random)
        errors[random.integers(2), 0] = inf
        return errors

    assert share_of_findings(with_a_failure, test_fraction=0.2) <= AT_MOST_THE_LEVEL
