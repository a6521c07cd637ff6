"""The curves of bands, and the colours, legends, ticks and style of figures."""

import io
import math
import subprocess
import sys
from math import nan

import numpy as np
import pandas as pd
import pytest
from analysis_support import by_seed, losses, runs, traces, with_failure
from matplotlib.figure import Figure

from optreport import bands, colour, performance_profile
from optreport.plotting import PALETTE, house_style

pytestmark = pytest.mark.filterwarnings("error")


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


def median_of(rows, x="step", **options):
    (line,) = bands(rows, x, "loss", **options).axes[0].lines
    return line.get_xydata()


def test_a_run_that_has_ended_keeps_its_last_value():
    assert median_of(traces([1, 1e-7], [1, 1e-7], [1, 0.5, 0.4])).tolist() == [[1, 1], [2, 1e-7], [3, 1e-7]]


def test_a_run_that_diverged_or_failed_stays_the_worst():
    rows = with_failure(traces([1, 2, 3], [2, 3, 4], [3, 4, 5], [0, nan]), method="a", seed=4)
    assert median_of(rows)[:, 1].tolist() == [2, 4, 5]
    assert median_of(rows, higher_is_better=True)[:, 1].tolist() == [1, 2, 3]


@pytest.mark.parametrize("seed", range(4))
def test_runs_over_seconds_are_step_functions_on_one_grid(seed):
    random = np.random.default_rng(seed)
    rows = traces(*(np.sort(random.random(random.integers(5, 300)))[::-1] for _ in range(5)))
    rows["seconds"] = pd.Series(random.random(len(rows))).groupby(rows.seed).cumsum()
    grid, medians = median_of(rows, "seconds").T
    stepped = rows.pivot(index="seconds", columns="seed", values="loss").ffill().fillna(9).median(axis=1)
    assert medians == pytest.approx(stepped.replace(9, nan)[grid].to_numpy(), nan_ok=True)
    assert (np.diff(medians[~np.isnan(medians)]) <= 0).all()
    assert (grid[0], grid[-1]) == (rows.seconds.min(), rows.seconds.max())


def test_runs_of_one_point_and_categories_are_not_carried_on():
    rows = pd.DataFrame({"seed": range(4), "step": [1, 1, 2, 2], "loss": [1, 3, 5, 7]})
    assert median_of(rows).tolist() == median_of(rows.drop(columns="seed")).tolist() == [[1, 2], [2, 6]]
    assert median_of(by_seed(b=[1, 2, 9], a=[4]), "method")[:, 1].tolist() == [2, 4]


