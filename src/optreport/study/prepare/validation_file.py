"""Reads a further file with the study's columns, as the study's own file was read."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from optreport.arrays import Array
from optreport.reader.labels import encode
from optreport.reader.options import Note, ReadingOptions
from optreport.reader.table import read_table
from optreport.study.prepare.columns import read_feature
from optreport.study.prepare.notes import further_notes
from optreport.study.prepare.table import Prepared


@dataclass(frozen=True)
class ValidationSet:
    """The rows of a file that have a target. A class that the study lacks is UNSEEN."""

    file: str
    values: Array
    target: Array
    notes: list[Note]


def read_validation_file(file: Path, options: ReadingOptions, studied: Prepared) -> ValidationSet:
    table, features, classes = (
        read_table(file, options, studied.conventions),
        studied.features,
        studied.classes,
    )
    values = np.column_stack([read_feature(table, feature) for feature in features])
    index = table.find(studied.profile["target"])
    targets = encode(table.cells(index), classes, table.missing_keys) if classes else table.numbers(index)
    known = ~np.isnan(targets)
    if not known.any():
        table.fail(f"no row has a value for “{studied.profile['target']}”")
    if classes and targets[known].max() < 0:
        table.fail(f"none of its labels is among the study's: {', '.join(classes)}")
    notes = further_notes(table, features, values, table.names[index], targets, bool(classes))
    notes = [Note(f"{table.file}: {note.text}", note.warning) for note in notes]
    return ValidationSet(table.file, values[known], targets[known], notes)
