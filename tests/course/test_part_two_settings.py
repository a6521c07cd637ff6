"""Part II under other settings: the text follows the results."""

from collections import Counter

import pytest
from part_two_support import SMALL, Built

from optreport.course.part_two.audit import kernel_audit
from optreport.course.part_two.kernel_sets import kernel_dataset
from optreport.course.sections import PARTS

SVM_SECTIONS = ["dual", "tuning", "audit", "cross_validation"]


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    """Builds in one folder reuse each other's cells."""
    return tmp_path_factory.mktemp("sections")


@pytest.mark.parametrize("section", PARTS["part_two"])
def test_a_section_builds_alone(shared_folder, section):
    report = Built(shared_folder, **SMALL, sections=[section])
    assert f"Task {PARTS['part_two'].index(section) + 1}." in report and report.body.count("Task ") == 1


@pytest.mark.parametrize(
    ("kinds", "used"),
    [(["fair", "leaked", "fair", "skewed"], 1), (["skewed", "leaked", "fair"], 3), (["leaked", "skewed"], 2)],
)
def test_the_audit_follows_the_data(kinds, used):
    recipe = {
        "seed": 11,
        "features": 4,
        "centres": 40,
        "centre_width": 0.3,
        "samples": 500,
        "test_samples": 2,
    }
    sets = kernel_dataset(None, [], **recipe, validation_kinds=kinds, validation_samples=100, skew_pool=180)
    audit = kernel_audit(sets, 0.01)
    assert [row["verdict"] for row in audit] == [kind.replace("fair", "cleared") for kind in kinds]
    assert [row["set"] for row in audit if row["chosen"]] == [used]


def test_a_variant_names_the_sets_that_its_shuffle_made_biased(tmp_path):
    report = Built(tmp_path, variant="s0001", sections=["audit"])
    assert report["kernel_audit"].verdict.tolist() == ["skewed", "leaked", "cleared", "skewed"]
    assert "were not picked" in report and "default seeds" not in report
    assert (
        "Set 4 was made fair, but its verdict is “skewed”" in report
        and "Every verdict is right" not in report
    )


def test_nothing_is_chosen_when_every_run_fails(tmp_path):
    failing = {"max_iterations": 1, "penalties": [1e-4], "validation_kinds": ["leaked"]}
    polynomial = SMALL["polynomial"] | {"max_iterations": 1}
    report = Built(tmp_path, polynomial=polynomial, kernel_svm=SMALL["kernel_svm"] | failing)
    assert not report["kernel_grid"].chosen.any()
    for name in ("kernel_choices", "kernel_refit", "kernel_solvers", "kernel_reliability"):
        assert not (tmp_path / "results" / "tables" / f"{name}.csv").read_text()
    for phrase in (
        "no setting is chosen",
        "clears no validation set",
        "No lasso run finished",
        "too small to tell",
    ):
        assert phrase in report
    assert "We choose" not in report and "necessary." not in report.body.partition("Was it necessary?")[2]


def test_one_shuffle_and_fair_sets_support_no_lesson(tmp_path):
    fair = {"permutations": 1, "validation_kinds": ["fair"], "features": 1}
    report = Built(tmp_path, kernel_svm=SMALL["kernel_svm"] | fair, sections=SVM_SECTIONS)
    assert "The audit finds no set leaked or skewed" in report and "planted" not in report
    assert "at least two estimates" in report and "is the more reliable" not in report


def test_a_lasso_that_keeps_nothing_is_not_said_to_select(tmp_path):
    crushing = {"points": 200, "degrees": [2, 3], "penalties": [1e6, 1e9]}
    report = Built(tmp_path, polynomial=crushing, sections=["degrees", "penalties", "scaling"])
    assert "the lasso keeps no weight at all" in report and "selects" not in report
    assert "the model overfits" not in report and "pre-scaling is not necessary" in report


def test_too_few_points_for_the_degree_are_said_not_to_fix_the_weights(tmp_path):
    report = Built(
        tmp_path,
        polynomial={"points": 3, "degrees": [20], "penalties": [1]},
        sections=["degrees", "penalties"],
    )
    assert "the points do not fix all the weights" in report and "The solutions w⋆, continued" in report


def test_more_permutations_run_only_the_new_ones(tmp_path):
    def built(permutations):
        settings = SMALL["kernel_svm"] | {"permutations": permutations}
        return Built(tmp_path, False, kernel_svm=settings, sections=["cross_validation"])

    before, more = built(4)["kernel_estimates"], built(7)
    computed = Counter()
    for report in more.reports:
        computed += {report.step: report.computed * report.counts_cells}
    assert computed == {"kernel_permutations": 3}
    assert len(after := more["kernel_estimates"]) == 14 and after[:8].equals(before)
