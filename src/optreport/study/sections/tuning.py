"""How the scores depend on the settings and on the number of rows, and how the solvers ended."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from optreport import Evidence, compare, figure, finding, options, table
from optreport.plotting import (
    BLUE,
    DASHES,
    GREY,
    PALETTE,
    RED,
    logarithmic,
    panels,
    plain,
    shades,
    short,
    spaced,
)
from optreport.solvers.fit import Status
from optreport.study.metrics import ERROR_RATES, as_loss
from optreport.study.prepare.records import Profile
from optreport.study.sections.comparison import in_view, label_scores
from optreport.study.steps import StudyFinals
from optreport.study.summary import unpacked

CLEAR_GAIN = 0.05  # of the loss
FEWEST_ROWS_GAINED = 5  # of the test rows of a split, for a change in an error rate to be clear


@table
@options(outputs=("cv_curves.csv", "learning.csv", "convergence.csv"))
def curves(study_final: StudyFinals, profile: Profile) -> dict[str, pd.DataFrame]:
    """Each model's CV score by setting, its test score by training rows, and its objective by step."""
    finals = unpacked(study_final)

    def stacked(field: str, *columns: str) -> pd.DataFrame:
        rows = [
            {"model": name, "label": final.about.label} | row
            for name, final in finals.items()
            for row in getattr(final, field)
        ]
        frame = pd.DataFrame(rows, columns=["model", "label", *columns])
        return frame.assign(score=as_loss(profile["metric"], frame["loss"])) if "loss" in columns else frame

    return {
        "cv_curves": stacked("cv_curve", "axis", "value", "series", "loss", "unfinished", "chosen"),
        "learning": stacked("learning", "rows", "splits", "loss"),
        "convergence": stacked("history", "step", "objective"),
    }


@finding
def choice_at_edge(methods: pd.DataFrame) -> Evidence:
    """A model's chosen setting is the first or last of its grid."""
    labels = methods.loc[methods["at_edge"] != "", "label"].tolist()
    return Evidence(bool(labels), labels=labels)


@finding
def budget_was_spent(methods: pd.DataFrame, model_scores: pd.DataFrame) -> Evidence:
    """A solver spent its budget at a chosen setting."""
    in_splits = model_scores.loc[model_scores["splits_unfinished"] > 0, "model"]
    labels = methods.loc[
        (methods["status"] == Status.BUDGET_SPENT) | methods["model"].isin(in_splits), "label"
    ].tolist()
    return Evidence(bool(labels), labels=labels)


@finding
def more_rows_help(
    learning: pd.DataFrame, methods: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile
) -> Evidence:
    """The best single model's test loss falls clearly from 40% of the training rows to all."""
    best = (
        model_scores[model_scores["model"].isin(methods.loc[methods["saved"], "model"])]
        .sort_values("cv_loss")
        .iloc[0]
    )
    if learning.empty:
        return Evidence(False)
    fewer, all_rows = learning[learning["model"] == best["model"]].iloc[[2, -1]].to_dict("records")
    noise = [best["test_std"], CLEAR_GAIN * fewer["loss"]]
    if profile["metric"] in ERROR_RATES:
        noise.append(FEWEST_ROWS_GAINED / profile["test_rows"])
    return compare(
        fewer["loss"] - all_rows["loss"],
        ">",
        np.max(noise),  # NaN with one split, which shows nothing clearly
        model=best["model"],
        fewer=fewer,
        all=all_rows,
    )


@figure
def cv_plot(cv_curves: pd.DataFrame, profile: Profile) -> Figure:
    """Each model's mean CV score against its settings."""
    models = list(cv_curves.groupby("label", sort=False))
    lines = max(1, math.ceil(len(models) / 2))
    drawing, grid = panels(2, lines, height=1.7 * lines, gridspec_kw={"hspace": 0.1})
    for axes, (label, rows) in zip(grid, models, strict=False):
        series = list(rows.groupby("series", sort=False))
        for (name, curve), colour in zip(
            series, shades(len(series)) if len(series) > 1 else [BLUE], strict=True
        ):
            axes.plot(curve["value"], curve["score"], ".-", color=colour, linewidth=1, label=plain(str(name)))
        for marked, marker, colour in (
            (rows[rows["unfinished"]], "x", GREY),
            (rows[rows["chosen"]], "o", RED),
        ):
            axes.plot(marked["value"], marked["score"], marker, color=colour, markersize=8, fillstyle="none")
        logarithmic(axes, "x")
        if rows["value"].max() < 100 * rows["value"].min():  # powers of ten would be too few ticks
            axes.set_xticks(ticks := spaced(rows["value"].unique().tolist()), map(short, ticks))
        axes.set(title=plain(str(label)), xlabel=plain(rows["axis"].iloc[0]))
        label_scores(axes.yaxis, profile, "CV")
        if series[0][0]:
            axes.legend(
                fontsize=7.5,
                labelspacing=0.2,
                handlelength=1.2,
                loc="center left",
                bbox_to_anchor=(0.98, 0.5),
            )
    for axes in grid[max(1, len(models)) :]:
        axes.remove()
    return drawing


def _line_style(index: int) -> dict[str, Any]:
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": DASHES[index % 3]}


@figure
def learning_plot(
    learning: pd.DataFrame, methods: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile
) -> Figure:
    """Each model's test score against the number of training rows."""
    drawing, (axes,) = panels(height=2.0)
    saved, shown = (
        set(methods.loc[methods["saved"], "model"]),
        learning["model"].isin(in_view(model_scores, profile["metric"])),
    )
    for index, (name, curve) in enumerate(learning[shown].groupby("model", sort=False)):
        label, width = plain(curve["label"].iloc[0]), 2.2 if name in saved else 1
        axes.plot(
            curve["rows"], curve["score"], marker=".", linewidth=width, label=label, **_line_style(index)
        )
    # An unpenalised model on a handful of rows can be off by any amount.
    ceiling = 1.5 * learning.groupby("model")["score"].last().max()
    if axes.get_ylim()[1] > ceiling > 0:
        axes.set_ylim(0, ceiling)
    axes.set_xlabel("training rows")
    label_scores(axes.yaxis, profile, "test")
    if len(learning):
        drawing.legend(loc="outside right center")
    return drawing


@figure
def convergence_plot(convergence: pd.DataFrame) -> Figure:
    """Each iterative model's training objective during its final fit."""
    drawing, (axes,) = panels(height=2.0)
    for index, (label, curve) in enumerate(convergence.groupby("label", sort=False)):
        marker = "o" if len(curve) < 3 else ""
        axes.plot(
            curve["step"], curve["objective"], marker=marker, label=plain(str(label)), **_line_style(index)
        )
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    axes.set(xlabel="step", ylabel="training objective", xlim=(0, None), ylim=(0, None))
    if len(convergence):
        drawing.legend(loc="outside right center")
    return drawing
