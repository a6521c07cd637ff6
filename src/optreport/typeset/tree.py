"""The document tree, which markdown/ builds and every writer takes.

It holds no markup of any format. By the time a writer sees it, every reference has its target, every
citation its work, and every formula has been set.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from optreport.typeset.bibliography.works import Bibliography, Work
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import Claim, Printed
from optreport.typeset.math import formulas
from optreport.typeset.preamble import Preamble
from optreport.typeset.tables.model import ComputedTable, Kind
from optreport.typeset.values import Record

# What can be numbered, by the start of its label.
THEOREMS = {
    "thm": "Theorem",
    "lem": "Lemma",
    "cor": "Corollary",
    "prp": "Proposition",
    "cnj": "Conjecture",
    "def": "Definition",
    "exm": "Example",
    "exr": "Exercise",
    "rem": "Remark",
}
FLOATS = {"tbl": "Table", "fig": "Figure", "lst": "Listing", "alg": "Algorithm"}
KINDS = {"sec": "Section", "eq": "Equation", **FLOATS, **THEOREMS}
UNLABELLED = "-unlabelled"  # ends the key of what the author gave none


class Node:
    """A part of the document. Its children are the nodes in its fields."""


@dataclass(frozen=True, eq=False)
class Target:
    """What a reference can point at."""

    key: str  # its label, such as fig-curves
    kind: str  # sec, eq, fig, thm and so on
    word: str  # Figure
    number: str  # 2; empty for a heading that has none
    screen_only: bool  # inside ::: html-only
    title: list["Inline"] = field(default_factory=list)  # of a heading

    @property
    def name(self) -> str:
        return f"({self.number})" if self.kind == "eq" else f"{self.word}\u00a0{self.number}"


# Within a paragraph


@dataclass
class Text(Node):
    text: str


@dataclass
class Value(Node):
    printed: Printed
    evidence: int | None  # its index in the document's values, if it is a number from a result


@dataclass
class Styled(Node):
    style: str  # em, strong, s, sub, sup, small, kbd, mark, i, b, u or smallcaps
    children: list["Inline"]


@dataclass
class Code(Node):
    parts: list[str | Value]

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.printed.code for part in self.parts)


@dataclass
class LineBreak(Node):
    pass


@dataclass
class Link(Node):
    address: str
    children: list["Inline"]
    title: str = ""


@dataclass
class Reference(Node):
    key: str
    form: Literal["name", "number", "parenthesised"]  # Table 1, 1 or (1)
    place: Place
    target: Target = field(init=False)
    children: list["Inline"] = field(default_factory=list)  # its words


@dataclass
class Cited(Node):
    key: str
    before: list["Inline"] = field(default_factory=list)
    after: list["Inline"] = field(default_factory=list)  # a locator, with its comma
    year_only: bool = False
    work: Work = field(init=False)


@dataclass
class Citation(Node):
    works: list[Cited]
    form: Literal["narrative", "parenthesised", "bare"]  # Lee (2001); (Lee, 2001); Lee, 2001


FormulaParts = list[str | Value | Reference]  # the strings are LaTeX


@dataclass
class Formula(Node):
    parts: FormulaParts
    place: Place
    typeset: formulas.Formula = field(init=False)


@dataclass
class EquationLine(Node):
    parts: FormulaParts
    ending: str  # the \\ after it, with any space that it asks for
    target: Target | None = None
    tag: str = ""  # the author's own \tag{…}, which takes the place of a number


@dataclass
class Equation(Node):
    """A displayed formula. It stands between paragraphs, or within one."""

    environment: str  # such as align; empty for one formula
    argument: str  # the environment's, as alignat has one
    lines: list[EquationLine]
    place: Place
    false: bool  # it stands in a false claim
    typeset: formulas.Formula = field(init=False)


@dataclass
class Image(Node):
    path: Path
    content: bytes
    description: list["Inline"]
    place: Place
    width: str = ""  # with its unit
    height: str = ""
    computed: bool = False  # a step drew it


@dataclass
class Note(Node):
    blocks: list["Block"]
    place: Place


@dataclass
class Claimed(Node):
    """The part of a claim that lies in one paragraph, cell or caption."""

    claim: Claim
    children: list["Inline"]
    ends: bool = False


Inline = (
    Text
    | Value
    | Styled
    | Code
    | LineBreak
    | Link
    | Reference
    | Citation
    | Formula
    | Equation
    | Image
    | Note
    | Claimed
)

# Blocks


@dataclass
class Paragraph(Node):
    children: list[Inline]
    tight: bool = False  # with no space around it, as in a close list


@dataclass
class Heading(Node):
    target: Target
    level: int  # from 1
    kind: str  # section, appendix, part or unnumbered
    children: list[Inline]


@dataclass
class List(Node):
    items: list[list["Block"]]
    start: int | None  # None for bullets


@dataclass
class Definition(Node):
    term: list[Inline]
    meanings: list[list["Block"]]


@dataclass
class DefinitionList(Node):
    items: list[Definition]


@dataclass
class Quote(Node):
    blocks: list["Block"]


@dataclass
class Rule(Node):
    pass


@dataclass
class PageBreak(Node):
    pass


@dataclass
class CodeBlock(Node):
    code: Code
    language: str


@dataclass
class Box(Node):
    kind: str  # answer, warning, question, small, html-only, or callout-note and its like
    blocks: list["Block"]
    title: list[Inline] = field(default_factory=list)


@dataclass
class Theorem(Node):
    target: Target | None  # None for a proof
    title: list[Inline]
    blocks: list["Block"]


@dataclass
class Step(Node):
    depth: int
    number: int | None
    blocks: list["Block"]


@dataclass
class Steps(Node):
    """The lines of an algorithm."""

    steps: list[Step]


@dataclass
class Cell(Node):
    children: list[Inline]
    bold: bool = False
    row: Record | None = None  # of the result


@dataclass
class Column(Node):
    header: list[Inline]
    cells: list[Cell]
    kind: Kind | Literal["typed"]
    key: str = ""  # the result's column
    align: str = ""  # left, center or right, where the author chose
    names_row: bool = False

    @cached_property
    def texts(self) -> list[str]:
        """Gives the cells of a computed column that holds no Markdown."""
        return ["".join(node.text for node in cell.children if isinstance(node, Text)) for cell in self.cells]


@dataclass
class Table(Node):
    columns: list[Column]
    marked: list[bool]  # for each row, whether it is bold
    place: Place
    dense: bool = False
    computed: ComputedTable | None = None


@dataclass
class Float(Node):
    """A figure, table, listing or algorithm, with its caption."""

    kind: str  # fig, tbl, lst or alg
    target: Target | None  # None if it has no number
    caption: list[Inline]
    blocks: list["Block"]
    place: Place
    false: bool = False
    wide: bool = False  # it spans both columns of a two-column page
    columns: int = 1  # of its blocks, side by side
    letter: str = ""  # of a subfigure
    result: str = ""  # that it shows
    notes: list[str] = field(default_factory=list)  # sentences under it

    @property
    def computed(self) -> ComputedTable | None:
        return next((block.computed for block in self.blocks if isinstance(block, Table)), None)


@dataclass
class References(Node):
    entries: dict[str, list[Inline]] = field(default_factory=dict)  # by key, in order


Block = (
    Paragraph
    | Heading
    | List
    | DefinitionList
    | Quote
    | Rule
    | PageBreak
    | CodeBlock
    | Equation
    | Image
    | Box
    | Theorem
    | Steps
    | Table
    | Float
    | References
)

# The whole


@dataclass
class Author(Node):
    name: list[Inline]
    affiliations: list[int]  # numbers, from 1, in the document's list
    email: str = ""
    orcid: str = ""


@dataclass(frozen=True)
class Venue:
    """The `latex` key of the front matter."""

    place: Place
    document_class: str = "article"
    options: tuple[str, ...] = ()
    preamble: str = ""
    files: tuple[str, ...] = ()
    bibliography_style: str = "plainnat"


@dataclass
class Document(Node):
    title: list[Inline]
    subtitle: list[Inline]
    date: list[Inline]
    authors: list[Author]
    affiliations: list[list[Inline]]
    abstract: list[Block]
    body: list[Block]
    language: str
    toc: bool
    compact: bool
    anonymous: bool
    alerts: list[str]
    venue: Venue
    preamble: Preamble
    bibliography: Bibliography
    uncited: list[str]  # works that are listed all the same
    # What the tree holds, in the order of reading.
    headings: tuple[Heading, ...]
    floats: tuple[Float, ...]  # those that show a result
    values: tuple[Printed, ...]
    answer: tuple[Block, ...] | None  # the first ::: answer
    claims: tuple[Claim, ...]  # also those whose text is not shown

    @property
    def numbers_affiliations(self) -> bool:
        """Where all authors share all affiliations, the numbers would say nothing."""
        return any(len(author.affiliations) < len(self.affiliations) for author in self.authors)


def walk(nodes: Any) -> Iterator[Node]:
    """Yields a node, or each in a list, and then all that it holds."""
    if isinstance(nodes, list):
        for item in nodes:
            yield from walk(item)
    elif isinstance(nodes, Node):
        yield nodes
        yield from walk(list(vars(nodes).values()))
