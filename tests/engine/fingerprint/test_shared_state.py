"""A cell that leaves a trace is noticed, and one that leaves none is not."""

import numpy as np
import pytest

CODE = """
import dataclasses, enum, functools, itertools, logging, os, re, sqlite3, threading, warnings
from collections import Counter, deque
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd

import helpers

COUNT, SEEN, NESTED, TALLY, QUEUE = 0, [], {"a": [{"b": 1}]}, Counter(), deque()
ARRAY, FRAME = np.zeros(10), pd.DataFrame({"x": [1.0, 2.0], "name": ["a", "b"]})
NUMBERS, SQUARES, TICKET = iter(range(9)), (n * n for n in range(9)), itertools.cycle("ab")
LINES, ARCHIVE, LOG = open("d.txt"), np.load("d.npz"), logging.getLogger("paper")
LOCK, PATTERN, DATA = threading.Lock(), re.compile("a"), Path("d.txt")

class Model:
    made = 0
    def __init__(self):
        self.weights, self.random = [0], np.random.default_rng(0)
    @functools.cached_property
    def size(self): return 1

@dataclasses.dataclass(slots=True)
class Point:
    x: int = 0

class Colour(enum.Enum):
    RED = 1

def counter():
    n = 0
    def count():
        nonlocal n
        n += 1
    return count

def remember(x, seen=[]): seen.append(x)

@functools.cache
def load(n): return [n]

MODEL, POINT, count, FIRST = Model(), Point(), counter(), load(0)[0]
METHOD = functools.partial(remember, seen=[])

def step():
    """
TRACES = [
    "global COUNT; COUNT += 1",
    "global NEW; NEW = 1",
    "helpers.LIMIT = 2",
    "SEEN.append(1)",
    "NESTED['a'][0]['b'] = 2",
    "NESTED['z'] = NESTED.pop('a')",
    "TALLY['a'] += 1",
    "QUEUE.append(1)",
    "ARRAY[3] = 1",
    "FRAME.loc[0, 'x'] = 5",
    "FRAME['y'] = 1",
    "next(NUMBERS)",
    "list(SQUARES)",
    "next(TICKET)",
    "LINES.readline()",
    "next(LINES)",
    "LINES.close()",
    "Model.made += 1",
    "MODEL.weights[0] = 1",
    "MODEL.extra = 1",
    "MODEL.size",
    "MODEL.random.random()",
    "POINT.x = 1",
    "count()",
    "remember(1)",
    "METHOD(1)",
    "remember.calls = 1",
    "load(1)",
    "load(0).append(1)",
    "os.chdir('..')",
    "os.environ['MODE'] = 'fast'",
    "np.seterr(all='raise')",
    "mpl.rcParams['font.size'] = 3",
    "warnings.simplefilter('error')",
    "__import__('late')",
]
NO_TRACES = [
    "COUNT, len(SEEN), NESTED['a'], TALLY['a'], helpers.LIMIT, ARRAY.sum(), NUMBERS, SQUARES, LINES, TICKET",
    "FRAME.x.mean(), FRAME.groupby('name').x.sum(), FRAME.copy().insert(0, 'y', 1)",
    "Model().weights.append(MODEL.weights[0]), vars(MODEL), Point(POINT.x), Colour(1), counter()(), load(0)",
    "LOG.info('a line'), PATTERN.match('a'), DATA.read_text(), LOCK.locked(), warnings.warn('careful')",
    "import colorsys; np.random.rand()",
    "with np.errstate(all='raise'), mpl.rc_context({'font.size': 3}): pass",
]
CHECK = """
    import experiments
    state = SharedState([Tracer().dependencies({"step": experiments.step})])
    answer = [state.changed()]
    experiments.step()
    answer.append(state.changed())
"""


@pytest.fixture
def paper(paper):
    np.savez(paper.folder / "d.npz", x=np.arange(100_000))
    return paper.write({"d.txt": "a\nb\nc\n", "helpers.py": "LIMIT = 1", "late.py": ""})


@pytest.mark.parametrize("body", TRACES + NO_TRACES)
def test_a_change_is_noticed_and_nothing_else(paper, body):
    assert paper.write({"experiments.py": CODE + body}).run(CHECK) == [False, body in TRACES]


def test_what_is_too_large_to_check_counts_as_changed(paper):
    code = "import numpy as np\nBIG = np.zeros(10**7)\ndef step(): BIG[0]"
    assert paper.write({"experiments.py": code}).run(CHECK) == [True, True]


def test_each_fork_reads_an_open_file_from_where_the_top_level_left_it(paper):
    script = """
        import experiments
        answer = []
        for _ in range(3):
            if not (child := os.fork()):
                detach_open_files()
                os._exit(experiments.step())
            answer.append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    body = "return len(LINES.readlines()) + 10 * int(ARCHIVE['x'][-1] == 99_999)"
    assert paper.write({"experiments.py": CODE + body}).run(script) == [13, 13, 13]


@pytest.mark.parametrize("stream", ["open('d.txt', 'r+')", "os.fdopen(os.pipe()[0])", "socket.socketpair()"])
def test_a_stream_that_cannot_be_kept_apart_is_refused_by_name(paper, stream):
    paper.write({"experiments.py": f"import os, socket\nSTREAM = {stream}\ndef step(): return STREAM"})
    with pytest.raises(AssertionError, match=r"InputError: experiments\.STREAM holds a pipe"):
        paper.run(CHECK)
