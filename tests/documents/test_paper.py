"""A user's paper, built by the real command and the real Snakemake."""

import runpy
import shutil
from itertools import product

import pandas as pd
import pytest
from paper_support import copy_example, optreport, published, tables
from scipy import stats
from support import Pdf, edit, jobs_in, snakemake

from optreport.engine.steps import declared


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = copy_example("race", tmp_path_factory.mktemp("paper") / "race")
    return folder, optreport(folder.parent, "paper", "race")


@pytest.fixture
def race(built, tmp_path):
    return shutil.copytree(built[0], tmp_path / "a {moved} copy")


def test_the_race_has_the_numbers_of_plain_loops(built):
    folder, result = built
    assert result.stdout == "Report: race/report/paper.pdf\n" and len(result.stderr.splitlines()) < 10
    code = runpy.run_path(folder / "experiments.py")
    axes = next(step.axes for step in declared if step.function is code["race"])
    plain = pd.DataFrame(
        {"seed": seed, "method": method.__name__, "rate": float(rate)} | row
        for seed, method, rate in product(range(10), axes["method"], axes["rate"])
        for row in code["race"](code["problem"](seed), method, rate)
    )
    ours = pd.read_csv(folder / "results/tables/race.csv")
    pd.testing.assert_frame_equal(ours, plain, check_exact=True)

    last = plain[plain.step == 300].set_index(["method", "rate"]).sort_index().test_loss
    assert pd.read_csv(folder / "results/tables/scores.csv").rate.tolist() == [10, 10, 1]
    pdf = Pdf(folder / "report/paper.pdf")
    assert f"{last['adam', 1].mean():.3f} ± {last['adam', 1].std():.3f} against" in pdf
    assert f"{stats.ttest_rel(last['adam', 1], last['gd', 10]).pvalue:.3f}" in pdf.text
    assert b"/Type3" not in (folder / "report/latex/figures/curves.pdf").read_bytes()


def test_moving_the_folder_and_a_comment_rerun_nothing(race):
    edit(race / "experiments.py", "def gd(", "# A comment.\n\n\ndef gd(")
    assert optreport(race, "paper").stderr == "Nothing to be done.\n"


def test_a_dry_run_counts_cells_and_changes_nothing(race):
    before = published(race)
    said = optreport(race, "paper", "--dry-run", "--seeds", 11, "--config", "race={rate: [1, 2]}").stdout
    assert "problem: 1 of 11 cells would run (new)\nrace: 36 of 66 cells would run (new)" in said
    assert jobs_in(said)["race"] == 11 and published(race) == before
    assert "Nothing to be done" in optreport(race, "paper", "--dry-run").stdout
    assert (
        "race: 240 of 240 cells would run (forced)"
        in optreport(race, "paper", "-n", "--forcerun", "race").stdout
    )


def test_a_claim_that_turns_false_fails_the_build_until_it_is_mended(race, built):
    edit(race / "experiments.py", "w = w - rate * mean", "w = w - 0.001 * rate * mean")
    result = optreport(race, "paper", check=False)
    assert result.returncode == 1 and result.stdout == "Report: report/paper.pdf\n"
    assert "Computed 80 cells." in result.stderr and len(result.stderr.splitlines()) < 25
    assert "error: paper.md:22: the claim adam_beats_gd is false: " in result.stderr
    changes = (race / "results/changes.md").read_text()
    assert "adam_beats_gd" in changes.splitlines()[2] and "0.395 ± 0.067 →" in changes
    assert published(race)["report/paper.pdf"] != published(built[0])["report/paper.pdf"]
    assert optreport(race, "paper", check=False).returncode == 1

    edit(race / "experiments.py", "0.001 * rate * mean", "rate * mean")
    optreport(race, "paper", "--cores", 1)
    assert published(race) == published(built[0])


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("paper.md", "config.race.steps", "confg.race.steps", "error: paper.md:15: "),
        ("paper.md", "@kingma2015", "@kingma2016", "error: paper.md:15: "),
        ("experiments.py", "    velocity = 0\n", "", "error: experiments.py:18: in race (seed="),
        ("experiments.py", "scores(best)", "scores(bets)", "error: experiments.py:63: scores asks for bets"),
    ],
)
def test_after_a_fault_the_last_good_paper_stays(race, file, old, new, message):
    before = (race / "report/paper.pdf").read_bytes()
    edit(race / file, old, new)
    result = optreport(race, "paper", check=False)
    assert result.returncode == 1 and message in result.stderr and len(result.stderr.splitlines()) < 10
    assert "optreport/" not in result.stderr and (race / "report/paper.pdf").read_bytes() == before


def test_a_result_edited_by_hand_is_made_again_and_the_build_says_so(race):
    before = published(race)
    edit(race / "results/tables/scores.csv", '"adam",1.0', '"adam",9.0')
    assert "results/tables/scores.csv was edited by hand" in optreport(race, "paper").stderr
    assert published(race) == before


def test_a_new_paper_builds_with_plain_snakemake_and_is_not_overwritten(tmp_path):
    optreport(tmp_path, "new", "my paper")
    folder = tmp_path / "my paper"
    result = snakemake(folder, cores=8)
    assert result.stdout == "Report: report/paper.pdf\n" and len(result.stderr.splitlines()) < 10
    assert "Averaging ends nearer the truth" in Pdf(folder / "report/paper.pdf")
    rules = set(snakemake(folder, "--list-rules").stdout.split())
    assert {"problem", "runs", "best", "scores", "curves", "averaging_helps", "paper"} <= rules
    assert "18 cells computed" in (folder / "results/logs/runs/seed_3.log").read_text()

    (folder / "paper.md").write_text("Mine.")
    assert "exists already" in optreport(tmp_path, "new", folder, check=False).stderr
    assert (folder / "paper.md").read_text() == "Mine."
    # Without its text, the results of a step that is gone go too.
    edit(folder / "experiments.py", "def scores(best)", "def summary(best)")
    edit(folder / "experiments.py", "@figure\n", "")
    snakemake(folder)
    assert set(tables(folder)) == {"runs.csv", "best.csv", "summary.csv"}
    assert not list(folder.glob("results/figures/*"))
    assert {path.name for path in folder.glob("report/latex/*/*")} == {"best.tex", "summary.tex"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["paper", "nowhere"], "there is no paper.md in"),
        (["paper", "--cors", "2"], "unrecognized arguments: --cors"),
        (["paper", ".", "results/tables/no.csv"], "No rule to produce results/tables/no.csv"),
        (["paper", "--configfile", "no.yaml"], "no.yaml"),
        (["paper", "--seeds", "0"], "seeds must be at least 1"),
    ],
)
def test_a_wrong_command_gets_one_line(race, words, message):
    result = optreport(race, *words, check=False)
    assert result.returncode == 1 and message in result.stderr and result.stderr.count("\n") == 1
