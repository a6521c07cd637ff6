"""The analysis inside a paper: failed cells, warnings, faults, colours and the paper's own style."""

import pandas as pd
from paper_support import compute, write

from optreport.style import PALETTE

EXPERIMENTS = """
    from optreport import bands, beats, performance_profile, summarise, to_target

    @options(allow_failures=True)
    @experiment(method=["gd", "adam"], seed=range(8))
    def runs(method, seed):
        if (method, seed) == ("gd", 0):
            raise ValueError("overflow")
        return [{"step": k, "loss": (1 + seed) / k ** (2 if method == "gd" else 4)} for k in range(1, 20)]

    @table
    def costs(runs):
        return to_target(runs, "method", "step", "loss", 0.1)

    @table
    def scores(costs):
        return summarise(costs, "method", "step")

    @finding
    def adam_wins(costs):
        return beats(costs[(costs.method == "gd") | (costs.seed < 7)], "step", "method", "adam")

    @figure
    def curves(runs):
        return bands(runs[runs.method == "adam"], "step", "loss", "method")

    @figure
    def profile(costs):
        return performance_profile(costs, "method", "step", "seed")
"""


def test_a_paper_with_a_failed_cell_and_a_style_of_its_own(tmp_path):
    said = compute(write(tmp_path, experiments=EXPERIMENTS)).said
    assert "leaves out 1 of 8 seeds, which adam lacks" in " ".join(said.split())
    scores = pd.read_csv(tmp_path / "results/tables/scores.csv")
    assert scores[["seeds", "failed", "diverged", "step_runs"]].values.tolist() == [
        [8, 1, 0, 7],
        [8, 0, 0, 8],
    ]
    curves, profile = (tmp_path / f"results/figures/{name}.svg" for name in ("curves", "profile"))
    assert [colour in curves.read_text() for colour in PALETTE[:2]] == [False, True]

    (tmp_path / "matplotlibrc").write_text("axes.prop_cycle: cycler(color=['123456', 'abcdef'])\n")
    assert not compute(tmp_path).computed
    assert "#abcdef" in curves.read_text() and "#123456" in profile.read_text()

    styled = "    import matplotlib.pyplot as plt\n    plt.rcParams['axes.facecolor'] = '#fedcba'\n"
    broken = EXPERIMENTS.replace('profile(costs, "method"', 'profile(costs[1:], "method"')
    assert not compute(write(tmp_path, experiments=styled + EXPERIMENTS)).computed
    assert "#fedcba" in curves.read_text() and "#abcdef" in curves.read_text()

    error = compute(write(tmp_path, experiments=broken), check=False).error
    assert "experiments.py:29" in error and "method=gd has no row for seed=0" in error
