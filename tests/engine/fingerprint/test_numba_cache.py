"""Numba's cache follows edits in other files, and still saves compiling."""

CODE = """
from numba import njit
from helpers import RATE

@njit(cache=True)
def step(): return RATE
"""
SCRIPT = "import experiments as e; answer = [e.step(), sum(e.step.stats.cache_hits.values())]"


def test_machine_code_is_reused_only_for_the_same_dependencies(paper):
    paper.write({"experiments.py": CODE})
    rates = (1, 2, 1)
    answers = [
        paper.write({"helpers.py": f"RATE = {rate}"}).run(SCRIPT, NUMBA_CACHE_DIR="") for rate in rates
    ]
    assert answers == [[1, 0], [2, 0], [1, 1]]
