"""Cells that are not one product: `grid`, `draws` and `match`."""

import pytest
from paper_support import compute, tables, write
from scipy import stats
from support import edit

from optreport import load
from optreport.errors import InputError

TUNING = """
from optreport import grid

def sgd(rate, beta): return abs(rate - 1)
def adam(rate, beta): return abs(rate - 0.01) + beta
def lion(rate, beta): return rate

@dataset(seed=range(2))
def data(seed):
    return {"x": seed}

@experiment(grid(method=[sgd], rate=[0.1, 1]) + grid(method=[adam], rate=[0.01, 1], beta=[0.9, 0.99]))
def tuning(data, method, rate, beta=None):
    return {"loss": method(rate, beta) + data["x"]}

@table
def best(tuning):
    return tuning[tuning.seed == 0].sort_values("loss").groupby("method").head(1)

@options(match={"best": ["method"]})
@experiment(method=[sgd, adam], fresh=range(3))
def final(method, fresh, best):
    return {"rows": len(best), "rate": best.rate[0]}
"""


def test_grids_join_and_one_more_baseline_runs_only_its_own_cells(tmp_path):
    assert compute(write(tmp_path, experiments=TUNING)).computed == {"data": 2, "tuning": 12, "final": 6}
    assert [line.rpartition(",")[0] for line in tables(tmp_path)["tuning.csv"].decode().split()[:5]] == [
        "seed,method,rate,beta",
        '0,"sgd",0.1,',
        '0,"sgd",1,',
        '0,"adam",0.01,0.9',
        '0,"adam",0.01,0.99',
    ]
    assert load("final", tmp_path, fresh=0).values.tolist() == [["sgd", 0, 1, 1], ["adam", 0, 1, 0.01]]
    edit(
        tmp_path / "experiments.py",
        "@experiment(grid(",
        "@experiment(grid(method=[lion], rate=[1, 2]) + grid(",
    )
    edit(tmp_path / "experiments.py", "[sgd, adam]", "[lion, sgd, adam]")
    assert compute(tmp_path).computed == {"tuning": 4, "final": 3}

    only_adam = {"method": ["adam"]}
    assert compute(tmp_path, {"tuning": only_adam, "final": only_adam}).computed == {}
    assert set(load("tuning", tmp_path).method) == {"adam"}
    with pytest.raises(InputError, match=r"experiments\.py:20: .* best has no row with method=lion"):
        compute(tmp_path, {"tuning": only_adam})
    with pytest.raises(InputError, match="can only be narrowed; it has no value 5"):
        compute(tmp_path, {"tuning": {"rate": [5]}})


def test_an_experiment_follows_a_dataset_that_is_no_product(tmp_path):
    code = """
        from optreport import grid

        @dataset(grid(family=["a"], n=[1, 2]) + grid(family=["b", "c"], n=[5]))
        def data(family, n):
            return {"n": n}

        @experiment(family=["b", "a"])
        def run(data):
            return {"x": data["n"]}
    """
    compute(write(tmp_path, experiments=code))
    assert tables(tmp_path)["run.csv"] == b'family,n,x\n"b",5,5\n"a",1,1\n"a",2,2\n'


def test_draws_follow_their_distributions_and_more_run_only_the_new_ones(tmp_path):
    code = """
        from scipy import stats
        from optreport import draws

        SMALL = stats.loguniform(1e-4, 1)

        @experiment(draws(300, rate=SMALL, decay=SMALL, width=[32, 64]), k=[1])
        def search(rate, decay, width, k):
            return {"x": rate * width}
    """
    compute(write(tmp_path, experiments=code))
    before = load("search", tmp_path)
    assert list(before) == ["draw", "rate", "decay", "width", "k", "x"] and list(before.draw) == list(
        range(300)
    )
    assert stats.kstest(before.rate, stats.loguniform(1e-4, 1).cdf).pvalue > 0.01
    assert stats.spearmanr(before.rate, before.decay).pvalue > 0.01
    assert stats.binomtest((before.width == 32).sum(), 300).pvalue > 0.01
    edit(tmp_path / "experiments.py", "300", "320")
    assert compute(tmp_path).computed == {"search": 20} and load("search", tmp_path)[:300].equals(before)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("grid(a=[1, 2]) + grid(a=[2], b=[0])", "the grids of run name the cell (a=2, b=0) twice"),
        ("grid(a=[1]) + grid(b=[1])", "a grid of run lacks a; give that parameter a default"),
        ("grid(a=[1], c=[1])", "run has the axis c, but no parameter of that name"),
        ("grid(a=[1]), a=[2]", "run has the axis a both by name and in a grid"),
        (
            "grid(a={'x': 1}) + grid(a={'x': 2}, b=[1])",
            "the axis a has two different values that are labelled 'x'",
        ),
        ("sum(grid(a=range(n, n + 900), b=range(900)) for n in (0, 900))", "run has 1,620,000 cells"),
        ("draws(10**9, a=[1, 2])", "run has 1,000,000,000 cells"),
        ("draws(0, a=[1])", "draws needs a whole number"),
    ],
)
def test_a_faulty_set_of_cells_gets_its_file_and_line(tmp_path, cells, cause):
    code = f"from optreport import draws, grid\n@experiment({cells})\ndef run(a, b=0): pass"
    assert compute(write(tmp_path, experiments=code), check=False).error.startswith(
        f"experiments.py:3: {cause}"
    )


@pytest.mark.parametrize(
    ("match", "cause"),
    [
        ({"sizes": ["n"]}, "run matches sizes on n, and sizes has no such column; the choices are m"),
        ({"sizes": ["m"]}, "run has no axis m"),
        ({"size": ["n"]}, "run receives no table size to match; did you mean sizes?"),
    ],
)
def test_a_faulty_match_gets_its_file_and_line(tmp_path, match, cause):
    code = f"""
        @options(match={match})
        @experiment(n=[1])
        def run(n, sizes): pass

        @experiment
        def sizes(): return {{"m": 1}}
    """
    assert compute(write(tmp_path, experiments=code), check=False).error.startswith(
        f"experiments.py:2: {cause}"
    )
