"""`optreport predict`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from optreport.cli.reading import add_reading_options, given_options


def add_parser(commands: Any) -> None:
    predict = commands.add_parser(
        "predict", help="apply a study's model to a file; writes CSV to standard output"
    )
    predict.set_defaults(run=_predict)
    predict.add_argument("model", type=Path, help="a study's model.json")
    predict.add_argument("file", type=Path, help="a table with the model's feature columns")
    predict.add_argument(
        "--probabilities", action="store_true", help="add a column probability:LABEL for each class"
    )
    predict.add_argument(
        "--interval", type=float, metavar="LEVEL", help="add the columns lower and upper; for example 0.9"
    )
    predict.add_argument(
        "--keep", nargs="+", action="extend", default=[], metavar="COLUMN", help="carry these columns along"
    )
    add_reading_options(predict)


def _predict(options: argparse.Namespace) -> None:
    from optreport.reader.options import ReadingOptions
    from optreport.study.saved.predict import Predictions, write_predictions
    from optreport.study.saved.reading import read_model

    predictions = Predictions(
        read_model(options.model), options.probabilities, options.interval, options.keep
    )
    write_predictions(
        predictions, options.file, ReadingOptions(**given_options(options, ReadingOptions)), sys.stdout
    )
    for note in predictions.notes():
        print(f"note: {note}", file=sys.stderr)
