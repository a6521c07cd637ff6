"""The example paper beside benchopt."""

import ast
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from resources import PROJECT
from timing import Result, faster, race

_BENCHOPT = {
    "objective.py": """
from benchopt import BaseObjective
class Objective(BaseObjective):
    name, sampling_strategy = "race", "run_once"
    def set_data(self, problem): self.problem = problem
    def get_objective(self): return {"problem": self.problem}
    def get_one_result(self): return {"rows": [{"test_loss": 0}]}
    def evaluate_result(self, rows): return rows[-1] | {"value": rows[-1]["test_loss"]}
""",
    "datasets/problem.py": """
from benchopt import BaseDataset
from benchmark_utils import problem
class Dataset(BaseDataset):
    name, parameters = "problem", {"number": list(range(10))}
    def get_data(self): return {"problem": problem(self.number)}
""",
    "solvers/method.py": """
from benchopt import BaseSolver
import benchmark_utils as code
class Solver(BaseSolver):
    name, parameters = "method", {"method": ["gd", "momentum", "adam"]}
    parameters["rate"] = [1]
    def set_objective(self, problem): self.problem = problem
    def run(self, _): self.rows = list(code.race(self.problem, getattr(code, self.method), self.rate))
    def get_result(self): return {"rows": self.rows}
""",
}
_RATES = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]


def _optreport(folder: Path, *words: str) -> None:
    command = [sys.executable, "-m", "optreport", "paper", ".", *words, "--cores=2"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def _benchopt_folder(folder: Path) -> None:
    """With the example's own functions, less their decorators."""
    tree = ast.parse((PROJECT / "examples/race/experiments.py").read_text())
    tree.body = [node for node in tree.body if getattr(node, "module", "") != "optreport"]
    for node in tree.body:
        vars(node)["decorator_list"] = []
    for name, code in (_BENCHOPT | {"benchmark_utils/__init__.py": ast.unparse(tree)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code)


def beside_benchopt() -> Iterator[Result]:
    """Our time includes the PDF and the LaTeX files. benchopt takes the better of one process and two."""
    if not (benchopt := shutil.which("benchopt")):
        sys.exit("this benchmark needs benchopt on the PATH")

    def ours(folder: Path, rates: list[float]) -> None:
        _optreport(folder / "ours", "--config", f"race={{rate: {rates}}}")

    def theirs(jobs: int, folder: Path, rates: list[float]) -> None:
        words = ["run", ".", "-s", f"method[rate={rates}]", "-j", str(jobs), "--no-display"]
        subprocess.run([benchopt, *words], cwd=folder / f"theirs{jobs}", check=True, capture_output=True)
        assert list(folder.glob(f"theirs{jobs}/outputs/*.html"))

    with tempfile.TemporaryDirectory() as scratch:
        folder, outputs = Path(scratch), shutil.ignore_patterns("results", "report", ".snakemake")
        shutil.copytree(PROJECT / "examples/race", folder / "ours", ignore=outputs)
        for jobs in (1, 2):
            _benchopt_folder(folder / f"theirs{jobs}")
        stages = {"The example paper from nothing": _RATES, "The same, after one more rate": [*_RATES, 0.003]}
        for work, rates in stages.items():
            runs = (partial(run, folder, rates) for run in (ours, partial(theirs, 1), partial(theirs, 2)))
            mine, *others = race(*runs, repeats=1, warm_up=False)[0]
            last = pd.read_csv(folder / "ours/results/tables/race.csv").query("step == 300")
            assert abs(_benchopt_total(benchopt, folder / "theirs1") - last.test_loss.sum()) < 1e-4
            yield faster(f"{work}, {mine:.1f} s", "benchopt, to its HTML page", [mine, min(others)], 1)


def _benchopt_total(benchopt: str, folder: Path) -> float:
    """By its own Python, which can read Parquet."""
    newest = max(folder.glob("outputs/*.parquet"), key=lambda path: path.stat().st_mtime)
    code = "import sys, pandas; print(pandas.read_parquet(sys.argv[1]).objective_test_loss.sum())"
    return float(subprocess.check_output([Path(benchopt).with_name("python"), "-c", code, newest]))
