"""What a cell reads is recorded, and what it writes is not."""

import shutil
import sqlite3
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from optreport.engine.fingerprint.entries import describe_entry, entry_path, file_entry

IMPORTS = """
import glob, importlib, multiprocessing, os, pickle, runpy, sqlite3, subprocess, tempfile, threading, warnings
from pathlib import Path
import pandas as pd

def hidden(name):
    return name.replace("|", "")

def read(name):
    return open(hidden(name)).read()

def step():
"""
FILES = {"data/a.csv": "x\n1\n", "late.py": "X = 1", "results/tables/e.csv": "x\n1\n", "../outside.txt": "1"}


def step(body):
    return {"experiments.py": IMPORTS + textwrap.indent(textwrap.dedent(body), "    ")}


@pytest.mark.parametrize(
    ("body", "entry", "edit"),
    [
        ("pd.read_csv(hidden('data/|a.csv'))", "file:data/a.csv", "data/a.csv"),
        ("read(os.path.abspath('data/|a.csv'))", "file:data/a.csv", "data/a.csv"),
        ("read('results/tables/|e.csv')", "file:results/tables/e.csv", "results/tables/e.csv"),
        ("read('../|outside.txt')", "file:../outside.txt", "../outside.txt"),
        ("read(str(Path(__file__).parents[1] / '|outside.txt'))", "file:../outside.txt", "../outside.txt"),
        ("try: read('|new')\nexcept OSError: pass", "file:new", "new"),
        ("os.path.exists('extra.csv')", "file:extra.csv", "extra.csv"),
        ("subprocess.run(['cat', 'data/a.csv'])", "file:data/a.csv", "data/a.csv"),
        ("os.chdir('data'); read('|a.csv')", "file:data/a.csv", "data/a.csv"),
        ("open(hidden('data/|a.csv'), 'r+').read()", "file:data/a.csv", "data/a.csv"),
        (
            "t = threading.Thread(target=read, args=['data/|a.csv']); t.start(); t.join()",
            "file:data/a.csv",
            "data/a.csv",
        ),
        (
            "with multiprocessing.get_context('fork').Pool(1) as p: p.map(read, ['data/|a.csv'])",
            "file:data/a.csv",
            "data/a.csv",
        ),
        ("os.listdir('data')", "folder:data", "data/b.csv"),
        ("list(Path('data').iterdir())", "folder:data", "data/b.csv"),
        ("list(os.walk('data'))", "folder:data", "data/b.csv"),
        ("glob.glob('data/*.csv')", "glob:data/*.csv", "data/b.csv"),
        ("list(Path('data').rglob('*.csv'))", "glob:data/**/*.csv", "data/deep/b.csv"),
        ("importlib.import_module('late')", "code:late.py", "late.py"),
        ("runpy.run_path('late.py')", "code:late.py", "late.py"),
    ],
)
def test_a_read_is_recorded_and_checked_in_a_clone(paper, tmp_path, body, entry, edit):
    recorded = paper.write(FILES | step(body)).record()
    assert entry in recorded and len(recorded) == 1 + ("Pool" in body)  # a pool unpickles the user's function
    clone = paper.at(shutil.copytree(paper.folder.parent, tmp_path / "clone") / "paper")
    assert clone.write({"late.py": "X = 1  # one", "data/.DS_Store": ""}).outdated(recorded) == []
    assert clone.write({edit: "X = 2"}).outdated(recorded) == [entry]


@pytest.mark.parametrize(
    "body",
    [
        "Path('best.txt').write_text('1'); Path('best.txt').read_text()",
        "read('data/a.csv'); open('data/a.csv', 'a').write('2')",
        "with open('data/a.csv', 'r+') as file: file.write('y')",
        "Path('partial').write_text('1'); os.replace('partial', 'data/a.csv'); read('data/a.csv')",
        "subprocess.run(['touch', 'weights.pt'])",
        "with sqlite3.connect('log.db') as db: db.execute('create table t (x)')",
        "with tempfile.TemporaryDirectory() as d: os.system(f'touch {d}/x'); read(d + '/x'); os.listdir(d)",
        "import colorsys, scipy.special; importlib.metadata.version('numpy'); read('/dev/|null')",
        "warnings.warn('this quotes its line of source')",
        "pd.DataFrame({'x': [1]}).plot().figure.savefig(os.devnull, format='svg')",
        "read('results/logs/|a')",
        "os.environ.copy(), dict(os.environ), {**os.environ}, list(os.environ.items())",
        "os.getenv('SLURM_JOB_ID'), os.getenv('OMP_NUM_THREADS')",
    ],
)
def test_what_is_no_input_is_not_recorded(paper, body):
    assert paper.write(FILES | {"results/logs/a": ""} | step(body)).record() == {}


