"""What the predictions rest on: importance by column, the effects of the leading few, and linear weights."""

import math
from dataclasses import fields

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from optreport import Evidence, figure, finding, table
from optreport.plotting import BLUE, DASHES, GREY, PALETTE, panels, plain
from optreport.study.fit.weights import Weight, linear_weights
from optreport.study.prepare.describe import shortened
from optreport.study.prepare.records import Profile
from optreport.study.saved.effects import EffectPoint, effect_of
from optreport.study.saved.reading import Document, from_document
from optreport.study.sections.comparison import as_percent
from optreport.study.steps import StudyChoices, StudyData, StudyFinals
from optreport.study.summary import NEARLY_EVERY, over_splits, unpacked

LEAST_SHARE = 0.05  # of the largest rise, for a column to be said to matter
MARKERS = ("o", "s", "D", "^", "v", "<")  # one for each curve
MOST_BARS, MOST_EFFECTS, MOST_CURVES, MOST_WEIGHTS = 10, 4, 6, 12


@table
def split_importance(study_data: StudyData, study_choice: StudyChoices) -> pd.DataFrame:
    """The rise in each split's test loss when a column is shuffled."""
    rows = [
        (feature.name, seed, outcome.importance[place])
        for place, feature in enumerate(study_data["table"].features)
        for seed, outcome in unpacked(study_choice).items()
    ]
    return pd.DataFrame(rows, columns=["column", "seed", "rise"])


@table
def importance(split_importance: pd.DataFrame) -> pd.DataFrame:
    """The mean rise for each column, largest first."""
    frame = over_splits(split_importance, "column")
    steady = (split_importance["rise"] > 0).groupby(split_importance["column"]).mean() >= NEARLY_EVERY
    large = frame["rise_mean"] > LEAST_SHARE * max(0, frame["rise_mean"].max())
    frame["matters"] = large & frame["column"].map(steady)
    return frame.sort_values("rise_mean", ascending=False, kind="stable")


@finding
def some_columns_matter(importance: pd.DataFrame) -> Evidence:
    """Shuffling a column raises the test loss markedly, and in nearly every split."""
    names = importance.loc[importance["matters"], "column"].tolist()
    return Evidence(bool(names), columns=names, leading=names[:3], drawn=min(MOST_BARS, len(importance)))


@figure
def importance_plot(importance: pd.DataFrame, profile: Profile) -> Figure:
    """How much worse the predictions get when each column is shuffled."""
    shown = importance.head(MOST_BARS)
    drawing, (axes,) = panels(height=0.6 + 0.19 * len(shown))
    axes.barh(
        range(len(shown)),
        shown["rise_mean"],
        xerr=shown["rise_std"].fillna(0),
        color=[BLUE if matters else "#bbbbbb" for matters in shown["matters"]],
        height=0.65,
        error_kw={"elinewidth": 0.8},
    )
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(shown)), [plain(shortened(name)) for name in shown["column"]])
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.set_xlabel(f"rise in test {'log loss' if profile['classes'] else profile['metric_name']}")
    return drawing


@table
def effects(study_data: StudyData, importance: pd.DataFrame, model: Document) -> pd.DataFrame:
    """The saved model's mean prediction as each of the leading columns varies."""
    saved, prepared = from_document(model), study_data["table"]
    names, profile = [feature.name for feature in saved.features], prepared.profile
    leading = importance[importance["matters"]] if importance["matters"].any() else importance.head(1)
    points = [
        point
        for name in leading["column"][:MOST_EFFECTS]
        for point in effect_of(
            saved, prepared.dataset, names.index(name), profile["classes"] or [saved.target]
        )
    ]
    commonest = sorted(prepared.class_records, key=lambda record: -record.rows)[:MOST_CURVES]
    drawn = [profile["positive"]] if profile["positive"] else [record.label for record in commonest]
    frame = pd.DataFrame(points, columns=list(EffectPoint.__annotations__))
    return frame[frame["output"].isin(drawn or [saved.target])]


def _draw_effect(axes: Axes, name: str, rows: pd.DataFrame) -> None:
    kind, curves = rows["kind"].iloc[0], list(rows.groupby("output", sort=False))
    for place, (output, curve) in enumerate(curves):
        line = "none" if kind == "categories" else DASHES[place // len(PALETTE)]
        marker = MARKERS[place] if kind == "categories" or len(curve) <= 12 else ""
        axes.plot(
            curve["x"],
            curve["mean"],
            linestyle=line,
            marker=marker,
            markersize=5 if kind == "categories" else 3,
            color=PALETTE[place],
            label=plain(shortened(output, 18)),
        )
    points = curves[0][1]
    axes.grid(axis="y", color="#e4e4e4", linewidth=0.5)
    if kind == "dates":  # Matplotlib also counts days from 1970
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=6))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    elif kind in ("numbers", "hour"):
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=not (points["x"] % 1).any()))
    else:
        axes.set_xticks(points["x"], map(plain, points["label"]))
        if points["label"].str.len().max() * len(points) > 42:
            for label in axes.get_xticklabels():
                label.set(rotation=30, ha="right", rotation_mode="anchor")
        axes.set_xlim(points["x"].min() - 0.5, points["x"].max() + 0.5)
    axes.set_xlabel(plain(shortened(name)) + (f": {kind}" if kind in ("hour", "weekday", "month") else ""))


@figure
def effect_plot(effects: pd.DataFrame, profile: Profile) -> Figure:
    """The mean prediction against each of the leading columns."""
    by_column = list(effects.groupby("column", sort=False))
    if not by_column:
        return Figure()
    across, down = min(2, len(by_column)), math.ceil(len(by_column) / 2)
    drawing, grid = panels(across, down, height=1.9 * down, sharey=True)
    for axes, (name, rows) in zip(grid, by_column, strict=False):
        _draw_effect(axes, str(name), rows)
    for axes in grid[len(by_column) :]:
        axes.remove()
    for axes in grid[::across]:
        axes.set_ylabel(
            "probability" if profile["classes"] else plain(f"predicted {shortened(profile['target'], 18)}")
        )
    if profile["classes"]:
        grid[0].yaxis.set_major_formatter(as_percent)
    if len(profile["classes"]) > 2:
        drawing.legend(
            grid[0].lines, [str(line.get_label()) for line in grid[0].lines], loc="outside right center"
        )
    return drawing


@table
def coefficients(
    study_data: StudyData, study_final: StudyFinals, simple_model_suffices: Evidence
) -> pd.DataFrame:
    """The weights of the best linear model, largest first, with the decimals to show them with."""
    choice = simple_model_suffices.model and study_final[simple_model_suffices.model]["final"].choice
    weights = linear_weights(choice.members[0], study_data["table"]) if choice else []
    frame = pd.DataFrame(weights, columns=[field.name for field in fields(Weight)])
    each = max(3, MOST_WEIGHTS // max(1, frame["output"].nunique()))
    return frame.assign(
        shown=frame.groupby("output").cumcount() < each,
        decimals=_decimals(frame["weight"].abs().max()),
        per_unit_decimals=frame["per_unit"].map(_decimals),
    )


def _decimals(value: float) -> int:
    """Returns as many as show three digits of the value."""
    return max(0, 2 - math.floor(math.log10(abs(value)))) if abs(value) > 0 else 0
