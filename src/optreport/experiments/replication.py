"""Our number beside each of those in Lee's report, computed the way that the report computed it.

The published values are only ever compared with: none of them enters a computed one.
"""

import csv
import math
from collections.abc import Mapping, Sequence
from typing import Any

from optreport.arrays import Array
from optreport.experiments.aggregate import describe
from optreport.experiments.boundaries import line
from optreport.experiments.records import PARAMETERS, scored
from optreport.experiments.sgd_sweep import run_batch_sizes
from optreport.job import run_job
from optreport.paths import CONFIG
from optreport.rows import Row, Rows

COLUMNS = ("table", "row", "column", "statistic", "published", "computed")
TOLERANCE = 5.1e-5  # half a unit of the fourth decimal, and a little for figures made from rounded ones

# A published table as {row: {column: value}}; a mean or deviation has "_mean" or "_std" after its column.
Table = Mapping[Any, Row]


def replication(differing: Sequence[str], **results: Any) -> dict[str, Any]:
    """`differing` names the settings that are not the published ones; any rules a comparison out."""
    if differing:
        return {"replication": Rows(columns=COLUMNS), "replication_summary": []}
    tables = _regression_tables(**results) | _classification_tables(**results)
    rows = Rows(columns=COLUMNS)
    with (CONFIG / "published.csv").open(encoding="utf-8") as file:
        for cell in csv.DictReader(file):
            number, row = int(cell["table"]), cell["row"]
            column = cell["column"] + ("" if cell["statistic"] == "value" else f"_{cell['statistic']}")
            computed = tables[number][float(row) if row[0].isdigit() else row][column]
            rows.append(cell | {"table": number, "published": float(cell["published"]), "computed": computed})

    summary = []
    for number, cells in rows.groups("table").items():
        misses = [_miss(cell["published"], cell["computed"]) for cell in cells]
        counts = {"numbers": len(misses), "matched": sum(miss <= TOLERANCE for miss in misses)}
        summary.append({"table": number, **counts, "largest_difference": max(misses), "tolerance": TOLERANCE})
    return {"replication": rows, "replication_summary": summary}


def _miss(published: float, computed: float) -> float:
    if math.isnan(published) or math.isnan(computed):
        return 0.0 if math.isnan(published) and math.isnan(computed) else math.inf
    return abs(published - computed)


def _by(rows: Rows, key: str) -> dict[Any, Row]:
    return {row[key]: row for row in rows}


def _renamed(row: Row, old: str, new: str = "") -> Row:
    """The row under the publication's column names."""
    return {key.replace(old, new): value for key, value in row.items()}


def _regression_tables(
    closed_form_fits: Rows,
    closed_form_sizes: Rows,
    descent_rates: Rows,
    descent_rates_long: Rows,
    descent_draw_order: Rows,
    descent_parameters: Rows,
    **_: Any,
) -> dict[int, Table]:
    large, small, _truth = closed_form_fits
    return {
        1: {"learnt": large},
        2: {"mse": _renamed(large, "_mse")},
        3: {"learnt": small},
        4: {"mse": _renamed(small, "_mse")},
        5: _by(closed_form_sizes, "samples"),
        6: _by(descent_rates, "learning_rate"),
        7: {"mse": _renamed(descent_draw_order[0], "_mse")},
        8: {"mse": _renamed(descent_draw_order[1], "_mse")},
        9: _by(descent_rates_long, "learning_rate"),
        10: {"task_1": descent_parameters[0], "task_2": descent_parameters[1]},
    }


def _classification_tables(
    single: Mapping[str, Array],
    datasets: Sequence[Mapping[str, Array]],
    sgd_iterations: int,
    last_logistic_sweep: Rows,
    logistic_rates: Rows,
    logistic_sizes: Rows,
    sgd_batches: Rows,
    sgd_work: Rows,
    svm_programme: Rows,
    hinge_rates: Rows,
    **_: Any,
) -> dict[int, Table]:
    logistic, hinge = logistic_rates.one(chosen=1), hinge_rates.one(chosen=1)
    programme = svm_programme.one(form="dual", data="whole sample")

    # Table 14 divided the gradient of a single row by that row's length.
    slow_rate, slow_runs = logistic["learning_rate"] / len(PARAMETERS), Rows()
    for dataset in datasets:
        (fit,), parts = run_batch_sizes(single, dataset, slow_rate, [1], sgd_iterations)
        slow_runs.append(scored(fit, "error", **parts))
    single_row_batches = {
        f"{metric}_{name}": value
        for metric in ("training_error", "validation_error")
        for name, value in describe(slow_runs.column(metric)).items()
    }

    # Table 17 cut the logit at 0.5, and its GD model is the last of Table 13.
    # Tables 20–22 use the whole-sample LP.
    sgd, gd = sgd_work.one(method="SGD"), last_logistic_sweep[-1]
    three = {"svm": programme | line(programme), "sgd_lr": sgd | line(sgd, 0.5), "gd_lr": gd | line(gd, 0.5)}
    two = {"hinge_loss_gd": hinge | line(hinge), "linear_programming": programme | line(programme)}
    keys = {"b": "b", "w1": "w1", "w2": "w2", "alpha": "slope", "beta": "intercept", "e": "test_error"}

    def side_by_side(models: Mapping[str, Row]) -> Table:
        return {row: {name: model[key] for name, model in models.items()} for row, key in keys.items()}

    def errors(row: Row) -> Table:
        return {"e": _renamed(_renamed(row, "_error"), "training", "train")}

    return {
        11: {row["learning_rate"]: _renamed(row, "_error", "_e") for row in logistic_rates},
        12: errors(logistic),
        13: _by(logistic_sizes, "samples"),
        14: _by(sgd_batches, "batch_size") | {1: single_row_batches},
        15: errors(sgd_batches.one(chosen=1)),
        16: errors(programme),
        17: side_by_side(three),
        18: {row["learning_rate"]: _renamed(row, "_error", "_e") for row in hinge_rates},
        19: errors(hinge),
    } | dict.fromkeys((20, 21, 22), side_by_side(two))


if __name__ == "__main__":
    run_job(replication)
