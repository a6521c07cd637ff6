"""Which cells run after each kind of edit."""

import py_compile
import shutil

import pytest
from paper_support import compute, edit_in_disguise, tables, write
from support import edit

from optreport.errors import InputError

EXPERIMENTS = '''
import math
from pathlib import Path

import helpers
from helpers import shifted

SCALE = 2
UNUSED = 1


def gd(x, rate):
    return x - rate


def adam(x, rate):
    return shifted(x) / rate


@dataset(seed=range(3))
def problem(seed, size=4):
    return {"x": seed * size}


@experiment(method=[gd, adam], rate=[1, 2])
def race(problem, method, rate, steps=5):
    """The runs."""
    return {"loss": SCALE * steps * method(problem["x"], rate)}  # a comment


@experiment(width=[1, 2])
def other(width, file=Path("data.txt")):
    return {"value": helpers.root(width) + math.pi + len(file.read_text())}


@table
def best(race):
    return race[race.rate == 1]


@experiment
def after(best):
    return {"total": best.loss.sum()}
'''
HELPERS = """
OFFSET = 1


def shifted(x):
    return x + OFFSET


def root(x):
    return x**0.5
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("reuse"), experiments=EXPERIMENTS, helpers=HELPERS)
    (folder / "data.txt").write_text("abc")
    assert compute(folder).computed == {"problem": 3, "race": 12, "other": 2, "after": 1}
    return folder


@pytest.fixture
def paper(built, tmp_path):
    return shutil.copytree(built, tmp_path / "a copy")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# a comment", "# another"),
        ('"""The runs."""', '"""All the runs.\n\n    At length."""'),
        ("return x - rate", "return (\n        x\n        - rate\n    )"),
        ("UNUSED = 1", "UNUSED = 2\n\n\ndef idle():\n    pass"),
        ("@experiment(width", "@options(minutes=5)\n@experiment(width"),
    ],
)
def test_an_edit_without_effect_runs_no_job(paper, old, new):
    edit(paper / "experiments.py", old, new)
    assert compute(paper).jobs == {}


@pytest.mark.parametrize(
    ("file", "old", "new", "cells", "why"),
    [
        (
            "experiments.py",
            "rate=[1, 2]",
            "rate=[1, 3, 2]",
            {"race": 6},
            "race: 6 of 18 cells would run (new)",
        ),
        ("experiments.py", "rate=[1, 2]", "rate=[1]", {}, "if best comes out differently"),
        ("experiments.py", "range(3)", "range(4)", {"problem": 1, "race": 4, "after": 1}, "race: 4 of 16"),
        ("experiments.py", "race.rate == 1", "race.rate < 2", {}, "after: up to 1 of 1 cell"),
        (
            "experiments.py",
            "(x) / rate",
            "(x) / rate**2",
            {"race": 6},
            "6 of 12 cells would run (the method adam",
        ),
        ("helpers.py", "OFFSET = 1", "OFFSET = 2", {"race": 6, "after": 1}, "(helpers.OFFSET changed)"),
        (
            "helpers.py",
            "x**0.5",
            "x**0.25",
            {"other": 2},
            "other: 2 of 2 cells would run (helpers.root changed)",
        ),
        ("experiments.py", "SCALE = 2", "SCALE = 3", {"race": 12, "after": 1}, "experiments.SCALE changed"),
        (
            "experiments.py",
            "size=4",
            "size=5",
            {"problem": 3, "race": 12, "after": 1},
            "problem is made again",
        ),
        ("data.txt", "abc", "abcd", {"other": 2}, "the file data.txt"),
        (
            "helpers.py",
            "OFFSET = 1",
            "OFFSET = 1\nprint('hello')",
            {"problem": 3, "race": 12, "other": 2, "after": 1},
            "problem: 3 of 3",
        ),
    ],
)
def test_an_edit_runs_the_cells_that_reach_it_and_a_dry_run_says_so(paper, file, old, new, cells, why):
    edit(paper / file, old, new)
    outcome = compute(paper)
    assert outcome.computed == cells
    assert why in "\n".join(outcome.forecast)


def test_the_config_overrides_settings_and_axes(paper):
    outcome = compute(paper, {"race": {"rate": ["2.0", "4"], "method": ["adam"]}, "seeds": 2})
    assert outcome.computed["race"] == 2
    assert tables(paper)["race.csv"] == (
        b'seed,method,rate,loss\n0,"adam",2,5.0\n0,"adam",4,2.5\n1,"adam",2,25.0\n1,"adam",4,12.5\n'
    )
    assert compute(paper, {"race": {"steps": "1"}}).computed["race"] == 12
    assert b'\n2,"gd",2,12\n' in tables(paper)["race.csv"]


def test_the_digested_code_runs_whatever_its_pyc_says(paper):
    py_compile.compile(paper / "helpers.py")
    edit_in_disguise(paper / "helpers.py", "OFFSET = 1", "OFFSET = 7")
    compute(paper)
    assert b'0,"adam",1,70.0' in tables(paper)["race.csv"]


def test_an_editable_package_is_source_and_a_library_goes_by_its_version(tmp_path, monkeypatch):
    site, checkout = tmp_path / "site", tmp_path / "checkout"
    write(site, installed="def one():\n    return 1")
    write(checkout, editable="def two():\n    return 2")
    for name in ("installed", "editable"):
        (site / f"{name}-1.dist-info").mkdir()
        (site / f"{name}-1.dist-info" / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    monkeypatch.setenv("PYTHONPATH", f"{site}:{checkout}")
    code = """
        import editable

        @experiment
        def first():
            from installed import one
            return {"x": one()}

        @experiment
        def second():
            return {"x": editable.two()}
    """
    compute(paper := write(tmp_path / "paper", experiments=code))
    edit(checkout / "editable.py", "2", "3")
    assert compute(paper).computed == {"second": 1}
    edit(site / "installed-1.dist-info" / "METADATA", "Version: 1", "Version: 2")
    assert compute(paper).computed == {"first": 1}


HIDING_PLACES = """
import dataclasses, enum, functools, importlib, re, types
from collections import namedtuple
import helpers

