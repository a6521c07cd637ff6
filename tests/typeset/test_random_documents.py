"""Nothing that an author wrote is lost: random documents keep every word, in every format."""

import io
import itertools
import random
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from typeset_support import manuscript, pdf_pages

from optreport.typeset.latex.export import export
from optreport.typeset.pdf import to_pdf
from optreport.typeset.render import render

pytestmark = pytest.mark.usefixtures("in_empty_folder")
BIB = """@book{polyak1964, author = {Polyak, B.}, title = {One}, publisher = {P}, year = 1964}
@book{three, author = {Lovelace, A.}, title = {Two}, publisher = {P}, year = 2001}"""


class Author:
    """Writes each supported construct inside the others, with a word of its own in each."""

    def __init__(self, seed, finding):
        self.random, self.finding = random.Random(seed), finding
        self.words, self.labels, self.notes, self.claims = [], [], [], 0
        self._fresh = ("zq" + "".join(letters) for letters in itertools.product("acemnorsuvwx", repeat=3))

    def word(self):
        self.words.append(next(self._fresh))
        return self.words[-1]

    def label(self, kind):
        self.labels.append(f"{kind}-n{len(self.labels)}")
        return self.labels[-1]

    def claim(self, text):
        self.claims += 1
        return f'{{% call claim("{self.finding}") %}}{text}{{% endcall %}}'

    def line(self, depth=2, notes=True, links=True):
        spans = [self.span(depth, notes, links) for _ in range(self.random.randint(1, 2))]
        return " ".join([self.word(), *spans, self.word()])

    def span(self, depth, notes, links):
        def inner(**options):
            return self.line(depth - 1, **{"notes": notes, "links": links} | options)

        makers = [
            lambda: f"`{self.word()}|_`",
            lambda: f"$P(\\text{{{self.word()}}}|x) \\in \\R$",
            lambda: f'{{{{ "{self.word()}" }}}}',
            lambda: f"x^{self.word()}^ y~{self.word()}~",
            lambda: f"\\ref{{{self.random.choice(self.labels)}}}",
            lambda: "![](dot.png)",
        ]
        if links:
            makers += [
                lambda: f"@{self.random.choice(self.labels)}",
                lambda: f"[{self.word()} @polyak1964, {self.word()}; @three]",
                lambda: f"@three [{self.word()}]",
            ]
        if depth > 0:
            makers += [
                lambda: f"<em>{inner()}</em>",
                lambda: f"**{self.line(0, notes, links)}**",
                lambda: f"~~{self.line(0, notes, links)}~~",
                lambda: f"[{self.word()}]{{.underline}}",
                lambda: f"<small>{inner()}</small><br>",
                lambda: self.claim(inner()),
            ]
        if depth > 0 and links:
            makers.append(lambda: f"[{inner(notes=False, links=False)}](https://example.org/a_b)")
        if depth > 0 and notes:
            makers += [lambda: f"^[{inner(notes=False)}]", self.note]
        return self.random.choice(makers)()

    def note(self):
        self.notes.append("")
        index = len(self.notes) - 1
        extra = self.random.choice([self.code, self.display, lambda: f"- {self.word()}"])
        self.notes[index] = indented(f"[^{index}]: ", f"{self.line(1, notes=False)}\n\n{extra()}", 4)
        return f"[^{index}]"

    def code(self):
        return f"```\n{self.word()} <!-- {self.word()} -->\n```"

    def display(self):
        return f"$$\n\\text{{{self.word()}}} % a comment\n+ \\text{{{self.word()}}}\n$$"

    def align(self):
        first = f"\\text{{{self.word()}}} &= 1 \\label{{{self.label('eq')}}}"
        return f"\\begin{{align}}\n{first} \\\\\n&= \\text{{{self.word()}}} \\nonumber\n\\end{{align}}"

    def table(self):
        count = self.random.choice([2, 3, 12])
        rows = [[self.line(1) if i == 1 else self.word() for i in range(count)] for _ in range(3)]
        lines = ["| " + " | ".join(row) + " |" for row in rows]
        caption = f"\n\n: {self.line(1)} {{#{self.label('tbl')}}}" if self.random.random() < 0.7 else ""
        return "\n".join([lines[0], "|---" * count + "|", *lines[1:]]) + caption

    def image(self):
        return f"![{self.line(1)}](dot.png){{#{self.label('fig')} width=20%}}"

    def computed(self):
        call = self.random.choice(['table("scores", label="{}")', 'figure("curves", label="{}")'])
        name = self.label("tbl" if "table" in call else "fig")[4:]
        return f"{{% call {call.format(name)} %}}{self.line(1)}{{% endcall %}}"

    def algorithm(self):
        steps = indented("1. ", f"{self.line(1)}\n" + indented("1. ", self.line(1)))
        return f"::: {{#{self.label('alg')}}}\n{self.word()}\n\n{steps}\n\n{self.line(1)}\n:::"

    def subfigures(self):
        start = f"::: {{#{self.label('fig')} layout-ncol=2}}"
        return f"{start}\n{self.image()}\n\n{self.image()}\n\n{self.line(1)}\n:::"

    def blocks(self, depth):
        return "\n\n".join([self.line(1), *(self.block(depth) for _ in range(self.random.randint(0, 2)))])

    def block(self, depth):
        def inner():
            return self.blocks(depth - 1)

        def div(start):
            return f"::: {start}\n{inner()}\n:::"

        leaves = [self.line, self.code, self.display, self.align, self.table, self.image]
        leaves += [self.algorithm, self.subfigures]
        nests = [
            lambda: "\n".join(indented("- ", inner()) for _ in range(2)),
            lambda: indented("7. ", inner()),
            lambda: "> " + inner().replace("\n", "\n> "),
            lambda: f"{self.word()}\n" + indented(":   ", inner()),
            lambda: div(self.random.choice(["answer", "warning", "question", "small", "proof"])),
            lambda: div(f'{{.callout-note title="{self.word()}"}}'),
            lambda: div(f'{{#{self.label(self.random.choice(["thm", "def"]))} name="{self.word()}"}}'),
        ]
        return self.random.choice(nests if depth > 0 and self.random.random() < 0.6 else leaves)()

    def document(self, sections):
        self.label("sec")
        parts = [f"---\ntitle: {self.word()}\nauthors: [{self.word()}]\nbibliography: references.bib\n---"]
        parts += ["\\newcommand{\\R}{{\\mathbb R}}", f"# {self.word()} {{#sec-n0}}"]
        for _ in range(sections):
            parts += [f"## {self.line(1)}", self.block(3), self.computed()]
            parts += [self.claim(self.block(1)), self.block(2)]
        # Each claim starts a line of the file, so that the false ones can be counted by their lines.
        return "\n\n".join([*parts, *self.notes]).replace("call claim", "call\nclaim")


