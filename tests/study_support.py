"""Small tables, and a study's jobs called without the workflow."""

import numpy as np
import pandas as pd

from optreport.study.prepare import prepare
from optreport.study.training import Dataset


def frame(classes=0, rows=120, seed=0):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame({"a": generator.normal(size=rows), "b": generator.normal(5, 3, rows)})
    table["colour"] = generator.choice(["red", "green", "blue"], rows)
    signal = 2 * table["a"] + table["b"] / 3 + (table["colour"] == "red") + 0.3 * generator.normal(size=rows)
    return table.assign(y=pd.qcut(signal, classes, list("pqr")[:classes]).astype(str) if classes else signal)


def prepared(folder, table, **options):
    table.to_csv(folder / "table.csv", index=False)
    defaults = {"target": "y", "task": None, "group": None, "folds": 5, "test_fraction": 0.2, "layout": {}}
    return prepare(
        str(folder / "table.csv"), **defaults | {"features": [], "drop": [], "categorical": []} | options
    )


def dataset_of(folder, table, metric=None, **options):
    result = prepared(folder, table, **options)
    arrays, profile = {key: np.asarray(value) for key, value in result["data"].items()}, result["profile"]
    return Dataset(arrays, profile, metric or ("error_rate" if profile["classes"] else "rmse"))
