"""From a manuscript to its HTML, the HTML for its PDF, and the files that go with them."""

from dataclasses import dataclass
from pathlib import Path

from optreport.typeset import records, tree
from optreport.typeset.faults import Place, PlacedError
from optreport.typeset.html import evidence, page
from optreport.typeset.html.writer import Writer
from optreport.typeset.jinja.calls import Calls
from optreport.typeset.jinja.marks import Slots, without_marks
from optreport.typeset.jinja.prose import Prose
from optreport.typeset.latex import files as latex
from optreport.typeset.manuscript import FalseClaim, Manuscript, Rendered
from optreport.typeset.markdown import document, front_matter, linking
from optreport.typeset.markdown.draft import Draft
from optreport.typeset.math.formulas import Formulas
from optreport.typeset.plain import paragraphs
from optreport.typeset.preamble import Preamble
from optreport.typeset.reading import Reader, shown
from optreport.typeset.results import Results
from optreport.typeset.tables.cells import column


@dataclass(frozen=True)
class Parsed:
    document: tree.Document
    results: Results
    sources: dict[str, str]  # the text of each file of prose
    warnings: list[str]

    @property
    def false_claims(self) -> list[FalseClaim]:
        false = (claim for claim in self.document.claims if not claim.finding)
        found = (FalseClaim(*c.place, c.finding.name_, records.evidence_text(c.finding)) for c in false)
        return list(dict.fromkeys(found))


def parse(manuscript: Manuscript, reader: Reader) -> Parsed:
    """Takes the text through Jinja and Markdown to the finished tree."""
    results, slots = Results(manuscript.results), Slots()
    warnings: list[str] = []
    preamble = Preamble(reader, warnings)
    prose, calls = Prose(reader, results, slots, preamble), Calls(results, slots, reader)
    prose.globals |= {
        "config": manuscript.config,
        "provenance": manuscript.provenance,
        **manuscript.variables,
    }
    prose.globals |= {f.__name__: f for f in (calls.claim, calls.table, calls.figure, calls.listing, column)}
    path = Path(manuscript.text)
    source = reader.text(path, named_at=Place(shown(path), 1))
    matter = front_matter.split(source, shown(path), prose, warnings)
    draft = Draft(reader, manuscript.results, slots, preamble, warnings)
    built = document.build(draft, matter, calls.claims, manuscript.alerts)
    with Formulas(manuscript.name) as formulas:
        linking.link(draft, built, formulas)
    warnings += draft.bibliography.warnings
    return Parsed(built, results, prose.sources, warnings)


def render(manuscript: Manuscript) -> Rendered:
    """Sets the text, and writes nothing but caches.

    A fault in the prose raises PlacedError, which starts with the file and line, and whose `read` lists the
    files that were sought until then.
    """
    reader = Reader(Path(manuscript.text).parent)
    try:
        parsed = parse(manuscript, reader)
    except PlacedError as error:
        error.args, error.read = (without_marks(str(error)),), reader.digests
        raise
    built, results, warnings = parsed.document, parsed.results, parsed.warnings
    data = evidence.as_json(built, manuscript, results)
    texts = {
        f"report/{manuscript.name}.html": page.html(
            built, manuscript.name, Writer(True, warnings), reader, data
        ),
        f"{manuscript.tables_folder}/findings.csv": records.findings_csv(results),
        f"{manuscript.tables_folder}/sources.csv": records.sources_csv(built, manuscript),
    }
    if built.answer is not None:
        answer = "\n\n".join(filter(None, paragraphs(built.answer)))
        texts[f"{manuscript.results_folder}/answer.txt"] = answer + "\n"
    files = {Path(name).as_posix(): text.encode() for name, text in texts.items()}
    return Rendered(
        files=files | (latex.files(built, results, manuscript.config, reader) if manuscript.latex else {}),
        print_html=page.html(built, manuscript.name, Writer(False, warnings), reader),
        read=reader.digests,
        false_claims=parsed.false_claims,
        warnings=list(dict.fromkeys(map(without_marks, warnings))),
        record=records.record(built, results, parsed.sources),
    )