def indented(marker, text, width=None):
    return marker + text.replace("\n", "\n" + " " * (width or len(marker)))


def written(seed, finding, sections=2):
    Image.new("RGB", (40, 20)).save("dot.png")
    author = Author(seed, finding)
    return author, manuscript(author.document(sections), files={"references.bib": BIB}, latex=True)


def missing(author, text):
    letters = re.sub(r"[\s\u00ad‐-]", "", text)
    return [word for word in author.words if word not in letters]


def text_of(pdf):
    return "".join(page.extract_text() for page in pdf_pages(pdf))


def shown(html):
    return re.sub(r"<[^>]*>", "", re.sub(r"(?s)<(script|style)\b.*?</\1>", "", html))


@pytest.mark.parametrize("seed", range(12))
def test_every_word_reaches_the_page_and_every_claim_is_tested(seed):
    author, made = written(seed, "gd_wins")
    rendered = render(made)
    text = shown(rendered.files["report/paper.html"].decode().partition("<main>")[2])
    assert missing(author, text) == [] and rendered.warnings == []
    assert len(rendered.false_claims) == author.claims == text.count("[false claim: gd_wins]")
    assert not re.search(r"[\ue000-\uf8ff\u2e00]|:::|\{#|\*\*|~~|\[\^|example.org|dot.png|\|---|@[a-z]", text)


@pytest.mark.parametrize("seed", range(3))
def test_every_word_reaches_the_pdf(seed):
    author, made = written(seed, "adam_wins")
    assert missing(author, text_of(to_pdf(render(made).print_html))) == []


@pytest.mark.parametrize("seed", range(12))
def test_every_word_reaches_the_latex(seed):
    author, made = written(seed, "adam_wins")
    compile_first = seed < 2 and bool(shutil.which("pdflatex"))
    submission = export(made, compile_first)
    zipfile.ZipFile(io.BytesIO(submission.zip)).extractall("out")
    assert missing(author, Path("out/paper.tex").read_text(encoding="utf-8")) == []
    if compile_first:
        assert missing(author, text_of(submission.pdf)) == []
        assert not [warning for warning in submission.warnings if "undefined" in warning]
