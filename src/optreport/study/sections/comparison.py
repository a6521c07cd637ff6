"""The models side by side."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from optreport import Evidence, figure, finding, table
from optreport.plotting import BLUE, dots, panels, plain
from optreport.study.metrics import ERROR_RATES, as_loss
from optreport.study.prepare.records import Profile
from optreport.study.steps import StudyChoices, StudyFinals
from optreport.study.summary import unpacked, winner_parts


def in_view(model_scores: pd.DataFrame, metric: str) -> list[str]:
    """Returns the models to draw: not a baseline so far behind that it would squash the rest."""
    models = model_scores[~model_scores["headline"]]
    losses = as_loss(metric, models["test_mean"])
    far_behind = models["baseline"] & (losses > 1.5 * losses[~models["baseline"]].max())
    return models.loc[~far_behind, "model"].tolist()


def as_percent(share: float, place: float) -> str:
    return f"{round(100 * share, 6) + 0.0:g}%".replace("-", "−")


def label_scores(axis: Axis, profile: Profile, text: str) -> None:
    """Shares are drawn as percentages, as the text gives them."""
    axis.set_label_text(f"{text} {profile['metric_name']}")
    if profile["metric"] in ERROR_RATES:
        axis.set_major_formatter(as_percent)


@table
def methods(study_final: StudyFinals, study_choice: StudyChoices, model_scores: pd.DataFrame) -> pd.DataFrame:
    """How each model's final fit ended, and whether it is part of the saved model."""
    saved = winner_parts(unpacked(study_choice), model_scores)
    return pd.DataFrame(
        {"model": name, "saved": name in saved} | asdict(final.about)
        for name, final in unpacked(study_final).items()
    )


@finding
def every_split_agrees(model_scores: pd.DataFrame, profile: Profile) -> Evidence:
    """Each split's own cross-validation chose the overall winner."""
    won = int(model_scores.loc[model_scores["chosen"], "splits_won"].item())
    return Evidence(won == profile["splits"], splits_won=won, splits=profile["splits"])


@figure
def score_plot(split_scores: pd.DataFrame, model_scores: pd.DataFrame, profile: Profile) -> Figure:
    """Each model's test score in each split, and its mean."""
    names, labels = in_view(model_scores, profile["metric"]), model_scores.set_index("model")["label"]
    shown = [split_scores[split_scores["model"] == name] for name in names]
    drawing, (axes,) = panels(height=0.6 + 0.23 * len(shown))
    for place, rows in enumerate(shown):
        dots(
            axes,
            rows["test"].to_numpy(),
            place + np.linspace(-0.2, 0.2, len(rows) + 2)[1:-1],
            size=3,
            color=BLUE,
        )
        axes.plot([rows["test"].mean()] * 2, [place - 0.35, place + 0.35], color="black")
    axes.set_yticks(range(len(shown)), [plain(labels[name]) for name in names])
    axes.set_ylim(len(shown) - 0.5, -0.5)
    label_scores(axes.xaxis, profile, "test")
    return drawing
