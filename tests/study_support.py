"""Small tables, and studies of them that run in this process."""

import json
import re
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from optreport.config import read_yaml
from optreport.csv_files import read_csv
from optreport.documents.in_process import build_in_process
from optreport.study.prepare.table import prepare
from optreport.study.project import projects
from optreport.study.settings import BASELINES, Study

MODULES = read_yaml("config.yaml")["models"]


def frame(classes=0, rows=120, seed=0):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame({"a": generator.normal(size=rows), "b": generator.normal(5, 3, rows)})
    table["colour"] = generator.choice(["red", "green", "blue"], rows)
    signal = 2 * table["a"] + table["b"] / 3 + (table["colour"] == "red") + 0.3 * generator.normal(size=rows)
    return table.assign(y=pd.qcut(signal, classes, list("pqr")[:classes]).astype(str) if classes else signal)


def prepared(folder, table, target="y", **options):
    table.to_csv(folder / "table.csv", index=False)
    return prepare(folder / "table.csv", Study(file="table.csv", target=target, **options))


def dataset_of(folder, table, metric=None, **options):
    return prepared(folder, table, metric=metric, **options).dataset


@dataclass
class Results:
    folder: Path

    def __getitem__(self, name):
        return read_csv(self.folder / "results/studies/table" / f"{name}.csv")

    @property
    def model(self):
        return self.folder / "results/studies/table/model.json"

    @property
    def document(self):
        return json.loads(self.model.read_bytes())

    @property
    def answer(self):
        return " ".join((self.folder / "results/studies/table/answer.txt").read_text().split())

    @property
    def html(self):
        return (self.folder / "report/table.html").read_text()

    @property
    def words(self):
        """The text of the page."""
        body = re.sub(r"<(script|style)\b.*?</\1>", "", self.html.partition("<body")[2], flags=re.DOTALL)
        return " ".join(re.sub(r"<[^>]+>", "", body).split())

    def score(self, metric, model="selected"):
        return self["summary"].set_index(["model", "metric"]).loc[(model, metric), "mean"]


def studied(folder, table, *models, typeset="html", **options):
    """A whole study of the column y, with the baseline and these models, or with all."""
    table.to_csv(folder / "table.csv", index=False)
    wanted = {
        task: {
            name: module for name, module in own.items() if not models or name in (*models, BASELINES[task])
        }
        for task, own in MODULES.items()
    }
    study = {"file": "table.csv", "target": "y", "seeds": 3} | options
    with chdir(folder):
        (project,) = projects({"table": study}, wanted, lambda file, key: Path(file).resolve())
        build_in_process(project, typeset)
    return Results(folder)