def wrapped(function):
    @functools.wraps(function)
    def wrapper():
        return function() + A(100)
    return wrapper

def A(x): return x

@wrapped
def decorated(): return 101

@functools.cache
def cached(): return 102

def closure(n):
    return lambda: n

@dataclasses.dataclass
class Settings:
    size: int = 103
    made: list = dataclasses.field(default_factory=lambda: [BEHIND_FACTORY])

class Base:
    LEVEL = 105
    @property
    def level(self): return self.LEVEL + BEHIND_PROPERTY

class Child(Base):
    pass

class Colour(enum.Enum):
    RED = 107

def with_default(n=108): return n

@functools.singledispatch
def dispatched(x): return 0

@dispatched.register
def _(x: int): return 116

BEHIND_FACTORY, BEHIND_PROPERTY = 104, 106
CLOSED, PARTIAL, POINT = closure(109), functools.partial(A, 110), namedtuple("Point", "x")(111)
TABLE = {"n": 0}
TABLE.update(n=112)
PATTERN, SPACE, INDIRECT = re.compile("113"), types.SimpleNamespace(n=114), 115
METHODS = {"one": lambda: 117}
"""
USES = {
    100: "decorated()",
    101: "decorated()",
    102: "cached()",
    103: "Settings().size",
    104: "Settings().made[0]",
    105: "Child().level",
    106: "Child().level",
    107: "Colour.RED.value",
    108: "with_default()",
    109: "CLOSED()",
    110: "PARTIAL()",
    111: "POINT.x",
    112: "TABLE['n']",
    113: "int(PATTERN.pattern)",
    114: "SPACE.n",
    115: "globals()['INDI' + 'RECT']",
    116: "dispatched(1)",
    117: "[METHODS[name]() for name in METHODS][0]",
    118: "getattr(helpers, 'by_' + 'name')()",
    119: "importlib.import_module('helpers').VALUE",
}


@pytest.mark.parametrize("number", USES)
def test_a_value_is_followed_wherever_it_hides(tmp_path, number):
    step = f"\n@experiment\ndef run():\n    return {{'x': {USES[number]}}}\n"
    paper = write(
        tmp_path, experiments=HIDING_PLACES + step, helpers="VALUE = 119\ndef by_name(): return 118"
    )
    compute(paper)
    before = int(tables(paper)["run.csv"].split()[1])
    edit(paper / ("helpers.py" if number >= 118 else "experiments.py"), str(number), str(number + 1000))
    compute(paper)
    assert int(tables(paper)["run.csv"].split()[1]) == before + 1000


def test_a_module_and_a_file_that_nothing_declares_are_followed(tmp_path):
    code = """
        from importlib import import_module

        @experiment
        def run():
            with open("hid" + "den.txt") as file:
                return {"x": import_module("la" + "te").X + len(file.read())}
    """
    (write(tmp_path, experiments=code, late="X = 1") / "hidden.txt").write_text("ab")
    compute(tmp_path)
    edit(tmp_path / "late.py", "1", "10")
    compute(tmp_path)
    assert tables(tmp_path) == {"run.csv": b"x\n12\n"}
    edit(tmp_path / "hidden.txt", "ab", "abc")
    assert compute(tmp_path).forecast == ["run: 1 of 1 cell would run (the file hidden.txt changed)"]
    assert tables(tmp_path) == {"run.csv": b"x\n13\n"}
    edit(tmp_path / "hidden.txt", "abc", "ab")
    assert compute(tmp_path).computed == {} and tables(tmp_path) == {"run.csv": b"x\n12\n"}


def test_a_failed_job_keeps_its_finished_cells(tmp_path):
    code = """
        import os

        @experiment(seed=[0], n=range(5))
        def run(seed, n):
            assert n != 3 or os.path.exists("mended")
            return {"x": n}
    """
    with pytest.raises(InputError, match=r"in run \(seed=0, n=3\)"):
        compute(write(tmp_path, experiments=code))
    (tmp_path / "mended").touch()
    assert compute(tmp_path).computed == {"run": 1}


def test_a_file_edited_while_a_cell_runs_is_not_filed_under_its_old_digest(tmp_path):
    code = """
        from pathlib import Path

        @experiment
        def run(file=Path("data.txt")):
            file.write_text("edited meanwhile")
            return {"text": file.read_text()}
    """
    (write(tmp_path, experiments=code) / "data.txt").write_text("first")
    with pytest.raises(InputError, match=r"data\.txt changed during the build"):
        compute(tmp_path)
    assert not list(tmp_path.rglob("*.cells"))


def test_many_seeds_share_jobs_and_more_seeds_run_only_the_new_ones(paper):
    assert compute(paper, {"seeds": 100}).jobs["race"] == 25
    outcome = compute(paper, {"seeds": 130})
    assert (outcome.jobs["race"], outcome.computed["race"], outcome.computed["problem"]) == (30, 120, 30)


def test_jobs_can_be_split_by_another_axis(paper):
    edit(paper / "experiments.py", "def race", '@options(split=["seed", "method"])\ndef race')
    assert compute(paper).jobs == {}
    assert compute(paper, {"race": {"steps": 1}}).jobs["race"] == 6
