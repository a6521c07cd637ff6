"""to_target against a loop, and a performance profile that is worked out by hand."""

from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from analysis_support import by_seed, traces, with_failure

from optreport import bands, performance_profile, to_target
from optreport.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def test_to_target_takes_the_first_point_that_is_there():
    rows = traces([1, 0.1, 0.5, 0.01], [1, 0.5, nan], [0.2], [1, -inf]).eval("seconds = step / 10")
    rows = with_failure(rows, "timeout", method="a", seed=4)
    assert to_target(rows, "method", ["step", "seconds"], "loss", 0.2).to_dict("list") == {
        "method": ["a"] * 5,
        "seed": [0, 1, 2, 3, 4],
        "outcome": ["ok"] * 4 + ["timeout"],
        "step": [2, inf, 1, inf, inf],
        "seconds": [0.2, inf, 0.1, inf, inf],
        "reached": [True, False, True, False, False],
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("higher", [False, True])
def test_to_target_matches_a_loop_in_any_order_of_rows(seed, higher):
    random = np.random.default_rng(seed)
    values = [random.normal(size=random.integers(1, 12)) for _ in range(20)]
    rows = traces(*values).sample(frac=1, random_state=seed)
    found = to_target(rows, [], "step", "loss", 1 if higher else -1, higher_is_better=higher)
    sign = 1 if higher else -1
    expected = [next((step for step, y in enumerate(run, 1) if sign * y >= 1), inf) for run in values]
    assert found.sort_values("seed").step.tolist() == expected


@pytest.mark.parametrize("x", ["step", "seconds"])
@pytest.mark.parametrize(
    "call",
    [
        lambda rows, x: to_target(rows, "method", x, "loss", 0),
        lambda rows, x: bands(rows, x, "loss", "method"),
    ],
)
def test_a_setting_that_is_left_out_of_the_groups_is_named(call, x):
    rows = pd.concat(
        traces([4, 3, 2, 1]).assign(rate=rate).eval("seconds = step + rate") for rate in (0.1, 0.2)
    )
    with pytest.raises(InputError, match="their rate varies"):
        call(rows[["method", "seed", "rate", x, "loss"]], x)


# The best costs are 1, 2, 3 and none, so the ratios are a: 1, 4, 1, ∞; b: 2, 1, 1, ∞; c: ∞, 1.5, 8, ∞.
COSTS = by_seed(a=[1, 8, 3, inf], b=[2, 2, 3, inf], c=[inf, 3, 24, nan])
PROFILES = {
    "a": {1: 0.5, 3.9: 0.5, 4: 0.75, 9: 0.75},
    "b": {1: 0.5, 1.9: 0.5, 2: 0.75, 9: 0.75},
    "c": {1: 0, 1.4: 0, 1.5: 0.25, 7.9: 0.25, 8: 0.5, 9: 0.5},
}


def test_a_profile_worked_out_by_hand():
    rows = COSTS.eval("family = seed // 2").eval("seed = seed % 2").sample(frac=1, random_state=0)
    figure = performance_profile(rows, "method", "loss", ["family", "seed"], figsize=(4, 3))
    (axes,) = figure.axes
    assert (axes.get_xscale(), axes.get_xlim()[0], *figure.get_size_inches()) == ("log", 1, 4, 3)
    assert len(axes.lines) == 3
    for line in axes.lines:
        steps, shares = line.get_data()
        assert line.get_drawstyle() == "steps-post" and steps[-1] == axes.get_xlim()[1] > 9
        expected = PROFILES[line.get_label()]
        assert {ratio: shares[steps <= ratio][-1] for ratio in expected} == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (COSTS.replace({"loss": {8: 0}}), "costs must be positive; one row has method=a, seed=1, loss=0"),
        (COSTS.replace({"loss": {24: -inf}}), "costs must be positive; one row has method=c, seed=2"),
        (COSTS.drop(6), "method=b has no row for seed=2"),
        (pd.concat([COSTS.assign(rate=1), COSTS.assign(rate=2)]), "their rate varies"),
        (COSTS[:0], "needs some rows"),
    ],
)
def test_a_profile_refuses_costs_that_cannot_be_compared(rows, message):
    with pytest.raises(InputError, match=message):
        performance_profile(rows, "method", "loss", "seed")
