"""`optreport predict`: a saved model on a new file."""

import csv
from pathlib import Path
from typing import TextIO

import numpy as np

from optreport.data.labels import UNSEEN
from optreport.data.table import Layout, read_table
from optreport.rows import spreadsheet_safe
from optreport.study.columns import Feature, read_feature
from optreport.study.saved import SavedModel


def predict(model_file: Path, file: Path, layout: Layout, output: TextIO, notes: TextIO) -> None:
    model, table = SavedModel.read(model_file), read_table(file, layout)
    features = [Feature(*feature) for feature in model.features]
    if missing := [f"“{feature.name}”" for feature in features if not table.has(feature.name)]:
        table.fail(f"there is no column {' or '.join(missing)}; the columns are {', '.join(table.names)}")
    columns = [read_feature(table, feature) for feature in features]
    for feature, column in zip(features, columns, strict=True):
        if feature.categories and (unseen := np.count_nonzero(column == UNSEEN)):
            print(
                f"note: “{feature.name}” has a category that the model never saw in {unseen} of the rows",
                file=notes,
            )
    predicted = model.predict(np.column_stack(columns)).tolist()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow([spreadsheet_safe(model.target)])
    writer.writerows(
        [spreadsheet_safe(model.classes[value]) if model.classes else value] for value in predicted
    )
