"""What the text of a document is told about its steps and its own making."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from optreport.documents.document import Document
from optreport.engine.axes import to_label
from optreport.engine.fingerprint.libraries import is_ours, versions
from optreport.engine.fingerprint.syntax import parsed
from optreport.engine.graph import Node
from optreport.engine.store.lock_file import Entry
from optreport.files import file_digest, text_digest
from optreport.pango import pango_version
from optreport.paths import PACKAGE, TEMPLATES, shown
from optreport.typeset.libraries import DISTRIBUTIONS
from optreport.typeset.manuscript import Manuscript, Source


def typesetter_files() -> list[Path]:
    code = [path for pattern in ("*.py", "*.js", "*.tsv") for path in (PACKAGE / "typeset").rglob(pattern)]
    theme = [*TEMPLATES.glob("theme/fonts/*.json"), *TEMPLATES.glob("theme/formulas*.css")]
    return sorted([*code, *theme, PACKAGE / "documents/text_jobs.py"])


@cache
def typesetter_libraries() -> dict[str, str]:
    return {k: v for name in DISTRIBUTIONS for k, v in versions(name).items()} | {"pango": pango_version()}


def typesetter_digest() -> str:
    return text_digest(repr([list(map(file_digest, typesetter_files())), typesetter_libraries()]))


def manuscript(document: Document, nodes: Sequence[Node]) -> Manuscript:
    """Gives all that can be known before any step has run, and that is the same on a co-author's machine."""
    config = dict(document.config)
    if document.shows_settings:
        for node in nodes:
            config[node.step.name] = node.settings | {
                name: list(axis) for name, axis in node.cells.axes.items()
            }
    return Manuscript(
        name=document.name,
        text=shown(document.text),
        results={name: _source(document, node, name) for node in nodes for name in node.outputs},
        config=_plain(config),
        variables=_plain(document.variables),
        provenance=_provenance(nodes),
        results_folder=str(document.path(document.results)),
        tables_folder=str(document.path(document.pattern(document.tables))),
        latex=document.latex,
        private=document.private,
    )


def completed(planned: Manuscript, entries: Mapping[str, Entry]) -> Manuscript:
    """Adds how each result came about, by its step's entry, and what is about to set the text."""
    results = {
        name: _with_notes(source, entries[source.step]) if source.step in entries else source
        for name, source in planned.results.items()
    }
    libraries = dict(sorted((typesetter_libraries() | planned.provenance["libraries"]).items()))
    libraries.pop("optreport", None)
    return replace(planned, results=results, provenance=planned.provenance | {"libraries": libraries})


def _with_notes(source: Source, entry: Entry) -> Source:
    facts = [group.facts for group in entry.cells]
    machines = sorted({one.machine for one in facts if one.machine})
    notes = [
        *sorted({one.kept for one in facts if one.kept}),
        *(f"timed on {machine}" for machine in machines),
    ]
    caveats = []
    if len(machines) > 1:
        caveats.append(f"The times come from several kinds of machine: {'; '.join(machines)}.")
    return replace(source, notes=notes, caveats=caveats)


def _source(document: Document, node: Node, output: str) -> Source:
    step, file = node.step, Path(node.step.code.co_filename)
    home = PACKAGE.parent if is_ours(str(file)) else document.text.absolute().parent
    return Source(
        path=str(node.path(output)),
        step=step.name,
        stage=step.kind.name,
        file=str(file.relative_to(home)) if file.is_relative_to(home) else file.name,
        code=parsed(str(file)).listing(step.code) if file.is_file() else "",
        description=step.description,
        inputs=[name for name, needed in node.inputs.items() if needed.outputs],
    )


def _plain(value: Any) -> Any:
    """Gives a setting as plain data. Files go by name, so that the PDF is the same in any folder."""
    if isinstance(value, Mapping):
        return {to_label(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range) or getattr(value, "shape", None):
        return [_plain(item) for item in value]
    return value.name if isinstance(value, Path) else to_label(value)


def _provenance(nodes: Sequence[Node]) -> dict[str, Any]:
    dependencies = [node.dependencies for node in nodes]
    code = {
        name: digest
        for one in dependencies
        for name, digest in one.ingredients.items()
        if not name.startswith("the ") or name.startswith("the code")
    }
    files = {
        (path.name, digest) for n in nodes for one in n.all_dependencies for path, digest in one.files.items()
    }
    return {
        "libraries": dict(sorted(pair for one in dependencies for pair in one.libraries.items())),
        "code_digest": text_digest(json.dumps(code, sort_keys=True)),
        "files": sorted(map(list, files)),
        "rules": {n.step.name: list(dict.fromkeys(i.step.name for i in n.inputs.values())) for n in nodes},
        "stages": {node.step.name: node.step.kind.name for node in nodes},
    }
