"""Studies from Python: `optreport.run_study` and `optreport.load_model`."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from optreport.csv_files import read_csv
from optreport.errors import InputError
from optreport.files import write_atomically
from optreport.reader.frames import check_frame, table_from_frame
from optreport.reader.options import Name, stem
from optreport.study.launch import build_study
from optreport.study.names import check_name, usable_name
from optreport.study.saved.model import SavedModel
from optreport.study.saved.predict import Predictions
from optreport.study.saved.reading import read_model
from optreport.study.settings import Study

File = str | PathLike[str]


def run_study(
    data: pd.DataFrame | File,
    target: Name,
    *,
    name: str | None = None,
    out: File = ".",
    cores: int | None = None,
    configfile: File | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Compares models that predict one column of a table, as `optreport study` does.

    `data` is a data frame or the path of a file, and `target` is the column to predict. The report and the
    results go under `out`, and are called `name`: by default the file's stem, or for a frame the target.
    `cores` limits the processes, and `configfile` can add models. `options` are those of the command, such
    as `drop=["year"]` or `test_fraction=0.3`. A fault in the input raises InputError.

    It returns summary.csv. The frame's `attrs` hold the "answer" in words, and the paths of the "report" and
    the "model":

        summary = run_study("penguins.csv", "species", seeds=3)
        print(summary.attrs["answer"])
    """
    study = {
        key: _plain(key, value) for key, value in {"target": target, **options}.items() if value is not None
    }
    if isinstance(data, pd.DataFrame):
        name = name or usable_name(str(target))
        study = _options_for(data, study)
    elif isinstance(data, str | PathLike):
        name = name or usable_name(stem(Path(data)))
    else:
        raise InputError(f"the data must be a data frame or a path, not {type(data).__name__}")
    check_name(name)
    folder = Path(out, "results", "frames")
    study["file"] = _as_file(data, folder / f"{name}.csv")
    study["validation"] = [
        _as_file(further, folder / name / f"validation_{number}.csv")
        for number, further in enumerate(study.get("validation", ()), 1)
    ]
    running = {"cores": cores, "configfile": configfile and Path(configfile).resolve()}
    words = [f"--{key}={value}" for key, value in running.items() if value]
    results = build_study(study, name, Path(out), words, quiet=True)
    summary = read_csv(results / "summary.csv")
    summary.attrs = {
        "answer": (results / "answer.txt").read_text(encoding="utf-8").strip(),
        "report": str(Path(out, "report", f"{results.name}.pdf")),
        "model": str(results / "model.json"),
    }
    return summary


def _plain(key: str, value: Any) -> Any:
    """Returns an option as a config would hold it: a list where there can be several, and no NumPy types."""
    declared = get_type_hints(Study).get(key)
    if Sequence not in map(get_origin, (declared, *get_args(declared))):
        return value.item() if isinstance(value, np.generic) else value
    is_one = np.isscalar(value) or isinstance(value, PathLike | pd.DataFrame)
    return [_plain("", entry) for entry in ([value] if is_one else value)]


def _as_file(data: pd.DataFrame | File, file: Path) -> File:
    """Writes a frame to `file`, since the workflow runs in another process."""
    if not isinstance(data, pd.DataFrame):
        return data
    check_frame(data)
    write_atomically(file, data.to_csv(index=False, lineterminator="\r\n").encode())
    return file


def _options_for(frame: pd.DataFrame, study: dict[str, Any]) -> dict[str, Any]:
    """Adds the options that a CSV file needs to mean what the frame does, in which “NA” is a label."""
    coded = [str(column) for column, kind in frame.dtypes.items() if isinstance(kind, pd.CategoricalDtype)]
    target = str(study["target"])
    known: dict[str, Any] = {"header": True, "header_rows": 1, "decimal": "point", "missing": [""]}
    if target in coded:
        known["task"] = "classification"
    categorical = [*study.get("categorical", ()), *(name for name in coded if name != target)]
    return known | study | {"categorical": categorical}


class TrainedModel:
    """The model that a study saved."""

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved
        self.target: str = saved.target
        self.features: list[str] = [feature.name for feature in saved.features]
        self.classes: list[str] = list(saved.classes)  # empty for regression

    def __repr__(self) -> str:
        return f"<{self._saved.label}, predicting {self.target!r} from {len(self.features)} columns>"

    def predict(
        self, frame: pd.DataFrame, *, probabilities: bool = False, interval: float | None = None
    ) -> pd.DataFrame:
        """Returns the columns that `optreport predict` writes, with the frame's index.

        `probabilities` adds a column for each class. `interval`, such as 0.9, adds `lower` and `upper` for a
        number. Notes on missing or unusual values become warnings.
        """
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"predict takes a data frame, not {type(frame).__name__}")
        predictions = Predictions(self._saved, probabilities, interval)
        result = pd.DataFrame(
            predictions.columns(table_from_frame(frame, conventions=self._saved.conventions)),
            index=frame.index,
        )
        for note in predictions.notes():
            warnings.warn(note, stacklevel=2)
        if self.classes:
            result.isetitem(0, result.iloc[:, 0].map(_typed(self.classes)))
        return result


def _typed(labels: Sequence[str]) -> dict[str, Any]:
    """Classes that all spell numbers or truth values become those, as in the frame that was studied."""
    for kind in (int, float, {"True": True, "False": False}.get):
        try:
            values = {label: kind(label) for label in labels}
        except ValueError:
            continue
        if all(value is not None and str(value) == label for label, value in values.items()):
            return values
    return {label: label for label in labels}


def load_model(path: File) -> TrainedModel:
    """Reads the model.json at `path`, which a study saved. A damaged file raises InputError.

    load_model("results/studies/penguins/model.json").predict(new_rows, probabilities=True)
    """
    return TrainedModel(read_model(Path(path)))
