"""Curves of long traces, and the benchmark example from nothing."""

import io
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from resources import PROJECT
from timing import Result, race

from optreport import bands


def long_traces(solvers: int = 5, seeds: int = 10, points: int = 20_000) -> Iterator[Result]:
    random, runs = np.random.default_rng(0), np.arange(solvers * seeds).repeat(points)
    steps = random.random((2, solvers * seeds, points)).cumsum(axis=2).reshape(2, -1)
    rows = pd.DataFrame(
        {"solver": runs // seeds, "seed": runs % seeds, "seconds": steps[0], "gap": 1 / steps[1]}
    )

    def draw() -> int:
        bands(rows, "seconds", "gap", "solver", log="xy").savefig(svg := io.BytesIO(), format="svg")
        return len(svg.getvalue())

    (seconds,), (size,) = race(draw, repeats=3)
    measured, met = f"{seconds:.1f} s, {size / 1000:.0f} kB", seconds < 5 and size < 500_000
    yield Result(f"`bands` of {len(rows):,} rows over seconds", "", measured, "< 5 s, 500 kB", met)


def solvers_example() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        outputs = shutil.ignore_patterns("results", "report", ".snakemake")
        folder = shutil.copytree(PROJECT / "examples" / "solvers", Path(scratch, "solvers"), ignore=outputs)
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "optreport", "paper", folder], check=True, capture_output=True)
        seconds = time.perf_counter() - began
    yield Result("`examples/solvers` from nothing", "", f"{seconds:.0f} s", "< 30 s", seconds < 30)
