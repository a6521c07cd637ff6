"""The default report, built once and read back."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from part_two_support import line
from support import PROJECT, Pdf

from optreport.course.part_one import closed_form, descent, hinge, linear_programme, logistic
from optreport.course.part_one.sgd import batches


@pytest.fixture(scope="module")
def pdf(report):
    return Pdf(report.folder / "report" / "report.pdf")


@pytest.fixture(scope="module")
def training(report):
    rows = pd.read_csv(report.folder / "results" / "data" / "split_training.csv")
    return rows.assign(one=1)[["one", "x1", "x2"]].to_numpy(), rows.y.to_numpy(), rows.label.to_numpy()


def test_every_published_number_is_reproduced(report):
    ours = pd.read_csv(report.folder / "results" / "replication.csv")
    published = pd.read_csv(PROJECT / "config" / "published.csv")
    assert len(ours) == 182 and ours.drop(columns="computed").equals(published)
    np.testing.assert_allclose(ours["computed"], published["published"], rtol=0, atol=5.1e-5)


def test_every_file_and_column_of_the_first_release_is_there(report):
    for entry in Path(__file__).with_name("released_columns.txt").read_text().splitlines():
        file, columns = entry.split()
        promised, table = columns.split(","), pd.read_csv(report.folder / "results" / file)
        assert len(table) and list(table)[: len(promised)] == promised, file


def test_the_body_has_the_right_results_where_the_publication_slipped(report):
    columns = [f"{part}_error_{kind}" for part in ("training", "validation") for kind in ("mean", "std")]
    single_rows = report["sgd_batches"].loc[0, columns].tolist()
    assert single_rows == pytest.approx([0.0354, 0.0156, 0.0468, 0.0139], abs=5.1e-5)
    intercepts = report["classifier_boundaries"].intercept.tolist()
    assert intercepts == pytest.approx([1.7635, 1.6694, 1.6687], abs=5.1e-5)
    assert report["svm_boundaries"].objective.tolist() == pytest.approx([0.0476855, 0.0476864], abs=5.1e-8)


def test_the_pdf_is_portable_and_ends_with_under_a_page_of_records(pdf):
    assert all(font.startswith("Report") for font in pdf.fonts)
    assert len(pdf.reader.pages) < 30 and not pdf.has_unformatted_values
    assert "/CreationDate" not in pdf.reader.metadata
    longest_page = max(len(page.extract_text()) for page in pdf.reader.pages)
    assert 0 < len(pdf.text.rpartition("Provenance")[2]) < longest_page / 2


def test_the_html_is_self_contained_and_every_source_exists(report):
    html = (report.folder / "report" / "report.html").read_text()
    figures = list((report.folder / "results" / "figures").glob("*.svg"))
    assert html.count("src=") == html.count('src="data:') >= len(figures) > 0
    assert not re.findall(r'href="(?!#|data:)[^"]*', html)
    assert str(report.folder) not in html and str(PROJECT) not in html
    files = {file for cell in report["sources"].source for file in cell.split(", ")}
    assert len(files) > 25 and all((report.folder / "results" / file).is_file() for file in files)


def test_the_references_that_runs_are_measured_against(report, training):
    x, _, y = training
    minimum = report["logistic_minimum"].iloc[0]
    margins = y * (x @ [minimum.b, minimum.w1, minimum.w2])
    assert (y / (1 + np.exp(margins))) @ x / len(y) == pytest.approx([0, 0, 0], abs=1e-9)
    assert np.logaddexp(0, -margins).mean() == pytest.approx(minimum.objective)
    at_start = np.linalg.eigvalsh(x.T @ x / (4 * len(y)))[-1]
    at_minimum = np.linalg.eigvalsh((x.T / (2 + 2 * np.cosh(margins))) @ x / len(y))[-1]
    assert report["logistic_curvature"].stability_limit.tolist() == pytest.approx(
        [2 / at_start, 2 / at_minimum]
    )
    smallest, _, largest = np.linalg.eigvalsh(2 * x.T @ x / len(y))
    assert f"The smallest curvature, {smallest:.3f}," in report and f"= {largest / smallest:.1f}" in report
    assert report["descent_stability"].stability_limit[0] == pytest.approx(2 / largest)


def test_the_learning_curve_plots_the_sweep(report):
    (axes,) = report.drawn(closed_form.regression_learning_curve)
    medians = report["closed_form_sweep"].groupby("samples").test_mse.median().reset_index()
    np.testing.assert_allclose(line(axes, "test"), medians)
    assert line(axes, "noise variance")[0, 1] == 0.05


def test_the_loss_curves_end_at_the_tables_values_and_are_not_clipped(report):
    (axes,) = report.drawn(descent.descent_losses)
    assert line(axes, "γ = 0.001")[-1] == pytest.approx([10_000, report["descent_rates_long"].objective[2]])

    for figure, rates, minimum in (
        (logistic.logistic_losses, report["logistic_rates"], report["logistic_minimum"].objective[0]),
        (hinge.hinge_losses, report["hinge_rates"], report["svm_boundaries"].objective[0]),
    ):
        chosen, grid = report.drawn(figure)
        assert chosen.lines[0].get_xydata()[-1, 1] == rates.objective[rates.chosen == 1].item()
        curves = np.array([curve.get_ydata() for curve in grid.lines])
        np.testing.assert_allclose(curves[:, -1], rates.objective - minimum)
        assert grid.get_ylim()[0] <= curves.min() and curves.max() <= grid.get_ylim()[1]

    whole, _ = report.drawn(batches.sgd_losses)
    ends = [line(whole, method)[-1, 1] for method in ("GD", "SGD")]
    assert ends == report["sgd_work"].objective.tolist()


def test_each_drawn_boundary_is_where_its_models_score_is_zero(report):
    for figure, name in (
        (linear_programme.classifier_lines, "classifiers_compared"),
        (hinge.svm_lines, "hinge_models"),
    ):
        (axes,) = report.drawn(figure)
        drawn = {boundary.get_label(): boundary for boundary in axes.lines}
        for model in report[name].itertuples():
            points = np.array([drawn[model.model].get_xy1(), drawn[model.model].get_xy2()])
            assert model.b + points @ [model.w1, model.w2] == pytest.approx([0, 0], abs=1e-9)
