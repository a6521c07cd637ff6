"""Markdown with Jinja: what the text prints, and what a fault in it says."""

import re

import pandas as pd
import pytest
from typeset_support import AWKWARD, body, fault, manuscript, words

from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")

CITING = "---\nbibliography: references.bib\n---\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{{ value("scores", "loss", method="adam") }}', "0.306 ± 0.010"),
        ('{{ value(scores, "loss", rate=0.3 / 3)|percent }}', "30.6% ± 1.0%"),
        ('{{ row("scores", method="gd").loss|significant(2) }}', "0.41 ± 0.02"),
        ('{{ row("scores", method="gd").loss.mean|fixed(4) }}', "0.4123"),
        ('{{ rows("runs", method="gd", seed=[0, 2])|map(attribute="seed")|listed }}', "0 and 2"),
        ("{{ adam_wins.p }} {{ adam_wins.interval }} {{ adam_wins }}", "0.0171 0.05 and 0.16 yes"),
        ("{% if gd_wins %}gd{% else %}adam{% endif %} {{ scores|length }}", "adam 2"),
        (
            "{{ config.race.values }}, {{ 2024 }}, {{ 12000 }}, {{ -1.5e-9 }}",
            "1 and 2, 2024, 12,000, −1.5 × 10⁻⁹",
        ),
        (
            '{{ 1|counted("seed")|sentence }}, {{ 1200|counted("class", "classes") }}',
            "One seed, 1,200 classes",
        ),
        ("{{ none is known }} {{ 0 is known }} {{ 0.0001|p_value }}", "no yes < 0.001"),
        (
            "`--seeds {{ 10000 }}` costs $5 and $6 -- a@b.org \\@me",
            "--seeds 10000 costs $5 and $6 – a@b.org @me",
        ),
        ('a{{ "x" if gd_wins }}b', "ab"),
        ("10$\\times$ and $\\sim$5, not $5-$6", "10× and ∼5, not $5-$6"),
        ('{{ "p" in adam_wins }}', "yes"),
        ("", ""),
        ("\\-\\-seeds <https://a.org/b--c>", "--seeds https://a.org/b--c"),
        ("@sec-b\n\n## A\n### B {#sec-b}", "Section 1.1 1 A 1.1 B"),
        ("a <!-- {{ nothing }} --> b <script>c", "a b <script>c"),
    ],
)
def test_printing(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "{{ awkward }}",
        "# {{ awkward }}",
        "`{{ awkward }}`",
        "```python\n{{ awkward }}\n```",
        "$x = {{ awkward }}$",
        "$\\text{is {{ awkward }} }$",
        "$$\\frac{ {{ awkward }} }{2}$$",
        "| a |\n|---|\n| {{ awkward }} |",
        "---\ntitle: {{ awkward }}\n---",
        "---\nabstract: 'It is {{ awkward }}'\n---",
        '{% call table("labels") %}{% endcall %}',
        '{% call table("scores", columns={"rate": awkward}) %}{% endcall %}',
        '{% call table("scores", columns={"rate": "$x$ " ~ awkward}) %}{% endcall %}',
        '{% call figure("curves") %}{{ awkward }}{% endcall %}',
        "{% macro m() %}*x*{% endmacro %}{{ m() ~ awkward }}",
        "{% macro m(x) %}{{ x }}{% endmacro %}{{ [m(1), awkward]|join(', ')|trim }}",
    ],
)
def test_a_printed_value_stays_text(text):
    assert AWKWARD in words(text)
    assert "<i>&" not in render(manuscript(text)).files["report/paper.html"].decode()


def test_macros_stay_markdown():
    text = "{% macro m(x) %}\n*{{ x }}*\n{% endmacro %}\n{{ m('a')|trim }}, {{ [m('b'), '*c*']|listed }}."
    assert body(text) == "<p><em>a</em>, <em>b</em> and *c*.</p>"


def test_lines_that_yield_nothing_vanish():
    text = "a\n{% if false %}x{% endif %}\n  {% if true %}\nb\n  {% endif %}\n"
    text += "<!-- c -->\n{{ '' }}\nc {% if 1 %}d{% endif %}\n\ne"
    assert body(text) == "<p>a b c d</p>\n<p>e</p>"


def test_numbering_and_references():
    text = """@sec-b, @sec-c, @sec-d, @eq-x, @tbl-t, [-@fig-curves] and @sec-{{ "b" }}.

# Part {.part}
# A
## B {#sec-b}
$$x$$
$$
y
+ z
$$ {#eq-x}
# C {#sec-c}
{% set unused %}{% call table("runs") %}{% endcall %}{% endset %}
{% call table("scores", label="t") %}{% endcall %}
{% call figure("curves") %}{% endcall %}
# D {#sec-d .appendix}"""
    assert words(text).startswith("Section 1.1, Section 2, Appendix A, (1), Table 1, 1 and Section 1.1.")


