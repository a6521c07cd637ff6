"""For numbers: how large the misses are, and whether the intervals hold them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from optreport import Evidence, compare, figure, finding, table
from optreport.plotting import BLUE, dots, panels
from optreport.study.fit.selection import LEVELS
from optreport.study.metrics import r2
from optreport.study.steps import StudyChoices, StudyData
from optreport.study.summary import pooled, spread_columns, unpacked

MOST_DRAWN, WORST_DRAWN = 2000, 200
SHORTFALL = 0.03  # of coverage, below which an interval is as good as its word


@table
def intervals(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """The share of test rows inside their intervals, and the intervals' mean width."""
    outcomes, rows = unpacked(study_choice).values(), []
    for level in (one for one in LEVELS if all(one in outcome.bounds for outcome in outcomes)):
        covered, widths = [], []
        for outcome in outcomes:
            (lower, upper), truth = outcome.bounds[level], study_data["table"].dataset.target[outcome.rows]
            covered.append(np.mean((lower <= truth) & (truth <= upper)))
            widths.append(np.mean(upper - lower))
        rows.append({"level": level} | spread_columns("coverage", covered) | spread_columns("width", widths))
    return pd.DataFrame(rows)


@finding
def intervals_cover(intervals: pd.DataFrame) -> Evidence:
    """The 90% intervals, or the widest that so few rows allow, hold about that share of the test rows."""
    row = intervals[intervals["level"] <= 0.9].iloc[-1]
    return compare(
        row["coverage_mean"], "≥", row["level"] - SHORTFALL, level=row["level"], width=row["width_mean"]
    )


@table
def all_misses(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """The test predictions of all splits, taken together."""
    truth, predicted = pooled(study_data["table"].dataset, unpacked(study_choice))
    misses = np.abs(truth - predicted)
    sizes = {"predictions": len(misses), "median": np.median(misses), "largest": misses.max()}
    return pd.DataFrame([sizes | {"r2": r2(truth, predicted)}])


@finding
def misses_are_sampled(all_misses: pd.DataFrame) -> Evidence:
    """There are more test predictions than the figure draws."""
    return compare(all_misses["predictions"].item(), ">", MOST_DRAWN, worst=WORST_DRAWN)


@figure
def residual_plot(study_data: StudyData, study_choice: StudyChoices) -> Figure:
    """The misses on test rows against the predictions, and their histogram."""
    truth, predicted = pooled(study_data["table"].dataset, unpacked(study_choice))
    residuals = truth - predicted
    ranked = np.argsort(-np.abs(residuals), kind="stable")
    shuffle = np.random.default_rng(0).permutation
    drawn = shuffle(
        np.append(ranked[:WORST_DRAWN], shuffle(ranked[WORST_DRAWN:])[: MOST_DRAWN - WORST_DRAWN])
    )
    drawing, (scatter, histogram) = panels(2, height=2.3, sharey=True, width_ratios=(4, 1))
    dots(scatter, predicted[drawn], residuals[drawn], color=BLUE)
    scatter.axhline(0, color="black", linewidth=0.7)
    scatter.set(xlabel="predicted", ylabel="actual − predicted")
    counts, edges = np.histogram(residuals, bins=40)
    histogram.stairs(counts, edges, orientation="horizontal", fill=True, color=BLUE)
    histogram.set_xlabel("predictions")
    return drawing
