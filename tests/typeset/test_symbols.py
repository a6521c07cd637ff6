"""Symbols by their unicode-math names and as typed characters, in the PDF and in the export."""

import re
import shutil
import unicodedata

import pytest
from typeset_support import fault, manuscript, pdf_pages, words

from optreport.typeset.latex.export import export
from optreport.typeset.math import mathjax, symbols
from optreport.typeset.math.macros import PREDEFINED
from optreport.typeset.pdf import to_pdf
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
INTERTEXT = r"""\begin{align}
a &= 1 \label{eq-a} \\
\intertext{so by \eqref{eq-a}, in {{ config.race.steps }} steps of $x$,}
b &= 2
\end{align}"""


def mathml(latex):
    return mathjax.lay_out(symbols.respelt(latex), False, [], (PREDEFINED,)).mathml


def exported(text):
    submission = export(manuscript(text), compile_first=True)
    pages = (page.extract_text() for page in pdf_pages(submission.pdf))
    return "".join("".join(pages).split()), submission.warnings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((f"a {dash} b^{{{dash}1}}", "a - b^{-1}") for dash in "‐‑‒–—−－"),
        ("a×b÷c·d", r"a\times b\div c\cdot d"),
        ("f′′(x) + g″", "f''(x) + g''"),
        ("a\u200b\u202fb", r"a\,b"),
        ("\\text{e\u0301}", r"\text{é}"),
        (r"\text{if $a–b$}", r"\text{if $a-b$}"),
        (r"a \coloneq b", r"a \coloneqq b"),
        (r"\left\llbracket x \right\rrbracket", r"\left[\!\left[ x \right]\!\right]"),
        (r"\tg x", r"\operatorname{tg} x"),
    ],
)
def test_it_means_what_its_usual_spelling_does(typed, meant):
    assert mathml(typed) == mathml(meant)


def test_a_dash_in_text_stays_a_dash():
    assert "<mtext>a–b</mtext>" in mathml(r"\text{a–b}")


def test_names_give_their_characters():
    for name, unicode_name in {
        "BbbR": "DOUBLE-STRUCK CAPITAL R",
        "mapsfrom": "LEFTWARDS ARROW FROM BAR",
        "fint": "INTEGRAL AVERAGE WITH SLASH",
        "mscrl": "MATHEMATICAL SCRIPT SMALL L",
    }.items():
        assert unicodedata.lookup(unicode_name) in mathml("\\" + name)


def test_the_authors_own_definition_comes_first():
    assert words(r"\providecommand{\dd}{q} $\dd$") == "q"


def test_the_font_of_rare_symbols_is_embedded_only_where_it_is_needed():
    plain, rare = (render(manuscript(text)) for text in ("$x$", r"$\fint x$"))
    face = b"font-family: ReportMathRare; font-weight"
    assert [face in one.files["report/paper.html"] for one in (plain, rare)] == [False, True]
    assert "⨏" in pdf_pages(to_pdf(rare.print_html))[0].extract_text()


@pytest.mark.parametrize("text", [INTERTEXT, f"We have\n{INTERTEXT}\nas wanted."])
def test_intertext_stands_between_the_lines(text):
    assert re.search(r"a = 1.*\(1\).*so by \(1\), in 300 steps of x,.*b = 2.*\(2\)", words(text))


def test_a_fault_after_intertext_has_its_line():
    assert fault(INTERTEXT.replace("b &=", r"\nope &=")).startswith("paper.md:4: unknown macro")


@needs_latex
def test_the_export_sets_them_alike():
    text, warnings = exported(
        "\\newcommand{\\gap}{p–q}\n\n"
        r"$a–b \text{c–d} \gap$ $f′′ x^\mbfalpha ≤ \th y \mathsfbf{T} \left\llbracket z \right\rrbracket$"
        f"\n\n{INTERTEXT}"
    )
    assert "a−bc–dp−q" in text and "≤thyT[[z]]" in text and "soby(1),in300stepsofx,b=2(2)" in text
    assert warnings == []


@needs_latex
def test_every_name_is_set_and_compiles_and_what_pdflatex_lacks_is_reported():
    names = [f"\\{name}" for name in symbols.expansions()]
    lines = (" ".join(names[start : start + 3]) for start in range(0, len(names), 3))
    text, warnings = exported("\n\n".join(f"${line}$" for line in lines))
    assert "[U+2A0F]" in text and "[U+211D]" not in text
    assert warnings[0].startswith("pdfLaTeX has no font for")
