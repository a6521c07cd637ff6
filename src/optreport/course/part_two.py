"""What the sections of Part II share: the user's files, and the recipes that stand in for them."""

from pathlib import Path

from pandas import DataFrame

from optreport import Evidence, compare, finding, options
from optreport.course.kernel_sets import sets_in
from optreport.course.points import POLE_DISTANCE, points_in
from optreport.course.settings import Config, check_kernel_rows
from optreport.reader.table import read_table


def check(config: Config) -> None:
    """Read the user's files before any job runs, so that a fault in one is the only message."""
    svm = config["kernel_svm"]
    if config["polynomial"]["data"]:
        points_in(read_table(config["polynomial"]["data"]))
    if svm["train"]:
        sets = sets_in(read_table(svm["train"]), [read_table(path) for path in svm["validation"]])
        check_kernel_rows(len(sets["training"]), svm["folds"], svm["holdout"])


@finding
@options(config=("polynomial", "kernel_svm"))
def reading_left_notes(data: Path | None, train: Path | None, validation: list[Path]) -> Evidence:
    """Something in the user's files was skipped or reinterpreted."""
    tables = [read_table(path) for path in dict.fromkeys([data, train, *validation]) if path]
    notes = [{"file": table.file, "text": note.text} for table in tables for note in table.notes]
    return Evidence(bool(notes), notes=notes)


@finding
@options(config="polynomial")
def true_curve_is_known(polynomial_points: DataFrame, data: Path | None, half_width: float) -> Evidence:
    """The points were generated, so a fit can be scored between them."""
    return Evidence(data is None, points=len(polynomial_points), pole=half_width + POLE_DISTANCE)


@finding
def there_is_a_test_set(kernel_data: DataFrame) -> Evidence:
    """The SVM's data were generated, with fresh rows to test on."""
    return compare(kernel_data.test_rows[0], ">", 0)
