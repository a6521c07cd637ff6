"""report/latex/, as a manuscript uses it."""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from typeset_support import AWKWARD, manuscript, pdf_pages

from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

TEXT = r"""{{ table("scores", lowest="loss") }}
{{ table("labels", columns={"name": "*the* name " ~ awkward, "tiny": "$\lambda_{ \max }$ in %"}) }}
{{ table("wide") }}"""
WIDE = pd.DataFrame(
    {"name": ["[first]", "*second --", '"漢" <a|b>']}
    | {f"x_{i}_{part}": [1234.5 / 10**i, 0.25, -20.0] for i in range(6) for part in ("mean", "std")}
)


GRID = pd.DataFrame(
    {"method": ["a#b", "a%b", "c, d", "c, d"], "base_rate": [0.1, 0.1, 0.1, 1e-5], "x#": [11, 12, 13, 14]}
    | {"x-": [21, 22, 23, 24]}
)
LONG = pd.DataFrame({"row": [f"r{n}x" for n in range(90)]})


def written(text=TEXT):
    from matplotlib.figure import Figure

    tables = {"wide": WIDE, "unshown": WIDE[["name"]], "grid": GRID, "long": LONG}
    made = manuscript(text, tables={name: (frame, ["runs"]) for name, frame in tables.items()}, latex=True)
    Figure(figsize=(2, 1)).savefig("results/figures/curves.pdf")
    files = {
        name: content for name, content in render(made).files.items() if name.startswith("report/latex/")
    }
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    return files


def compiled(text, prose=TEXT):
    written(prose)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\input{report/latex/results}"
    Path("main.tex").write_text(preamble + r"\begin{document}" + text + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def test_the_files():
    names = {name.removeprefix("report/latex/") for name in written()}
    tables = {f"tables/{name}.tex" for name in ("scores", "labels", "wide", "unshown", "grid", "long")}
    assert names == {"results.tex", "macros.tex", "figures/curves.pdf", *tables}
    assert not any("latex" in name for name in render(manuscript(TEXT, tables={"wide": (WIDE, [])})).files)


@needs_latex
def test_a_manuscript_compiles():
    run = compiled(r"""
\section{In \Setting{race.steps} steps}
\Claim{adam_wins}{Adam has \Result{scores}{loss}{method=adam}, with $p = \Evidence{adam_wins}{p}$.}
\IfFinding{gd_wins}{Wrong}{Right}, \Result{scores}{loss_median}{1}, $\Result{labels}{tiny}{2}$.

\Result{labels}{name}{1}

\begin{table}[h]\centering\caption{At \Result{scores}{rate}{method=gd}}
\input{report/latex/tables/scores}\end{table}
\begin{center}\input{report/latex/tables/labels}\end{center}
\begin{center}\input{report/latex/tables/wide}\end{center}
\includegraphics{report/latex/figures/curves}""")
    assert run.returncode == 0, run.stdout[-1500:]
    assert "Overfull" not in run.stdout
    text = "".join("".join(page.extract_text().split()) for page in pdf_pages(Path("main.pdf").read_bytes()))
    assert "In300stepsAdamhas0.306±0.010,withp=0.0171.Right,0.412,−2.5×10−12." in text
    assert AWKWARD.replace(" ", "")[:25] in text and "[first]" in text and "U+6F22" in text


@needs_latex
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\Claim{gd_wins}{GD wins.}", "The claim gd_wins is false"),
        (r"\Result{scores}{los}{1}", "There is no column los. The choices are: loss, method, rate"),
        (r"\Result{grid}{x-}{method=a-b}", "grid has several rows with method=a-b"),
        (r"\Claim{nothing}{x}", "There is no finding nothing"),
        (
            r"\Result{scores}{loss}{method=sgd}",
            "no row with method=sgd. The choices are: method=gd; method=adam",
        ),
    ],
)
def test_latex_stops(text, message):
    run = compiled(text)
    assert run.returncode and message in run.stdout.replace("\n", "")


def pages():
    return ["".join(page.extract_text().split()) for page in pdf_pages(Path("main.pdf").read_bytes())]


@needs_latex
def test_result_takes_its_keys_in_any_order_and_spacing():
    rows = ["base_rate = 1e-5,method={c, d}", r" base\_rate=0.00001 ", "method=c, d, base_rate=1e-05", " 4 "]
    run = compiled("".join(rf"\Result{{ grid }}{{x-}}{{{row}}};" for row in rows) + r"\Result{grid}{x--2}{2}")
    assert run.returncode == 0, run.stdout[-1500:]
    assert pages()[0].startswith("24;24;24;24;12")


@needs_latex
def test_a_table_keeps_its_header_and_its_rows():
    header = "Đ « @sec-a [@polyak1964]^[Noted] $\\\\frac12$ ~~old~~"
    prose = f"""---
bibliography: references.bib
---
# A {{#sec-a}}
{{{{ table("long", columns={{"row": "{header}"}}) }}}}"""
    run = compiled(r"\begin{table}\centering\caption{Long}\input{report/latex/tables/long}\end{table}", prose)
    assert run.returncode == 0 and "too large" not in run.stdout, run.stdout[-1500:]
    assert len(pages()) == 3 and all("Section1(Polyak,1964)1" in page for page in pages())
    assert all(name in "".join(pages()) for name in [*LONG.row, "Noted"])
