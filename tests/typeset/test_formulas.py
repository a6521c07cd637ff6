"""Formulas: what TeX means, values as atoms, the limits, and a PDF that is the same everywhere."""

import hashlib
import pickle
import random
import re
import subprocess
import sys
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest
from typeset_support import manuscript, pdf_pages

from optreport.typeset import fonts
from optreport.typeset.math import mathjax
from optreport.typeset.math.formulas import FormulaError, Formulas, Number, Value
from optreport.typeset.math.lines import break_lines
from optreport.typeset.math.macros import PREDEFINED, latex_preamble
from optreport.typeset.pdf import to_pdf
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")
TINY = Value("1\u00a0×\u00a010⁻⁷", numeric=True)


def text(*parts):
    return Formulas().display(parts).text


def drawing(latex, display=True):
    (row,) = break_lines(mathjax.lay_out(latex, display, [], (PREDEFINED,)), display).rows
    (piece,) = row.pieces
    return piece.drawing


def fault(*parts):
    with pytest.raises(FormulaError) as raised:
        Formulas().display(parts)
    return raised.value


def test_mathjax_is_the_release_that_was_checked():
    digests = {
        name: hashlib.sha256(mathjax.component(name).encode()).hexdigest()[:16] for name in mathjax.COMPONENTS
    }
    assert digests == {
        "loader": "a413bc18c77eda7b",
        "core": "44d9c29f77d89537",
        "adaptors/liteDOM": "5331a5a6fa5e2eee",
        "input/tex-full": "de76b151355304bd",
        "output/svg": "6fdee599b240851f",
        "output/svg/fonts/tex": "6afb8e7f4f7f1925",
    }


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\log s(z)", "log s(z)"),
        (r"a - b = -c", "a − b = −c"),
        (r"e^{a+b}", "ea+b"),
        (r"1,000 + 5\%", "1,000 + 5%"),
        (r"\mathop{\mathbb{E}}_x f", "𝔼xf"),
        ("a % not this 5% part\n+ b", "a + b"),
        (r"\begin{aligned} a &= b \\[4pt] c &= d \\ \end{aligned}", "a = b c = d"),
        (r"\begin{aligned} [x, y] &= 1 \end{aligned}", "[x, y] = 1"),
        (r"\mathbb R + \mathbbm{1} + \mathcal L", "ℝ + 𝟙 + ℒ"),
        (r"\text{Größe -- Ж} \textsc{Adam}", "Größe – ЖADAM"),
        (r"\argmin\nolimits f", "arg min f"),
        (r"a \\ b", "a b"),
        (r"\text{val_loss & {\bfseries more}\ldots}", "val_loss & more…"),
        (r"\begin{flalign*} a &= b & c &= d \end{flalign*}", "a = b c = d"),
    ],
)
def test_what_is_drawn(latex, expected):
    assert text(latex) == expected


def test_spaces_are_those_of_the_texbook():
    def extra(latex, unspaced):
        return (drawing(latex).width - drawing(unspaced).width) / 1000

    assert extra("a+b", "a{+}b") == pytest.approx(2 * 4 / 18, abs=0.003)
    assert extra("a=b", "a{=}b") == pytest.approx(2 * 5 / 18, abs=0.003)
    assert extra(r"\argmin_w f", r"{\argmin_w} f") == pytest.approx(3 / 18, abs=0.003)


def test_inline_and_displayed_formulas_share_their_faces():
    latex = r"\bm\theta x \mathbf{1}"
    faces = [[run.face for run in drawing(latex, display).runs] for display in (False, True)]
    assert faces == [["math-bold-italic", "math-italic", "math-bold"]] * 2


def test_stretched_bars_and_rules_span_what_they_hold():
    def extent(shape):
        ys = list(map(int, re.findall(r"-?\d+", shape.path)))[1::2]
        return max(ys) - min(ys)

    rows = r"a \\ b \\ c \\ d"
    bars = drawing(rf"\left|\begin{{matrix}} {rows} \end{{matrix}}\right|")
    assert [extent(bar) > 0.95 * (bars.height + bars.depth) for bar in bars.shapes] == [True, True]
    assert drawing(r"\left\lVert w \right\rVert").height >= drawing(r"\|w\|").height
    array = drawing(r"\begin{array}{c|c} a & b \\ \hline c & d \end{array}")
    assert sorted((extent(rule) > 2000, rule.thickness > 0) for rule in array.shapes) == [
        (False, True),
        (True, True),
    ]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([TINY, "^2"], "(1 × 10−7)2"),
        (["{", Value("−3", True), "}^2"], "(−3)2"),
        (["1/", TINY], "1/(1 × 10−7)"),
        (["x = ", TINY], "x = 1 × 10−7"),
        ([Value("3", True), "^2"], "32"),
        (["p ", Value("<", False), " 1"], "p < 1"),
    ],
)
def test_a_value_is_one_atom(parts, expected):
    assert text(*parts) == expected


