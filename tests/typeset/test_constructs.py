"""What authors write in Pandoc's and Quarto's spelling is set rightly, or refused by name."""

import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from PIL import Image
from typeset_support import body, cells, fault, manuscript, pdf_pages, plain_text, words

from optreport.csv_files import read_csv
from optreport.errors import InputError
from optreport.files import content_digest
from optreport.typeset.pdf import to_pdf
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")

CITING = "---\nbibliography: references.bib\n---\n"
MACROS = "% Notation\n\\usepackage{bm}\n\\newcommand{\\vv}[1]{{\\bf #1}} % bold\n\\def\\two{2}\n"


def picture(width=40, height=20, kind="PNG"):
    Image.new("RGB", (width, height), "teal").save(content := io.BytesIO(), kind)
    return content.getvalue()


def warnings(text, **options):
    return render(manuscript(text, **options)).warnings


@pytest.mark.parametrize(
    "text",
    [
        "$\\vv{x}\\two$\n\n\\newcommand{\\vv}[1]{{\\bf #1}} % bold\n% old: \\def\\two{3}\n\\def\\two{2}",
        "$\\newcommand{\\vv}[1]{{\\bf #1}} \\def\\two{2}$\n\n$\\vv{x}\\two$",
        "---\nheader-includes: |\n  \\newcommand{\\vv}[1]{{\\bf #1}}\n  \\def\\two{2}\n---\n$\\vv{x}\\two$",
        "---\nheader-includes:\n  - \\input{macros}\n---\n$\\vv{x}\\two$",
        "---\ninclude-in-header: macros.tex\n---\n$\\vv{x}\\two$",
        '{% include "macros.tex" %}\n$\\vv{x}\\two$',
        "\\input{macros}\n\n$\\vv{x}\\two$",
        "{% for i in range(3) %}\\newcommand{\\vv}[1]{{\\bf #1}}{% endfor %}\n$\\vv{x}2$",
    ],
)
def test_macros_hold_for_the_document(text):
    assert body(text, files={"macros.tex": MACROS}) == body("${\\bf x}2$")
    assert warnings(text, files={"macros.tex": MACROS}) == []


def test_a_tex_file_without_macros_is_text_and_not_jinja():
    assert body('$${% include "f.tex" %}$$', files={"f.tex": "x^{{2}}"}) == body("$$x^{ {2} }$$")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\\begin{equation}\nx \\label{a}\n\\end{equation}\n\\eqref{a} \\ref{a}", "x(1) (1) 1"),
        ("$$x \\label{eq:a}$$\n\n@eq:a", "x(1) (1)"),
        ("$$x \\tag{P} \\label{eq-p}$$\n\n$$y$$ {#eq-y}\n\n@eq-p @eq-y", "x(P) y(1) (P) (1)"),
        (
            "\\begin{gather}\nx \\\\ y \\nonumber \\\\[2pt]\nz \\label{z} \\\\\n\\end{gather}\n\\eqref{z}",
            "x(1)yz(2) (2)",
        ),
        ("$$\\begin{gather*} x \\\\ y \\end{gather*}$$", "xy"),
        ("$$\\begin{gather} x \\\\ y \\end{gather}$$ {#eq-a}", "xy(1)"),
        ("\\begin{gather}\n\\substack{x \\\\ y} % \\\\ \\label{no}\n\\end{gather}", "xy(1)"),
        ("$$x \\text{ by \\eqref{b}}$$\n\n$$y \\label{b}$$", "x by (1) y(1)"),
    ],
)
def test_equations_are_numbered_as_in_latex(text, expected):
    assert words(text).replace(" ", "") == expected.replace(" ", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '@thm-b, @lem-a\n\n::: {#thm-a}\n## Name\nA.\n:::\n::: {#lem-a name="*Two* words"}\nB.\n:::\n'
            "::: {#thm-b .theorem}\nC.\n:::\n::: proof\nD.\n:::\n\n# First",
            "Theorem 2, Lemma 1 Theorem 1 (Name). A. Lemma 1 (Two words). B. Theorem 2. C. Proof. D. 1 First",
        ),
        ('::: {.callout-note title="Mind: this"}\nA.\n:::\n::: callout-tip\nB.\n:::', "Mind: this A. Tip B."),
        ("::: answer\n- a\n  :::\n\nb", "a b"),
        ("Rate\n:   The step.", "Rate The step."),
        ("```html\n<!-- kept -->\n```\n`<!-- too -->` <!-- `not` -->", "<!-- kept --><!-- too -->"),
        ('[a]{.underline}, `x`{.python}, [b](https://a.org){target="_blank"}, [0]{c}', "a, x, b, [0]{c}"),
        ("~5 to ~10, a.org/~x/~y, 2^10 or 3^2", "~5 to ~10, a.org/~x/~y, 2^10 or 3^2"),
        ('{% include "none.md" ignore missing %}{{< include part.md >}}', "part"),
        ('```{#lst-a .python lst-cap="A loop"}\nx\n```\n\n@lst-a', "Listing 1. A loopx Listing 1"),
        ("Table: Before {#tbl-a}\n\n| a |\n|---|\n| b |", "Table 1. Beforea b"),
        (
            CITING + "@polyak1964 [p. 3], [@polyak1964, @three]",
            "Polyak (1964, p. 3), (Polyak, 1964; Gödel et al.",
        ),
        ('---\nbibliography: references.bib\nnocite: "@polyak1964"\n---\nA.', "A. References Polyak, B. T."),
    ],
)
def test_constructs(text, expected):
    assert words(text, files={"part.md": "part"}).startswith(expected)
    assert warnings(text, files={"part.md": "part"}) == []


