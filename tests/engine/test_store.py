"""No finished cell is lost, except by `optreport clean`, and damage costs only the cells concerned."""

import shutil

import pytest
from paper_support import command, compute, tables, write
from support import edit

from optreport.engine.store.build_lock import locked
from optreport.errors import InputError

EXPERIMENTS = """
@dataset(seed=range(3))
def data(seed, size=10):
    return {"x": seed, "padding": bytes([seed % 256]) * size}

@experiment(rate=[1, 2])
def run(data, rate, steps=2):
    return {"loss": data["x"] * rate + steps + 0}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("store"), experiments=EXPERIMENTS)
    assert compute(folder).computed == {"data": 3, "run": 6}
    return folder


@pytest.fixture
def paper(built, tmp_path):
    return shutil.copytree(built, tmp_path / "paper")


def journals(folder, step):
    return sorted(folder.glob(f"results/.store/*/paper/{step}/*/*.cells"))


def everything(folder):
    return {path: path.read_bytes() for path in folder.glob("results/.store/**/*") if path.is_file()}


def test_going_back_and_trials_cost_nothing(paper):
    before, lock = tables(paper), (paper / "optreport.lock").read_bytes()
    edit(paper / "experiments.py", "+ 0", "+ 1")
    assert compute(paper).computed == {"run": 6} and tables(paper) != before
    edit(paper / "experiments.py", "+ 1", "+ 0")
    assert compute(paper, {"run": {"steps": 9}, "data": {"size": 1}}).computed == {"data": 3, "run": 6}
    assert compute(paper).computed == {} and tables(paper) == before
    assert (paper / "optreport.lock").read_bytes() == lock and str(paper.parent).encode() not in lock


def test_how_cells_are_shared_out_and_the_order_of_axes_are_no_part_of_a_key(tmp_path):
    code = """
        @dataset(seed=[0, 1], n=[3, 4])
        def data(seed, n):
            return {"x": 10 * seed + n}

        @experiment(a=[1], b=[2, 3])
        def run(data, a, b):
            return {"y": data["x"] * b}
    """
    compute(write(tmp_path, experiments=code))
    edit(tmp_path / "experiments.py", "seed=[0, 1], n=[3, 4]", "n=[3, 4], seed=[0, 1]")
    edit(tmp_path / "experiments.py", "@experiment(a=[1], b=[2, 3])", "@experiment(b=[2, 3], a=[1])")
    edit(tmp_path / "experiments.py", "def run", "@options(split='b', block=2, memory_mb=9)\ndef run")
    assert compute(tmp_path).computed == {}
    assert tables(tmp_path)["run.csv"].split()[:3] == [b"n,seed,b,a,y", b"3,0,2,1,6", b"3,0,3,1,9"]
    edit(tmp_path / "experiments.py", "block=2", "threads=2")
    assert compute(tmp_path).computed == {"run": 8}


def test_clean_lists_unused_cells_and_deletes_them_only_when_told(paper):
    assert command(paper, "clean") == (0, "Every stored cell is in use.\n")
    compute(paper, {"data": {"size": 100_000}})
    assert "until a build without it" in command(paper, "clean", "--yes")[1]
    edit(paper / "experiments.py", "[1, 2]", "[1]")
    compute(paper)
    before = everything(paper)
    status, said = command(paper, "clean")
    assert status == 0 and "data: 3 cells, 30" in said and "run: 9 cells" in said
    assert everything(paper) == before

    assert "Deleted 12 cells" in command(paper, "clean", "--yes")[1]
    assert sum(map(len, everything(paper).values())) < 5000
    (paper / "results/tables/run.csv").unlink()
    assert compute(paper).computed == {}
    edit(paper / "experiments.py", "[1]", "[1, 2]")
    assert compute(paper).computed == {"run": 3}


def test_clean_deletes_nothing_during_a_build_or_if_the_code_does_not_load(paper, monkeypatch):
    edit(paper / "experiments.py", "+ 0", "+ 1")
    before = everything(paper)
    monkeypatch.chdir(paper)
    with locked():
        assert "another build is running" in command(paper, "clean", "--yes")[1]
    edit(paper / "experiments.py", "+ 1", "+")
    status, said = command(paper, "clean", "--yes")
    assert status == 1 and "experiments.py:8" in said and everything(paper) == before


def test_clean_spares_cells_whose_keys_wait_for_a_table(tmp_path):
    code = """
        @table
        def sizes():
            return [{"n": 1 + 1}]

        @experiment(rate=[1, 2])
        def run(sizes, rate):
            return {"y": sizes.n[0] * rate}
    """
    compute(write(tmp_path, experiments=code))
    edit(tmp_path / "experiments.py", "1 + 1", "2")
    command(tmp_path, "clean", "--yes")
    (tmp_path / "results/tables/run.csv").unlink()
    assert compute(tmp_path).computed == {}


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b[:40] + b"\0" + b[41:], lambda b: b"\xff" + b]
)
def test_damage_costs_only_the_cells_concerned_and_is_named(paper, damage):
    before, journal = tables(paper), journals(paper, "run")[1]
    journal.write_bytes(damage(journal.read_bytes()))
    (paper / "results/tables/run.csv").unlink()
    outcome = compute(paper)
    assert outcome.computed == {"run": 1} and tables(paper) == before
    assert "the store is damaged" in outcome.said and journal.name in outcome.said


def test_a_damaged_dataset_is_made_again_and_its_receivers_stay(paper):
    config = {"data": {"size": 100_000}}
    compute(paper, config)
    file = next(paper.glob("results/.store/*/paper/data/*/files/*"))
    file.write_bytes(file.read_bytes()[:-1] + b"!")
    outcome = compute(paper, config | {"run": {"rate": [1, 2, 3]}})
    assert outcome.computed == {"data": 1, "run": 3} and "the store is damaged" in outcome.said


def test_the_published_rows_restore_a_lost_store(paper):
    before = tables(paper)
    shutil.rmtree(paper / "results/.store")
    assert compute(paper, {"run": {"steps": 9}}).computed == {"data": 3, "run": 6}
    assert compute(paper).computed == {} and tables(paper) == before


def test_a_store_of_another_version_is_refused_and_left_alone(paper):
    (paper / "results/.store/v1").rename(paper / "results/.store/v2")
    before = everything(paper)
    with pytest.raises(InputError, match=r"format v2.*upgrade optreport"):
        compute(paper)
    assert command(paper, "clean", "--yes")[0] == 1 and everything(paper) == before


def test_small_cells_share_files(paper):
    compute(paper, {"seeds": 2000})
    assert len(everything(paper)) < 80 and tables(paper)["run.csv"].count(b"\n") == 4001


def test_a_forced_dataset_is_new_to_its_receivers_only_if_its_value_is(tmp_path):
    code = """
        import time

        @dataset(seed=[0, 1])
        def data(seed):
            return {"x": seed * time.time()}

        @experiment
        def run(data):
            return data
    """
    compute(write(tmp_path, experiments=code))
    before = tables(tmp_path)
    assert compute(tmp_path, forced=["data"]).computed == {"data": 2, "run": 1}
    assert tables(tmp_path) != before and compute(tmp_path).jobs == {}
