"""A further file with the study's columns, read as the study's own file was."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.reader.labels import encode
from optreport.reader.options import Conventions, Note, ReadingOptions
from optreport.reader.table import read_table
from optreport.study.prepare.columns import Feature, read_feature
from optreport.study.prepare.notes import further_notes


def read_validation_file(
    file: str,
    layout: dict[str, Any],
    features: Sequence[Feature],
    target: str,
    classes: list[str],
    conventions: Conventions | None = None,
) -> tuple[Array, Array, list[Note]]:
    """The values and targets of its rows that have a target, and notes. A new class is UNSEEN."""
    table = read_table(Path(file), ReadingOptions(**layout), conventions)
    values = np.column_stack([read_feature(table, feature) for feature in features])
    index = table.find(target)
    targets = encode(table.cells(index), classes, table.missing_keys) if classes else table.numbers(index)
    known = ~np.isnan(targets)
    if not known.any():
        table.fail(f"no row has a value for “{target}”")
    if classes and targets[known].max() < 0:
        table.fail(f"none of its labels is among the study's: {', '.join(classes)}")
    notes = further_notes(table, features, values, table.names[index], targets, bool(classes))
    return values[known], targets[known], [Note(f"{table.file}: {note.text}", note.warning) for note in notes]