def test_scripts():
    assert body("H~2~O, 10^*n*^") == "<p>H<sub>2</sub>O, 10<sup><em>n</em></sup></p>"


def test_an_algorithm_numbers_its_lines_through_its_lists():
    html = body("::: {#alg-a}\nInput\n\n1. for\n   - step\n2. end\n\nDescent.\n:::\n\n@alg-a")
    steps = re.findall(r'class="step">(?:<span class="line">(\d))?.*?<div( style)?.*?>(?:<p>)?(\w+)', html)
    assert steps == [("", "", "Input"), ("1", "", "for"), ("2", " style", "step"), ("3", "", "end")]
    assert plain_text(html).startswith("Algorithm 1. Descent.") and plain_text(html).endswith("Algorithm 1")


def test_subfigures_take_letters():
    text = """@fig-a @fig-curves @fig-two @fig-next

::: {#fig-two layout-ncol=2}
![A](a.png){#fig-a fig-alt="A box"}

{% call figure("curves", width="50%") %}B{% endcall %}

Both
:::

![Next](a.png){#fig-next}"""
    html = body(text, files={"a.png": picture()})
    assert plain_text(html).startswith(
        "Figure 1a Figure 1b Figure 1 Figure 2 A box(a) A B(b) B Figure 1. Both"
    )
    assert html.count('style="width:49.99%"') == 2 and 'style="width:50%"' in html


def test_a_bar_in_a_formula_or_code_parts_no_cells():
    rows = cells("| a | b |\n|---|---|\n| $P(A|B)$ | `x|y` |\n| $\\|w\\|$ | p \\| `q\\|` |\n|5$|6$|")
    assert rows[1:] == [["P(A|B)", "x|y"], [words("$\\|w\\|$"), "p | q|"], ["5$", "6$"]]


def test_a_wide_typed_table_repeats_the_columns_that_name_a_row():
    header = ["method", "task", *(f"benchmark{n:02}" for n in range(12))]
    rows = [header, ["---"] * 14, *(["adam", task, *["0.900 ± 0.01"] * 12] for task in "ab")]
    shown = cells("\n".join("| " + " | ".join(row) + " |" for row in rows))
    heads = [row for row in shown if row[0] == "method"]
    assert len(heads) > 1 and all(head[:2] == header[:2] for head in heads)
    assert [name for head in heads for name in head[2:]] == header[2:]


def test_nothing_runs_off_the_page():
    from weasyprint import HTML

    from optreport.typeset.pdf import fetcher

    Figure(figsize=(4, 12)).savefig("tall.pdf")
    text = "![A](tall.pdf)\n\n![B](tall.png){width=100%}\n\nIn a line ![](wide.png) of text.\n\n"
    text += "".join("  " * depth + "- item\n" for depth in range(20)) + "\n" + ">" * 20 + " quoted"
    files = {"tall.png": picture(400, 1200), "wide.png": picture(3000, 20)}
    pages = (
        HTML(string=render(manuscript(text, files=files)).print_html, url_fetcher=fetcher()).render().pages
    )
    boxes = [box for page in pages for box in page._page_box.children[0].descendants()]
    assert sum(box.element_tag == "img" for box in boxes) == 3
    assert max(box.position_x + box.width for box in boxes) <= (210 - 25) / 25.4 * 96 + 1
    assert max(box.position_y + box.height for box in boxes) <= (297 - 23) / 25.4 * 96 + 1


