"""Each cell gets its own numbers from the global generators, whatever ran before it."""

import json
import subprocess
import sys

TORCH = """
seed = None

def manual_seed(value):
    global seed
    seed = value
"""
SCRIPT = """
import json, random, sys
from optreport.engine.fingerprint.seeding import seed_global_generators

def cell(step, **labels):
    seed_global_generators(step, labels)
    import numpy as np
    import torch
    return [random.random(), np.random.rand(), torch.seed]

assert "numpy" not in sys.modules
first = cell("race", seed=1, method="adam")
others = [cell("race", seed=2, method="adam"), cell("race", seed=1, method="gd")]
others.append(cell("run", seed=1, method="adam"))
print(json.dumps([first, others, cell("race", method="adam", seed=1)]))
"""


def test_cells_differ_and_do_not_depend_on_order_or_on_when_a_library_is_imported(tmp_path):
    (tmp_path / "torch.py").write_text(TORCH)
    first, others, again = json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path))
    assert first == again
    assert len({number for cell in (first, *others) for number in cell}) == 12
