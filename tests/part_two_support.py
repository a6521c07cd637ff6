"""Part II built in this process, and read back."""

import html
import inspect
import re
from contextlib import chdir

from optreport.built_in import load_built_in
from optreport.course.sections import PARTS
from optreport.csv_files import read_csv
from optreport.documents.in_process import build_in_process
from optreport.engine.project import Request

SMALL = {
    "polynomial": {"degrees": [1, 3, 6], "penalties": [0.1, 10], "max_iterations": 2000},
    "kernel_svm": {"samples": 150, "test_samples": 500, "holdout": 30, "permutations": 4},
}


def plan(folder, **config):
    with chdir(folder):
        (project,) = load_built_in(
            Request(load_built_in, {"sections": list(PARTS["part_two"])} | config, folder)
        )
    return project


class Built:
    def __init__(self, folder, typeset="html", **config):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        with chdir(folder):
            self.reports = build_in_process(plan(folder, **config), typeset)
        if typeset:
            page = (folder / "report" / "report.html").read_text()
            shown = re.sub(r"<(script|style|svg|pre|details|template)\b.*?</\1>", " ", page, flags=re.DOTALL)
            self.text = " ".join(html.unescape(re.sub(r"<[^>]+>", "", shown)).split())
            assert not re.search(r"\b(nan|inf|None|Undefined)\b", self.body)

    @property
    def body(self):
        return self.text.rpartition("References")[0]

    def __contains__(self, phrase):
        return phrase.replace(" ", "") in self.body.replace(" ", "")

    def __repr__(self):
        return self.body

    def __getitem__(self, name):
        (path,) = (self.folder / "results").glob(f"[tc]*/{name}.csv")
        return read_csv(path)

    def drawn(self, figure, **given):
        """The axes of a figure step, drawn from this build's tables."""
        names = inspect.signature(figure).parameters
        return figure(**{name: given[name] if name in given else self[name] for name in names}).axes


def line(axes, label):
    (found,) = (drawn for drawn in axes.lines if drawn.get_label() == label)
    return found.get_xydata()