def test_citations():
    assert words(CITING + "[see @polyak1964, p. 3; @three] and @polyak1964.") == (
        "(see Polyak, 1964, p. 3; Gödel et al., 2001) and Polyak (1964). References "
        "Gödel, K., Lovelace, A. and van der Waals, J. (2001). Books & more. Press. "
        "Polyak, B. T. (1964). Some methods of speeding up convergence. "
        "USSR Computational Mathematics, 4(5), 1–17."
    )


def test_a_false_claim_is_marked_and_returned():
    part = '\n{% call claim("gd_wins") %}\n**GD wins.**\n\n- Truly\n{% endcall %}'
    text = '{% call claim(adam_wins) %}Adam wins.{% endcall %}\n\n{% include "part.md" %}'
    rendered = render(manuscript(text, files={"part.md": part}))
    (claim,) = rendered.false_claims
    assert (claim.file, claim.line, claim.finding, claim.evidence) == (
        "part.md",
        2,
        "gd_wins",
        "needs 0.412 < 0.306",
    )
    for html in (rendered.print_html, rendered.files["report/paper.html"].decode()):
        assert re.findall('<span class="claim false">(.*?)</span>', html) == [
            "<strong>GD wins.</strong>",
            "Truly",
        ]
        assert "[false claim: gd_wins]" in html


def test_divs_and_the_files_beside_the_page():
    text = """::: answer
It is {{ 1.5e-9 }}, by @tbl-scores.

So there.
:::
::: html-only
::: warning
Hidden.
:::
:::
{% call table("scores") %}{% endcall %}
{% call figure("curves") %}{% endcall %}"""
    rendered = render(manuscript(text))
    assert rendered.files["results/answer.txt"].decode() == "It is 1.5 × 10⁻⁹, by Table 1.\n\nSo there.\n"
    assert "Hidden" not in rendered.print_html and b"Hidden" in rendered.files["report/paper.html"]
    sources = rendered.files["results/tables/sources.csv"].decode().splitlines()
    assert [line.split(",")[:2] for line in sources[1:]] == [
        ['"Table 1"', '"tables/scores.csv"'],
        ['"Figure 1"', '"tables/runs.csv"'],
    ]
    assert (
        b'\n"gd_wins",0.41234,"<",0.30567,0,"About gd_wins."' in rendered.files["results/tables/findings.csv"]
    )


def test_a_listing_keeps_a_method_in_its_class():
    code = (
        "class A(B):\n    def f(self):\n        pass\n\n    @property\n    def g(self):\n        return 1\n"
    )
    html = body('{% call listing("g", "code.py", "A.g") %}{% endcall %}', files={"code.py": code})
    listing = re.sub("<.*?>", "", html.partition("<pre>")[2])
    assert listing == "class A(B):\n    @property\n    def g(self):\n        return 1"


def test_a_second_render_sees_every_change():
    text = '{% include "part.md" %} {{ value("one", "x") }}\n{{ listing("f", "code.py", "f") }}'
    for n in (7, 8):
        files = {"part.md": f"part{n}", "code.py": f"def f(): return {n}"}
        inputs = {"files": files, "tables": {"one": (pd.DataFrame({"x": [n]}), [])}}
        assert words(text, **inputs) == f"part{n} {n} Listing 1. From code.py.def f(): return {n}"
    assert {"paper.md", "part.md", "code.py"} <= set(render(manuscript(text, **inputs)).read)


