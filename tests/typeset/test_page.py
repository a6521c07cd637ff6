"""The HTML: what it embeds, and how it behaves in a real browser."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typeset_support import AWKWARD, RUNS, manuscript

from optreport.csv_files import read_csv
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")

WIDE = pd.DataFrame({f"a_long_header_{i}": [1234.5678 + i, 2.0] for i in range(12)})
TEXT = r"""---
title: A page
bibliography: references.bib
---
# First {#sec-first}
See @tbl-scores and [@three].[^n] {{ "unbroken" * 20 }} `{{ "code" * 40 }}`
{% call claim("adam_wins") %}Adam has {{ value("scores", "loss", method="adam") }}{% endcall %},
with $p = {{ adam_wins.p }}$ and $\frac{ {{ adam_wins.p }} }{ {{ adam_wins.interval[0] }} }$.
$$ {% for i in range(20) %} x_{ {{ i }} } + {% endfor %} 1 $$ {#eq-long}
{{ table("wide") }} {{ table("labels") }}
{% call figure("curves") %}The loss $L$ of @tbl-wide.{% endcall %}
{{ listing("code", "optreport.csv_files", "line") }}
# Evidence
{% call table("scores") %}The scores.{% endcall %}
# Third {#sec-third}
{{ "Words. " * 900 }}

[^n]: A note.
"""


def html_of(text, **options):
    return render(manuscript(text, **options)).files["report/paper.html"].decode()


def embedded(html):
    return json.loads(re.search('id="evidence">(.*?)</script>', html)[1])


def test_a_large_sweep_keeps_the_page_small():
    random = np.random.default_rng(0)
    runs = pd.DataFrame({"seed": np.tile(range(2000), 40), "rate": np.repeat(range(40), 2000)})
    runs["loss"] = random.random(len(runs))
    scores = runs.groupby("rate").loss.agg(loss_mean="mean", loss_std="std").reset_index()
    html = html_of(
        '{{ table("scores") }} {{ figure("curves") }}',
        tables={"runs": (runs, []), "scores": (scores, ["runs"])},
    )
    evidence = embedded(html)
    assert len(html) < 600_000
    behind = evidence["results"]["scores"]["runs"]["7 loss"]
    assert behind["count"] == 2000 and behind["values"][3] == ["3", str(runs.loss[14003])]
    assert evidence["blocks"]["fig-curves"]["files"] == [["results/tables/runs.csv", None]]


def test_runs_that_do_not_give_the_mean_are_not_offered():
    assert embedded(html_of('{{ table("scores") }}'))["results"]["scores"]["runs"]
    other = {"runs": (RUNS.assign(loss=RUNS.loss + 1), [])}
    assert not embedded(html_of('{{ table("scores") }}', tables=other))["results"]["scores"]["runs"]


def test_a_private_page_holds_only_what_it_shows():
    text = """{{ value("runs", "loss", method="gd", seed=0) }} {{ figure("curves") }}
{% call claim("quoting") %}x{% endcall %}
{{ table("scores", ["loss"], where={"method": "adam"}) }}"""
    findings = {"quoting": {"holds": True, "evidence": {"rows": ["gd"], "p": 0.5}}}
    evidence = embedded(html_of(text, findings=findings, private=True))
    assert "gd" not in json.dumps(evidence["results"]) and list(evidence["files"]) == ["tbl-scores"]
    assert evidence["results"]["runs"]["rows"] == evidence["results"]["scores"]["runs"] == {}
    assert list(evidence["results"]["scores"]["rows"]["1"]) == ["loss_mean", "loss_std"]
    public = embedded(html_of(text, findings=findings, private=True, variables={"public_tables": ["runs"]}))
    assert public["blocks"]["fig-curves"]["files"] == [["runs.csv", "runs"]]


def test_arithmetic_in_the_text_keeps_its_sources():
    text = '{{ (1 - value("scores", "loss", method="adam") / -adam_wins.interval[0])|abs|percent }}'
    (number,) = embedded(html_of(text))["values"].values()
    assert float(number["exact"]) == pytest.approx(1 + 0.30567 / 0.05)
    assert [(part["name"], part["column"]) for part in number["parts"]] == [
        ("scores", "loss"),
        ("adam_wins", "interval[0]"),
    ]


def test_rows_that_the_text_reorders_are_not_mistaken():
    text = '{{ table(scores.sort_values("rate").reset_index(drop=true)) }} {{ value(scores[1:], "loss") }}'
    evidence = embedded(html_of(text))
    assert list(evidence["results"]["scores"]["rows"]) == ["1"]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser):
    path, faults, contexts = Path("page.html").resolve(), [], []
    path.write_text(html_of(TEXT, tables={"wide": (WIDE, [])}), encoding="utf-8")

    def open_page(width, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url),
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def overflow(page, selector):
    return page.locator(selector).evaluate("element => element.scrollWidth - element.clientWidth")


def test_with_a_mouse_and_a_keyboard(opened):
    page = opened(1300)
    panel = page.locator("#panel")
    page.get_by_text("0.306 ± 0.010").first.click()
    for expected in ("0.30567 ± 0.0100000", "row 2 of results/tables/scores.csv", "seed 2", "0.31567"):
        assert expected in panel.inner_text()
    assert "the code of scores" in panel.text_content()
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "adam_wins holds: p = 0.0171" in panel.inner_text()
    page.keyboard.press("Escape")
    page.locator("#tbl-scores td[tabindex='0']").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert panel.inner_text().split()[1] == "0.30567"
    page.keyboard.press("Escape")
    page.locator("main a[href='#tbl-scores']").hover()
    assert "The scores." in panel.inner_text()
    for figure, file in (("tbl-labels", "labels.csv"), ("fig-curves", "runs.csv")):
        with page.expect_download() as download:
            page.locator(f"#{figure}").get_by_label(f"Download {file}").click()
        assert read_csv(download.value.path()).equals(read_csv(Path("results/tables", file)))
    page.locator("#contents").get_by_text("Third").click()
    page.locator("#contents [aria-current][href='#sec-third']").wait_for()
    assert page.evaluate("find('p = 0.0171', false, false, true)")
    assert page.locator("#fig-curves img").get_attribute("alt") == "The loss L of Table 1."


def test_on_a_phone(opened):
    page = opened(390, has_touch=True, is_mobile=True)
    panel = page.locator("#panel")
    assert overflow(page, "html") == 0 and overflow(page, "#tbl-wide .frame") > 0
    page.locator(".math [data-value]").last.tap()
    assert panel.locator("dt.marked").all_inner_texts() == ["interval"]
    page.get_by_label("Close").tap()
    page.locator("main a[href='#tbl-scores']").tap()
    assert "The scores." in panel.inner_text() and overflow(page, "html") == 0
    page.get_by_text("Go there").tap()
    assert 0 < page.locator("#tbl-scores").bounding_box()["y"] < 200
    page.locator("#contents summary").tap()
    assert page.locator("#contents").get_by_text("Third").is_visible()
    page.locator("#contents summary").tap()
    page.locator("#tbl-labels td.evidenced").first.tap()
    assert AWKWARD in panel.inner_text()


def test_without_scripts(opened):
    page = opened(390, java_script_enabled=False)
    assert "Adam has 0.306\u00a0±\u00a00.010," in page.locator("main").inner_text()
    assert not page.get_by_role("button", name="code").count()
    page.locator("#contents summary").click()
    page.locator("#contents").get_by_text("Third").click()
    assert page.url.endswith("#sec-third")
