"""A paper's whole life with a co-author, counting the cells that run at each stage."""

import json
import shutil
import subprocess

import pytest
from paper_support import command, compute, optreport, tables, write
from support import Pdf, edit

from optreport.errors import InputError
from optreport.paths import TEMPLATES

EXPERIMENTS = """
import os

import heavy

@dataset(seed=range(6))
def data(seed):
    return {"x": seed}

@experiment(rate=[1, 2])
def runs(data, rate, sizes={1: float("inf")}):
    os.write(os.open(os.environ["OPTREPORT_TALLY"], os.O_WRONLY | os.O_APPEND), b".")
    if data["x"] == 5 and rate == 2 and not os.path.exists(os.environ["OPTREPORT_TALLY"] + "-mended"):
        raise OSError("the licence server is down")
    loss = heavy.loss(data["x"], rate)
    return {"loss": loss}

@table
def scores(runs):
    return runs.groupby("rate").loss.max()

@finding
def is_small(scores):
    return bool(scores.loss.max() < 100)
"""
TEXT = """\
# Results

{% call claim("is_small") %}The worst loss is {{ value("scores", "loss", rate=2) }}.{% endcall %}
{% if config.runs.sizes[1] > 1e300 %}There is no limit.{% endif %}
"""


def git(folder, *words, check=True):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *words], cwd=folder, check=check, capture_output=True, text=True)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Work")


def library(site, version):
    write(site, heavy="def loss(x, rate):\n    return 11 * x // rate")
    (site / "heavy-1.dist-info").mkdir(exist_ok=True)
    (site / "heavy-1.dist-info/METADATA").write_text(f"Name: heavy\nVersion: {version}\n")


def test_a_papers_whole_life(tmp_path, monkeypatch):
    mine, theirs, site, tally = (tmp_path / name for name in ("mine", "theirs", "site", "tally"))
    library(site, 1)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("OPTREPORT_TALLY", str(tally))
    (write(mine, experiments=EXPERIMENTS) / "paper.md").write_text(TEXT)
    shutil.copy(TEMPLATES / "starter/gitignore", mine / ".gitignore")

    def cells_run(folder, *words, status=0):
        tally.write_text("")
        result = optreport(folder, *words, check=False)
        assert result.returncode == status, result.stderr
        cells_run.said = result.stdout + result.stderr
        return len(tally.read_text())

    assert cells_run(mine, "paper", status=1) == 12 and "the licence server is down" in cells_run.said
    (tmp_path / "tally-mended").touch()
    assert cells_run(mine, "paper") == 1

    edit(
        mine / "experiments.py",
        'loss = heavy.loss(data["x"], rate)\n    return {"loss": loss}',
        'return {"loss": heavy.loss(data["x"], rate)}',
    )
    assert cells_run(mine, "keep", "--sample=3") == 3
    assert cells_run(mine, "paper") == 0
    assert "kept; 3 of 12 cells checked" in (mine / "report/paper.html").read_text()

    git(mine, "init", "--initial-branch=main")
    commit(mine)
    assert not [file for file in git(mine, "ls-files").stdout.split() if "/." in file or "logs" in file]
    git(tmp_path, "clone", "--config=core.autocrlf=true", "mine", "theirs")
    assert b"\r\n" in (theirs / "results/tables/runs.csv").read_bytes()

    shutil.rmtree(site)
    edit(theirs / "paper.md", "The worst", "The very worst")
    assert cells_run(theirs, "paper", status=1) == 0 and "--frozen" in cells_run.said
    assert cells_run(theirs, "paper", "--frozen") == 0
    assert "The very worst loss is 27. There is no limit." in Pdf(theirs / "report/paper.pdf")
    assert git(theirs, "status", "--short").stdout == " M paper.md\n"

    edit(theirs / "experiments.py", "rate=[1, 2]", "rate=[1, 2, 3]")
    assert (
        cells_run(theirs, "paper", "--frozen", status=1) == 0 and "experiments.py differs" in cells_run.said
    )
    assert "experiments.py differs" in Pdf(theirs / "report/paper.pdf")
    library(site, 2)
    assert cells_run(theirs, "paper", "--dry-run") == 0 and "heavy 1 (here 2)" in cells_run.said
    library(site, 1)
    assert cells_run(theirs, "paper") == 6
    commit(theirs)

    git(mine, "pull", "--no-rebase", str(theirs), "main")
    assert cells_run(mine, "paper") == 0 and git(mine, "status", "--short").stdout == ""
    assert "The very worst loss is 27." in Pdf(mine / "report/paper.pdf")
    assert cells_run(mine, "verify") == 10


