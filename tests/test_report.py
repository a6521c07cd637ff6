"""Whole builds, read back from the PDF."""

import numpy as np
import pandas as pd
import pytest
from support import PROJECT, QUICK, Pdf, build, merged, table


def read(folder):
    pdf = Pdf(folder / "report" / "report.pdf")
    assert not pdf.has_unformatted_values
    return pdf


def all_rates(rates):
    return {
        key: {"learning_rates": rates} for key in ("gradient_descent", "logistic_regression", "hinge_descent")
    }


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return build(tmp_path_factory.mktemp("default"), {})


def test_every_published_number_is_reproduced(default):
    ours, published = (
        pd.read_csv(default / "results" / "replication.csv"),
        pd.read_csv(PROJECT / "config" / "published.csv"),
    )
    assert list(ours) == ["table", "row", "column", "statistic", "published", "computed"]
    assert len(ours) == 182 and ours.drop(columns="computed").equals(published)
    np.testing.assert_allclose(ours["computed"], published["published"], rtol=0, atol=5.1e-5)


def test_the_body_has_the_right_results_where_the_publication_slipped(default):
    single_rows = table(default, "sgd_batches").iloc[0]
    found = [
        single_rows[f"{part}_error_{statistic}"]
        for part in ("training", "validation")
        for statistic in ("mean", "std")
    ]
    assert found == pytest.approx([0.0354, 0.0156, 0.0468, 0.0139], abs=5.1e-5)
    assert table(default, "classifier_boundaries")["intercept"].tolist() == pytest.approx(
        [1.7635, 1.6694, 1.6687], abs=5.1e-5
    )
    assert table(default, "svm_boundaries")["objective"].tolist() == pytest.approx(
        [0.0476855, 0.0476864], abs=5.1e-8
    )


def test_the_default_report_says_what_its_tables_show(default):
    pdf = read(default)
    for phrase in (
        "It reproduces 182 of the 182 numbers",
        "After 1,000 steps the rule chooses λ = 0.1. After 10,000 it chooses the smaller λ = 0.01",
        "the runs that diverge are exactly those above the limit",
        "1 diverged diverged",
        "GD has converged to the closed-form solution",
        "A few seeds dominate the mean test MSE at 4 rows",
        "The rule chooses batches of 100",
        "less than 2.48% of new rows",
        "the model overfits",
        "The audit finds set 2 leaked",
        "The audit finds set 4 skewed",
        "Cross-validation is the more reliable",
        "This spread is over splits of one sample",
        "def svm_lp_primal",
    ):
        assert phrase in pdf
    assert all(font.startswith("Report") for font in pdf.fonts)
    assert "/CreationDate" not in pdf.reader.metadata


def test_the_html_is_self_contained_and_every_source_exists(default):
    html = (default / "report" / "report.html").read_text()
    assert html.count("src=") == html.count('src="data:') > 20 and html.count("href=") == html.count(
        'href="#'
    )
    assert str(default) not in html and str(PROJECT) not in html
    files = {file for cell in table(default, "sources")["source"] for file in cell.split(", ")}
    assert len(files) > 25 and all((default / "results" / file).is_file() for file in files)


def test_another_population_with_awkward_sizes(tmp_path):
    changes = {
        "title": "<b>{{ x }} & co",
        "seeds": 1,
        "data": {
            "class_means": [[0, 0], [1, -1]],
            "class_variances": [[1, 1], [1, 1]],
            "noise_variance": 0.5,
            "samples": 301,
            "test_samples": 20_001,
        },
        "linear_regression": {"sample_sizes": [3, 7, 3001]},
        "gradient_descent": {"learning_rates": np.geomspace(1e-4, 3, 30).tolist()},
        "logistic_regression": {"sample_sizes": [3, 11]},
        "sgd": {"batch_sizes": [5000]},
        "kernel_svm": {"permutations": 1, "validation_kinds": ["fair"]},
    }
    pdf = read(build(tmp_path, merged(QUICK, changes)))
    assert "<b>{{ x }} & co" in pdf
    assert "less than 23.98% of new rows" in pdf  # Φ(−√2/2)
    assert table(tmp_path, "closed_form_sizes")["test_mse_mean"].iloc[-1] == pytest.approx(0.5, rel=0.1)
    assert "seed 1 alone" in pdf and "from that size on, SGD is GD" in pdf and "SGD saves no work" in pdf
    assert "The audit finds no set leaked or skewed" in pdf and "more reliable" not in pdf
    assert (
        tmp_path / "results" / "replication.csv"
    ).read_text() == "table,row,column,statistic,published,computed\n"
    assert "cannot be compared with them" in pdf and "data.class_means" in pdf and "It reproduces" not in pdf


def test_tiny_rates_claim_no_convergence_and_users_files_are_audited(tmp_path):
    generator = np.random.default_rng(0)
    rows = pd.DataFrame(generator.normal(size=(260, 2)), columns=["u", "v"])
    rows["kind"] = np.where(rows["u"] > 0, "up", "down")
    parts = {
        "train": rows[:120],
        "skew": rows[120:].query("kind == 'up'"),
        "leak": rows[100:160],
        "fair": rows[160:],
    }
    for name, part in parts.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False, sep=";", decimal=",")
    (tmp_path / "points.csv").write_text("x,y\n0,1\n1,3\n2,5\n4,9\n")
    changes = all_rates([1e-7]) | {
        "polynomial": {"data": "points.csv"},
        "kernel_svm": {"train": "train.csv", "validation": ["skew.csv", "leak.csv", "fair.csv"]},
    }
    pdf = read(build(tmp_path, merged(QUICK, changes)))
    assert "still far from the minimum" in pdf and "has not reached the closed-form solution" in pdf
    part_one = pdf.before("What does a more flexible model gain")
    assert "hasconverged" not in part_one and "levelledoff" not in part_one
    assert (
        "The audit finds set 1 skewed" in pdf
        and "The audit finds set 2 leaked" in pdf
        and "We validate on set 3" in pdf
    )
    assert "The files hold no test set" in pdf
    assert table(tmp_path, "polynomial_degrees")["objective"].max() < 1e-20  # the points lie on a line


def test_nothing_is_chosen_when_every_run_fails(tmp_path):
    changes = all_rates([1e6, 1e12]) | {
        "polynomial": {"max_iterations": 1},
        "kernel_svm": {"max_iterations": 1, "penalties": [1e-4], "validation_kinds": ["leaked"]},
    }
    pdf = read(build(tmp_path, merged(QUICK, changes)))
    for name in ("descent_rates", "logistic_rates", "hinge_rates", "kernel_grid"):
        assert not table(tmp_path, name)["chosen"].any()
    assert "Every run diverged" in pdf and "no setting is chosen" in pdf and "clears no validation set" in pdf
    assert "the rule chooses" not in pdf and "No lasso run finished" in pdf
