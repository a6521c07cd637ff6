"""Statistics of runs that fail, intervals, and a column for each task: in tables, the text and LaTeX."""

import json
import re
from math import inf, nan

import pandas as pd
import pytest
from analysis_support import by_seed, traces, with_failure
from typeset_support import cells, fault, manuscript, words

from optreport import summarise, to_target
from optreport.typeset.render import render
from optreport.typeset.results import Results
from optreport.typeset.tables.options import computed_table

pytestmark = pytest.mark.usefixtures("in_empty_folder")

RUNS = by_seed(steady=[2.0, 2.1, 2.2, 2.3, 2.4], lucky=[1, inf, inf, inf, inf])
SCORES = summarise(RUNS, "method", "loss", interval=0.95)


def tables(scores=SCORES, runs=RUNS):
    return {"runs": (runs, []), "t": (scores, ["runs"])}


def computed(scores, *columns, **options):
    return computed_table(Results(manuscript("", tables=tables(scores)).results), "t", *columns, **options)


def test_a_mean_that_leaves_out_runs_says_so_and_is_not_the_best():
    assert cells('{{ table("t") }}', tables=tables()) == [
        ["method", "seeds", "diverged", "loss"],
        ["steady", "5", "0", "2.20 ± 0.16"],
        ["lucky", "5", "4", "1.00 (1 of 5)"],
    ]
    for key in ("loss", "loss_mean", "loss_median"):
        assert computed(SCORES, lowest=key).marked == [True, False]
    assert computed(SCORES).notes[0].startswith("“1 of 5” counts the runs")
    assert computed(SCORES[:1]).notes == []


@pytest.mark.parametrize(
    ("runs", "marked"),
    [
        ({"a": [1, nan, nan], "b": [5, 5, nan], "c": [3, nan, 3]}, [False, False, True]),
        ({"a": [0.3], "b": [0.1 + 0.2], "c": [0.31]}, [True, True, False]),
        ({"a": [inf], "b": [inf]}, [False, False]),
    ],
)
@pytest.mark.parametrize("key", ["loss", "loss_median"])
def test_the_best_is_among_those_that_lost_fewest(runs, marked, key):
    assert computed(summarise(by_seed(**runs), "method", "loss"), lowest=key).marked == marked


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("lucky.loss", "1.00 (1 of 5)"),
        ('value("t", "loss_mean", method="lucky")|percent(0)', "100% (1 of 5)"),
        ("lucky.loss.mean|round(1)", "1 (1 of 5)"),
        ("(steady.loss / lucky.loss)|fixed(1)", "2.2 (1 of 5)"),
        ('"at " ~ lucky.loss|fixed(1)', "at 1.0 (1 of 5)"),
        ("lucky.loss_median", "∞"),
        ("lucky.loss_runs", "1"),
        ("steady.loss", "2.20 ± 0.16"),
    ],
)
def test_the_text_prints_the_count_too(expression, expected):
    text = f'{{% set steady, lucky = rows("t") %}}{{{{ {expression} }}}}'
    assert words(text, tables=tables()) == expected


def test_a_summary_with_one_count_for_all_metrics():
    scores = SCORES[["method", "seeds", "diverged", "loss_mean", "loss_std"]]
    assert computed(scores, "loss").columns[0].texts[1] == "1.00 (1 of 5)"
    assert computed(scores, lowest="loss").marked == [True, False]


def test_a_run_that_misses_its_target_is_not_reached():
    rows = pd.concat([traces([1, 0], [0], [1, 1]), traces([1], [1, nan], method="b")])
    costs = to_target(with_failure(rows, method="b", seed=2), "method", "step", "loss", 0.5)
    scores = summarise(costs, "method", "step")
    assert computed(costs, "step").columns[0].texts[:3] == ["2", "1", "not reached"]
    assert computed(scores, "step").columns[0].texts == [
        "1.50\u00a0±\u00a00.71 (2 of 3)",
        "not reached (0 of 3)",
    ]
    text = '{{ table("t") }} {{ value("t", "step_median", method="b") }}!'
    shown = words(text, tables=tables(scores, costs))
    assert "not reached!" in shown and "diverged" not in shown


def test_an_empty_cell_says_why():
    runs = with_failure(by_seed(a=[nan], b=[1]), "timeout", method="c", seed=0).assign(steps=nan)
    assert computed(runs, "loss").columns[0].texts == ["–", "1", "timed out"]
    scores = summarise(runs, "method", ["loss", "steps"])
    assert computed(scores, "steps").columns[0].texts == [
        "diverged (0 of 1)",
        "– (0 of 1)",
        "failed (0 of 1)",
    ]