def test_a_listing_ignores_the_build_the_cells_own_files_and_what_does_not_match(paper):
    recorded = paper.write(step("os.listdir(); glob.glob('*.csv'); Path('log.csv').write_text('')")).record()
    paper.write({"results/a.csv": "", "report/paper.pdf": "", "optreport.lock": ""})
    assert paper.outdated(recorded) == []
    assert len(paper.write({"notes.txt": ""}).outdated(recorded)) == 1
    assert len(paper.write({"new.csv": ""}).outdated(recorded)) == 2


@pytest.mark.parametrize(
    "code",
    [
        step("sqlite3.connect(hidden('|d.db')).execute('select * from t')"),
        {"experiments.py": "import sqlite3\nDB = sqlite3.connect('d' + '.db')\ndef step(): DB.cursor()"},
    ],
)
def test_a_database_is_a_file(paper, code):
    def insert():
        with closing(sqlite3.connect(paper.folder / "d.db")) as database, database:
            database.execute("create table if not exists t (x)").execute("insert into t values (1)")

    insert()
    recorded = paper.write(code).record()
    assert paper.outdated(recorded) == []
    insert()
    assert paper.outdated(recorded) == ["file:d.db"]


@pytest.mark.parametrize("reader", ["read('d.txt')", "'d.txt'.strip()"])
def test_a_file_that_is_edited_while_the_cell_runs_matches_neither_content(paper, reader):
    recorded = paper.write({"d.txt": "1"} | step(f"{reader}; os.system('echo 2 > d.txt')")).record()
    assert paper.outdated(recorded) == paper.write({"d.txt": "1"}).outdated(recorded) == ["file:d.txt"]


@pytest.mark.parametrize("body", ["os.environ['RATE']", "os.getenv('RATE')", "'RATE' in os.environ"])
def test_a_variable_that_is_read_by_name_is_a_setting(paper, body):
    recorded = paper.write(step(f"os.environ.copy(); {body}")).record(RATE="secret")
    assert "secret" not in str(recorded) and paper.outdated(recorded, RATE="secret") == []
    assert paper.outdated(recorded, RATE="2") == paper.outdated(recorded) == ["environment:RATE"]


def test_a_checkpoint_that_c_code_made_stays_the_steps_own(paper):
    paper.write(
        step("subprocess.run(['dd', 'if=/dev/urandom', 'of=best.pt', 'count=99']); 'best.pt'.strip()")
    )
    assert paper.record() == paper.record() == {}


def test_a_variable_that_the_code_sets_itself_does_not_outdate_the_cell(paper):
    recorded = paper.write(step("os.environ.setdefault('RATE', '1'); os.environ['RATE']")).record()
    assert paper.outdated(recorded) == [] and paper.outdated(recorded, RATE="2") == ["environment:RATE"]


def test_a_late_module_brings_its_libraries_and_a_pickle_its_classes(paper):
    paper.write(
        {"late.py": "import numpy, math"}
        | step("importlib.import_module('late'); pickle.loads(pickle.dumps(read))")
    )
    assert set(recorded := paper.record()) == {"code:late.py", "library:numpy", "code:experiments.py//read"}
    assert paper.write(step("pass")).outdated(recorded) == []
    assert len(paper.write({"experiments.py": "def read(name): pass"}).outdated(recorded)) == 1


def test_declared_files_are_left_out_and_written_ones_are_told(paper):
    script = """
        with recording(declared=[Path("data")]) as reads:
            Path("log.txt").write_text(Path("data/a.csv").read_text())
        answer = [reads.digests(), list(reads.written())]
    """
    assert paper.write(FILES).run(script) == [{}, ["file:log.txt"]]


def test_entries_have_words_and_paths():
    entry = file_entry(Path("data/x.csv").absolute())
    assert (describe_entry(entry), entry_path(entry)) == ("the file data/x.csv", Path("data/x.csv"))
    assert describe_entry("environment:RATE") == "the environment variable RATE"
    assert entry_path("environment:RATE") is None and entry_path("glob:data/*/x.csv") == Path("data")
