"""`optreport keep` and `optreport verify`."""

import math
import random
import re
import shutil
from pathlib import Path

import pytest
from paper_support import command, compute, tables, write
from support import edit

from optreport.engine.review.compare import Comparer
from optreport.engine.review.published import PublishedCell, sample
from optreport.engine.rows import Rows

EXPERIMENTS = """
def gd(x): return x + 1
def adam(x): return x + 2

@dataset(seed=range(5))
def data(seed):
    with open("offset.txt") as file:
        return {"x": seed + float(file.read())}

@experiment(method=[gd, adam], rate=[1, 2, 3])
def race(data, method, rate):
    loss = method(data["x"]) * rate
    return {"loss": loss}

@table
def best(race):
    return race.nsmallest(1, "loss")

@experiment(scale=range(12))
def after(best, scale):
    return {"total": scale * best.loss[0] + 0}
"""
RENAME = (
    'loss = method(data["x"]) * rate\n    return {"loss": loss}',
    'return {"loss": method(data["x"]) * rate}',
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("keep"), experiments=EXPERIMENTS)
    (folder / "offset.txt").write_text("0.5")
    compute(folder)
    return folder


@pytest.fixture
def paper(built, tmp_path):
    return shutil.copytree(built, tmp_path / "paper")


def test_a_harmless_edit_is_carried_over_and_its_cells_still_follow_their_files(paper, built):
    edit(paper / "experiments.py", "def gd", "print('loading')\ndef gd")
    status, said = command(paper, "keep", "--sample=4")
    assert status == 0 and "race: kept 30 cells, 4 of them checked\nafter: kept 12 cells, 4 of them" in said
    assert compute(paper).computed == {} and tables(paper) == tables(built)
    assert "kept; 4 of 30 cells checked" in (paper / "optreport.lock").read_text()
    assert compute(paper, {"race": {"rate": [1, 2, 3, 4]}}).computed["race"] == 5 * 2

    (paper / "offset.txt").write_text("1.5")
    assert compute(paper).computed == {"data": 5, "race": 30, "after": 12}
    assert "kept" not in (paper / "optreport.lock").read_text()


def test_a_difference_keeps_nothing_of_its_step_or_of_those_after_it(paper):
    edit(paper / "experiments.py", "x + 2", "x + 2.0000001")
    edit(paper / "experiments.py", "+ 0}", "- 0}")
    lock = (paper / "optreport.lock").read_text()
    status, said = command(paper, "keep", "--sample=1")
    assert status == 1 and "method=adam" in said and ", and is now " in said
    assert (paper / "optreport.lock").read_text() == lock
    assert "after is NOT kept: it comes after race" in said
    assert compute(shutil.copytree(paper, paper.with_name("copy"))).computed == {"race": 15, "after": 12}

    assert command(paper, "keep", "--tolerance=1e-6")[0] == 0 and compute(paper).computed == {}


def test_a_renamed_step_is_kept_unchecked_and_new_cells_are_left_to_run(paper, built):
    code = (
        (paper / "experiments.py").read_text().replace("race", "contest").replace("[1, 2, 3]", "[1, 2, 3, 9]")
    )
    (paper / "experiments.py").write_text(code)
    assert "If it was renamed, write OLD=contest" in command(paper, "keep", "contest")[1]
    assert "the steps are data, contest, best, after" in command(paper, "keep", "race")[1]
    status, said = command(paper.parent, "keep", "paper", "race=contest", "--unchecked")
    assert status == 0 and "kept 30 cells, 0 of them checked; 10 new ones" in said
    assert compute(paper).computed == {"contest": 10} and "race.csv" not in tables(paper)


def test_a_file_edited_by_hand_is_neither_kept_nor_verified(paper):
    edit(paper / "results/tables/race.csv", "19.5", "19.4")
    assert "race DIFFERS: results/tables/race.csv was edited" in command(paper, "verify", "--sample=1")[1]
    edit(paper / "experiments.py", *RENAME)
    status, said = command(paper, "keep", "--unchecked")
    assert status == 1 and "race.csv was edited" in said and compute(paper).computed == {"race": 30}


