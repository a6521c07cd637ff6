"""A step's digest changes with all that could change its result, and with little else."""

import shutil
import subprocess
import textwrap

import pytest

IMPORTS = """
import ctypes, dataclasses, logging, os, runpy, sqlite3, sys, warnings
from functools import cache, partial, update_wrapper
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, create_model
"""


def experiments(code):
    return {"experiments.py": IMPORTS + textwrap.dedent(code)}


# In each, KNOB stands for 1 and then for 2.
EDITS = {
    "a nested model's default": """
        class Optimiser(BaseModel):
            rate: float = KNOB
        class Config(BaseModel):
            optimiser: Optimiser = Optimiser()
        def step(): return Config().optimiser.rate
    """,
    "a model that only an annotation names": """
        class Optimiser(BaseModel):
            rate: float = KNOB
        class Config(BaseModel):
            optimiser: "Optimiser"
        def step(): return Config(optimiser={}).optimiser.rate
    """,
    "a constant in a field": """
        LIMIT = KNOB
        class Config(BaseModel):
            rate: float = Field(0, le=LIMIT)
        def step(): return Config(rate=2)
    """,
    "a model made by a function": """
        Config = create_model("Config", rate=(float, KNOB))
        def step(): return Config().rate
    """,
    "a dataclass made by a function": """
        Config = dataclasses.make_dataclass("Config", [("rate", float, KNOB)])
        def step(): return Config().rate
    """,
    "a metaclass": """
        class Meta(type):
            def __call__(cls): return KNOB
        class Thing(metaclass=Meta): pass
        def step(): return Thing()
    """,
    "a named partial": """
        def sgd(rate): return rate
        AXIS = update_wrapper(partial(sgd, rate=KNOB), sgd)
        def step(method): return method()
    """,
    "a wrapper's options": """
        def half(x): return x / 2
        halves = np.vectorize(half, otypes=[[None, int, float][KNOB]])
        def step(): return halves([1])
    """,
    "a generator within a value": """
        class Noise:
            def __init__(self, seed): self.random = np.random.default_rng(seed)
        AXIS = Noise(KNOB)
        def step(noise): return noise.random.random()
    """,
    "Python's generator within a value": """
        import random
        AXIS = [random.Random(KNOB)]
        def step(noise): return noise[0].random()
    """,
    "a subclass": """
        class Schedule: pass
        class Cosine(Schedule): rate = KNOB
        def step(): return Schedule.__subclasses__()[0].rate
    """,
    "eval": """
        def f(): return KNOB
        def step(): return eval("f" + "()")
    """,
    "sys.modules": """
        X = KNOB
        def step(): return sys.modules[__name__].X
    """,
    "an importer under another name": """
        from importlib import import_module as load
        X = KNOB
        def step(): return load("experiments").X
    """,
    "a global in a query": """
        LIMIT = KNOB
        def step(frame): return frame.query("x < @LIMIT")
    """,
    "a class that a text names": """
        class Net: width = KNOB
        def step(build): return build({"_target_": "experiments.Net"})
    """,
    "another lambda of one line": """
        LOSS = [None, lambda r: abs(r), lambda r: r * r][KNOB]
        def step(): return LOSS(3)
    """,
    "another lambda of one line that differs only in a constant": """
        LOSS = [None, lambda: 3, lambda: 4][KNOB]
        def step(): return LOSS()
    """,
    "a lambda within a lambda": """
        make = lambda: lambda: KNOB
        inner = make()
        def step(): return inner()
    """,
    "the middle of a path": """
        DATA = Path("/x/vKNOB/train")
        def step(): return DATA
    """,
    "a corner of a linked grid": """
        class Node: pass
        GRID = {(i, j): Node() for i in range(40) for j in range(40)}
        def link():
            for (i, j), node in GRID.items():
                node.place, node.cost = (i, j), KNOB * ((i, j) == (39, 39))
                node.next = {GRID[p] for p in [(i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)] if p in GRID}
            return GRID[0, 0]
        START = link()
        def step(): return START.cost
    """,
    "an assignment that is there for its effect": """
        old = np.seterr(all=[None, "warn", "raise"][KNOB])
        def step(): pass
    """,
    "an effect within a with block": """
        with warnings.catch_warnings():
            os.environ["MODE"] = "KNOB"
        def step(): pass
    """,
    "an effect within a call of logging": """
        def set_up(n): np.seterr(all="warn")
        logging.info(set_up(KNOB))
        def step(): pass
    """,
    "another database": """
        DB = sqlite3.connect("KNOB.db")
        def step(): return DB.execute("select 1")
    """,
}


