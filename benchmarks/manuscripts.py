"""Typesetting: a prose edit beside Quarto and the last release, and how a long manuscript scales.

It needs Quarto on the PATH (`micromamba create -n quarto -c conda-forge quarto`, and activate it).
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from pypdf import PdfReader
from release import RELEASE, checked_out
from resources import PROJECT
from timing import Result, race, within

_WORDS = (
    "the step size of gradient descent must fall when the curvature grows and so a method that adapts to "
    "each coordinate can converge in fewer iterations than one with a constant rate provided noise is bounded"
)
_INLINE = (
    "x_{{{n}}}",
    r"\lambda = {n}",
    r"f(w) \le {n}",
    r"\|w_{{{n}}}\|_2^2",
    r"w \in \mathbb{{R}}^{{{n}}}",
    r"\nabla f(x_k)^\top d_{{{n}}}",
    r"\frac{{1}}{{{n}}}",
    r"\hat\theta_{{{n}}}",
    r"O(1/\sqrt{{{n}}})",
)
_DISPLAY = (
    r"w_{{k+1}} = w_k - \frac{{\gamma}}{{{n}}} \sum_{{i=1}}^{{n}} \nabla \ell_i(w_k)",
    r"\min_w \left\{{ \frac{{1}}{{2}} \|Xw - y\|^2 + {n} \lambda \|w\|_1 \right\}}",
)
_MEASURE = """
import resource, sys, time
from optreport.typeset.manuscript import Manuscript
from optreport.typeset.pdf import to_pdf
from optreport.typeset.render import render
began = time.process_time()
rendered = render(Manuscript("paper", "paper.md", {}, {}, {}, {}))
open("paper.pdf", "wb").write(to_pdf(rendered.print_html))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
print(time.process_time() - began, peak, len(rendered.files["report/paper.html"]) / 1e6)
"""


def paper(pages: int, formulas: int) -> str:
    """Writes about so many pages, with so many formulas, of which one in thirty is displayed."""
    rng, words, paragraphs = random.Random(0), _WORDS.split(), []
    numbers = iter(range(1, formulas + 1))
    in_each = formulas // (5 * pages)
    for paragraph in range(5 * pages):
        if paragraph % 5 == 0:
            paragraphs.append(f"# Section {paragraph // 5 + 1}")
        text = ""
        for n in [next(numbers) for _ in range(in_each)]:
            text += " ".join(rng.choices(words, k=(148 - 4 * in_each) // in_each))
            if n % 30:
                text += f" ${rng.choice(_INLINE).format(n=n)}$, "
            else:
                text += f"\n$$\n{rng.choice(_DISPLAY).format(n=n)}\n$$\n"
        paragraphs.append(f"Here {text}as claimed.")
    return "---\ntitle: Rates of descent\n---\n\n" + "\n\n".join(paragraphs) + "\n"


def _python(checkout: Path, folder: Path, *words: str) -> str:
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    return subprocess.check_output(
        [sys.executable, *words], cwd=folder, env=environment, stderr=subprocess.STDOUT, text=True
    )


def _editor(source: Path, build: Callable[[], object]) -> Callable[[], str]:
    """Makes a function that adds a new sentence to the text, builds, and gives that sentence."""
    original, edits = source.read_text(), count()

    def edit_and_build() -> str:
        sentence = f"This is edit number {next(edits)}."
        source.write_text(f"{original}\n{sentence}\n")
        build()
        return sentence

    return edit_and_build


def prose_edit() -> Iterator[Result]:
    quarto = shutil.which("quarto")
    assert quarto, "quarto is not on the PATH"
    text = paper(pages=10, formulas=900)
    with tempfile.TemporaryDirectory() as scratch, checked_out(RELEASE) as earlier:

        def with_optreport(checkout: Path, name: str) -> Callable[[], str]:
            (folder := Path(scratch, name)).mkdir()
            (folder / "experiments.py").write_text("")
            (folder / "paper.md").write_text(text)
            return _editor(folder / "paper.md", lambda: _python(checkout, folder, "-m", "optreport", "paper"))

        (source := Path(scratch, "paper.qmd")).write_text(text)
        command = [quarto, "render", source, "--to=typst", "--quiet"]
        seconds, sentences = race(
            with_optreport(PROJECT, "ours"),
            with_optreport(earlier, "earlier"),
            _editor(source, lambda: subprocess.run(command, cwd=scratch, check=True)),
            repeats=5,
        )
        pdfs = "ours/report/paper.pdf", "earlier/report/paper.pdf", "paper.pdf"
        for pdf, sentence in zip(pdfs, sentences, strict=True):
            pages = PdfReader(Path(scratch, pdf)).pages
            assert 8 <= len(pages) <= 14 and sentence in pages[-1].extract_text()
    ours, before, theirs = seconds
    work = f"A prose edit of ten pages with 900 formulas, to the PDF, {ours:.1f} s"
    yield within(work, "Quarto with Typst", [ours, theirs], 1.4)
    yield within(work, RELEASE, [ours, before], 1)


def long_manuscript() -> Iterator[Result]:
    def measure(pages: int) -> list[float]:
        """Gives the CPU seconds, peak megabytes and megabytes of HTML, with no formula cached."""
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "paper.md").write_text(paper(pages, formulas=20 * pages))
            figures = _python(PROJECT, Path(scratch), "-c", _MEASURE)
            made = PdfReader(Path(scratch, "paper.pdf")).pages
            assert 0.9 * pages <= len(made) <= 1.2 * pages and "claimed" in made[-1].extract_text()
        return list(map(float, figures.split()))

    (seconds, memory, _), (long_seconds, long_memory, html) = measure(25), measure(100)
    work, quarter = "100 pages with 2,000 formulas", "a quarter of them"
    yield within(f"Setting {work}, {long_seconds:.0f} s", quarter, [long_seconds, seconds], 4)
    growth = long_memory / memory
    yield Result(
        f"Its peak memory, {long_memory:.0f} MB", quarter, f"{growth:.1f}× the size", "≤ 4×", growth <= 4
    )
    yield Result("Its HTML", "", f"{html:.1f} MB", "< 9 MB", html < 9)