FAULTS = [
    ("{{ adam_win.p }}", "“adam_win” is not defined; did you mean adam_wins?"),
    ("{{ adam_wins.intervall }}", "did you mean interval?"),
    ("{{ config.race.step }}", "did you mean steps?"),
    ('{{ row("scores", method="gd").los }}', "scores has no column “los”; did you mean loss?"),
    ('{{ value("score", "loss") }}', "there is no table “score”; did you mean scores?"),
    ('{{ value("scores", "loss", metod="gd") }}', "did you mean method?"),
    ('{{ value("scores", "loss", method="Adam") }}', "no row with method='Adam'; did you mean 'adam'?"),
    (
        '{{ value("runs", "loss", method="gd") }}',
        "3 rows with method='gd', and one is needed. They differ in seed",
    ),
    ('{{ "a"|fixed }}', "the filter fixed needs a number"),
    ("{{ 1|fixd }}", "did you mean fixed?"),
    ("{% if true %}{{ 1|fixd }}{% endif %}", "did you mean fixed?"),
    ("{{ scores }}", "cannot be printed"),
    ("{% if scores %}{% endif %}", "a.empty"),
    ("{{ 1 / 0 }}", "ZeroDivisionError"),
    ("{% iff x %}", "unknown tag 'iff'"),
    ("{% if true %}never closed\n\nmore\n\nand more", "endif"),
    ("{{ 1 + }}", "unexpected"),
    ("$\\frac{{a}}{b}$", "{ {a} }"),
    ("$x^{{\\top}}$", "{ {a} }"),
    ('{% include "parts.md" %}', "cannot read parts.md: no such file or directory; did you mean part.md?"),
    ('{% call claim("gd_win") %}x{% endcall %}', "did you mean gd_wins?"),
    ('{% call figure("scores") %}x{% endcall %}', "“scores” is a table, not a figure"),
    ('{% call table("scores", lowest="los") %}x{% endcall %}', "did you mean loss?"),
    ('{% call table("scores", lowst="loss") %}x{% endcall %}', "did you mean lowest?"),
    ('{% call table("scores") %}@fig-x{% endcall %}', "nothing is labelled @fig-x"),
    ('{% call listing("x", "optreport.errors", "InputErr") %}{% endcall %}', "did you mean InputError?"),
    ("@sec-firts", "did you mean @sec-first?"),
    ("[it](#nowhere)", "nothing is labelled"),
    ("[@polyak]", "the bibliography has no @polyak; did you mean polyak1964?"),
    ("$\\lamda$", "unknown macro \\lamda in a formula; did you mean \\lambda?"),
    ("$$\\frac{1}{$$", "braces"),
    ("$x^$", "not valid LaTeX"),
    ("$$\\begin{algned}x\\end{algned}$$", "did you mean aligned?"),
    ("$$ x", "never closed"),
    ("![x](missing.png)", "cannot read missing.png"),
    ("![x](https://example.org/a.png)", "must be a local file"),
    ("as \\cite{polyak1964} says", "is LaTeX"),
    ("$x \\tag{1}$", "Put it between $$ signs"),
    ('{{ "$\\xi$" }}', "Double the backslash"),
    ("a[^none]", "no footnote"),
    ("# Again {#sec-first}", "two parts of the document are called @sec-first"),
    ("::: anwser\nx\n:::", "did you mean answer?"),
    ("::: answer", "never closed"),
]


@pytest.mark.parametrize(("wrong", "cause"), FAULTS)
@pytest.mark.parametrize("included", [False, True])
def test_a_fault_names_its_file_line_and_cause(wrong, cause, included):
    before = "# First {#sec-first}\n{% for i in range(3) %}\n$x$, @sec-first\n\n{% endfor %}\n<!--\n-->\n"
    text = CITING + ('{% include "part.md" %}' if included else before + wrong)
    message = fault(text, files={"part.md": before + wrong})
    assert message.startswith("part.md:8: " if included else "paper.md:11: ")
    assert cause in message and message.count("\n") < 3


@pytest.mark.parametrize(
    ("text", "files", "start"),
    [
        ("---\ndate: 1\ntitle: A: b\n---\n", {}, "paper.md:3: the front matter is not YAML"),
        ("---\ntitle: a\n\ntext", {}, "paper.md:1: the front matter is not closed"),
        ("---\ndate: 1\ntitel: a\n---\n", {}, "paper.md:3: the front matter has no key “titel”"),
        ("---\nabstract: |\n  a\n  {{ b }}\n---\n", {}, "paper.md:4: “b” is not defined"),
        ("---\nbibliography: reference.bib\n---\n", {}, "paper.md:2: cannot read reference.bib"),
        (
            CITING + "@a",
            {"references.bib": "@book{a,\n title = {x}\n year = 1}"},
            "references.bib:3: not valid BibTeX",
        ),
        ('{% include "old.md" %}', {"old.md": b"a\nGr\xf6\xdfe"}, "old.md:2: this is not UTF-8"),
        ('{% include "paper.md" %}', {}, "paper.md:1: a file includes itself"),
        ("\n![a](a.png)", {"a.png": b"no picture"}, "paper.md:2: a.png is damaged"),
        ("$$\nx\n\\foo\n$$", {}, "paper.md:3: unknown macro"),
    ],
)
def test_faults_around_the_text(text, files, start):
    assert fault(text, files=files).startswith(start)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_any_line_end_gives_the_same_page(line_end):
    text = "---\ntitle: Lines\n---\n\n# First\n\n$$\nx\n$$ {#eq-x}\n\nSee @eq-x.\n"
    plain = render(manuscript(text)).print_html
    assert render(manuscript(text.replace("\n", line_end))).print_html == plain
