"""Whole studies with the default settings, each run once from nothing."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from resources import PROJECT, measure
from timing import Result


def _study(work: str, table: pd.DataFrame, target: str, limit: int) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(Path(scratch, "table.csv"), index=False)
        command = shlex.join(
            [sys.executable, "-m", "optreport", "study", "table.csv", f"--target={target}", "--cores=2"]
        )
        megabytes, seconds = measure(f"{command} 2>/dev/null", Path(scratch), dict(os.environ))
        answer = Path(scratch, "results/studies/table/answer.txt").read_text(encoding="utf-8")
    assert "is real" in answer
    met = seconds < limit and 2 * megabytes < 4000  # two jobs run at a time
    return Result(work, "", f"{seconds:.0f} s, {megabytes:.0f} MB a job", f"< {limit} s, 4 GB", met)


def studies() -> Iterator[Result]:
    yield _study(
        "A study of the penguins' species", pd.read_csv(PROJECT / "examples" / "penguins.csv"), "species", 60
    )
    generator, rows = np.random.default_rng(0), 100_000
    x = generator.normal(size=(rows, 20)) @ (np.eye(20) + 0.2 * generator.normal(size=(20, 20)))
    y = x[:, :8] @ generator.normal(size=8) + x[:, 0] * x[:, 1] + generator.normal(size=rows)
    features = pd.DataFrame(x.round(5)).add_prefix("x")
    yield _study("A regression study, 100,000 × 20", features.assign(y=y), "y", 600)
    yield _study(
        "A study of three classes, 100,000 × 20", features.assign(y=np.digitize(y, [-1.5, 1.5])), "y", 600
    )
