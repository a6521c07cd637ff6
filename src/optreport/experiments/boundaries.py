"""The decision boundaries of Part I's classifiers, and the points that they are drawn over."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.experiments.records import PARAMETERS, samples
from optreport.job import run_job
from optreport.rows import Row, Rows, from_columns

MOST_POINTS_DRAWN = 2000


def line(row: Row, threshold: float = 0.0) -> Row:
    """b + w₁x₁ + w₂x₂ = threshold as x₂ = slope·x₁ + intercept. A vertical line has neither."""
    w2 = row["w2"] or math.nan
    return {"slope": -row["w1"] / w2, "intercept": (threshold - row["b"]) / w2}


def boundaries(
    dataset: Mapping[str, Array], svm_programme: Rows, logistic_rates: Rows, sgd_work: Rows, hinge_rates: Rows
) -> dict[str, Any]:
    whole, test = samples(dataset, "whole", "test").values()

    def compare(models: dict[str, Row | None]) -> list[Row]:
        """Each model that exists, on one test set, and how often it disagrees there with the first."""
        found = {name: row for name, row in models.items() if row}
        sides = [test.design @ [row[key] for key in PARAMETERS] >= 0 for row in found.values()]
        return [
            {
                "model": name,
                **{key: row[key] for key in (*PARAMETERS, "objective", "training_error")},
                **line(row),
            }
            | {"test_error": np.mean(side != (test.labels > 0)), "disagreement": np.mean(side != sides[0])}
            for (name, row), side in zip(found.items(), sides, strict=True)
        ]

    shown = slice(None, None, math.ceil(len(whole) / MOST_POINTS_DRAWN))
    return {
        "classifier_boundaries": compare(
            {
                "SVM (LP)": svm_programme.one(form="dual", data="whole sample"),
                "logistic (SGD)": sgd_work.one(method="SGD") if sgd_work else None,
                "logistic (GD)": logistic_rates.chosen,
            }
        ),
        "svm_boundaries": compare(
            {
                "linear programme": svm_programme.one(data="training split"),
                "hinge descent": hinge_rates.chosen,
            }
        ),
        "class_points": from_columns(
            x1=whole.design[shown, 1], x2=whole.design[shown, 2], label=whole.labels[shown]
        ),
    }


if __name__ == "__main__":
    run_job(boundaries)
