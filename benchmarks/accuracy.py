"""A study's saved model beside scikit-learn's default boosting, on rows that neither has seen.

python benchmarks/accuracy.py [FILE:TARGET[:DROPPED,COLUMNS] …]

Without files, it takes generated tables. A file is cut into five parts, and each is predicted from the rest.
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from optreport import load_model
from optreport.config import read_yaml
from optreport.documents.in_process import build_in_process
from optreport.study.interface import TrainedModel
from optreport.study.project import projects

SPLITS, UNSEEN_ROWS = 3, 20_000
Trial = tuple[pd.DataFrame, pd.DataFrame]  # the known rows and the unseen ones; the target is called y


def _studied(table: pd.DataFrame) -> TrainedModel:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        table.to_csv("table.csv", index=False)
        study = {"file": "table.csv", "target": "y", "seeds": SPLITS}
        (project,) = projects({"table": study}, read_yaml("config.yaml")["models"], lambda f, _: Path(f))
        wanted = [step for step in project.steps if step.name == "study_summary"]
        with patch("optreport.study.fit.final.LEARNING_SHARES", ()):  # only the report needs learning curves
            build_in_process(replace(project, steps=wanted, optional=project.steps), typeset=False)
        return load_model("results/studies/table/model.json")


def _boosted(known: pd.DataFrame, unseen: pd.DataFrame, model: TrainedModel) -> np.ndarray:
    """From the columns that the study used, with text as categories."""
    kinds = {
        name: pd.CategoricalDtype(known[name].value_counts().index[:250])
        for name in model.features
        if not pd.api.types.is_numeric_dtype(known[name])
    }
    peer = HistGradientBoostingClassifier if model.classes else HistGradientBoostingRegressor
    fitted = peer(random_state=0).fit(known[model.features].astype(kinds), known["y"])
    return fitted.predict(unseen[model.features].astype(kinds))


def _losses(trial: Trial) -> tuple[bool, float, float]:
    """Whether it is a classification, and both models' mean squared errors or error rates."""
    known, unseen = trial
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # of unseen categories
        model = _studied(known)
        both = model.predict(unseen)["y"].to_numpy(), _boosted(known, unseen, model)
    truth = unseen["y"].to_numpy()
    ours, theirs = (np.mean(guess != truth if model.classes else (guess - truth) ** 2) for guess in both)
    return bool(model.classes), ours, theirs


def _generated(shape: str, rows: int, classes: int) -> Trial:
    generator, size = np.random.default_rng([rows, classes, len(shape)]), rows + UNSEEN_ROWS
    x = generator.normal(size=(10, size))
    shop, region = generator.zipf(1.3, size) % 200, generator.integers(12, size=size)
    signal = {
        "steps": 2 * (x[0] > 0.5) - 1.5 * (x[1] < -1) + np.floor(x[2]) + (np.abs(x[3]) < 0.4),
        "interactions": x[0] * x[1] + 2 * (x[2] > 0) * (x[3] > 0) + np.sin(2 * x[4]) * (region < 6),
        "200 categories": generator.normal(size=200)[shop] + generator.normal(size=12)[region] * x[0] + x[1],
    }[shape] + 0.7 * generator.normal(size=size)
    x[1, generator.random(size) < 0.05] = np.nan
    table = pd.DataFrame(x.T.round(4)).add_prefix("x").assign(shop=shop, region=region)
    table[["shop", "region"]] = table[["shop", "region"]].map("place {}".format)
    table["y"] = pd.qcut(signal, classes, list("pqr")[:classes]).astype(str) if classes else signal
    return table[:rows], table[rows:]


def _cases(arguments: list[str]) -> Iterator[tuple[str, list[Trial]]]:
    for file, target, *dropped in (argument.split(":") for argument in arguments):
        table = pd.read_csv(file, sep=None, engine="python", na_values=" ", encoding="utf-8-sig")
        table = table.rename(columns={target: "y"})
        table = table.drop(columns=dropped and dropped[0].split(",")).dropna(subset="y")
        # Equal rows share a part: one with a copy among the known rows would not be unseen.
        copies = table.groupby(list(table), dropna=False).ngroup().to_numpy()
        drawn = pd.Series(np.random.default_rng(0).permutation(len(table)) % 5)
        part = drawn.groupby(copies).transform("first").to_numpy()
        yield f"{Path(file).stem}, {target}", [(table[part != k], table[part == k]) for k in range(5)]
    for shape in () if arguments else ("steps", "interactions", "200 categories"):
        for rows, classes in ((5000, 0), (5000, 2), (15_000, 3), (50_000, 0), (50_000, 2)):
            task = f"{classes} classes" if classes else "a number"
            yield f"{shape}, {task}", [_generated(shape, rows, classes)]


if __name__ == "__main__":
    print("| Table and target | Known rows | Study | HistGradientBoosting | Ratio |\n|---|---|---|---|---|")
    with ProcessPoolExecutor() as pool:
        running = [(name, trials, pool.map(_losses, trials)) for name, trials in _cases(sys.argv[1:])]
        for name, trials, results in running:
            classifying, *losses = np.mean(list(results), axis=0)
            ours, theirs = losses if classifying else np.sqrt(losses)
            shown = "{:.1%}" if classifying else "{:,.0f}" if theirs > 100 else "{:#.3g}"
            cells = name, f"{len(trials[0][0]):,}", shown.format(ours), shown.format(theirs)
            print("|", " | ".join(cells), f"| {ours / theirs:.2f} |", flush=True)
