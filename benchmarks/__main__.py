"""Runs the benchmarks and prints the figures for docs/speed.md, each with its target.

python benchmarks [name …]
"""

import argparse
from functools import partial

import comparisons
import manuscripts
import papers
import release
import solvers
import studies
import sweeps
import watching
from part_one import part_one
from threadpoolctl import threadpool_limits

import workflow

BENCHMARKS = {
    "kernel": partial(solvers.kernel_svm, 500, target=10, repeats=7),
    "kernel-large": partial(solvers.kernel_svm, 5000, target=1, repeats=1),
    "regression": solvers.penalised_regression,
    "proximal-small": partial(solvers.proximal_methods, (11, 11)),
    "proximal": partial(solvers.proximal_methods, (1000, 100)),
    "programme": solvers.linear_programme,
    "randn": solvers.normal_draws,
    "part-one": part_one,
    "rebuilds": workflow.rebuilds,
    "scaling": workflow.scaling,
    "course": release.course_report,
    "cells": partial(sweeps.many_cells, seeds=100),
    "cells-large": partial(sweeps.many_cells, seeds=1000),
    "generations": sweeps.generations,
    "clone": sweeps.status_and_clone,
    "large-and-slow": sweeps.large_and_slow,
    "targets": sweeps.beside_targets,
    "benchopt": papers.beside_benchopt,
    "watch-code": watching.one_more_rate,
    "watch-prose": watching.prose_edits,
    "prose-edit": manuscripts.prose_edit,
    "long-manuscript": manuscripts.long_manuscript,
    "traces": comparisons.long_traces,
    "solvers-example": comparisons.solvers_example,
    "penguins": studies.penguins,
    "classes-large": studies.three_classes,
    "regression-large": studies.regression,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", choices=BENCHMARKS, metavar="name", help=", ".join(BENCHMARKS))
names = parser.parse_args().names or BENCHMARKS

print("| Work | Beside | Measured | Target |\n|---|---|---|---|")
with threadpool_limits(1):  # as in a job of the workflow, and for both sides
    for name in names:
        for result in BENCHMARKS[name]():
            missed = "" if result.met else " (missed)"
            print(
                f"| {result.work} | {result.beside} | {result.measured} | {result.target}{missed} |",
                flush=True,
            )
