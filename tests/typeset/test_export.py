"""The whole manuscript as LaTeX, for arXiv or a venue."""

import io
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from typeset_support import AWKWARD, SVG, manuscript, pdf_pages, words

from optreport.errors import InputError
from optreport.typeset.latex.export import export

pytestmark = pytest.mark.usefixtures("in_empty_folder")
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

BIB = """@book{cited, author = {Polyak, B.}, title = {One}, publisher = {P}, year = 1964}
@book{unused, author = {Nobody, A.}, title = {Two}, publisher = {P}, year = 2001}"""
TEXT = r"""---
title: A paper
authors: [{name: Ann Lee, affiliation: Uni}]
abstract: In {{ config.race.steps }} steps.
bibliography: references.bib
latex: {VENUE}
---
\newcommand{\R}{\mathbb{R}} % a private remark

# First {#sec-a}
::: html-only
## Hidden
$$h$$ {#eq-hidden}
:::

## Second {#sec-b}
Numbers: @sec-b, @eq-b, @thm-a, @alg-a, @tbl-scores, @fig-gif and @sec-z. As @cited says [@cited, p. 3],
\begin{align}
x &\in \R \nonumber \\ % another remark
y &= {{ 1e-7 }}^2 \label{eq-b}
\end{align}

::: {#thm-a}
It holds.
:::
::: proof
Clearly.
:::
::: {#alg-a}
1. Step

Descent.
:::
{% call table("scores", wide=true) %}Scores.^[Noted.]{% endcall %}

![Drawn](drawn.svg)

![Moving](moving.gif){#fig-gif}

# Last {#sec-z .appendix}
"""


def made(text=TEXT, venue="", **files):
    Image.new("P", (40, 20)).save("moving.gif")
    files = {"references.bib": BIB, "drawn.svg": SVG} | files
    return manuscript(text.replace("VENUE", venue), files=files, latex=True)


def unpacked(submission):
    with zipfile.ZipFile(io.BytesIO(submission.zip)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def squeezed(pdf):
    return "".join("".join(page.extract_text().split()) for page in pdf_pages(pdf))


def test_the_zip_holds_what_a_co_author_would_have_typed_and_nothing_else():
    venue = "options: [twocolumn], preamble: own.tex, files: [styles/venue.sty]"
    submission = export(made(venue=venue, **{"own.tex": "", "styles/venue.sty": ""}), compile_first=False)
    files = unpacked(submission)
    figures = {"figures/drawn.pdf", "figures/moving.png"}
    assert set(files) == {"paper.tex", "references.bib", "own.tex", "venue.sty", *figures}
    assert b"cited" in files["references.bib"] and b"unused" not in files["references.bib"]
    tex = files["paper.tex"].decode()
    assert tex.startswith("\\documentclass[twocolumn]{article}\n\\input{own.tex}\n") and "remark" not in tex
    typed = [r"\section{First}\label{sec-a}", r"Section~\ref{sec-b}, \eqref{eq-b}", r"\begin{table*}"]
    for source in [*typed, r"\citet{cited} says \citep[p. 3]{cited}", r"\begin{proof}", r"\toprule"]:
        assert source in tex


@needs_latex
def test_it_compiles_with_the_numbers_of_the_pdf():
    submission = export(made(), compile_first=True)
    numbers = re.search(
        r"Numbers:.*?Appendix A", words(TEXT.replace("VENUE", ""), files={"references.bib": BIB})
    )
    assert numbers[0] == "Numbers: Section 1.2, (2), Theorem 1, Algorithm 1, Table 1, Figure 2 and Appendix A"
    text = squeezed(submission.pdf)
    assert numbers[0].replace(" ", "") in text and "Noted." in text and "Hidden" not in text
    assert submission.warnings == [] and b"Polyak" in unpacked(submission)["paper.bbl"]


@needs_latex
def test_two_columns_of_ieeetran():
    if subprocess.run(["kpsewhich", "IEEEtran.cls"], capture_output=True).returncode:
        pytest.skip("IEEEtran is not installed")
    submission = export(
        made(venue="class: IEEEtran, options: conference, bibliography-style: IEEEtran"), True
    )
    assert submission.warnings == [] and "Polyak[1]says[1,p.3]" in squeezed(submission.pdf)


@needs_latex
def test_a_printed_value_stays_text():
    text = """# {{ awkward }}
{{ awkward }} `{{ awkward }}` $x = {{ awkward }}$ [a](https://a.org/{{ ending }}) Đ« {{ "a\\x07b" }}

```
{{ ending }}
```"""
    ending = r"\end{lstlisting}\input{/none}%#"
    submission = export(manuscript(text, variables={"awkward": AWKWARD, "ending": ending}), True)
    assert squeezed(submission.pdf).count("*a*$b$[x](y)@key<i>&amp;50%") == 4
    assert "{/none}%#" in squeezed(submission.pdf)


@needs_latex
def test_what_runs_out_of_its_column_is_reported():
    long = "$$" + "x + " * 60 + "1$$"
    (warning,) = export(manuscript(f"Text\n\n{long}"), compile_first=True).warnings
    assert "wider than its column" in warning


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ('a\n{% call claim("gd_wins") %}b{% endcall %}', "paper.md:2: the claim gd_wins is false"),
        ("a\n\n| b |\n|---|\n| $$x \\tag{P}$$ |", "paper.md:5: LaTeX cannot set a numbered equation"),
        ("---\nlatex: {files: [none.sty]}\n---\n", "paper.md:2: cannot read none.sty"),
        pytest.param("---\nlatex: {class: none}\n---\na", "pdflatex stopped", marks=needs_latex),
    ],
)
def test_what_stops_it(text, start):
    with pytest.raises(InputError) as raised:
        export(manuscript(text), compile_first=True)
    assert str(raised.value).startswith(start)


def test_the_command_builds_the_paper_and_writes_the_zip(capsys):
    from optreport.cli import main

    Path("my paper").mkdir()
    steps = "from optreport import experiment\n\n@experiment(n=[3])\ndef runs(n):\n    return {'x': 7 * n}\n"
    Path("my paper/experiments.py").write_text(steps)
    Path("my paper/paper.md").write_text('It is {{ value("runs", "x") }}.')
    assert main(["export", "latex", "--no-compile", "--cores", "1", "my paper"]) == 0
    assert b"It is 21." in zipfile.ZipFile("my paper/report/paper-latex.zip").read("paper.tex")
    assert "not compiled" in capsys.readouterr().out


@needs_latex
def test_symbols_that_are_typed_in_a_formula_compile():
    submission = export(manuscript("$α ≤ x_β − 1 ∈ ℝ ⊂ y × \\text{é ≥}$"), compile_first=True)
    assert "α≤xβ−1∈R⊂y×" in squeezed(submission.pdf) and "U+" not in squeezed(submission.pdf)


@needs_latex
def test_every_letter_compiles_or_is_named():
    letters = " ".join(map(chr, [*range(1, 0x260), *range(0x391, 0x3CA), *range(0x2010, 0x2090)]))
    submission = export(manuscript("{{ letters }}", variables={"letters": letters}), compile_first=True)
    assert submission.warnings[0].startswith("pdfLaTeX has no font for Ħ") and len(submission.warnings) == 1
