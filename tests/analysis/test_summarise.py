"""summarise and tuned, against pandas, NumPy and SciPy."""

import math
from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from analysis_support import by_seed, losses, runs, traces, with_failure
from scipy import stats

from optreport import bands, beats, summarise, to_target, tuned
from optreport.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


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
        assert (row.loss_mean, row.loss_std) == pytest.approx((good.mean(), good.std(ddof=ddof)))
        assert (row.loss_runs, row.loss_infinite) == (len(good), np.isinf(values).sum())
        assert np.clip([row.loss_q1, row.loss_median, row.loss_q3], -1e9, 1e9) == pytest.approx(
            np.nanpercentile(values.clip(-1e99, 1e99), [25, 50, 75]).clip(-1e9, 1e9)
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
    with pytest.raises(InputError, match="every rate has a run that diverged, failed"):
        tuned(rows[:4], [], "rate", "loss")


def test_an_empty_cell_in_one_metric_leaves_the_others_alone():
    rows = by_seed(a=[0.1, 0.2, 0.9, 1.0]).assign(steps=pd.array([10, 20, None, None]))
    (row,) = summarise(rows, "method", ["loss", "steps"]).itertuples()
    assert (row.loss_mean, row.loss_runs, row.steps_mean, row.steps_runs) == (pytest.approx(0.55), 4, 15, 2)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, inf, inf, inf, inf], [inf, inf, inf]),
        ([1, 2, 3, 4, inf], [2, 3, 4]),
        ([1, 2, 3, inf, nan], [1.75, 2.5, inf]),
        ([-inf, 1, 2], [-inf, 1, 1.5]),
        ([nan, nan], [nan, nan, nan]),
    ],
)
def test_an_infinite_value_counts_in_the_quartiles(values, expected):
    summary = summarise(by_seed(a=values), "method", "loss")
    assert summary[["loss_q1", "loss_median", "loss_q3"]].iloc[0].tolist() == pytest.approx(
        expected, nan_ok=True
    )


def test_the_quartiles_of_finite_values_are_those_of_pandas_to_the_last_bit():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"group": np.sort(random.integers(200, size=1000)), "x": random.normal(size=1000)})
    summary, groups = summarise(rows, "group", "x"), rows.groupby("group").x
    expected = np.column_stack([groups.quantile(0.25), groups.median(), groups.quantile(0.75)])
    assert np.array_equal(summary[["x_q1", "x_median", "x_q3"]], expected)


def test_failed_and_unreached_runs_have_not_diverged():
    rows = with_failure(traces([1, 0.1], [1, 0.5], [1, nan]), method="a", seed=3)
    last = summarise(rows.groupby("seed").tail(1), "method", "loss")
    assert last[["seeds", "diverged", "failed", "loss_runs"]].values.tolist() == [[4, 1, 1, 2]]
    costs = summarise(to_target(rows, "method", "step", "loss", 0.2), "method", "step")
    assert costs[["diverged", "failed", "not_reached", "step_runs"]].values.tolist() == [[0, 1, 2, 1]]


def test_a_filter_that_drops_failed_runs_is_noticed():
    rows = with_failure(pd.concat([traces([1], [2]), traces([0], method="b")]), method="b", seed=1)
    with pytest.warns(UserWarning, match="method=b has 1 runs, and another group has 2"):
        summarise(rows[rows.step == 1], "method", "loss")


@pytest.mark.parametrize("ddof", [0, 1])
def test_the_interval_is_scipys(ddof):
    values = [1.0, 2.5, 2.0, 4.0]
    summary = summarise(by_seed(a=[*values, inf], b=[1]), "method", "loss", interval=0.9, ddof=ddof)
    truth = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    assert summary[["loss_low", "loss_high"]].values.ravel() == pytest.approx([*truth, nan, nan], nan_ok=True)
    with pytest.raises(InputError, match="interval must be a number between 0 and 1, not 95"):
        summarise(by_seed(a=values), "method", "loss", interval=95)


@pytest.mark.parametrize(("seeds", "level"), [(2, 0.95), (5, 0.95), (20, 0.8)])
def test_intervals_cover_as_they_say(seeds, level):
    trials, random = 4000, np.random.default_rng(seeds)
    rows = pd.DataFrame({"trial": np.arange(trials).repeat(seeds), "x": random.normal(3, 2, trials * seeds)})
    summary = summarise(rows, "trial", "x", interval=level)
    covered = ((summary.x_low < 3) & (summary.x_high > 3)).mean()
    assert covered == pytest.approx(level, abs=3 * math.sqrt(level * (1 - level) / trials))


def test_several_columns_may_name_a_run():
    rows = pd.concat([runs(0).assign(family="x"), runs(1).assign(family="y")])
    both, seed = rows.query("rate == 2"), ["family", "seed"]
    means = rows.pivot_table("loss", "rate", "method")
    assert dict(
        summarise(both, "method", "loss", seed=seed)[["method", "loss_mean"]].values
    ) == pytest.approx(dict(means.loc[2]))
    assert dict(tuned(rows, "method", "rate", "loss", seed=seed)[["method", "rate"]].values) == dict(
        means.idxmin()
    )
    assert beats(both, "loss", "method", "b", "c", seed=seed).pairs == 16
    (line,) = bands(rows.query("method == 'a'"), "rate", "loss", seed=seed).axes[0].lines
    assert line.get_ydata() == pytest.approx(rows.query("method == 'a'").groupby("rate").loss.median())
    with pytest.raises(InputError, match="there is no column famly; did you mean family"):
        summarise(both, "method", "loss", seed=["famly", "seed"])


def test_tuned_never_takes_a_setting_with_a_failed_cell():
    rows = with_failure(by_seed(a=[0.1], b=[2, 3]), "timeout", method="a", seed=1)
    assert tuned(rows, [], "method", "loss").method.tolist() == ["b", "b"]


def test_tuned_prefers_reaching_the_target_often_to_reaching_it_soon():
    rows = by_seed(lucky=[1, inf, inf], slow=[8, 9, inf], steady=[5, 6, inf], never=[inf] * 3, no=[inf] * 3)
    rows["reached"] = rows.loss < inf
    assert set(tuned(rows, [], "method", "loss").method) == {"steady"}
    with pytest.warns(UserWarning, match="no method ever reaches the target"):
        assert set(tuned(rows[9:], [], "method", "loss").method) == {"never"}
