"""The coverage example, built once, against plain loops and normal theory."""

import math
import statistics
from itertools import product

import numpy as np
import pandas as pd
import pytest
from paper_support import copy_example, optreport
from scipy import stats

METHODS = ["z", "Student", "percentile", "bootstrap-t"]
SIZES = [10, 20, 40, 80]
SEEDS, SAMPLES, RESAMPLES = 10, 400, 999


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = copy_example("coverage", tmp_path_factory.mktemp("examples") / "coverage")
    optreport(folder, "paper", "--cores", 1)
    return folder


def read(paper, name, *index):
    return pd.read_csv(paper / "results" / "tables" / f"{name}.csv", index_col=index)


def draw_resamples(random, n):
    """The positions that each resample holds."""
    return np.array([np.repeat(range(n), random.multinomial(n, [1 / n] * n)) for _ in range(RESAMPLES)])


def intervals(x, positions):
    root_n, resamples = math.sqrt(len(x)), x[positions]
    mean, error = x.mean(), x.std(ddof=1) / root_n
    means = resamples.mean(axis=1)
    t = np.sort((means - mean) / (resamples.std(axis=1, ddof=1) / root_n))
    z, student = 1.959963984540054, stats.t.isf(0.025, len(x) - 1)
    # The 25th from each end of 999 leaves 2.5% outside.
    return {
        "z": (mean - z * error, mean + z * error),
        "Student": (mean - student * error, mean + student * error),
        "percentile": tuple(np.sort(means)[[24, -25]]),
        "bootstrap-t": (mean - t[-25] * error, mean - t[24] * error),
    }


@pytest.mark.parametrize(
    ("seed", "name", "n", "population", "mean", "deviation"),
    [
        (0, "normal", 40, stats.norm(), 0, 1),
        (4, "exponential", 20, stats.expon(), 1, 1),
        (9, "lognormal", 10, stats.lognorm(1), math.exp(0.5), math.sqrt(math.e**2 - math.e)),
    ],
)
def test_a_batch_matches_a_loop_over_its_samples(paper, seed, name, n, population, mean, deviation):
    random = np.random.default_rng([seed, n])
    samples = population.rvs((SAMPLES, n), random_state=random)
    positions = draw_resamples(random, n)
    found = [intervals(x, positions) for x in samples]
    trials = read(paper, "trials", "seed", "population", "n", "method")
    for method in METHODS:
        ends = [each[method] for each in found]
        assert trials.loc[seed, name, n, method].to_dict() == pytest.approx(
            {
                "coverage": sum(low <= mean <= high for low, high in ends) / SAMPLES,
                "too_low": sum(high < mean for _, high in ends) / SAMPLES,
                "too_high": sum(low > mean for low, _ in ends) / SAMPLES,
                "width": statistics.median(high - low for low, high in ends) / deviation,
            }
        )


def test_the_summary_and_the_pivot_are_means_over_seeds(paper):
    trials = read(paper, "trials", "population", "n", "method", "seed").coverage.to_dict()
    summary = read(paper, "summary", "population", "n", "method")
    pivot = read(paper, "coverage", "population", "n")
    cases = list(product(["normal", "exponential", "lognormal"], SIZES))
    assert (list(pivot.index), list(pivot.columns)) == (cases, METHODS)
    for case, method in product(cases, METHODS):
        shares = [trials[*case, method, seed] for seed in range(SEEDS)]
        row = summary.loc[*case, method]
        assert pivot.loc[case, method] == pytest.approx(statistics.mean(shares))
        assert row.coverage_mean == pytest.approx(statistics.mean(shares))
        assert row.coverage_std == pytest.approx(statistics.stdev(shares))


def test_normal_data_are_covered_as_theory_says(paper):
    pivot = read(paper, "coverage", "population", "n")
    for n in SIZES:
        for method, exact in {"Student": 0.95, "z": 1 - 2 * stats.t.sf(stats.norm.isf(0.025), n - 1)}.items():
            error = math.sqrt(exact * (1 - exact) / (SEEDS * SAMPLES))
            assert pivot.loc[("normal", n), method] == pytest.approx(exact, abs=3 * error)


def test_the_penguins_intervals_match_a_loop(paper):
    birds = pd.read_csv(paper / "masses.csv")
    built = read(paper, "penguin_intervals", "species", "method")
    assert len(built) == 3 * len(METHODS)
    for species in ["Adelie", "Chinstrap", "Gentoo"]:
        x = birds.body_mass_g[birds.species == species].to_numpy()
        for method, ends in intervals(x, draw_resamples(np.random.default_rng(0), len(x))).items():
            assert tuple(built.loc[(species, method), ["low", "high"]]) == pytest.approx(ends)
