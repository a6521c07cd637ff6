"""A shared report shows no category of under five rows, and no single row's value."""

import base64
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from study_support import frame, studied
from support import Pdf

from optreport.study.disclosure import quantile, usual_range, values_near
from optreport.study.project import PUBLIC_TABLES

SALARY, AGE, ROWS = 7_654_321, 104.73, 90


def shared_text(results):
    """The page with its figures and packed files opened, and every table that it may embed."""
    page = re.sub(r"data:(?:font|application)/[^\"')]*", "", results.html)
    opened = [gzip.decompress(base64.b64decode(code)).decode() for code in re.findall(r"H4sI[\w+/=]+", page)]
    assert opened
    folder = results.model.parent
    files = [
        *folder.glob("figures/*.svg"),
        *(file for name in PUBLIC_TABLES for file in folder.glob(f"{name}.csv")),
    ]
    # Matplotlib draws text as paths, and keeps it in comments.
    texts = [
        " ".join(re.findall("<!--(.*?)-->", f.read_text())) if f.suffix == ".svg" else f.read_text()
        for f in files
    ]
    return "\n".join([re.sub(r"[\w+/=]{200,}", "", page), *opened, *texts])


@pytest.fixture(scope="module")
def salaries(tmp_path_factory):
    generator = np.random.default_rng(0)
    table = pd.DataFrame(
        {"job": np.resize(["clerk", "clerk", "driver"], ROWS), "age": generator.uniform(20, 60, ROWS)}
    )
    table["y"] = 900 * table["age"] + 20_000 * (table["job"] == "driver") + generator.normal(0, 999, ROWS)
    table = table.assign(office="01002", hired="2020-01-15", bonus=generator.normal(50, 9, ROWS))
    table.loc[1:3, "job"] = ["Quartermaster", "quartermaster", "Quartermaster"]
    table.loc[1:3, "y"] += 90_000
    table.loc[0] = ["Zookeeper", AGE, SALARY, "00424242", "2020-02-31", 9997]
    table.loc[50:, "office"] = "01003"
    folder = tmp_path_factory.mktemp("salaries")
    return table, studied(folder, table, "ridge", "kernel_ridge", metric="mae", seeds=6, typeset=True)


def test_planted_values_are_in_neither_the_page_nor_the_pdf(salaries):
    _, results = salaries
    assert "Zookeeper" in results.model.read_text() and str(AGE) in results.model.read_text()
    for text in (shared_text(results), Pdf(results.folder / "report" / "table.pdf").text):
        assert "driver" in text and "A number like the usual codes" in " ".join(text.split())
        assert not re.findall(
            r"(?i)zookeeper|quartermaster|424242|02-31|7,?654,?321|\b104\.73\b|(?<![\d.])9997\b", text
        )


def test_no_value_of_a_measured_column_is_embedded(salaries):
    table, results = salaries
    values = {f"{value:.12f}"[:9] for value in (*table["age"], *table["bonus"], *table["y"])}
    assert not values & {number[:9] for number in re.findall(r"\d+\.\d{3,}", shared_text(results))}


def test_the_figure_of_misses_does_not_reach_the_outlier(salaries):
    bands = salaries[1]["miss_bands"]
    assert bands["rows"].min() >= 30 and bands.abs().max().max() < SALARY / 10


def test_a_mean_opens_the_splits_behind_it(salaries):
    results = salaries[1]
    evidence = json.loads(
        re.search(r"<script[^>]*application/json[^>]*>(.*?)</script>", results.html, re.S)[1]
    )
    for name, source in (("model_scores", "split_scores"), ("intervals", "split_intervals")):
        runs = evidence["results"][name]["runs"].values()
        assert runs and all((one["name"], one["by"], one["count"]) == (source, "seed", 6) for one in runs)


def test_a_rare_class_goes_by_a_number(tmp_path):
    table = frame(2)
    table.loc[:3, "y"] = "Zookeeper"
    results = studied(tmp_path, table, "logistic_gd")
    assert "Zookeeper" not in shared_text(results) and "(rare class 1)" in results.words
    assert "recall:Zookeeper" in set(results["summary"]["metric"])


def test_a_saved_kernel_model_is_said_to_hold_rows(tmp_path):
    answer = studied(tmp_path, frame(rows=40), "kernel_ridge", seeds=1).answer
    assert "The saved model holds 40 rows of the table" in answer


@pytest.mark.parametrize("rows", [13, 14, 30, 200])
def test_the_four_most_extreme_rows_do_not_move_a_shown_value(rows):
    ranked = np.sort(np.random.default_rng(rows).normal(size=rows))
    stretched = np.r_[ranked[:4] - 1e6, ranked[4:-4], ranked[-4:] + 1e6]
    shown = values_near(ranked, range(rows))
    assert np.array_equal(shown, values_near(stretched, range(rows))) and not np.isin(shown, ranked).any()


def test_shared_values_are_exact_and_too_few_are_not_shown():
    assert usual_range(np.repeat([1.5, 2, 3], [5, 9, 5])).tolist() == [1.5, 2, 3]
    assert quantile(np.arange(101.0), 0.9) == 90
    assert np.isnan([quantile(np.arange(20.0), 0.9), *usual_range(np.arange(4.0))]).all()