JOSS = """authors:
  - {name: Ann Lee, affiliation: 1, email: ann@a.org}
  - {given-names: Bo, surname: Chen, affiliation: "1, 2"}
affiliations: [{name: Uni, index: 1}, {name: "Lab, Lund", index: 2}]"""
QUARTO = """author:
  - {name: {given: Ann, family: Lee}, affiliations: [{ref: u}], email: ann@a.org}
  - {name: Bo Chen, affiliations: [Uni, {name: Lab, city: Lund}]}
affiliations: [{id: u, name: Uni}]"""


@pytest.mark.parametrize("authors", [JOSS, QUARTO])
def test_authors(authors):
    assert words(f"---\n{authors}\n---\n") == "Ann Lee¹ · Bo Chen1,2 ¹Uni ²Lab, Lund Ann Lee: ann@a.org"


def test_anonymous_leaves_no_name_in_any_output():
    from optreport.typeset.latex.manuscript import sources
    from optreport.typeset.reading import Reader
    from optreport.typeset.render import parse

    made = manuscript(f"---\ntitle: T\nanonymous: true\n{JOSS}\n---\nText.", latex=True)
    rendered, reader = render(made), Reader(Path())
    (page,) = pdf_pages(to_pdf(rendered.print_html))
    outputs = [*rendered.files.values(), *sources(parse(made, reader).document, reader, []).values()]
    outputs += [rendered.print_html.encode(), f"{page.extract_text()} {page.pdf.metadata}".encode()]
    assert not any(re.search(rb"Ann Lee|Bo Chen|ann@|Lab, Lund", output) for output in outputs)


def test_every_claim_is_tested_whatever_becomes_of_its_text():
    claim = '{% call claim("gd_wins") %}x{% endcall %}'
    deep = "".join("  " * depth + "- a\n" for depth in range(12))
    text = f"{deep}\n{claim}\n\n{{% set unused %}}{claim}{{% endset %}}\n\n[^unused]: {claim}"
    assert [claim.line for claim in render(manuscript(text)).false_claims] == [14, 16, 18]


def test_notes_caveats_and_alerts_are_shown():
    text = '{{ table("scores") }} {{ figure("curves") }} {{ table("labels") }}\n\n'
    text += '| typed |\n|---|\n| {{ value("scores", "loss", method="gd") }} |'
    made = manuscript(text, alerts=["Not <as> locked."], latex=True)
    made.results["runs"] = replace(made.results["runs"], notes=["kept"], caveats=["Two kinds of machine."])
    rendered = render(made)
    for html in (rendered.print_html, rendered.files["report/paper.html"].decode()):
        figures = re.findall(r"(?s)<figure.*?</figure>", html)
        assert ["Two kinds of machine." in figure for figure in figures] == [True, True, False, True]
        assert html.index("Not &lt;as&gt; locked.") < html.index("<figure")
    assert b'"notes":["kept"]' in rendered.files["report/paper.html"]
    assert b"Two kinds of machine." in rendered.files["report/latex/tables/scores.tex"]
    Path("sources.csv").write_bytes(rendered.files["results/tables/sources.csv"])
    assert list(read_csv(Path("sources.csv")).notes.fillna("")) == ["kept", "kept", ""]


def test_a_file_that_was_sought_counts_as_read():
    read = render(manuscript('{% include "later.md" ignore missing %}')).read
    assert "later.md" in read and all(content_digest(Path(file)) == read[file] for file in read)
    with pytest.raises(InputError) as raised:
        render(manuscript("![A](deep/er/a.png)"))
    assert raised.value.read["deep/er/a.png"] == content_digest(Path("deep/er/a.png"))


