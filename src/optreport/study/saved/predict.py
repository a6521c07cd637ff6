"""A saved model on new rows, a part of a table at a time."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from optreport.arrays import Array
from optreport.csv_files import spreadsheet_safe
from optreport.errors import InputError
from optreport.reader.cells import is_number, normalise
from optreport.reader.labels import UNSEEN
from optreport.reader.table import ReadingOptions, Table, read_chunks
from optreport.study.prepare.columns import read_feature
from optreport.study.prepare.describe import as_written
from optreport.study.saved.model import SavedModel

_OVERFLOW = "they are too large, or model.json is damaged"


def _refuse_overflow(table: Table, outputs: Array) -> None:
    for row in np.flatnonzero(~np.isfinite(outputs).all(axis=1)):
        table.fail(f"the values of line {table.lines[row]} overflow in this model; {_OVERFLOW}")


class Predictions:
    """Gives the output columns for each part of a table, and remembers what the user should be told."""

    def __init__(
        self,
        model: SavedModel,
        probabilities: bool = False,
        interval: float | None = None,
        keep: Sequence[str] = (),
    ) -> None:
        if probabilities and not model.classes:
            raise InputError(
                f"“{model.target}” is a number, which has no probabilities; --interval gives a range"
            )
        if interval is not None and model.classes:
            raise InputError(f"“{model.target}” is a class, which has no interval; use --probabilities")
        if (probabilities and not model.has_probabilities) or (
            interval is not None and model.intervals is None
        ):
            wanted = "probabilities" if probabilities else "intervals"
            raise InputError(f"this model is of format version 1, which has no {wanted}; run the study again")
        self.model, self.probabilities, self.interval, self.keep = model, probabilities, interval, keep
        self._notes: list[str] = []
        self._missing, self._unseen, self._far = np.zeros((3, len(model.features)), dtype=int)

    def columns(self, table: Table) -> dict[str, Sequence[Any]]:
        model = self.model
        if absent := [f"“{feature.name}”" for feature in model.features if not table.has(feature.name)]:
            table.fail(f"there is no column {' or '.join(absent)}; the columns are {', '.join(table.names)}")
        kept = {table.names[index]: table.cells(index) for index in table.find_all(self.keep)}
        values = np.column_stack([read_feature(table, feature) for feature in model.features])
        with np.errstate(all="ignore"):  # an overflow is refused below
            self._remember(table, values)
            outputs = self._outputs(table, values)
            predicted, further = self._classes(outputs) if model.classes else self._numbers(outputs)
        _refuse_overflow(table, np.column_stack([outputs, *further.values()]))
        if twice := [name for name in kept if normalise(name) in map(normalise, further)]:
            table.fail(f"“{twice[0]}” cannot be kept, since the output has a column of that name")
        taken = normalise(model.target) in map(normalise, kept | further)
        name = f"predicted:{model.target}" if taken else model.target
        return kept | {name: predicted} | {key: column.tolist() for key, column in further.items()}

    def _remember(self, table: Table, values: Array) -> None:
        has_categories = [bool(feature.categories) for feature in self.model.features]
        self._notes += [note.text for note in table.notes]
        self._missing += np.isnan(values).sum(axis=0)
        self._unseen += np.sum(values == UNSEEN, axis=0) * has_categories
        self._far += self.model.far_outside(values).sum(axis=0)

    def _outputs(self, table: Table, values: Array) -> Array:
        try:
            return self.model.outputs(values)
        except ValueError:  # kernels and polynomials refuse inputs that are not finite
            table.fail(f"its values overflow in this model; {_OVERFLOW}")

    def _classes(self, outputs: Array) -> tuple[list[Any], dict[str, Array]]:
        labels = self.model.classes
        names = [f"probability:{label}" for label in labels]
        further = dict(zip(names, outputs.T, strict=True)) if self.probabilities else {}
        return [labels[place] for place in self.model.decide(outputs).tolist()], further

    def _numbers(self, outputs: Array) -> tuple[list[Any], dict[str, Array]]:
        if self.interval is None or self.model.intervals is None:
            return outputs.tolist(), {}
        lower, upper = self.model.intervals.around(outputs, self.interval, self.model.members[0].floor)
        return outputs.tolist(), {"lower": lower, "upper": upper}

    def notes(self) -> list[str]:
        notes = list(self._notes)
        for feature, limits, missing, unseen, far in zip(
            self.model.features, self.model.ranges, self._missing, self._unseen, self._far, strict=True
        ):
            if missing:
                notes.append(f"“{feature.name}” is missing in {missing:,} of the rows.")
            if unseen:
                notes.append(
                    f"“{feature.name}” has a category that the model never saw in {unseen:,} of the rows."
                )
            if far and limits:
                span = " to ".join(as_written(limit, feature.dates) for limit in limits)
                notes.append(
                    f"“{feature.name}” is far outside the training range of {span} in {far:,} of the rows, "
                    "whose predictions are not to be trusted."
                )
        return notes


def _safe(text: str) -> str:
    """A number such as -1e-05 is no formula, nor is a label such as '-1'. Both stay as they were written."""
    safe = spreadsheet_safe(text)
    return text if safe == text or text.startswith("'") or is_number(text) else safe


def write_predictions(predictions: Predictions, file: Path, layout: ReadingOptions, output: TextIO) -> None:
    writer = csv.writer(output, lineterminator="\n")
    for place, table in enumerate(read_chunks(file, layout, predictions.model.conventions)):
        columns = predictions.columns(table)
        if not place:
            writer.writerow(map(_safe, columns))
        safe = (map(_safe, cells) if isinstance(cells[0], str) else cells for cells in columns.values())
        writer.writerows(zip(*safe, strict=True))
