"""summarise, tuned, beats and bands, against pandas, NumPy and SciPy."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from optreport import bands, beats, summarise, tuned
from optreport.errors import InputError


def runs(seed=0, seeds=8, shifts=(0, 0.5, 1.5)):
    random = np.random.default_rng(seed)
    rows = [
        {"seed": s, "method": method, "rate": rate, "loss": shift + s + abs(rate - 2) + random.normal(0, 0.4)}
        for s in range(seeds)
        for method, shift in zip("bac", shifts, strict=True)
        for rate in (1, 2, 3)
    ]
    return pd.DataFrame(rows).sample(frac=1, random_state=seed)


def losses(rows, method, rate=2):
    return rows[(rows.method == method) & (rows.rate == rate)].sort_values("seed").loss.to_numpy()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("ddof", [0, 1])
def test_summarise_groups_by_all_keys_and_leaves_out_diverged_runs(seed, ddof):
    rows = runs(seed)
    rows.iloc[:6, -1] = [math.nan, math.inf, -math.inf] * 2
    summary = summarise(rows, ["method", "rate"], "loss", ddof=ddof)
    assert (
        summary[["method", "rate"]].values.tolist()
        == rows[["method", "rate"]].drop_duplicates().values.tolist()
    )
    for row in summary.itertuples():
        values = losses(rows, row.method, row.rate)
        good = values[np.isfinite(values)]
        assert (row.seeds, row.diverged) == (8, 8 - len(good))
        assert row[5:] == pytest.approx(
            (good.mean(), good.std(ddof=ddof), *np.percentile(good, [50, 25, 75]))
        )


def test_summarise_with_one_seed_no_groups_no_rows_and_missing_labels():
    one = summarise(runs(seeds=1), ["method", "rate"], ["loss"])
    assert one.loss_std.isna().all() and (one.loss_mean == one.loss_median).all()
    rows = pd.DataFrame({"seed": [0, 1, 2], "kind": [None, "a", None], "loss": [1, math.inf, 3]})
    assert summarise(rows, [], "loss").loss_mean.tolist() == [2]
    assert summarise(rows, "kind", "loss")[["diverged", "loss_mean"]].fillna(-1).values.tolist() == [
        [0, 2],
        [1, -1],
    ]
    assert summarise(rows[:0], "kind", "loss").empty


@pytest.mark.parametrize(
    "call",
    [
        lambda rows: summarise(rows, "method", "loss"),
        lambda rows: tuned(rows, [], "method", "loss"),
        lambda rows: beats(rows, "loss", "method", "a", "b"),
        lambda rows: bands(rows, "method", "loss"),
    ],
)
def test_several_rows_of_one_seed_are_refused_with_the_column_that_varies(call):
    with pytest.raises(InputError, match="their rate varies"):
        call(runs())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("higher", [False, True])
def test_tuned_takes_each_groups_best_mean(seed, higher):
    rows = runs(seed)
    means = rows.pivot_table("loss", "rate", "method")
    chosen = tuned(rows, "method", "rate", "loss", higher_is_better=higher)
    assert len(chosen) == 24
    assert dict(chosen[["method", "rate"]].values) == dict(means.idxmax() if higher else means.idxmin())


def test_tuned_never_takes_a_diverged_or_incomplete_setting_and_a_tie_goes_to_the_first():
    rows = pd.DataFrame(
        {
            "seed": [0, 1] * 4 + [0],
            "rate": [1, 1, 2, 2, 4, 4, 3, 3, 5],
            "loss": [0, math.nan, 0, -math.inf, 1, 2, 2, 1, 0],
        }
    )
    assert tuned(rows, [], "rate", "loss").rate.tolist() == [4, 4]
    with pytest.raises(InputError, match="every rate has a run that diverged"):
        tuned(rows[:4], [], "rate", "loss")


@pytest.mark.parametrize("seed", range(8))
def test_beats_is_scipys_paired_test_on_the_seeds_that_both_have(seed):
    rows = runs(seed).query("rate == 2 and not (seed == 0 and method == 'a')")
    truth = stats.ttest_rel(losses(rows, "b")[1:], losses(rows, "a"))
    found = beats(rows, "loss", "method", "b", "a")
    assert (found.p, found.low, found.high) == pytest.approx((truth.pvalue, *truth.confidence_interval()))
    assert (bool(found), found.pairs) == (truth.pvalue < 0.05 and truth.statistic < 0, 7)
    assert found.ahead == ("b" if truth.statistic < 0 else "a")
    assert bool(beats(rows, "loss", "method", "a", "b", higher_is_better=True)) == bool(found)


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


@pytest.mark.parametrize(
    ("first", "second", "holds", "p"),
    [
        ([1], [2], False, math.nan),
        ([1, 2, 3], [1, 2, 3], False, 1),
        ([1, 2, 3], [2, 3, 4], True, 0),
        ([1, 2, 3, math.inf], [9, 9.9, 11, 12], False, math.nan),
    ],
)
def test_beats_with_one_seed_ties_and_a_diverged_run(first, second, holds, p):
    rows = pd.DataFrame({"a": first, "b": second}).rename_axis("seed").reset_index().melt("seed")
    found = beats(rows, "value", "variable", "a", "b")
    assert bool(found) == holds and found.p == pytest.approx(p, nan_ok=True)


def test_bands_plots_medians_and_quartiles_and_a_diverged_run_is_the_worst():
    rows = runs(seeds=5).replace({"method": {"a": "_$x$"}})
    rows.loc[(rows.seed == 0) & (rows.rate == 3), "loss"] = math.nan
    (axes,) = bands(rows, "rate", "loss", "method", log="x", ylabel="the loss").axes
    assert (axes.get_xscale(), axes.get_yscale(), axes.get_ylabel()) == ("log", "linear", "the loss")
    assert r" _\$x\$" in [text.get_text() for text in axes.get_legend().get_texts()]
    for method, line, band in zip(rows.method.unique(), axes.lines, axes.collections, strict=True):
        ranked = np.sort([losses(rows, method, rate) for rate in (1, 2, 3)])
        assert line.get_xydata() == pytest.approx(np.column_stack([[1, 2, 3], ranked[:, 2]]))
        assert np.unique(band.get_paths()[0].vertices[:, 1]) == pytest.approx(np.unique(ranked[:, [1, 3]]))
