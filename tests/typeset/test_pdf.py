"""The two places where the PDF departs from WeasyPrint's own way: floats, and the drawing of plain SVG."""

import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from typeset_support import manuscript, pdf_pages

from optreport.typeset import pdf
from optreport.typeset.images import figure_address
from optreport.typeset.pdf import images, pagination
from optreport.typeset.pdf.vector import svg_graphic
from optreport.typeset.render import render

# If WeasyPrint's layout changes, the PDF is made with a warning, and these tests must fail.
pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("error:tables and figures"),
]


def page_texts(text):
    rendered = render(manuscript(text))
    return [page.extract_text() for page in pdf_pages(pdf.to_pdf(rendered.print_html))]


def test_text_passes_a_figure_that_misses_its_page():
    lines = [f"Line{n}.^[Note{n}.]" if n in (3, 31) else f"Line{n}." for n in range(50)]
    first, second = page_texts("\n\n".join([*lines[:28], '{{ figure("curves") }}', *lines[28:]]))
    assert "Line31." in first and "Note3." in first and "Note31." in first
    assert second.startswith("Figure\u00a01.")
    assert re.findall(r"Line(\d+)", first + second) == list(map(str, range(50)))
    assert (first + second).count("Note") == 2


def test_text_passes_two_figures_which_keep_their_order():
    figures = [f'{{{{ figure("curves", label="{name}") }}}}' for name in "ab"]
    lines = [f"Line{n}." for n in range(60)]
    first, *rest = page_texts("\n\n".join([*lines[:28], figures[0], lines[28], figures[1], *lines[29:]]))
    assert "Line31." in first and re.findall(r"Figure\s(\d)", "".join(rest)) == ["1", "2"]
    assert re.findall(r"Line(\d+)", first + "".join(rest)) == list(map(str, range(60)))


def test_a_footnote_of_two_lines_runs_on():
    assert "One two." in page_texts("Text.[^a]\n\n[^a]: One\n    two.")[0]


@pytest.mark.parametrize("after", ["# Next {.part}\n\nMore.", "# Next\n\nMore.", "::: answer\nNext.\n:::"])
def test_a_figure_stays_in_its_section_and_before_its_answer(after):
    pages = "".join(page_texts("Line.\n\n" * 31 + '{{ figure("curves") }}\n\n' + after))
    assert pages.index("Figure") < pages.index("Next")


def test_a_figure_that_nothing_may_pass_moves_up():
    text = "Line.\n\n" * 23 + "Long paragraph. " * 40 + 'End.^[Note.]\n\n{{ figure("curves") }}\n\n# Next'
    first, second = page_texts(text)
    assert first.rindex("Line.") < first.index("Figure") < first.index("Long")
    assert (first + second).count("Long") == 40 and (first + second).count("Note.") == 1


@pytest.mark.parametrize("lines", [4, 5, 6])
def test_no_figure_parts_an_equation_from_its_discussion(lines):
    text = "Line.\n\n" * 28 + '{{ figure("curves") }}\n\n' + "More.\n\n" * lines
    pages = "".join(page_texts(text + "So\n$$\\frac{a}{b}$$\nwhere " + "it holds. " * 30 + "\n\nLast."))
    assert not pages.index("So") < pages.index("Figure") < pages.index("where")


def test_the_pdf_is_made_even_if_floating_fails(monkeypatch):
    monkeypatch.setattr(pagination._Page, "gap", property(lambda page: page.renamed))
    with pytest.warns(UserWarning, match="do not float"):
        _, second = page_texts("Line.\n\n" * 29 + '{{ figure("curves") }}\n\nAfter.')
    assert second.index("Figure") < second.index("After.")


def svg_of(draw):
    figure = Figure(figsize=(4, 3))
    draw(figure.subplots())
    figure.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue()


def many_marks(axes):
    x = np.linspace(-2, 12, 30)
    axes.plot(x, np.sin(x), "o--", linewidth=2, markerfacecolor="none", label="$\\sqrt{x^2}$ & more")
    axes.fill_between(x, -0.5, np.cos(x), alpha=0.3, linewidth=0)
    axes.scatter(x, x / 12, c=x, alpha=0.6, edgecolors="none")
    axes.bar([1, 3], [0.5, -0.7], edgecolor="k", linewidth=3)
    axes.set(xlim=(0, 10), ylabel="upright")
    axes.legend()


def pixels(svg):
    content = pdf.to_pdf(f'<img src="{figure_address(svg)}" style="width:400px">')
    picture = subprocess.run(
        ["pdftoppm", "-r", "100", "-png", "-"], input=content, capture_output=True
    ).stdout
    return np.asarray(Image.open(io.BytesIO(picture)), dtype=float)


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="Poppler is not installed")
def test_plain_svg_looks_as_weasyprint_draws_it(monkeypatch):
    svg = svg_of(many_marks)
    assert svg_graphic(svg.encode())
    ours = pixels(svg)
    monkeypatch.setattr(images, "svg_graphic", lambda svg: None)
    theirs = pixels(svg)
    ink = (theirs < 200).sum()
    assert ink > 5000 and (abs(ours - theirs) > 60).sum() < 0.02 * ink


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="Poppler is not installed")
@pytest.mark.parametrize("faint", ['<text opacity="0.9" {}', '<g style="opacity:0.9"><text {}</g>'])
def test_translucent_centred_text_is_whole(faint):
    def inked_columns(element):
        text = element.format('x="210" y="35" font-size="26" text-anchor="middle">not significant</text>')
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="420" height="90">{text}</svg>'
        return np.flatnonzero((pixels(svg) < 128).any(axis=(0, 2)))[[0, -1]]

    assert inked_columns(faint) == pytest.approx(inked_columns("<text {}"), abs=1)


@pytest.mark.parametrize("draw", [lambda axes: axes.imshow([[1, 2]]), lambda axes: axes.bar(1, 1, hatch="/")])
def test_other_svg_is_left_to_weasyprint(draw):
    assert svg_graphic(svg_of(draw).encode()) is None


def test_nothing_is_read_from_outside_the_page(tmp_path):
    (tmp_path / "picture.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    with pytest.raises(BaseException, match=r"picture\.svg"):
        pdf.to_pdf(f'<img src="{(tmp_path / "picture.svg").as_uri()}">')
