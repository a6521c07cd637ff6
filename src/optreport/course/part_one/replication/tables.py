"""Lee's tables from our results, computed and laid out as the publication did, its slips included."""

from collections.abc import Mapping, Sequence
from typing import Any

from pandas import DataFrame, Series

from optreport import dataset, options
from optreport.course.part_one.boundaries import line
from optreport.course.part_one.fits import PARAMETERS, Row, scored
from optreport.course.part_one.linear_programme import solved_on
from optreport.course.part_one.sgd.batches import try_batch_sizes
from optreport.course.part_one.sweeps import ERRORS, SeedDataset
from optreport.course.part_one.two_classes import Samples
from optreport.course.summaries import over_seeds

# By number, each as {row: {column: value}}; a mean or deviation has "_mean" or "_std" after its column.
Tables = dict[int, Mapping[Any, Row]]


def _by(rows: DataFrame, key: str, old: str = "", new: str = "") -> dict[Any, Row]:
    """The rows under their keys, with the publication's column names."""
    return rows.set_index(key).rename(columns=lambda name: name.replace(old, new)).to_dict("index")


def _errors(row: Series) -> dict[str, Row]:
    return {"e": {key.replace("_error", "").replace("training", "train"): cell for key, cell in row.items()}}


def _models(**models: tuple[Series, float]) -> dict[str, Row]:
    """A column for each model, whose boundary lies where its score meets the threshold."""
    keys = {"b": "b", "w1": "w1", "w2": "w2", "alpha": "slope", "beta": "intercept", "e": "test_error"}
    cells = {name: dict(model) | line(model, threshold) for name, (model, threshold) in models.items()}
    return {row: {name: cells[name][key] for name in models} for row, key in keys.items()}


@dataset
@options(config="derived")
def regression_tables(
    unpublished: Sequence[str],
    closed_form_fits: DataFrame,
    closed_form_sizes: DataFrame,
    descent_rates: DataFrame,
    descent_rates_long: DataFrame,
    descent_draw_order: DataFrame,
    descent_parameters: DataFrame,
) -> Tables:
    if unpublished:
        return {}
    large, small, _ = _by(closed_form_fits, "model", "_mse").values()
    first_order, reversed_order = _by(descent_draw_order, "order", "_mse").values()
    exact, descent = descent_parameters.to_dict("records")
    return {
        1: {"learnt": large},
        2: {"mse": large},
        3: {"learnt": small},
        4: {"mse": small},
        5: _by(closed_form_sizes, "samples"),
        6: _by(descent_rates, "learning_rate"),
        7: {"mse": first_order},
        8: {"mse": reversed_order},
        9: _by(descent_rates_long, "learning_rate"),
        10: {"task_1": exact, "task_2": descent},
    }


@dataset
@options(config=("derived", "sgd"), gather=("seed",))
def classification_tables(
    unpublished: Sequence[str],
    iterations: int,
    single_dataset: Samples,
    seed_dataset: Mapping[int, SeedDataset],
    logistic_rates: DataFrame,
    logistic_sweep: DataFrame,
    logistic_sizes: DataFrame,
    sgd_batches: DataFrame,
    sgd_work: DataFrame,
    svm_programme: DataFrame,
    hinge_rates: DataFrame,
) -> Tables:
    if unpublished:
        return {}
    logistic, batch, hinge = (
        rows.set_index("chosen").loc[1] for rows in (logistic_rates, sgd_batches, hinge_rates)
    )
    programme = solved_on(svm_programme, "whole sample")

    # Table 14's batches of one row match steps a third as long.
    slow_rate, slow_runs = logistic.learning_rate / len(PARAMETERS), []
    for seed, draws in seed_dataset.items():
        (fit,), parts = try_batch_sizes(single_dataset, draws["draws"], slow_rate, [1], iterations)
        slow_runs.append({"seed": seed, "batch_size": 1} | scored(fit, "error", parts))
    single_rows = over_seeds(DataFrame(slow_runs), ["batch_size"], ERRORS)

    # Table 17 cut the logit at 0.5, and its GD model is the last of Table 13.
    sgd, gd = sgd_work.set_index("method").loc["SGD"], logistic_sweep.iloc[-1]
    # Tables 20 to 22 set descent on the training split against the programme on the whole sample.
    both_svms = _models(hinge_loss_gd=(hinge, 0), linear_programming=(programme, 0))
    return {
        11: _by(logistic_rates, "learning_rate", "_error", "_e"),
        12: _errors(logistic),
        13: _by(logistic_sizes, "samples"),
        14: _by(sgd_batches, "batch_size") | _by(single_rows, "batch_size"),
        15: _errors(batch),
        16: _errors(programme),
        17: _models(svm=(programme, 0), sgd_lr=(sgd, 0.5), gd_lr=(gd, 0.5)),
        18: _by(hinge_rates, "learning_rate", "_error", "_e"),
        19: _errors(hinge),
    } | dict.fromkeys((20, 21, 22), both_svms)
