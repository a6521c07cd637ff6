"""The tables and curves that stand behind a study's answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.rows import Row, Rows, from_columns

Final = Mapping[str, Any]  # what a model's final job wrote
MOST_POINTS_DRAWN = 2000


def methods(finals: Mapping[str, Final], rows: int) -> list[Row]:
    return [
        {
            "model": name,
            "label": final["label"],
            "method": final["method"],
            "skipped": final["skipped"] or "",
            "subsample": final["most_rows"] if rows > (final["most_rows"] or rows) else 0,
            "setting": ", ".join(f"{axis} {value:g}" for axis, value in final.get("setting", {}).items()),
            "at_edge": " and ".join(final.get("at_edge", [])),
            "status": final.get("status", ""),
            "iterations": final.get("iterations"),
        }
        for name, final in finals.items()
    ]


def cv_curve(final: Final, runs: Sequence[Rows]) -> list[Row]:
    """The mean CV score along the last axis, with a series for each value of the one before."""
    if not final["axes"]:
        return []
    *series, axis = final["axes"]
    return [
        {
            "label": final["label"],
            "axis": axis,
            "value": rows[0][axis],
            "series": ", ".join(f"{name} {rows[0][name]:g}" for name in series),
            "cv_mean": np.mean([row["cv_score"] for row in rows]),
            "unfinished": any(row["status"] == "budget spent" for row in rows),
            "chosen": rows[0]["candidate"] == final["candidate"],
        }
        for rows in zip(*runs, strict=True)
    ]


def convergence(final: Final) -> list[Row]:
    return from_columns(label=final["label"], **final["history"]) if final["history"] else []


def coefficients(best_first: Sequence[Final]) -> list[Row]:
    """The weights of the best model that is linear in the features, largest first."""
    saved = next((final["saved"] for final in best_first if final["saved"]["basis"] == {"degree": 1}), None)
    if saved is None:
        return []
    inputs: list[Row] = []
    for feature in saved["features"]:
        slots = feature["slots"]
        if slots is None:
            inputs.append({"feature": feature["name"], "category": ""})
        for slot in range(max(slots or [-1]) + 1):
            category = "(rare ones)" if slot == slots[-1] else feature["categories"][slots.index(slot)]
            inputs.append({"feature": feature["name"], "category": category})
    outputs = saved["classes"] if len(saved["classes"]) > 2 else saved["classes"][1:] or [""]
    rows = []
    for index, output in enumerate(outputs):
        weights = [
            {
                "label": saved["model"],
                "output": output,
                **named,
                "weight": weight[index],
                "per_unit": weight[index] * factor,
            }
            for named, weight, factor in zip(inputs, saved["weights"], saved["factors"], strict=True)
        ]
        rows += sorted(
            weights, key=lambda row: -abs(float(f"{row['weight']:.9g}"))
        )  # rounding must not reorder ties
    return rows


def mistakes(target: Array, tested: Sequence[Mapping[str, Array]], classes: Sequence[str]) -> list[Row]:
    """Over all test sets: the confusion matrix, or a sample of the residuals."""
    truth = target[np.concatenate([part["rows"] for part in tested])]
    predicted = np.concatenate([part["predicted"] for part in tested])
    if not classes:
        shown = slice(None, None, len(truth) // MOST_POINTS_DRAWN + 1)
        return from_columns(predicted=predicted[shown], residual=(truth - predicted)[shown])
    counts = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(counts, (truth.astype(int), predicted), 1)
    return [
        {"actual": label} | {f"predicted_{place}": count for place, count in enumerate(row, 1)}
        for label, row in zip(classes, counts, strict=True)
    ]
