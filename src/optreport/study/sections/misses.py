"""For numbers: how large the misses are, and whether the intervals hold them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import bdtr

from optreport import Evidence, compare, figure, finding, table
from optreport.plotting import BLUE, panels
from optreport.study.disclosure import quantile
from optreport.study.fit.selection import LEVELS
from optreport.study.metrics import r2
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import SIGNIFICANCE, over_splits, pooled, tested_once, unpacked

MOST_BANDS = 10
ROWS_FOR_QUARTILES, ROWS_FOR_DECILES = 30, 65  # in a band, for those to be far enough from its extremes
BAND_QUANTILES = {"p10": 0.1, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p90": 0.9}
SHORTFALL = 0.03  # of coverage, below which an interval is as good as its word
LOPSIDED = 3  # times as many rows fall out on one side as on the other


@table
def split_intervals(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """Each split's shares of test rows inside, above and below their intervals, and the mean width."""
    outcomes, rows = unpacked(study_choice), []
    for level in (one for one in LEVELS if all(one in outcome.bounds for outcome in outcomes.values())):
        for seed, outcome in outcomes.items():
            (lower, upper), truth = outcome.bounds[level], study_data["table"].dataset.target[outcome.rows]
            above, below = truth > upper, truth < lower
            inside = ~(above | below)
            rows.append((level, seed, inside.mean(), above.mean(), below.mean(), np.mean(upper - lower)))
    return pd.DataFrame(rows, columns=["level", "seed", "coverage", "above", "below", "width"])


@table
def intervals(split_intervals: pd.DataFrame) -> pd.DataFrame:
    """The means of those over the splits."""
    return over_splits(split_intervals, "level")


def _usual_level(intervals: pd.DataFrame) -> pd.Series:
    """Returns the row for 90%, or for the highest level that so few rows allow."""
    return intervals[intervals["level"] <= 0.9].iloc[-1]


@finding
def intervals_cover(intervals: pd.DataFrame) -> Evidence:
    """The intervals hold about the share of the test rows that they promise."""
    row = _usual_level(intervals)
    return compare(
        row["coverage_mean"], "≥", row["level"] - SHORTFALL, level=row["level"], width=row["width_mean"]
    )


@finding
def intervals_are_lopsided(intervals: pd.DataFrame, all_misses: pd.DataFrame) -> Evidence:
    """Far more test rows fall out on one side of their intervals than on the other, and not by chance."""
    row, rows = _usual_level(intervals), all_misses["rows"].item()
    fewer, more = sorted([row["above_mean"], row["below_mean"]])
    p_value = min(1, 2 * bdtr(round(fewer * rows), max(1, round(fewer * rows) + round(more * rows)), 0.5))
    holds = more > LOPSIDED * fewer and p_value < SIGNIFICANCE
    return Evidence(holds, above=row["above_mean"], below=row["below_mean"], p=p_value)


@table
def all_misses(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """The sizes of the misses on the rows that some split tests."""
    dataset, outcomes = study_data["table"].dataset, unpacked(study_choice)
    truth, predicted = tested_once(dataset, outcomes)
    misses = np.abs(truth - predicted)
    sizes = {"rows": len(misses), "median": quantile(misses, 0.5), "p90": quantile(misses, 0.9)}
    return pd.DataFrame([sizes | {"r2": r2(*pooled(dataset, outcomes))}])


@table
def miss_bands(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """Quantiles of actual − predicted, in bands of rows with similar predictions."""
    truth, predicted = tested_once(study_data["table"].dataset, unpacked(study_choice))
    in_band = ROWS_FOR_DECILES if len(truth) >= 4 * ROWS_FOR_DECILES else ROWS_FOR_QUARTILES
    count, rows = min(MOST_BANDS, len(truth) // in_band), []
    shuffled = np.random.default_rng(0).permutation(len(truth))  # equal predictions must not keep file order
    for band in (
        np.array_split(shuffled[np.argsort(predicted[shuffled], kind="stable")], count) if count else ()
    ):
        misses = (quantile(truth[band] - predicted[band], share) for share in BAND_QUANTILES.values())
        rows.append((len(band), quantile(predicted[band], 0.5), *misses))
    return pd.DataFrame(rows, columns=["rows", "predicted", *BAND_QUANTILES])


@figure
def residual_plot(miss_bands: pd.DataFrame) -> Figure:
    """The misses against the predictions. It draws bands, since a dot would give a row's target away."""
    drawing, (axes,) = panels(height=2.2)
    axes.axhline(0, color="black", linewidth=0.7)
    for low, high, width in (("p10", "p90", 1), ("p25", "p75", 5)):
        axes.vlines(miss_bands["predicted"], miss_bands[low], miss_bands[high], color=BLUE, linewidth=width)
    axes.plot(miss_bands["predicted"], miss_bands["p50"], "o", color="black", markerfacecolor="white")
    axes.set(xlabel="predicted", ylabel="actual − predicted")
    return drawing