def test_a_whole_value_is_a_script_or_an_argument():
    mathml = Formulas().inline(["x^", Value("12", True), r"\frac", Value("34", True), "5"]).screen
    assert re.search("<msup><mi>x</mi><mrow><mn>12</mn></mrow></msup><mfrac><mrow><mn>34</mn>", mathml)


@pytest.mark.parametrize("frame", [("", ""), (r"\text{", "}"), (r"\mathrm{", "}"), ("x_", "")])
def test_a_users_text_stays_text(frame):
    awkward = r"}\foo{$a_b--c%<i>&#"
    formula = Formulas().inline([frame[0], Value(awkward, numeric=False), frame[1]])
    assert formula.text.endswith(awkward)
    assert "".join(fromstring(f"<p>{formula.screen}</p>").itertext()).count(awkward) == 2  # drawn and spoken


def test_a_formula_brings_no_link_or_style():
    assert "unknown macro" in str(fault(r"\href{https://example.org}{x}"))
    html = Formulas().inline([r"\mmlToken{mi}[href='https://example.org' class='big']{x}"]).screen
    assert "example.org" not in html and "big" not in html


def test_rows_take_their_numbers():
    parts = [r"\begin{align} a &= b", Number("(1)", "first"), r"\\ c &= d \\ e &= f % why", Number("(2)")]
    formula = Formulas().display([*parts, "\n" + r"\end{align}"])
    for html in (formula.screen, formula.print):
        rows = html.split('<span class="row"')[1:]
        assert [re.findall(r'class="tag"[^>]*>([^<]*)', row) for row in rows] == [["(1)"], [], ["(2)"]]
        assert rows[0].startswith(' id="first"')
    assert len(set(re.findall(r'style="width:([\d.]+)', formula.screen))) == 1  # so the columns line up
    whole = Formulas().display([r"\begin{aligned} a &= b \\ c &= d \end{aligned}", Number("(3)")])
    assert whole.print.count('class="row"') == whole.print.count("(3)") == 1