@pytest.mark.parametrize("case", EDITS)
def test_an_edit_changes_the_digest_and_a_clone_has_the_same(paper, tmp_path, case):
    before = paper.write(experiments(EDITS[case].replace("KNOB", "1"))).digest()
    assert paper.at(shutil.copytree(paper.folder, tmp_path / "clone")).digest() == before
    assert paper.write(experiments(EDITS[case].replace("KNOB", "2"))).digest() != before


HARMLESS = [
    "logging.basicConfig(level=logging.INFO, filename='run.log')",
    "logging.getLogger('x').setLevel(10)",
    "LOG = logging.getLogger(__name__)\nLOG.info('loaded')",
    "warnings.filterwarnings('ignore')",
    "plt.rcParams.update({'font.size': 8})",
    "plt.rcParams['font.size'] = 8",
    "plt.style.use('ggplot')",
    "TICKS = list(range(3))",
    "GRID = np.linspace(0, 1, 5).round(2)",
    "OTHER = pd.read_csv('d.csv')",
    "with open('d.csv') as g:\n    UNUSED = g.read()",
    "def idle(): pass",
    "class Idle(BaseModel):\n    rate: int = 1",
]


@pytest.mark.parametrize("addition", HARMLESS)
def test_code_that_cannot_change_a_number_leaves_the_digest_alone(paper, addition):
    code = """
with open("d.csv") as f:
    TEXT = f.read()
LINES, DB, MATHS = open("d.csv"), sqlite3.connect(":memory:"), ctypes.CDLL(None)
def step(model): return [f for f in TEXT], LINES.read(), DB, MATHS, model.eval()
"""
    before = paper.write({"d.csv": "x\n1\n", **experiments(code)}).digest()
    assert paper.write(experiments(code + addition)).digest() == before


def test_a_new_rate_leaves_a_reflective_step_alone(paper):
    code = """
        import optreport
        from optreport import experiment
        @experiment(rate={})
        def step(rate): return eval("rate")
    """
    digests = {paper.write(experiments(code.format(rates))).digest() for rates in ([1], [1, 2])}
    assert len(digests) == 1


def test_a_method_that_holds_a_lock_does_not_depend_on_its_neighbours(paper):
    code = """
        import functools, threading, typing
        @functools.singledispatch
        def method(x): pass
        AXIS = [method, threading.Lock(), typing.TypeVar("T")]
        def other(): return {}
        def step(): pass
    """
    assert len({paper.write(experiments(code.format(number))).digest() for number in (1, 2)}) == 1


def test_an_edit_to_one_lambda_leaves_its_neighbour_alone(paper):
    code = "AXIS, OTHER = lambda r: abs(r), lambda r: r * {}\ndef step(): pass"
    assert (
        paper.write(experiments(code.format(2))).digest() == paper.write(experiments(code.format(3))).digest()
    )


def test_the_style_is_part_of_a_figure_alone(paper):
    paper.write(
        {"mine.mplstyle": "font.size: 8", **experiments("plt.style.use('./mine.mplstyle')\ndef step(): pass")}
    )
    experiment, figures = paper.digest(), {paper.digest(figure=True)}
    for edit in (
        {"mine.mplstyle": "font.size: 9"},
        {"matplotlibrc": "font.size: 7"},
        {"matplotlibrc": "font.size: 6"},
        experiments("plt.style.use('ggplot')\ndef step(): pass"),
    ):
        figures.add(paper.write(edit).digest(figure=True))
        assert paper.digest() == experiment
    assert len(figures) == 5


READS_ON_IMPORT = {
    "a cached loader": """
        @cache
        def load(): return pd.read_csv("d" + ".csv")
        COLUMNS = list(load().columns)
        def step(): return load()
    """,
    "a cached function of a library": """
        load = cache(pd.read_csv)
        COLUMNS = list(load("d.csv").columns)
        def step(): return load("d.csv")
    """,
    "an open file": "LOG = open('d.csv')\ndef step(): return LOG.read()",
    "a with block": "with open('d.csv') as f:\n    TEXT = f.read()\ndef step(): return TEXT",
    "a call for its effect": """
        def set_up(): os.environ["X"] = open("d.csv").read()
        set_up()
        def step(): pass
    """,
    "a declared folder with a link in it": "AXIS = Path('data')\ndef step(data): pass",
    "a list of declared files": "AXIS = [{'a': Path('d.csv')}]\ndef step(files): pass",
}


