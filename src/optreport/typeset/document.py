"""What is gathered while a document is written, in the order in which a reader meets it."""

from dataclasses import dataclass, field

from markdown_it.token import Token

from optreport.typeset.bibliography.citations import Bibliography
from optreport.typeset.html.media import Later
from optreport.typeset.jinja.calls import Block, Claim
from optreport.typeset.jinja.marks import Printed, Slots
from optreport.typeset.markdown.outline import Outline
from optreport.typeset.math.formulas import Formulas
from optreport.typeset.reading import Reader


@dataclass
class Document:
    reader: Reader
    slots: Slots = field(default_factory=Slots)
    outline: Outline = field(default_factory=Outline)
    later: Later = field(default_factory=Later)
    bibliography: Bibliography = field(default_factory=Bibliography)
    formulas: Formulas = field(default_factory=Formulas)
    printed: list[Printed] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    open_claims: list[Claim] = field(default_factory=list)
    blocks: list[tuple[str, Block]] = field(default_factory=list)  # with their names, such as "Table 2"
    captions: dict[str, str] = field(default_factory=dict)  # HTML, by label
    headers: dict[str, list[str]] = field(default_factory=dict)
    defined_notes: dict[str, list[Token]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    answer: str | None = None
    has_references: bool = False
