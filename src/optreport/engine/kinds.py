"""The five kinds of step. Each says where its results go, how they are stored and how others receive them."""

import dataclasses
import io
import json
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar

import msgspec

from optreport.csv_files import Cell as Label
from optreport.csv_files import read_csv, to_cell, to_csv
from optreport.engine.evidence import Evidence
from optreport.engine.rows import OUTCOME, CellRows, ResultError, frame_of, rows_of
from optreport.errors import suggestion

if TYPE_CHECKING:
    from optreport.engine.graph import Node
    from optreport.engine.project import Project

VALUE = "value"  # the one part of the result of a dataset's or an experiment's cell
Labels = Mapping[str, Label]
# A cell's result, in parts. A part that may be large is a function that writes it.
Result = Mapping[str, bytes | Callable[[BinaryIO], None]]


class Kind(ABC):
    name: ClassVar[str]
    has_axes: ClassVar[bool] = False
    is_published: ClassVar[bool] = True  # its results are files under results/
    joins_rows: ClassVar[bool] = False  # those files are its cells' rows, joined
    can_be_received: ClassVar[bool] = True
    can_be_compared: ClassVar[bool] = True  # by `verify`
    draws: ClassVar[bool] = False
    options: ClassVar[tuple[str, ...]] = ()  # of those options that not every kind has

    def default_outputs(self, project: "Project", step: str) -> dict[str, str]:
        return {step: project.pattern(project.tables, f"{step}.csv")}

    def files(self, node: "Node") -> list[str]:
        return list(node.outputs.values())

    @abstractmethod
    def compute(self, node: "Node", labels: Labels, arguments: Mapping[str, Any]) -> Result:
        """Calls the step's function for one cell."""

    def read(self, path: Path) -> Any:
        """Gives a published file as another step receives it."""
        if path.suffix == ".csv":
            return read_csv(path)
        return json.loads(path.read_bytes()) if path.suffix == ".json" else path.read_text(encoding="utf-8")


class Dataset(Kind):
    name = "dataset"
    has_axes = True
    is_published = False
    can_be_compared = False
    options = ("match",)

    def default_outputs(self, project: "Project", step: str) -> dict[str, str]:
        return {}

    def compute(self, node: "Node", labels: Labels, arguments: Mapping[str, Any]) -> Result:
        value = node.step.function(**arguments)
        if not (isinstance(value, Mapping) or hasattr(value, "columns")):
            raise ResultError(
                f'a dataset returns a mapping, such as {{"x": x, "y": y}}, not {type(value).__name__}'
            )
        return {VALUE: lambda file: pickle.dump(value, file, protocol=5)}


class Experiment(Kind):
    name = "experiment"
    has_axes = True
    joins_rows = True
    options = ("outputs", "allow_failures", "timed", "match")

    def compute(self, node: "Node", labels: Labels, arguments: Mapping[str, Any]) -> Result:
        returned, options = _by_output(node, node.step.function(**arguments)), node.step.options
        rows = {name: rows_of(value, labels) for name, value in returned.items()}
        columns = [column for part in rows.values() for column in part.columns]
        if options.allow_failures and OUTCOME in (*columns, *labels):
            raise ResultError(f"allow_failures adds the column {OUTCOME}, so yours needs another name")
        for name in options.timed:
            if name not in columns and all(part.lines for part in rows.values()):
                raise ResultError(f"timed names {name}, which its rows lack{suggestion(name, columns)}")
        return self.encode(rows)

    @staticmethod
    def encode(rows: CellRows) -> dict[str, bytes]:
        return {VALUE: msgspec.json.encode(rows)}

    @staticmethod
    def decode(content: bytes) -> CellRows:
        return msgspec.json.decode(content, type=CellRows)


class Table(Kind):
    name = "table"
    options = ("outputs",)

    def compute(self, node: "Node", labels: Labels, arguments: Mapping[str, Any]) -> Result:
        files = {}
        for name, value in _by_output(node, node.step.function(**arguments)).items():
            path = node.path(name)
            if isinstance(value, bytes | str) and node.step.options.outputs is not None:
                content = value
            elif path.suffix == ".json":
                content = json.dumps(value, ensure_ascii=False, indent=1, default=_for_json)
            else:
                content = to_csv(frame_of(value))
            files[path.name] = content.encode() if isinstance(content, str) else content
        return files


class Figure(Kind):
    name = "figure"
    can_be_received = False
    can_be_compared = False
    draws = True
    _WITHOUT_DATE: ClassVar[dict[str, dict[str, None]]] = {
        "svg": {"Date": None},
        "pdf": {"CreationDate": None},
    }

    def default_outputs(self, project: "Project", step: str) -> dict[str, str]:
        return {step: project.pattern(project.figures, f"{step}.svg")}

    def files(self, node: "Node") -> list[str]:
        project = node.project
        return [project.pattern(project.figures, f"{node.step.name}.{end}") for end in project.figure_formats]

    def compute(self, node: "Node", labels: Labels, arguments: Mapping[str, Any]) -> Result:
        from optreport.plotting import house_style

        files = {}
        with house_style(node.coloured_labels):
            drawn = node.step.function(**arguments)
            if not hasattr(figure := getattr(drawn, "figure", drawn), "savefig"):  # axes will do
                raise ResultError(f"a figure must return a Matplotlib figure, not {type(drawn).__name__}")
            for ending in node.project.figure_formats:
                figure.savefig(content := io.BytesIO(), format=ending, metadata=self._WITHOUT_DATE[ending])
                files[f"{node.step.name}.{ending}"] = content.getvalue()
        return files


class Finding(Kind):
    name = "finding"

    def default_outputs(self, project: "Project", step: str) -> dict[str, str]:
        return {step: project.pattern("findings", f"{step}.json")}

    def compute(self, node: "Node", labels: Labels, arguments: Mapping[str, Any]) -> Result:
        value, evidence = node.step.function(**arguments), {}
        if isinstance(value, Evidence):
            evidence = vars(value)["_values"]
        elif dataclasses.is_dataclass(value) and not isinstance(value, type) and hasattr(value, "__bool__"):
            evidence = dataclasses.asdict(value)
        elif type(value).__name__ not in ("bool", "bool_"):
            raise ResultError(f"a finding must return True, False or Evidence, not {type(value).__name__}")
        text = json.dumps({"holds": bool(value), "evidence": evidence}, ensure_ascii=False, default=_for_json)
        return {f"{node.step.name}.json": text.encode()}

    def read(self, path: Path) -> Evidence:
        content = super().read(path)
        return Evidence(content["holds"], **content["evidence"])


KINDS = {kind.name: kind for kind in (Dataset(), Experiment(), Table(), Figure(), Finding())}


def _by_output(node: "Node", value: Any) -> Mapping[str, Any]:
    if len(node.outputs) == 1:
        return dict.fromkeys(node.outputs, value)
    if not isinstance(value, Mapping) or value.keys() != node.outputs.keys():
        raise ResultError(f"it must return a dict with the keys {', '.join(node.outputs)}")
    return value


def _for_json(value: Any) -> Any:
    """Converts the frames, arrays and NumPy scalars that `json` cannot write."""
    if hasattr(value, "to_dict"):
        return value.to_dict("records") if hasattr(value, "columns") else value.to_dict()
    return value.tolist() if hasattr(value, "tolist") else to_cell(value)
