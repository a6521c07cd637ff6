"""The linear SVM as a linear programme: on the whole sample in both forms, and on the training split."""

from collections.abc import Mapping
from typing import Any

from optreport.arrays import Array
from optreport.experiments.records import samples, scored
from optreport.functions.margin_losses import HingeLoss
from optreport.job import run_job
from optreport.solvers.svm_lp import svm_lp, svm_lp_primal


def linear_programme(dataset: Mapping[str, Array]) -> dict[str, Any]:
    rows = []
    for form, solver, data, names in (
        ("primal", svm_lp_primal, "whole sample", ("whole", "whole_test")),
        ("dual", svm_lp, "whole sample", ("whole", "whole_test")),
        ("dual", svm_lp, "training split", ("training", "test")),
    ):
        training, test = samples(dataset, *names).values()
        fit = solver(HingeLoss(training.design, training.labels))
        rows.append(
            {"form": form, "data": data, "rows": len(training)}
            | scored(fit, "error", training=training, test=test)
        )
    return {"svm_programme": rows}


if __name__ == "__main__":
    run_job(linear_programme)