def test_verify_finds_what_the_code_no_longer_gives_and_stores_nothing(paper):
    def files():
        paths = (path for path in paper.rglob("*") if path.is_file() and path.name != "experiments.py")
        return {
            path: path.read_bytes() for path in paths if not {"logs", ".cache", ".stamps"} & set(path.parts)
        }

    before = files()
    edit(paper / "experiments.py", *RENAME)
    status, said = command(paper, "verify", "--all")
    assert status == 0 and "race: 30 of 30 cells computed again" in said
    edit(paper / "experiments.py", "seed + float", "2 * seed + float")
    edit(paper / "experiments.py", "nsmallest", "nlargest")
    status, said = command(paper, "verify")
    assert status == 1 and "best DIFFERS: in results/tables/best.csv" in said
    # The sample prefers the cells that ran fastest, so any of them may be named.
    difference = r"race DIFFERS: at \(seed=(\d), method=(\w+), rate=(\d)\), loss was (\S+), and is now (\S+)"
    seed, method, rate, before_edit, now = re.search(difference, said).groups()
    losses = [(times * int(seed) + 0.5 + {"gd": 1, "adam": 2}[method]) * int(rate) for times in (1, 2)]
    assert [float(before_edit), float(now)] == losses
    assert "after: 10 of 12 cells" in said and files() == before


def test_times_are_carried_and_not_compared(tmp_path):
    code = """
        import time

        @options(timed=["seconds"])
        @experiment(n=range(3))
        def run(n):
            return {"x": n + 0, "seconds": time.time()}
    """
    compute(write(tmp_path, experiments=code))
    before = tables(tmp_path)
    edit(tmp_path / "experiments.py", "n + 0", "n")
    assert "its times (seconds) were carried over" in command(tmp_path, "keep")[1]
    assert (
        command(tmp_path, "verify")[0] == 0
        and compute(tmp_path).computed == {}
        and tables(tmp_path) == before
    )


@pytest.fixture
def released(tmp_path):
    """The tables and receipts of a folder that d61888d built."""
    return shutil.copytree(Path(__file__).with_name("built_by_release"), tmp_path / "old")


def test_keep_takes_over_a_folder_of_the_last_release(released):
    before = tables(released)
    status, said = command(released, "keep")
    assert status == 0 and "runs: kept 24 cells, 10 of" in said and "final: kept 12 cells, 10 of" in said
    assert compute(released).computed == {} and tables(released) == before


def test_a_folder_of_the_last_release_loses_no_row_to_a_trial_and_its_edits_show(released):
    rows = (released / "results/tables/runs.csv").read_bytes()
    edit(released / "results/tables/final.csv", "0,0.0", "0,9.0")
    assert "final.csv was edited" in command(released, "keep", "--unchecked", "runs", "final")[1]

    shutil.rmtree(released / "results/.store")
    (released / "optreport.lock").unlink()
    assert "`optreport keep`" in compute(released, {"seeds": 1}).said
    assert [path.read_bytes() for path in released.glob("results/replaced/runs-*")] == [rows]


@pytest.mark.parametrize("seed", range(20))
def test_a_sample_covers_what_it_can_and_every_required_label(seed):
    chance = random.Random(seed)
    sizes, size = [chance.randint(1, 12) for _ in range(2)], chance.randint(1, 10)
    cells = {
        (a, b): PublishedCell({}, seconds=chance.random()) for a in range(sizes[0]) for b in range(sizes[1])
    }
    chosen = sample(cells, size)
    assert len(set(chosen)) == min(size, len(cells)) and chosen[0] == min(
        cells, key=lambda c: cells[c].seconds
    )
    assert [len(set(labels)) for labels in zip(*chosen, strict=True)] == [min(size, n) for n in sizes]
    assert {a for a, _ in sample(cells, 1, [(0, a) for a in range(sizes[0])])} == set(range(sizes[0]))


@pytest.mark.parametrize(
    ("old", "new", "tolerance", "agree"),
    [
        (math.nan, math.nan, 0, True),
        (1, 1.0, 0, True),
        (0.3, 0.1 + 0.2, 0, False),
        (1e9, 1e9 + 1, 1e-6, True),
        (10**9, 10**9 + 1, 1e-6, False),
        (math.inf, 1e308, 0.5, False),
        (math.nan, 0.0, 1, False),
        (True, 1, 1, False),
        ('"1"', 1, 1, False),
        ("", 0, 1, False),
    ],
)
def test_what_counts_as_the_same_value(old, new, tolerance, agree):
    difference = Comparer(tolerance).rows(Rows(["x", "y"], [f"{old},2\n"]), Rows(["y", "x"], [f"2,{new}\n"]))
    assert (difference == "") == agree