def test_definitions_hold_for_their_document_alone():
    formulas = Formulas()
    formulas.define(r"\newcommand*{\R}{\mathbb{R}} \providecommand{\R}{no} \renewcommand{\argmin}{m}")
    formulas.define(r"\DeclareMathOperator{\Var}{Var} \DeclarePairedDelimiter{\abs}{\lvert}{\rvert}")
    assert formulas.inline([r"\R \argmin \Var \abs{x}"]).text == "ℝm Var|x|"
    assert formulas.inline([r"\def\R{local} \R"]).text == "local"
    assert formulas.inline([r"\R"]).text == "ℝ"
    assert r"unknown macro \R" in str(fault(r"\R"))


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\lamda", r"unknown macro \lamda in a formula; did you mean \lambda?"),
        (r"\begin{algned} a \end{algned}", "did you mean aligned?"),
        (r"\frac{a}", r"missing argument for \frac"),
        (r"x^1^2", "double exponent"),
        (r"{a", "brace"),
        ("x = 50% of y", "For per cent"),
        (r"\begin{array}{r@{=}l} a & b \end{array}", "a column of its own"),
        (r"\color{nope} x", "unknown colour nope"),
        (r"\text{日}", "lacks 日"),
        (r"\eqref{eq-a}", r"\eqref cannot stand here"),
        (r"{a \\ b}", "aligned"),
        (r"\def\a{\a}\a", "recursive"),
        (r"\def\a#1{\a{#1#1}}\a x", "recursive"),
        (r"x" + r"\qquad" * 50 + " y", "wider than the text"),
        (r"x\hspace{1000000000em}y", "the limit is 100"),
        (r"\rule{1em}{1000em}", "a page holds 60"),
        (r"\begin{aligned} a \\[1000em] b \end{aligned}", "taller than a page"),
        (r"\hspace{-60em} x", "leave the page"),
        (r"\smash{\raise{90em}{x}}", "leave the page"),
        ("x" * 10_001, "10,000 characters"),
        ("{" * 1500 + "x" + "}" * 1500, "too deeply nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_its_cause(latex, cause):
    assert cause in str(fault(latex))
    assert text("x") == "x"


def test_a_fault_knows_its_line():
    assert fault("a\n\\foobar\n+ \\foo").line == 1


def test_set_formulas_are_kept_until_a_macro_changes(monkeypatch):
    def build(definition):
        with Formulas("paper") as formulas:
            formulas.define(definition)
            return formulas.inline([r"\a = ", TINY])

    first = build(r"\def\a{x}")
    with monkeypatch.context() as patch:
        patch.setattr(mathjax, "_engine", None)
        assert build(r"\def\a{x}") == first
    assert build(r"\def\a{y}").text.startswith("y")
    Path("results/.cache/formulas/paper.msgpack").write_bytes(b"damaged")
    assert build(r"\def\a{x}") == first


def test_latex_gets_only_the_definitions_that_it_needs():
    lines = latex_preamble([r"\argmin \vv \sign"], [r"\newcommand{\vv}{\bm v}", r"\newcommand\sign{s}"])
    assert lines[1:] == [r"\providecommand{\argmin}{\operatorname*{arg\,min}}", r"\usepackage{bm}"]


FRAMES = [
    r"\frac{A}{B}",
    r"\sqrt[{A}]{B}",
    r"{A}_{B}",
    r"\left\| A \right\} + B",
    r"\underbrace{A}_{B}",
    r"\begin{cases} A \\ B \end{cases}",
    r"\operatorname*{arg\,min}_{A} B",
    r"A \xrightarrow{B} x",
    r"\bm{A} = \boxed{B}",
    r"A \quad \widehat{B}",
]


def test_every_word_of_a_random_formula_reaches_the_page_and_the_pdf():
    rng, words = random.Random(0), []

    def formula(depth):
        if not depth:
            words.append(f"w{len(words)}z")
            return rf"\text{{{words[-1]}}}"
        return re.sub("[AB]", lambda _: formula(depth - 1), rng.choice(FRAMES))

    formulas = Formulas()
    made = [rng.choice([formulas.inline, formulas.display])([formula(rng.randint(1, 3))]) for _ in range(25)]
    page = fromstring(f"<p>{''.join(one.screen for one in made)}</p>")
    pdf = to_pdf(f"<style>{fonts.for_print()}</style>" + " ".join(one.print for one in made))
    for found in (
        "".join(piece for node in page.iter("svg") for piece in node.itertext()),
        "".join(piece for node in page.iter("math") for piece in node.itertext()),
        "".join("".join(one.extract_text().split()) for one in pdf_pages(pdf)),
    ):
        assert sorted(re.findall(r"w\d+z", found)) == sorted(words)


def test_a_formula_keeps_its_size_in_a_crowded_table():
    table = f"$xy$\n\n| $xy$ | words |\n|---|---|\n| $xy$ | {'many words ' * 30} |"
    (page,) = pdf_pages(to_pdf(render(manuscript(table)).print_html))
    scales = []

    def note_scale(operator, operands, matrix, _text_matrix):
        if operator == b"Tf" and operands[0] == "/math-italic":
            scales.append(matrix[0])

    page.extract_text(visitor_operand_before=note_scale)
    assert len(scales) == 3 and min(scales) > 0.7 * max(scales)


TEXT = r"""---
title: Größe
---
Let $\lambda = {{ config.race.steps }}$ and $f(x)$ hold.[^n] ![A dot](dot.png)
$$ \begin{aligned} a &= \begin{bmatrix} 1 \\ 2 \end{bmatrix} \\ b &= \hat\theta \end{aligned} $$
{{ table("scores") }} {{ figure("curves") }}

[^n]: A note.
"""


def files():
    from PIL import Image

    Image.new("RGB", (2, 2)).save("dot.png")
    rendered = render(manuscript(TEXT, latex=True))
    return rendered.files | {"pdf": to_pdf(rendered.print_html)}


def test_the_pdf_can_be_searched_and_needs_no_system_font():
    (page,) = pdf_pages(files()["pdf"])
    assert "λ=300andf(x)hold" in "".join(page.extract_text().split())
    fonts = [font.get_object()["/BaseFont"] for font in page["/Resources"]["/Font"].values()]
    assert fonts and all("+Report" in name for name in fonts)


def test_the_same_bytes_in_another_folder_and_process():
    here = files()
    Path("other").mkdir()
    script = (
        f"import sys, pickle; sys.path[:0] = {list(map(str, Path(__file__).parents[:2]))!r}; "
        f"import test_formulas as tests; sys.stdout.buffer.write(pickle.dumps(tests.files()))"
    )
    there = subprocess.run(
        [sys.executable, "-c", script], cwd="other", capture_output=True, check=True
    ).stdout
    assert pickle.loads(there) == here
