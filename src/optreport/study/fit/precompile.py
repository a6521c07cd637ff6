"""Compiles a study's loops into a new folder's cache, on the core that idles while the study is planned.

Otherwise the first jobs would each compile all of them. `launch` starts it, with the file in which the
planner names the task once it has read the table.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np

from optreport.arrays import Array
from optreport.engine.fingerprint.numba_cache import tie_cache_to_digests
from optreport.study.forest import LEAF, Forest, Trees
from optreport.study.model import Problem

# The first jobs may start meanwhile, and work through the models from the other end.
_COMPILED_MODELS = {"regression": ["lasso"], "classification": ["kernel_svm", "logistic_sgd", "logistic_gd"]}
_LONGEST_WAIT = 120  # seconds; it ends this process if the one that started it is killed


def _walk_a_tree(features: Array) -> None:
    root, leaf = np.zeros(1, dtype=int), np.full(1, LEAF)
    trees = Trees(root, leaf, np.zeros(1), leaf, leaf, np.zeros(1, dtype=bool), np.zeros(2, dtype=int), root)
    Forest.scores_of([Forest(trees, 1, root, np.zeros(1))], features)


def precompile(task_file: Path) -> None:
    features = np.random.default_rng(0).normal(size=(20, 2))
    _walk_a_tree(features)  # both tasks need it, so it does not wait
    deadline = time.monotonic() + _LONGEST_WAIT
    while not task_file.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    task = task_file.read_text()
    problem = Problem(features, np.sign(features[:, :1]), classifying=task == "classification")
    for name in _COMPILED_MODELS[task]:
        model = import_module(f"optreport.study.models.{name}").MODEL
        model.fit(problem, model.grid(inputs=2, rows=20, columns=2, outputs=1)[:2])


if __name__ == "__main__":
    tie_cache_to_digests()  # as in the jobs, which look for the same names
    precompile(Path(sys.argv[1]))