def test_a_million_rows_give_a_small_figure():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"run": np.arange(20).repeat(50_000), "seconds": random.random(10**6).cumsum()})
    rows = rows.assign(seed=rows.run % 10, method=rows.run // 10, loss=random.random(10**6))
    bands(rows, "seconds", "loss", "method").savefig(svg := io.StringIO(), format="svg")
    assert len(svg.getvalue()) < 150_000


def styles(figure):
    return {line.get_label(): (line.get_color(), line.get_linestyle()) for line in figure.axes[0].lines}


def figure_of(*methods, **options):
    rows = pd.concat(traces([n + 2, n + 1], method=method) for n, method in enumerate(methods))
    return bands(rows, "step", "loss", "method", **options)


@pytest.mark.parametrize(
    "axes", [None, {}, {"method": ["gd", "adam"], "family": ["x"], "baseline": ["lbfgs", "gd"]}]
)
def test_a_label_has_one_colour_in_every_figure(axes):
    with house_style(axes):
        first = styles(figure_of("lbfgs", "renamed", "adam"))
        own = colour("adam")
    with house_style(axes):
        second = styles(performance_profile(by_seed(gd=[1], adam=[2], renamed=[3]), "method", "loss", "seed"))
    assert first["adam"][0] == second["adam"][0] == own and first["renamed"][0] == second["renamed"][0]
    assert len({shade for shade, _ in (first | second).values()}) == 4


def test_the_labels_of_axes_take_the_palette_in_order():
    with house_style(
        {"instance": list(map(str, range(99))), "method": ["sum", "b"], "n": [1, 2], "k": [3, 2, None]}
    ):
        assert [colour(label) for label in (sum, "b", np.float64(2))] == [*PALETTE[:2], PALETTE[1]]
        assert len({colour(3), colour(2), colour(nan)}) == 3 and colour(nan) == colour(None)


def test_many_labels_and_one_labels_settings_all_look_different():
    methods = [f"method {n}" for n in range(30)]
    with house_style({"method": methods[:15]}):
        with pytest.warns(UserWarning, match="have nearly the same colour.* colours="):
            assert len({shade for shade, _ in styles(figure_of(*methods)).values()}) == 30
        rows = pd.concat(traces([1, 2], method=m).assign(rate=r) for m in methods[:2] for r in range(4))
        drawn = styles(bands(rows, "step", "loss", ["rate", "method"]))
    assert len(set(drawn.values())) == 8 and drawn["rate = 3, method 1"][0] == PALETTE[1]


def test_outside_a_paper_labels_take_the_palette_as_they_come():
    code = "from optreport import colour; print(*map(colour, ['b', 'a', 'b']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.split() == [PALETTE[0], PALETTE[1], PALETTE[0]]


def test_colours_and_size_can_be_chosen():
    figure = figure_of("a", "b", colours={"b": "black"}, figsize=(3, 2))
    assert styles(figure)["b"][0] == "black" and tuple(figure.get_size_inches()) == (3, 2)


@pytest.mark.parametrize("panels", [1, 2])
@pytest.mark.parametrize("methods", [2, 14])
def test_a_legend_covers_no_curve(panels, methods):
    noise = np.random.default_rng(0).random((methods, 1, 200))
    rows = pd.concat(traces(*values, method=f"method {n}") for n, values in enumerate(noise))
    with house_style():
        figure = Figure()
        for axes in figure.subplots(1, panels, squeeze=False).flat:
            bands(rows, "step", "loss", "method", axes=axes)
        figure.draw_without_rendering()
        (legend,) = filter(None, [*figure.legends, *(axes.get_legend() for axes in figure.axes)])
        box = legend.get_window_extent()
    assert len(legend.get_texts()) == methods and not any(box.overlaps(axes.bbox) for axes in figure.axes)
    assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)


def test_a_legend_stays_inside_where_there_is_room():
    figure = figure_of("a", "b")
    figure.axes[0].set_ylim(0, 10)
    figure.draw_without_rendering()
    assert figure.axes[0].bbox.contains(*figure.axes[0].get_legend().get_window_extent().max)


@pytest.mark.parametrize("log", ["", "xy"])
@pytest.mark.parametrize("steps", [2, 3, 9, 21])
def test_a_whole_number_axis_has_whole_number_ticks(steps, log):
    (axes,) = bands(traces(range(1, steps + 1)), "step", "loss", log=log).axes
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        ticks = [tick for tick in axis.get_ticklocs() if low <= tick <= high]
        assert len(ticks) >= 2 and all(tick % 1 == 0 for tick in ticks)


def run_in(folder, experiments, then):
    """A new process, since the order of imports matters."""
    (folder / "experiments.py").write_text(experiments)
    start = "from optreport import style\nwith style.recorded(Path.cwd()):\n    import experiments\n"
    code = f"import sys\nfrom pathlib import Path\n{start}{then}"
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("experiments", "expected"),
    [
        ("", "False 7.0 False 0.6 optreport #0072b2"),
        (
            "from optreport.plotting import mpl\n"
            "mpl.rcParams.update({'axes.spines.top': True, 'svg.hashsalt': None})",
            "True 7.0 True 0.6 optreport #0072b2",
        ),
        ("import matplotlib.pyplot as plt\nplt.style.use('ggplot')", "True 10.0 False 1.0 optreport #e24a33"),
    ],
)
def test_a_papers_own_style_holds_over_the_house_style(tmp_path, experiments, expected):
    (tmp_path / "matplotlibrc").write_text("font.size: 7\n")
    then = """loaded = "matplotlib" in sys.modules
from optreport import colour, plotting
with plotting.house_style({"method": ["gd"]}):
    keys = "font.size", "axes.spines.top", "axes.linewidth", "svg.hashsalt"
    print(loaded, *(plotting.mpl.rcParams[key] for key in keys), colour("gd"))
"""
    done = run_in(tmp_path, experiments, then)
    assert (done.stdout.strip(), done.stderr) == (expected, "")


def test_a_colour_taken_at_the_top_level_is_refused(tmp_path):
    then = "from optreport import plotting\nwith plotting.house_style({'method': ['gd']}): pass"
    done = run_in(tmp_path, "from optreport import colour\nGD = colour('gd')", then)
    assert "experiments.py:2 calls colour before the paper's labels are known" in done.stderr
