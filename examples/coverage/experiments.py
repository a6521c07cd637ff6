"""How often 95% confidence intervals for a mean cover it: a simulation, and three real samples."""

from pathlib import Path

import numpy as np
import pandas as pd
from intervals import bootstrap_t, percentile, resample_counts, student, z
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

from optreport import Evidence, bands, beats, dataset, experiment, figure, finding, summarise, table

NOMINAL = 0.95
METHODS = {"z": z, "Student": student, "percentile": percentile, "bootstrap-t": bootstrap_t}
POPULATIONS = {"normal": stats.norm(), "exponential": stats.expon(), "lognormal": stats.lognorm(1)}


@dataset(seed=range(10), population=POPULATIONS, n=[10, 20, 40, 80])
def batch(seed, population, n, samples=400, resamples=999):
    random = np.random.default_rng([seed, n])
    return {
        "x": population.rvs((samples, n), random_state=random),
        "counts": resample_counts(random, n, resamples),
        "mean": population.mean(),
        "deviation": population.std(),
    }


@experiment(method=METHODS)
def trials(batch, method):
    low, high = method(batch["x"], batch["counts"])
    too_low, too_high = high < batch["mean"], low > batch["mean"]
    return {
        "coverage": np.mean(~too_low & ~too_high),
        "too_low": too_low.mean(),
        "too_high": too_high.mean(),
        "width": np.median(high - low) / batch["deviation"],
    }


# No dataset here: the Path declares the file, so an edit to it reruns these cells alone.
@experiment(method=METHODS)
def penguins(method, file=Path("masses.csv"), resamples=999):
    for species, masses in pd.read_csv(file).groupby("species").body_mass_g:
        counts = resample_counts(np.random.default_rng(0), len(masses), resamples)
        [low], [high] = method(np.array([masses], dtype=float), counts)
        yield {"species": species, "birds": len(masses), "mean": masses.mean(), "low": low, "high": high}


@table
def summary(trials):
    return summarise(
        trials, by=["population", "n", "method"], metrics=["coverage", "too_low", "too_high", "width"]
    )


@table
def coverage(trials):
    return trials.pivot_table("coverage", index=["population", "n"], columns="method", sort=False)


@table
def penguin_intervals(penguins):
    return penguins.sort_values("species", kind="stable")


@figure
def convergence(trials):
    drawing = Figure(figsize=(6.4, 2.6))
    panels = drawing.subplots(1, trials.population.nunique(), sharey=True)
    for axes, (population, rows) in zip(panels, trials.groupby("population", sort=False), strict=True):
        bands(rows, x="n", y="coverage", by="method", log="x", xlabel="$n$", higher_is_better=True, axes=axes)
        axes.axhline(NOMINAL, color="black", linewidth=0.6, linestyle=":")
        axes.set_title(population)
        axes.set_xticks(rows.n.unique(), labels=rows.n.unique())
        axes.minorticks_off()
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.label_outer()
    return drawing


def hardest(rows):
    """The smallest samples of the most skewed population."""
    return rows[(rows.population == "lognormal") & (rows.n == rows.n.min())]


@figure
def misses(summary):
    rows = hardest(summary)
    drawing = Figure(figsize=(6.4, 1.9))
    axes = drawing.subplots()
    axes.barh(rows.method, -rows.too_low_mean, height=0.6)
    axes.barh(rows.method, rows.too_high_mean, height=0.6)
    for side in (-1, 1):
        axes.axvline(side * (1 - NOMINAL) / 2, color="black", linewidth=0.6, linestyle=":")
    axes.xaxis.set_major_formatter(lambda share, _: f"{abs(share):.0%}")
    axes.set_xlabel("share of intervals below the mean (left) and above it (right)")
    axes.invert_yaxis()
    return drawing


@finding
def student_is_exact(trials):
    """On normal data, the 99% margin of error of Student's coverage includes the nominal level."""
    shares = trials.query("population == 'normal' and method == 'Student'").coverage
    margin = stats.t.ppf(0.995, len(shares) - 1) * shares.sem()
    return Evidence(abs(shares.mean() - NOMINAL) < margin, coverage=shares.mean(), margin=margin)


@finding
def bootstrap_t_covers_most(trials):
    """In the hardest case, the bootstrap-t covers more often than each other interval."""
    return beats(hardest(trials), "coverage", by="method", winner="bootstrap-t", higher_is_better=True)


@finding
def student_beats_percentile(trials):
    """In the hardest case, Student's interval covers more often than the percentile interval."""
    return beats(hardest(trials), "coverage", "method", "Student", "percentile", higher_is_better=True)


@finding
def student_is_narrower(trials):
    """In the hardest case, Student's interval is narrower than the bootstrap-t."""
    return beats(hardest(trials), "width", by="method", winner="Student", loser="bootstrap-t")


@finding
def all_fall_short(summary):
    """In the hardest case, every interval covers less often than it should, and is mostly too low."""
    rows = hardest(summary)
    short = (rows.coverage_mean < NOMINAL) & (rows.too_low_mean > rows.too_high_mean)
    return Evidence(short.all(), best=rows.coverage_mean.max(), worst=rows.coverage_mean.min())


@finding
def methods_agree(penguins):
    """For each species, the methods' ends differ by less than a quarter of the narrowest interval."""
    species = penguins.assign(width=penguins.high - penguins.low).groupby("species")
    gaps = species[["low", "high"]].agg(np.ptp).max(axis=1)
    return Evidence((gaps < species.width.min() / 4).all(), gap=gaps.max())