SMALL = """
@dataset(seed=range(2))
def data(seed):
    return {"x": seed}

@experiment(rate=[1, 2])
def run(data, rate):
    return {"y": data["x"] * rate + 100}
"""


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("origin"), experiments=SMALL)
    shutil.copy(TEMPLATES / "starter/gitignore", folder / ".gitignore")
    compute(folder)
    git(folder, "init", "--initial-branch=main")
    commit(folder)
    return folder


@pytest.fixture
def clone(origin, tmp_path):
    git(tmp_path, "clone", str(origin), "clone")
    return tmp_path / "clone"


def test_a_clone_makes_a_dataset_only_for_a_cell_that_must_run(clone):
    assert compute(clone).jobs == {}
    edit(clone / "experiments.py", "range(2)", "range(3)")
    assert compute(clone).computed == {"data": 1, "run": 2}


def test_a_step_that_is_removed_in_a_clone_comes_back_for_free(clone, origin):
    edit(clone / "experiments.py", "@experiment(rate=[1, 2])", "")
    optreport(clone, "paper")
    assert tables(clone) == {}
    git(clone, "checkout", "experiments.py")
    assert compute(clone).computed == {} and tables(clone) == tables(origin)


def test_a_committed_file_edited_by_hand_is_never_taken_for_a_computed_one(clone, origin):
    edit(clone / "results/tables/run.csv", "102", "103")
    frozen = optreport(clone, "paper", "--frozen", check=False)
    assert frozen.returncode == 1 and "results/tables/run.csv differs" in frozen.stderr
    assert "run.csv was edited by hand" in compute(clone).said and tables(clone) == tables(origin)


def test_the_way_out_of_a_merge_conflict_loses_neither_sides_cells(clone):
    for branch, rates in (("theirs", "[1, 2, 3]"), ("mine", "[1, 2, 4]")):
        git(clone, "checkout", "-b", branch, "main")
        edit(clone / "experiments.py", "[1, 2]", rates)
        compute(clone)
        commit(clone)
        if branch == "theirs":
            shutil.rmtree(clone / "results/.store")
    git(clone, "merge", "theirs", check=False)
    write(clone, experiments=SMALL.replace("[1, 2]", "[1, 2, 3, 4]"))
    advice = compute(clone, check=False).error
    assert "merge conflict" in advice
    git(clone, *advice.split("`")[1].split()[1:])
    assert compute(clone).computed == {} and tables(clone)["run.csv"].count(b"\n") == 9


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: text.replace("results/tables/run.csv", "../run.csv"), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2, "steps": []}), "upgrade optreport"),
    ],
)
def test_a_lock_that_cannot_be_trusted_is_refused_and_nothing_is_changed(clone, origin, spoil, message):
    (clone / "optreport.lock").write_text(spoilt := spoil((clone / "optreport.lock").read_text()))
    with pytest.raises(InputError, match=message):
        compute(clone)
    for words in (["status"], ["keep"], ["verify"], ["clean", "--yes"]):
        assert message in command(clone, *words)[1]
    assert tables(clone) == tables(origin) and (clone / "optreport.lock").read_text() == spoilt
