"""The audit of the kernel SVM's validation sets, and the set on which the setting is then chosen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.job import run_job
from optreport.validation.audit import balance_p_value, shared_rows, verdict


def kernel_audit(dataset: Mapping[str, Array], audit_level: float) -> dict[str, Any]:
    training, rows = dataset["training"], []
    for number in np.unique(dataset["validation_set"]):
        sample = dataset["validation"][dataset["validation_set"] == number]
        shared, p_value = shared_rows(training, sample), balance_p_value(training[:, -1], sample[:, -1])
        size = {"set": number, "rows": len(sample), "positive_share": np.mean(sample[:, -1] > 0)}
        rows.append(size | verdict(shared, p_value, audit_level))
    # With no set cleared, a skewed one misleads less than a leaked one.
    used = min(rows, key=lambda row: (row["leaked"], row["skewed"]))
    return {"kernel_audit": [row | {"chosen": row is used} for row in rows]}


if __name__ == "__main__":
    run_job(kernel_audit)
