"""Whole studies with the default settings, from nothing."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import release
from resources import PROJECT, measure_rules
from timing import Result


def _large_table() -> pd.DataFrame:
    generator, rows = np.random.default_rng(0), 100_000
    x = generator.normal(size=(rows, 20)) @ (np.eye(20) + 0.2 * generator.normal(size=(20, 20)))
    y = x[:, :8] @ generator.normal(size=8) + x[:, 0] * x[:, 1] + generator.normal(size=rows)
    return pd.DataFrame(x.round(5)).add_prefix("x").assign(y=y)


def penguins() -> Iterator[Result]:
    table = pd.read_csv(PROJECT / "examples" / "penguins.csv")
    return release.study("A study of the penguins' species", table, "species", repeats=5)


def three_classes() -> Iterator[Result]:
    table = _large_table()
    table["y"] = np.digitize(table["y"], [-1.5, 1.5])
    return release.study("A study of three classes, 100,000 × 20", table, "y", repeats=1)


def regression() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        _large_table().to_csv(Path(scratch, "table.csv"), index=False)
        command = [sys.executable, "-m", "optreport", "study", "table.csv", "--target=y", "--cores=2"]
        began = time.perf_counter()
        said = subprocess.run(command, cwd=scratch, check=True, capture_output=True, text=True).stdout
        seconds = time.perf_counter() - began
        assert "is real" in " ".join(said.split())
        megabytes = max(peak for peak, _ in measure_rules(Path(scratch)).values())
    met = seconds < 600 and 2 * megabytes < 4000  # two jobs run at a time
    measured = f"{seconds:.0f} s, {megabytes:.0f} MB a job"
    yield Result("A regression study, 100,000 × 20", "", measured, "< 600 s, 4 GB", met)
