"""The two jobs of every model: one for each split, and a final one on all rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.job import run_job
from optreport.rows import Row, Rows
from optreport.solvers.fit import Status
from optreport.study.metrics import METRICS
from optreport.study.model import Model, Setting
from optreport.study.saved import to_document
from optreport.study.training import Dataset, choose, cross_validate, train

LEARNING_SHARES = (0.1, 0.2, 0.4, 0.7, 1)
LEARNING_SPLITS = 3


def run_model(model: Model) -> None:
    """Makes a model's module a job."""

    def job(
        data: Mapping[str, Array], profile: Mapping[str, Any], metric: str, **rest: Any
    ) -> dict[str, Any]:
        stage: Any = run_split if "seed" in rest else run_final
        return stage(model, Dataset(data, profile, metric), **rest)

    run_job(job)


def run_split(model: Model, dataset: Dataset, seed: int) -> dict[str, Any]:
    """Choose a setting on the training rows, and score that one setting on the test rows."""
    grid = model.grid(dataset.profile["inputs"])
    if not grid:
        return {"runs": [], "predictions": {}}
    test, folds = dataset.split(seed)
    scores, statuses = cross_validate(model, grid, dataset, folds, seed)
    best = choose(scores.tolist(), [status == Status.BUDGET_SPENT for status in statuses])
    rows: list[Row] = [
        {"seed": seed, "candidate": index, **setting, "status": status, "cv_score": score, "chosen": False}
        for index, (setting, status, score) in enumerate(zip(grid, statuses, scores, strict=True))
    ]
    if best is not None:
        pipeline = train(model, [grid[best]], dataset, np.sort(np.concatenate(folds)), seed)
        if pipeline.trained[0].status != Status.DIVERGED:
            (predicted,) = pipeline.predict(test)
            rows[best] |= {
                "chosen": True,
                "test_score": METRICS[dataset.metric](dataset.arrays["target"][test], predicted),
            }
            return {"runs": rows, "predictions": {"rows": test, "predicted": predicted}}
    return {"runs": rows, "predictions": {}}


def run_final(model: Model, dataset: Dataset, seeds: Sequence[int], runs: Sequence[Rows]) -> dict[str, Any]:
    """Refit on all rows, at the setting with the best mean CV score."""
    about = {
        "label": model.label,
        "method": model.method,
        "axes": list(model.axes),
        "most_rows": model.most_rows,
    }
    grid = model.grid(dataset.profile["inputs"])
    if not grid:
        return {"final": about | {"skipped": "there are too many inputs"}}
    by_candidate = list(zip(*runs, strict=True))
    means = [float(np.mean([row["cv_score"] for row in rows])) for rows in by_candidate]
    best = choose(means, [any(row["status"] == Status.BUDGET_SPENT for row in rows) for rows in by_candidate])
    if best is None or not all(run.chosen for run in runs):
        return {"final": about | {"skipped": "it diverged"}}
    setting = grid[best]
    pipeline = train(model, [setting], dataset, np.arange(dataset.profile["rows"]), seed=0, keep_history=True)
    (trained,) = pipeline.trained
    if trained.status == Status.DIVERGED:
        return {"final": about | {"skipped": "it diverged"}}

    tried = {axis: list(dict.fromkeys(other[axis] for other in grid)) for axis in model.axes}
    history = trained.fits[0].history if trained.fits else None
    final = {
        "skipped": None,
        "candidate": best,
        "setting": setting,
        "at_edge": [
            axis
            for axis, values in tried.items()
            if len(values) > 2 and setting[axis] in (values[0], values[-1])
        ],
        "status": trained.status if trained.fits else "closed form",
        "iterations": max((fit.iterations for fit in trained.fits), default=None),
        "history": history and {"step": history.steps.tolist(), "objective": history.objective.tolist()},
        "learning": _learning_curve(model, setting, dataset, seeds[:LEARNING_SPLITS]),
        "saved": to_document(dataset.profile, model.label, setting, pipeline.preprocessor, trained.predictor),
    }
    return {"final": about | final}


def _learning_curve(model: Model, setting: Setting, dataset: Dataset, seeds: Sequence[int]) -> list[Row]:
    rows = []
    for share in LEARNING_SHARES:
        sizes, scores = [], []
        for seed in seeds:
            test, folds = dataset.split(seed)
            shuffled = np.random.default_rng(seed).permutation(np.concatenate(folds))
            sizes.append(max(2, round(share * len(shuffled))))
            pipeline = train(model, [setting], dataset, np.sort(shuffled[: sizes[-1]]), seed)
            score = METRICS[dataset.metric](dataset.arrays["target"][test], pipeline.predict(test)[0])
            scores.append(np.nan if pipeline.trained[0].status == Status.DIVERGED else score)
        rows.append({"rows": float(np.mean(sizes)), "splits": len(seeds), "score": float(np.mean(scores))})
    return rows
