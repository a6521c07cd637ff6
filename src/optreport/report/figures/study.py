"""The figures of a study. None holds text from the user's file; tables do that."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from optreport.report.figures.style import (
    BLUE,
    DASHES,
    GREY,
    PALETTE,
    RED,
    dots,
    logarithmic,
    panels,
    run_figures,
    shades,
    values,
)
from optreport.rows import Rows

METRIC_NAMES = {
    "rmse": "RMSE",
    "mse": "MSE",
    "mae": "MAE",
    "error_rate": "error rate",
    "balanced_error": "balanced error",
}


def _in_view(rows: Rows, baseline: str) -> dict[str, Rows]:
    """The rows by model, without a baseline so far behind that it would squash the rest."""
    models = rows.groups("model")
    means = {name: np.nanmean(values(own, "score")) for name, own in models.items()}
    others = [mean for name, mean in means.items() if name != baseline]
    if others and means[baseline] > 1.5 * max(others):
        del models[baseline]
    return models


def score_plot(split_scores: Rows, metric: str, baseline: str) -> Figure:
    models = _in_view(split_scores, baseline)
    figure, (axes,) = panels(height=0.6 + 0.23 * len(models))
    for place, rows in enumerate(models.values()):
        scores = values(rows, "score")
        dots(axes, scores, place + np.linspace(-0.2, 0.2, len(scores) + 2)[1:-1], size=3, color=BLUE)
        axes.plot([scores.mean()] * 2, [place - 0.35, place + 0.35], color="black")
    axes.set_yticks(range(len(models)), [rows[0]["label"] for rows in models.values()])
    axes.set(xlabel=f"test {METRIC_NAMES[metric]}", ylim=(len(models) - 0.5, -0.5))
    return figure


def cv_plot(cv_curves: Rows, metric: str) -> Figure:
    models = cv_curves.groups("label")
    lines = max(1, math.ceil(len(models) / 2))
    figure, grid = panels(2, lines, height=1.7 * lines)
    for axes, (label, rows) in zip(grid, models.items(), strict=False):
        series = rows.groups("series")
        for (name, curve), colour in zip(
            series.items(), shades(len(series)) if len(series) > 1 else [BLUE], strict=True
        ):
            axes.plot(
                values(curve, "value"), values(curve, "cv_mean"), ".-", color=colour, linewidth=1, label=name
            )
        for marked, marker, colour in (
            (rows.where(unfinished=1), "x", GREY),
            (rows.where(chosen=1), "o", RED),
        ):
            axes.plot(
                values(marked, "value"),
                values(marked, "cv_mean"),
                marker,
                color=colour,
                markersize=8,
                fillstyle="none",
            )
        logarithmic(axes, "x")
        axes.set(title=label, xlabel=rows[0]["axis"], ylabel=f"CV {METRIC_NAMES[metric]}")
        if any(series):
            axes.legend(
                fontsize=7.5,
                labelspacing=0.2,
                handlelength=1.2,
                loc="center left",
                bbox_to_anchor=(0.98, 0.5),
            )
    for axes in grid[max(1, len(models)) :]:
        axes.remove()
    return figure


def _line_style(index: int) -> dict[str, Any]:
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": DASHES[index % 3]}


def learning_plot(learning: Rows, metric: str, baseline: str) -> Figure:
    figure, (axes,) = panels(height=2.0)
    for index, curve in enumerate(_in_view(learning, baseline).values()):
        label = curve[0]["label"]
        width = 2.2 if curve[0]["chosen"] else 1
        axes.plot(
            values(curve, "rows"),
            values(curve, "score"),
            marker=".",
            linewidth=width,
            label=label,
            **_line_style(index),
        )
    # An unpenalised model on a handful of rows can be off by any amount.
    ceiling = 1.5 * np.nanmax([curve[-1]["score"] for curve in learning.groups("label").values()])
    if axes.get_ylim()[1] > ceiling > 0:
        axes.set_ylim(0, ceiling)
    axes.set(xlabel="training rows", ylabel=f"test {METRIC_NAMES[metric]}")
    figure.legend(loc="outside right center")
    return figure


def convergence_plot(convergence: Rows) -> Figure:
    figure, (axes,) = panels(height=2.0)
    for index, (label, curve) in enumerate(convergence.groups("label").items()):
        marker = "o" if len(curve) < 3 else ""
        axes.plot(
            values(curve, "step"),
            values(curve, "objective"),
            marker=marker,
            label=label,
            **_line_style(index),
        )
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    axes.set(xlabel="step", ylabel="training objective", xlim=(0, None), ylim=(0, None))
    if convergence:
        figure.legend(loc="outside right center")
    return figure


def residual_plot(mistakes: Rows) -> Figure:
    figure, (scatter, histogram) = panels(2, height=2.3, sharey=True, width_ratios=(4, 1))
    if "residual" in mistakes.columns:
        residuals = values(mistakes, "residual")
        dots(scatter, values(mistakes, "predicted"), residuals, color=BLUE)
        histogram.hist(residuals, bins=25, orientation="horizontal", color=BLUE)
    scatter.axhline(0, color="black", linewidth=0.7)
    scatter.set(xlabel="predicted", ylabel="actual − predicted")
    histogram.set_xlabel("rows")
    return figure


if __name__ == "__main__":
    run_figures(score_plot, cv_plot, learning_plot, convergence_plot, residual_plot)
