"""Some of the sections, variants, and a new section."""

import os
import re
import subprocess
import sys

import pytest
from part_two_support import Built, plan
from support import PROJECT, QUICK, Pdf, copy_project, edit, table

from optreport.course.sections import PARTS
from optreport.launch import build


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    """Builds in one folder reuse each other's cells."""
    return tmp_path_factory.mktemp("sections")


@pytest.mark.parametrize("section", PARTS["part_one"])
def test_a_section_builds_alone(shared_folder, section):
    report = Built(shared_folder, **QUICK, sections=[section])
    assert re.findall(r"Task (\d)\.", report.body) == [str(PARTS["part_one"].index(section) + 1)]
    assert "Part II" not in report


def test_the_replication_builds_alone(shared_folder):
    report = Built(shared_folder, sections="replication")
    assert "All 182 agree" in report.text and "Task" not in report.body


def test_one_section_of_a_variant_runs_only_what_it_needs(tmp_path):
    build(tmp_path, ["--cores=1", "--config", "sections=[hinge]", "variant=0417"], QUICK, quiet=True)
    tables = {path.stem for path in (tmp_path / "results" / "tables").glob("*.csv")}
    assert tables - {"classes", "floors", "split_sizes", "findings", "sources"} == {
        "hinge_rates",
        "hinge_models",
        "svm_programme",
        "svm_boundaries",
    }
    pdf = Pdf(tmp_path / "report" / "report.pdf")
    abstract = pdf.before("Introduction")
    assert "Variant0417" in abstract and "hingeloss" in abstract and "Logistic" not in abstract
    assert "A kink costs descent its guarantee" in pdf and "Curvature governs" not in pdf
    assert f"with the seed {plan(tmp_path, **QUICK, variant='0417').config['seed']}" in pdf


def test_more_seeds_run_only_the_new_ones(tmp_path, capfd):
    for seeds in (2, 3):
        capfd.readouterr()
        build(
            tmp_path,
            ["--cores=1", "results/tables/sgd_batches.csv"],
            QUICK | {"seeds": seeds, "sections": "sgd"},
        )
    assert "Computed 2 cells" in capfd.readouterr().err  # one dataset and one sweep
    assert set(table(tmp_path, "sgd_batches").seeds) == {3}


def seeds_of(folder, **config):
    resolved = plan(folder, **config).config
    return [
        resolved["seed"],
        resolved["first_seed"],
        resolved["polynomial"]["seed"],
        resolved["kernel_svm"]["seed"],
    ]


def test_a_variant_derives_every_seed_from_its_text(tmp_path):
    variants = [None, "s0417", "S0417", "0417", "417", "Zoë Ångström"]
    seeds = [seed for variant in variants for seed in seeds_of(tmp_path, variant=variant)]
    assert len(set(seeds)) == 4 * len(variants)
    assert seeds_of(tmp_path, variant=417) == seeds_of(tmp_path, variant="417")
    # Pinned, as a teacher marks with the variant that was handed out months before.
    assert seeds_of(tmp_path, variant="s0417") == [748506942, 635490309, 278703809, 717596827]


@pytest.mark.parametrize("variant", [None, "s0417"])
def test_seed_moves_the_single_runs_alone(tmp_path, variant):
    before, after = (seeds_of(tmp_path, variant=variant, seed=seed) for seed in (1, 2))
    assert before[0] != after[0] and before[1:] == after[1:]


def test_variants_put_the_biased_sets_in_every_place(tmp_path):
    orders = [plan(tmp_path, variant=f"s{n}").config["kernel_svm"]["validation_kinds"] for n in range(30)]
    assert all(sorted(order) == ["fair", "fair", "leaked", "skewed"] for order in orders)
    for kind in ("leaked", "skewed"):
        assert {order.index(kind) for order in orders} == {0, 1, 2, 3}


def test_the_new_section_in_the_docs(tmp_path):
    page = (PROJECT / "docs" / "extending.md").read_text()
    checkout = copy_project(tmp_path)
    for path, content in re.findall(r"in `([\w/]+\.(?:py|md))`\..*?```\w+\n(.*?)```", page, re.DOTALL):
        (checkout / path).write_text(content)
    edit(checkout / "src/optreport/course/sections.py", '"sgd",', '"sgd", "momentum",')

    options = ["--cores=1", "--config", "sections=[momentum]", "momentum_runs={steps: 50}"]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    command = [sys.executable, "-m", "optreport", "build", f"--out={checkout}", *options]
    subprocess.run(command, env=environment, check=True)

    runs, pdf = table(checkout, "momentum_runs"), Pdf(checkout / "report" / "report.pdf")
    assert runs.momentum.tolist() == [0, 0.5, 0.9] and set(runs.steps) == {50}
    assert f"it lowers the loss from {runs.loss[0]:.4f} to {runs.loss[2]:.4f}" in pdf
    assert "Momentumspeedsupdescent" in pdf.before("Introduction") and "Momentum costs one more" in pdf
