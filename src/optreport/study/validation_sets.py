"""The saved model's scores on further files, and their audit."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.job import run_job
from optreport.study.columns import Feature
from optreport.study.metrics import all_scores
from optreport.study.saved import SavedModel
from optreport.study.validation_file import read_validation_file
from optreport.validation.audit import balance_p_value, distribution_p_value, shared_rows, verdict

AUDIT_LEVEL = 0.01


def validation_sets(
    data: Mapping[str, Array],
    profile: Mapping[str, Any],
    model: Mapping[str, Any],
    files: Sequence[str],
    layout: dict[str, Any],
) -> dict[str, Any]:
    saved, rows = SavedModel.from_document(model), []
    features = [Feature(*feature) for feature in saved.features]
    for file in files:
        values, target = read_validation_file(file, layout, features, saved.target, saved.classes)
        shared = shared_rows(
            np.column_stack([data["values"], data["target"]]), np.column_stack([values, target])
        )
        p_value = (balance_p_value if saved.classes else distribution_p_value)(data["target"], target)
        # Where rows repeat by chance, sharing some is no sign of a leak.
        audit = verdict(0 if profile["duplicates"] is None else shared, p_value, AUDIT_LEVEL) | {
            "shared_rows": shared
        }
        scores = {
            name: score
            for name, score in all_scores(target, saved.predict(values), saved.classes).items()
            if ":" not in name
        }
        unknown = np.count_nonzero(target < 0) if saved.classes else 0
        rows.append(
            {
                "file": Path(file).name,
                "rows": len(target),
                **scores,
                **audit,
                "level": AUDIT_LEVEL,
                "unknown_labels": unknown,
            }
        )
    return {"validation": rows}


if __name__ == "__main__":
    run_job(validation_sets)
