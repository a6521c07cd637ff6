"""Gradient-boosted trees, grown by LightGBM."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from optreport.solvers.fit import Fit, History, Status
from optreport.study.forest import Forest
from optreport.study.model import Model, Problem, Setting, Trained
from optreport.study.models.boosting.lightgbm_import import lightgbm
from optreport.study.models.boosting.lightgbm_text import read_trees

# Sizes of tree, in leaves. On few rows, large trees do better with thresholds that are drawn at random.
_SMALL, _RANDOMISED, _LARGE = 6, 15, 31
_FEW_ROWS = 2000


def _parameters(problem: Problem) -> dict[str, Any]:
    rows, outputs = problem.targets.shape
    objective = "multiclass" if outputs > 1 else "binary" if problem.classifying else "regression"
    return {
        "objective": objective,
        "num_class": outputs,
        # Many rows afford few trees, and bear longer steps.
        "learning_rate": float(np.clip(0.1 * (rows / 10_000) ** 0.3, 0.05, 0.2)),
        "min_data_in_leaf": int(np.clip(rows // 50, 2, 20)),
        "min_data_per_group": int(np.clip(rows // 50, 2, 20)),
        "feature_fraction": 0.7 if problem.features.shape[1] >= 15 else 1,
        "lambda_l2": 1,
        "seed": problem.seed % 2**31,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }


def fit(problem: Problem, grid: Sequence[Setting]) -> list[Trained]:
    parameters, outputs = _parameters(problem), problem.targets.shape[1]
    target = problem.targets[:, 0]
    labels = problem.targets.argmax(axis=1) if outputs > 1 else target > 0 if problem.classifying else target
    categorical = np.flatnonzero(problem.categories).tolist()
    rows = lightgbm.Dataset(
        problem.features, labels.astype(float), categorical_feature=categorical, params=parameters
    )
    known = ~np.isnan(problem.features)
    means = np.where(known, problem.features, 0).sum(axis=0) / np.maximum(1, known.sum(axis=0))
    trained = []
    for leaves in dict.fromkeys(setting["leaves"] for setting in grid):
        stages = [int(setting["rounds"]) for setting in grid if setting["leaves"] == leaves]
        shape = {"num_leaves": int(leaves), "extra_trees": leaves == _RANDOMISED}
        booster, losses = lightgbm.Booster(parameters | shape, rows), []
        for _ in range(max(stages)):
            finished = booster.update()
            if problem.keep_history:
                losses.append(booster.eval_train()[0][2] / (1 if problem.classifying else 2))
            if finished:
                break
        trees, fits = read_trees(booster.model_to_string(), means), []
        if losses:
            history = History(np.arange(1, len(losses) + 1), np.array(losses))
            fits = [Fit(np.empty(0), Status.COMPLETED, len(losses), losses[-1], history=history)]
        for rounds in stages:
            count = min(rounds * outputs, len(trees.roots))
            trained.append(Trained(Forest(trees, count, np.arange(outputs), np.zeros(outputs)), fits))
    return trained


def _affords(setting: Setting, rows: int, columns: int, outputs: int) -> bool:
    """The largest tables get one size of tree and 100 rounds; the smallest have no use for many."""
    work = rows * max(columns, 10) * outputs
    most_rounds = 200 if rows < 500 else max(100, 2e8 / work)
    sizes = (_SMALL, _RANDOMISED) if rows < _FEW_ROWS else (_SMALL, _LARGE) if work <= 2e6 else (_LARGE,)
    return setting["rounds"] <= most_rounds and setting["leaves"] in sizes


MODEL = Model(
    "boosted trees",
    "A sum of small decision trees, each grown by LightGBM to mend the errors of those before it. "
    f"Trees of {_RANDOMISED} leaves, which small tables get, draw their thresholds at random.",
    fit,
    axes={"leaves": (_SMALL, _RANDOMISED, _LARGE), "rounds": (12, 25, 50, 100, 200, 400)},
    encoding="native",
    affords=_affords,
)
