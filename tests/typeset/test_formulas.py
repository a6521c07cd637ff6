"""Formulas: TeX's spacing, text where they are simple, and a PDF that is the same everywhere."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from typeset_support import body, manuscript, pdf_pages

from optreport.typeset.math import mathml
from optreport.typeset.pdf import to_pdf
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def spaced(latex):
    """With TeX's names for the thin, medium and thick spaces."""
    spaces = {"0.167em": "(,)", "0.222em": "(:)", "0.278em": "(;)"}
    return "".join(spaces.get(n.get("width"), n.text or "") for n in mathml.parse(latex, (), True).iter())


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\log s(z)", "log(,)s(z)"),
        (r"2\exp(-x)", "2(,)exp(−x)"),
        (r"a - b = -c", "a(:)−(:)b(;)=(;)−c"),
        (r"e^{a+b}", "ea+b"),
        (r"h^*(\nu)", "h∗(ν)"),
        (r"\|{-x}\| \le |-y|", "‖−x‖(;)≤(;)|−y|"),
        (r"\arg\min_w f(w, b)", "argminw(,)f(w,(,)b)"),
        (r"x \sim y \not= z", "x(;)∼(;)y(;)≠(;)z"),
        (r"\begin{aligned} a &= b \\ &+ c \end{aligned}", "a(;)=(;)b(:)+(:)c"),
        (r"1,000 + 5\%", "1,000(:)+(:)5%"),
    ],
)
def test_spacing(latex, expected):
    assert spaced(latex) == expected


def test_only_asked_for_brackets_grow():
    root = mathml.parse(r"\frac12 \Vert w \Vert^2 (x) \left[ y \right]", (), False)
    assert [node.text for node in root.iter("mo") if node.get("stretchy") != "false"] == ["[", "]"]


def test_simple_formulas_are_text_and_others_are_described():
    assert "<img" not in body(r"$\|X^\top w\|_2^2 \le \hat y \in \mathbb{R}^n$")
    assert r'alt="\frac{ 300 }{2}"' in body(r"$\frac{ {{ config.race.steps }} }{2}$")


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