@pytest.mark.parametrize("case", READS_ON_IMPORT)
def test_a_file_is_part_of_the_digest(paper, case):
    paper.write({"elsewhere/d.csv": "x\n1\n", "data/other": "", **experiments(READS_ON_IMPORT[case])})
    (paper.folder / "d.csv").symlink_to("elsewhere/d.csv")
    (paper.folder / "data/raw").symlink_to("../elsewhere")
    before = paper.digest()
    assert paper.write({"data/.DS_Store": "x", "data/__pycache__/a.pyc": ""}).digest() == before
    assert paper.write({"elsewhere/d.csv": "x\n2\n"}).digest() != before


def test_what_is_read_on_import_reruns_only_the_steps_that_can_see_it(paper):
    code = """
        def read(name): return Path(name).read_text()
        @cache
        def load(): return read("b.txt"), os.environ.get("RATE"), os.listdir("data")
        A, B = read("a.txt"), load()
        def other(): return A, B
        def step(): return {}
    """
    paper.write({"a.txt": "1", "b.txt": "1", "data/1": ""})
    digests = {use: paper.write(experiments(code.format(use))).digest() for use in ("A", "load()")}
    assert paper.digest(RATE="2") != digests["load()"]
    assert paper.write({"a.txt": "2"}).digest() == digests["load()"]
    assert paper.write({"data/2": ""}).digest() != digests["load()"]
    assert (
        paper.write({"a.txt": "1", "b.txt": "2", **experiments(code.format("A"))}).digest(RATE="2")
        == digests["A"]
    )


def test_a_cache_that_is_filled_after_the_import_counts_too(paper):
    paper.write({"d.txt": "1", **experiments("@cache\ndef step(): return open('d.txt').read()")})
    script = "import experiments as e; e.step(); answer = Tracer().dependencies({'step': e.step}).digest"
    assert paper.run(script) != paper.write({"d.txt": "2"}).run(script)


def test_a_c_library_counts_by_its_content(paper):
    def compile_library(number):
        paper.write({"f.c": f"int f(void) {{ return {number}; }}"})
        subprocess.run(["cc", "-shared", "-o", "f.so", "f.c"], cwd=paper.folder, check=True)
        return paper.digest()

    paper.write(experiments("LIB = ctypes.CDLL('./f.so')\nf = LIB.f\ndef step(): return f()"))
    assert compile_library(1) == paper.digest() != compile_library(2)


def test_paths_made_from_the_files_own_are_the_same_in_a_clone(paper, tmp_path):
    code = f"""
        from os import environ
        HERE = Path(__file__).resolve().parent
        TEXT = os.path.join(os.path.dirname(__file__), "d.csv")
        ABOVE, FAR = HERE.parent / "data", Path("{tmp_path}/far")
        AXIS = HERE / "d.csv"
        def step(): return HERE, TEXT, ABOVE, FAR, environ
    """
    paper.write({"d.csv": "x\n1\n", **experiments(code)})
    clone = paper.at(shutil.copytree(paper.folder.parent, tmp_path / "deeper/down/clone") / "paper")
    (clone.folder / "d.csv").write_bytes(b"x\r\n1\r\n")
    assert clone.digest(ANOTHER="machine") == paper.digest()


def test_a_file_that_is_merely_named_stays_out_of_the_digest(paper):
    code = """
        CHECKPOINT, DATA = Path("best.txt"), Path("data")
        def step(name): return CHECKPOINT, DATA / "x.bin", f"data/{name}.h5", "labels", "loss", "extra.csv"
    """
    paper.write({"data/x.bin": "", "data/a.h5": "", "data/a.csv": "", "labels": "", **experiments(code)})
    found = paper.trace()
    assert found["named_files"] == ["best.txt", "data/a.h5", "data/x.bin", "extra.csv", "labels"]
    assert found["files"] == [] and paper.write({"best.txt": "1"}).digest() == found["digest"]


def test_the_state_of_a_global_generator_is_no_part_of_a_value(paper):
    script = """
        held = [numpy.random.rand.__self__]  # as in a SciPy distribution
        answer = [(Tracer().dependencies({"held": held}).digest, numpy.random.rand())[0] for _ in range(2)]
    """
    assert len(set(paper.run(script))) == 1


def test_only_a_generator_that_the_step_itself_uses_is_reported(paper):
    code = """
        random, X = np.random.default_rng(0), []
        X.append(random.random())
        def step(): return {}
    """
    assert paper.write(experiments(code.format("random.random()"))).trace()["generators"] == [
        "experiments.random"
    ]
    found = paper.write(experiments(code.format("X"))).trace()
    assert found["generators"] == [] and found["digest"] == paper.digest()