@pytest.mark.parametrize(
    ("spread", "expected"),
    [("interval", ["2.20 [2.00, 2.40]", "1.00 (1 of 5)"]), ("quartiles", ["2.2 [2.1, 2.3]", "∞"])],
)
def test_other_spreads(spread, expected):
    assert [
        row[0] for row in cells(f'{{{{ table("t", "loss", spread="{spread}") }}}}', tables=tables())[1:]
    ] == expected


TASKS = summarise(
    pd.concat(
        [
            RUNS.assign(task="easy", rate=0.1),
            by_seed(lucky=[30, 50], new=[10, 20]).assign(task="*hard*", rate=1),
        ]
    ),
    ["task", "method", "rate"],
    "loss",
)


def test_a_column_for_each_task_with_its_own_best_and_rows():
    table = computed(TASKS, across="task", of="loss", lowest="loss")
    assert [(column.header, column.names_row) for column in table.columns] == [
        ("method", True),
        ("easy", False),
        ("*hard*", False),
    ]
    assert [
        [(cell.text.replace("\u00a0", " "), cell.bold, cell.row and cell.row.index_) for cell in column.cells]
        for column in table.columns[1:]
    ] == [
        [("2.20 ± 0.16", True, 0), ("1.00 (1 of 5)", False, 1), ("–", False, None)],
        [("–", False, None), ("40.0 ± 14.1", False, 2), ("15.0 ± 7.1", True, 3)],
    ]
    assert not any(table.marked)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('across="task"', "across= and of= go together"),
        ('across="tsk", of="loss"', "t has no column “tsk”; did you mean task"),
        ('across="task", of="loss", columns="rate"', "several rows with rate=0.1, task=easy.* Add method to"),
        ('spread="interval"', r"needs the column loss_low in t; summarise\(…, interval=0.95\) adds it"),
        ('spread="intervals"', "did you mean interval"),
    ],
)
def test_wrong_options_are_named(options, message):
    assert re.match(
        f"paper.md:1: .*{message}", fault(f'{{{{ table("t", {options}) }}}}', tables=tables(TASKS))
    )


def test_across_with_headers_a_style_and_numbers_as_labels():
    text = """{{ table("t", across="rate", of="loss_median", where={"method": "lucky"},
        columns={"method": "*solver*", "loss_median": column(none, "fixed", 1)}) }}"""
    assert cells(text, tables=tables(TASKS)) == [["solver", "rate = 0.1", "rate = 1"], ["lucky", "∞", "40.0"]]


def rendered(text, scores=SCORES, runs=RUNS):
    files = render(manuscript(text, tables=tables(scores, runs), latex=True)).files
    return {name: content.decode() for name, content in files.items()}


def test_latex_has_the_counts_and_the_best_of_each_column():
    files = rendered('{{ table("t", across="task", of="loss", lowest="loss") }}', TASKS)
    table = files["report/latex/tables/t.tex"]
    assert "(1 of 5)" in table and re.findall(
        r"selectfont ([\d.]+)", table.replace(r"\leavevmode\rlap{", "").replace("}", "")
    ) == ["2.20", "15.0"]
    macros = files["report/latex/results.tex"].splitlines()
    assert [
        any(re.search(rf"\b{key}\b", line) and "(1 of 5)" in line for line in macros)
        for key in ("loss", "loss_mean", "loss_median")
    ] == [True, True, False]


@pytest.mark.parametrize("text", ["$x = {{ mean }}$", "$$x = {{ mean|fixed(2) }}$$", "`{{ mean }}`"])
def test_formulas_and_code_show_the_count(text):
    shown = words('{% set mean = value("t", "loss_mean", method="lucky") %}\n' + text, tables=tables())
    assert "(1of5)" in "".join(shown.split())


def test_the_evidence_lists_the_runs_that_were_left_out():
    runs = pd.concat([RUNS, by_seed(never=[inf, inf])])
    html = rendered('{{ table("t") }}', summarise(runs, "method", "loss"), runs)["report/paper.html"]
    behind = json.loads(re.search('id="evidence">(.*?)</script>', html)[1])["results"]["t"]["runs"]
    assert [value for _, value in behind["1 loss"]["values"]] == ["1.0"] + ["inf"] * 4
    assert behind["2 loss"]["values"] == [["0", "inf"], ["1", "inf"]]
