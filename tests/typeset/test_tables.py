"""Tables: their default columns and digits, their options, and how they stand on the page."""

import math
import re
from collections import defaultdict

import pandas as pd
import pytest
from typeset_support import body, cells, fault, manuscript, pdf_pages

from optreport.typeset.pdf import to_pdf
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")
NAN = math.nan


def shown(frame, options=""):
    return cells(f'{{{{ table("t", {options}) }}}}', tables={"t": (pd.DataFrame(frame), [])})


def test_no_options():
    assert cells('{{ table("scores") }}') == [
        ["method", "rate", "seeds", "loss"],
        ["gd", "10", "3", "0.412 ± 0.020"],
        ["adam", "0.1", "3", "0.306 ± 0.010"],
    ]


@pytest.mark.parametrize(
    ("values", "style", "expected"),
    [
        ([0.01, 0.3, 30], "", ["0.01", "0.3", "30"]),
        ([1e-8, 1e-3, 1], "", ["1 × 10⁻⁸", "1 × 10⁻³", "1 × 10⁰"]),
        ([1999, 2024], "", ["1999", "2024"]),
        ([500, 25000, NAN], "", ["500", "25,000", "–"]),
        ([12.3456, 0.45678, 3.2], "", ["12.35", "0.46", "3.20"]),
        ([0.30512, 0.30548], "", ["0.3051", "0.3055"]),
        ([4.2123, 2.412e-7, 0], "", ["4.2 × 10⁰", "2.4 × 10⁻⁷", "0"]),
        ([-0.00001, 0.01625, math.inf], '"fixed", 4', ["0.0000", "0.0163", "∞"]),
        ([1563878, 14000000], '"count"', ["1,563,878", "14,000,000"]),
        ([0.5, 1.234e-5], '"significant", 2', ["5.0 × 10⁻¹", "1.2 × 10⁻⁵"]),
        ([True, False], "", ["yes", "no"]),
        (["007", "NA", None], "", ["007", "NA", "–"]),
    ],
)
def test_a_column_has_one_notation(values, style, expected):
    rows = shown({"x": values}, f'columns={{"x": column("x", {style})}}')
    assert [row[0] for row in rows[1:]] == expected


def test_options():
    frame = {
        "name": ["a", "b", "c", "d"],
        "x": [0.12345, NAN, 0.12345, 0.0],
        "status": ["converged", "diverged", "converged", "converged"],
    }
    options = 'columns={"name": "$\\theta$", "x": none}, where={"name": ["a", "b", "c"]}, digits=2'
    assert shown(frame, options) == [["θ", "x"], ["a", "0.12"], ["b", "diverged"], ["c", "0.12"]]
    html = body('{{ table("t", highest="x") }}', tables={"t": (pd.DataFrame(frame), [])})
    assert re.findall(r'"chosen"><td[^>]*>(\w)', html) == ["a", "c"]


def test_sorted_rows_and_a_macro_as_a_style():
    text = """{% macro both(row) %}*{{ row.method }}* at {{ row.rate }}{% endmacro %}
{{ table(rows("scores")|sort(attribute="loss"), columns={"run": column("run", both)}) }}"""
    assert cells(text) == [["run"], ["adam at 0.1"], ["gd at 10"]]


def test_empty_and_huge_tables():
    assert shown({"x": []}) == [["x"], ["no rows"]]
    message = fault('{{ table("t") }}', tables={"t": (pd.DataFrame({"x": range(1001)}), [])})
    assert message.startswith("paper.md:1: t has 1,001 rows")


def glyph_places(rendered):
    """The left edge in points of each character in the tables, by line."""
    from weasyprint import HTML
    from weasyprint.formatting_structure.boxes import TextBox

    from optreport.typeset.pdf import fetcher

    places = defaultdict(list)
    for number, page in enumerate(HTML(string=rendered.print_html, url_fetcher=fetcher()).render().pages):
        for box in page._page_box.descendants():
            if isinstance(box, TextBox) and box.element_tag in ("td", "span"):
                places[number, round(box.position_y)].append(box)
    return list(places.values())


def test_points_and_signs_line_up():
    frame = pd.DataFrame({"x_mean": [1234.5, 0.125, 20.0], "x_std": [100.25, 0.5, 3.0]})
    text = '{{ table("t", columns={"x": column("x", "setting")}, lowest="x") }}'
    lines = glyph_places(render(manuscript(text, tables={"t": (frame, [])})))
    signs = []
    for boxes in lines:
        box = next(box for box in boxes if "±" in box.text)
        before = box.text.partition("\u00a0")[0]
        em = box.style["font_size"]
        signs.append(box.position_x + em * sum(0.25 if letter in ".," else 0.5 for letter in before))
    assert len(signs) == 3 and max(signs) - min(signs) < 0.3


def test_a_wide_table_stays_on_the_page():
    frame = {"name": ["a" * 60, "some words " * 12]}
    for index in range(12):
        frame |= {f"metric_{index}_mean": [1234.567 + index, 2.0], f"metric_{index}_std": [10.5, 0.123]}
    rendered = render(manuscript('{{ table("t") }}', tables={"t": (pd.DataFrame(frame), [])}))
    right_margin = (210 - 25) / 25.4 * 96
    assert max(box.position_x + box.width for line in glyph_places(rendered) for box in line) <= right_margin
    text = "".join(page.extract_text() for page in pdf_pages(to_pdf(rendered.print_html)))
    assert all(f"1,{234 + index}.5" in text or f"1,{234 + index}.6" in text for index in range(12))
