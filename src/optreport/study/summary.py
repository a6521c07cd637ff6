"""From every model's splits to the study's answer. Test scores are reported, but choose nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.job import run_job
from optreport.rows import Row, Rows
from optreport.study import details
from optreport.study.metrics import all_scores
from optreport.study.training import choose
from optreport.validation.significance import corrected_t_test

SELECTED = "selected"  # in each split, the model and setting that its own cross-validation chose


def summarise(
    data: Mapping[str, Array],
    profile: Mapping[str, Any],
    runs: Sequence[Rows],
    predictions: Sequence[Mapping[str, Array]],
    finals: Sequence[Mapping[str, Any]],
    models: Sequence[str],
    baseline: str,
    metric: str,
) -> dict[str, Any]:
    """`runs` and `predictions` go model by model, and within a model seed by seed."""
    splits = len(runs) // len(models)
    about = dict(zip(models, finals, strict=True))
    own = {
        name: slice(i * splits, (i + 1) * splits)
        for i, name in enumerate(models)
        if not about[name]["skipped"]
    }
    names = list(own)
    picks = {name: [run.one(chosen=1) for run in runs[part]] for name, part in own.items()}
    tested = {name: list(predictions[part]) for name, part in own.items()}
    cv = np.array([[pick["cv_score"] for pick in picks[name]] for name in names])
    unfinished = np.array([[pick["status"] == "budget spent" for pick in picks[name]] for name in names])

    split_winners = [names[choose(cv[:, j].tolist(), unfinished[:, j].tolist()) or 0] for j in range(splits)]
    winner = names[choose(cv.mean(axis=1).tolist(), unfinished.any(axis=1).tolist()) or 0]
    tested[SELECTED] = [tested[name][split] for split, name in enumerate(split_winners)]
    scores = {
        name: Rows(
            all_scores(data["target"][part["rows"]], part["predicted"], profile["classes"]) for part in parts
        )
        for name, parts in tested.items()
    }
    summary = Rows(
        {"model": name, "metric": key, **_mean_and_std(rows.column(key))}
        for name, rows in scores.items()
        for key in rows.columns
    )

    table = [
        {
            "model": name,
            "label": about[name]["label"],
            "chosen": name == winner,
            "splits_won": split_winners.count(name),
        }
        | {
            "cv_mean": cv[index].mean(),
            "cv_std": cv[index].std(),
            "splits_unfinished": unfinished[index].sum(),
        }
        | {
            f"{row['metric']}_{part}": row[part]
            for row in summary.where(model=name)
            if ":" not in row["metric"]
            for part in ("mean", "std")
        }
        for index, name in enumerate(names)
    ]
    test_rows = np.mean([len(part["rows"]) for part in tested[baseline]])

    def compare(first: str, second: str) -> Row:
        gains = np.subtract(scores[second].column(metric), scores[first].column(metric))
        gains[np.abs(gains) <= 1e-9 * np.array(scores[second].column(metric))] = 0  # rounding is no lead
        p_value = corrected_t_test(gains, test_rows / (profile["rows"] - test_rows), resolution=1 / test_rows)
        return {
            "model": first,
            "against": second,
            "gain": gains.mean(),
            "p_value": p_value,
            "test_rows": test_rows,
        }

    rivals = [row["model"] for row in sorted(table, key=lambda row: row["cv_mean"]) if row["model"] != winner]
    seeds = [pick["seed"] for pick in picks[baseline]]
    return {
        "summary": summary,
        "model": about[winner]["saved"],
        "models": table,
        "comparisons": [compare(SELECTED, baseline), *(compare(winner, rival) for rival in rivals)],
        "split_scores": [
            {"model": name, "label": about[name]["label"], "seed": seed, "score": row[metric]}
            for name in names
            for seed, row in zip(seeds, scores[name], strict=True)
        ],
        "methods": details.methods(about, profile["rows"]),
        "cv_curves": [row for name in names for row in details.cv_curve(about[name], runs[own[name]])],
        "learning": [
            {"model": name, "label": about[name]["label"], "chosen": name == winner} | row
            for name in names
            for row in about[name]["learning"]
        ],
        "convergence": [row for name in names for row in details.convergence(about[name])],
        "coefficients": details.coefficients([about[name] for name in (winner, *rivals) if name != baseline]),
        "mistakes": details.mistakes(data["target"], tested[SELECTED], profile["classes"]),
    }


def _mean_and_std(values: Sequence[float]) -> Row:
    """Over the splits where the score exists: a test set may lack a rare class."""
    known = [value for value in values if np.isfinite(value)] or [np.nan]
    return {"mean": np.mean(known), "std": np.std(known)}


if __name__ == "__main__":
    run_job(summarise)