REFUSED = [
    ("+---+---+\n| a | b |\n+---+---+", 0, "a grid table cannot be set. Write a pipe table"),
    ("a    b\n---  ---\n1    2", 1, "a simple table"),
    ("| a | b |\n|---|---|\n| 1 | 2 |\n| 1 | 2 | 3 |", 3, "this row has 3 cells"),
    ("{{< video a.mp4 >}}", 0, "the shortcode {{< video a.mp4 >}}"),
    ("a\n[b]{.red}", 1, "a span has no class .red"),
    ("a\nb {#fig-{{ 1 }}}", 1, "{#fig-…} labels nothing"),
    ("a\n\\begin{figure}", 1, "\\begin{figure} is LaTeX"),
    ("```{=latex}\nx\n```", 0, "raw {=latex}"),
    ("\\newcommand{\\name}{x}\nOur \\name is", 1, "the macro \\name works only between $ signs"),
    ("a\n\\newcommand{\\a}{x", 1, "the braces of \\newcommand{\\a} do not match"),
    ("\\begin{align}\nx \\\\\ny \\label{a} \\label{b}\n\\end{align}", 1, "several labels"),
    ("\\begin{align}\nx \\\\\n\\foo\n\\end{align}", 2, "unknown macro \\foo"),
    ("$$\nx\n\\text{\\eqref{none}}\n$$", 2, "nothing is labelled @none"),
    ('a\n*b {% call claim("adam_wins") %}c* d{% endcall %}', 1, "this claim starts inside"),
    ('`{% call claim("adam_wins") %}c{% endcall %}`', 0, "inside code"),
    ("a\n<b>b", 1, "<b> is not closed"),
    ("a[^n]\n\n[^n]: b\n\n    ![C](a.png)", 4, "a numbered figure cannot stand inside a footnote"),
    ("::: {#tbl-a}\n![C](a.png)\n\nD\n:::", 1, "Figure\u00a01 cannot stand inside"),
    ("![A](a.png){width=wide}", 0, "“wide” is not a size"),
    ("![A](a.pdf)", 0, "a.pdf is damaged"),
    ("::: answer\n" * 500 + ":::\n" * 500, 20, "20 deep"),
    ("".join("  " * depth + "- a\n" for depth in range(200)), 20, "20 deep"),
    ("| a |\n|---|\n" + "| 1 |\n" * 2001, 0, "at most 2,000 rows"),
    ("{% for i in range(10**9) %}{% endfor %}", 0, "at most 300,000 numbers"),
    ("{% for i in range(999) %}\n{% for j in range(999) %}{% endfor %}{% endfor %}", 1, "300,000 turns"),
    ("{% for i in range(9999) %}" + "word " * 100 + "{% endfor %}", 0, "4,000,000 characters"),
    ('{% for i in range(9999) %}{{ "a" * 10**6 }}{% endfor %}', 0, "4,000,000 characters"),
    ("{{ 10 ** (10 ** 10) }}", 0, "too large"),
]


@pytest.mark.parametrize(("text", "below", "cause"), REFUSED, ids=[cause for _, _, cause in REFUSED])
def test_what_cannot_be_set_is_refused_by_name(text, below, cause):
    message = fault("First.\n\n" + text, files={"a.png": picture(), "a.pdf": b"no page"})
    assert message.startswith(f"paper.md:{3 + below}: ") and cause in message


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (
            "---\ntitle: a\ncsl: ieee.csl\n---\n",
            "paper.md:3: the key “csl” of the front matter has no effect",
        ),
        ("---\nheader-includes: \\linespread{2}\n---\n", "paper.md:2: \\linespread has no effect"),
        ("a\n\n[^n]: b", "paper.md:3: nothing refers to the footnote [^n]"),
        ("a\n\\noindent b, C:\\Users", "paper.md:2: \\noindent is printed as it stands"),
        ("a\n\\[ x \\]", "paper.md:2: \\[ is a plain bracket"),
        ('a\n<img src="a.png">', "paper.md:2: <img> is HTML"),
        ("a\n\n| b | c |\n| d | e |", "paper.md:3: these bars are printed as they stand"),
        ("- a\n\u00a0 - b", "paper.md:2: a no-break space"),
        ("a\n*p* = {{ 0.0|p_value }}", "paper.md:2: this reads “= <\u00a00.001”"),
        ("\\newcommand{\\n}{ {{ config.n }} }", "paper.md:1: a macro's definition is LaTeX"),
        ('a^[{{ "word " * 900 }}]', "paper.md:1: this footnote may run off the page"),
    ],
)
def test_what_has_no_effect_gets_a_warning(text, start):
    (warning,) = warnings(text)
    assert warning.startswith(start)


@pytest.mark.parametrize(
    ("matter", "start"),
    [
        (
            "authors: [{name: A, affiliation: '1, 2'}]\naffiliations: [U]",
            "paper.md:2: there is no affiliation 2",
        ),
        ("anonymus: true", "paper.md:2: the front matter has no key “anonymus”"),
        ("title: a\ntitle: b", "paper.md:3: the key “title” is given twice"),
        ("latex: {clas: a}", "paper.md:2: latex has no key “clas”; did you mean class?"),
    ],
)
def test_faults_in_the_front_matter(matter, start):
    assert fault(f"---\n{matter}\n---\n").startswith(start)
