"""From a manuscript to its HTML, the HTML for its PDF, and the files that go with them."""

import re
from pathlib import Path

from optreport.errors import InputError
from optreport.typeset import records
from optreport.typeset.document import Document
from optreport.typeset.faults import Place, PlacedError
from optreport.typeset.html import evidence, page
from optreport.typeset.html.media import PRINT, SCREEN, for_medium, plain_text
from optreport.typeset.jinja.calls import Calls
from optreport.typeset.jinja.prose import Prose
from optreport.typeset.latex import files as latex
from optreport.typeset.manuscript import FalseClaim, Manuscript, Rendered
from optreport.typeset.markdown import front_matter
from optreport.typeset.math.formulas import Formulas
from optreport.typeset.reading import Reader, shown
from optreport.typeset.results import Results
from optreport.typeset.tables import cells as tables


def _written(manuscript: Manuscript, document: Document, prose: Prose) -> page.Page:
    calls = Calls(prose.results, document.slots, document.reader)
    prose.globals |= {
        "config": manuscript.config,
        "provenance": manuscript.provenance,
        **manuscript.variables,
    }
    prose.globals |= {
        f.__name__: f for f in (calls.claim, calls.table, calls.figure, calls.listing, tables.column)
    }
    path = Path(manuscript.text)
    try:
        source = document.reader.text(path)
    except InputError as error:
        raise (error if isinstance(error, PlacedError) else Place(shown(path), 1).fault(error)) from None
    matter = front_matter.split(source, shown(path), prose)
    body = front_matter.Entry(prose.markdown(matter.body.markdown, matter.body.place), matter.body.place)
    return page.write(document, matter, body, manuscript.name)


def render(manuscript: Manuscript) -> Rendered:
    """Raises InputError, starting with the file and line, for any fault in the prose."""
    document, results = Document(Reader(Path(manuscript.text).parent)), Results(manuscript.results)
    prose = Prose(document.reader, results, document.slots)
    with Formulas(manuscript.name) as document.formulas:
        written = _written(manuscript, document, prose)
    texts = {
        f"report/{manuscript.name}.html": written.html(
            SCREEN, evidence.as_json(document, manuscript, results)
        ),
        f"{manuscript.tables_folder}/findings.csv": records.findings_csv(results),
        f"{manuscript.tables_folder}/sources.csv": records.sources_csv(document, manuscript),
    }
    if document.answer is not None:
        paragraphs = re.split("</(?:p|li)>", for_medium(document.later.resolve(document.answer), PRINT))
        answer = "\n\n".join(filter(None, map(plain_text, paragraphs)))
        texts[f"{manuscript.results_folder}/answer.txt"] = answer + "\n"
    false_claims = [
        FalseClaim(*claim.place, claim.finding.name_, records.evidence_text(claim.finding))
        for claim in document.claims
        if not claim.finding
    ]
    files = {Path(name).as_posix(): text.encode() for name, text in texts.items()}
    return Rendered(
        files=files | (latex.files(document, results, manuscript.config) if manuscript.latex else {}),
        print_html=written.html(PRINT),
        read=document.reader.digests,
        false_claims=list(dict.fromkeys(false_claims)),
        record=records.record(document, results, prose.sources),
    )
