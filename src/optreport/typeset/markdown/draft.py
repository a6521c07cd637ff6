"""What is gathered while the tree is built, in the order in which a reader meets it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from optreport.typeset import tree
from optreport.typeset.bibliography.works import Bibliography
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import Claim, Printed, Slots
from optreport.typeset.manuscript import Source
from optreport.typeset.markdown.outline import Outline
from optreport.typeset.preamble import Preamble
from optreport.typeset.reading import Reader

if TYPE_CHECKING:
    from optreport.typeset.markdown.blocks import DefinedNote


@dataclass
class Draft:
    reader: Reader
    sources: Mapping[str, Source]
    slots: Slots
    preamble: Preamble
    warnings: list[str]
    outline: Outline = field(default_factory=Outline)
    bibliography: Bibliography = field(default_factory=Bibliography)
    values: list[Printed] = field(default_factory=list)
    headings: list[tree.Heading] = field(default_factory=list)
    floats: list[tree.Float] = field(default_factory=list)
    links: list[tuple[str, Place]] = field(default_factory=list)  # to labels, checked at the end
    notes: dict[str, "DefinedNote"] = field(default_factory=dict)
    open_claims: list[Claim] = field(default_factory=list)
    in_note: bool = False
    answer: tree.Box | None = None
    references: tree.References | None = None

    @property
    def in_false_claim(self) -> bool:
        return not all(claim.finding for claim in self.open_claims)

    def value(self, printed: Printed) -> tree.Value:
        self.values.append(printed)
        return tree.Value(printed, len(self.values) - 1 if printed.origin and printed.numeric else None)

    def warn(self, place: Place, cause: str) -> None:
        self.warnings.append(place.warning(cause))

    def require_claims_closed(self) -> None:
        if self.open_claims:
            raise misnested(self.open_claims[-1])

    def require_outside_note(self, what: str, place: Place) -> None:
        if self.in_note:
            raise place.fault(f"{what} cannot stand inside a footnote. Move it to the text")


def misnested(claim: Claim) -> Exception:
    return claim.place.fault(
        "this claim starts inside a piece of Markdown, such as emphasis, a link or a footnote, and ends "
        "outside it, or the other way round. Put one wholly inside the other"
    )
