"""The HTML: what it embeds, and how it behaves in a real browser."""

import base64
import gzip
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

| {{ "unbroken" * 10 }} | $y$ |
|---|---|
| 1 | 2 |

{% call figure("curves") %}The loss $L$ of @tbl-wide.{% endcall %}
{{ listing("code", "optreport.csv_files", "line") }}
# Evidence
{% call table("scores") %}The scores.{% endcall %}
# Third {#sec-third}
{{ "Words. " * 900 }} Last, {{ gd_wins.value }}, {{ gd_wins.value / 2 }} and @fig-curves.
{{ "Words. " * 300 }}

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


def test_only_a_whole_file_goes_by_its_name():
    def downloads(text, **options):
        evidence = embedded(html_of(text, **options))
        files = evidence["blocks"]["tbl-scores"]["files"]
        return {name: gzip.decompress(base64.b64decode(evidence["files"][key])) for name, key in files}

    part = '{{ table("scores", ["loss"], where={"method": "adam"}) }}'
    offered, whole = downloads(part), Path("results/tables/scores.csv").read_bytes()
    assert list(offered) == ["scores.csv", "scores-as-shown.csv"] and offered["scores.csv"] == whole
    assert b"adam" in offered["scores-as-shown.csv"] and b"gd" not in offered["scores-as-shown.csv"]
    assert downloads('{{ table("scores", ["loss"]) }}') == {"scores.csv": whole}
    assert list(downloads(part, private=True)) == ["scores-as-shown.csv"]


def test_findings_csv_does_not_round():
    rendered = render(manuscript("Text."))
    assert b"p = 0.017123; interval = [0.05, 0.16]" in rendered.files["results/tables/findings.csv"]


def test_arithmetic_in_the_text_keeps_its_sources():
    text = '{{ (1 - value("scores", "loss", method="adam") / -adam_wins.interval[0])|abs|percent }}'
    (number,) = embedded(html_of(text))["values"].values()
    assert float(number["exact"]) == pytest.approx(1 + 0.30567 / 0.05)
    assert number["operation"] == "(1 - (0.30567 / ((-1) * 0.05)))|abs"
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


def test_a_findings_number_names_its_files_and_no_verdict(opened):
    page = opened(1300)
    page.get_by_role("button", name="0.412", exact=True).last.click()
    shown = page.locator("#panel").inner_text()
    assert "value in results/findings/gd_wins.json" in shown and "from results/tables/runs.csv" in shown
    assert "false" not in shown
    page.keyboard.press("Escape")
    page.get_by_role("button", name="0.206").click()
    assert "works it out as 0.41234 / 2" in page.locator("#panel").inner_text()


def test_tab_leaves_a_panel_beside_what_opened_it(opened):
    page = opened(800)
    panel, focused = page.locator("#panel"), page.locator(":focus")
    for key, expected in (("Shift+Tab", "0.412"), ("Tab", "0.206")):
        page.get_by_role("button", name="0.412", exact=True).last.press("Enter")
        assert panel.is_visible()
        for _ in range(5):
            if panel.is_visible():
                page.keyboard.press(key)
        assert not panel.is_visible() and focused.inner_text() == expected
    page.locator("#contents summary").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Escape")
    assert not page.locator("#contents nav").is_visible() and focused.inner_text() == "Contents"


def test_on_a_phone_a_preview_leaves_its_link_in_sight(opened):
    page = opened(390, has_touch=True, is_mobile=True)
    link = page.locator("main a[href='#fig-curves']")
    for height in (100, 400, 750):
        link.evaluate("(link, y) => scrollBy(0, link.getBoundingClientRect().top - y)", height)
        link.tap()
        own, panel = link.bounding_box(), page.locator("#panel").bounding_box()
        assert own["y"] + own["height"] <= panel["y"] or panel["y"] + panel["height"] <= own["y"]
        go = page.get_by_text("Go there").bounding_box()
        assert 0 <= go["y"] <= panel["y"] + panel["height"] - go["height"] + 1
        page.keyboard.press("Escape")


def test_what_scrolls_says_so_however_little_is_hidden(opened):
    page = opened(390)
    page.locator("#tbl-wide .scrolls").wait_for()
    width = page.locator("#tbl-wide .frame").evaluate("frame => frame.scrollWidth")
    for spare, hints in ((20, 0), (-4, 1)):
        page.locator("#tbl-wide").evaluate(
            "(table, width) => table.style.width = `${width}px`", width + spare
        )
        page.wait_for_function(f"document.querySelectorAll('#tbl-wide .scrolls').length === {hints}")
    assert "Scroll" in page.locator("#tbl-wide .frame").evaluate(
        "f => getComputedStyle(f, '::after').content"
    )


def test_a_formula_is_found_spoken_and_kept_with_its_full_stop(opened):
    page = opened(390)
    assert page.evaluate("find('x19', false, false, true)")
    assert page.locator("#eq-long").locator("xpath=../..").locator("math msub").count() == 20
    apart = """paragraph => [...Array(250).keys()].filter((extra) => {
        paragraph.style.width = `${100 + extra}px`;
        const formula = [...paragraph.querySelectorAll(".math > span")].at(-1).getBoundingClientRect();
        const range = document.createRange();
        range.selectNode(paragraph.lastChild);
        return range.getClientRects()[0].left < formula.left;
    })"""
    assert page.locator("p:has(.math)").first.evaluate(apart) == []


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
