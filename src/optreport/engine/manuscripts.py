"""What the text of a document is told about its steps and its own making."""

import inspect
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from optreport.engine.axes import to_label
from optreport.engine.fingerprint.libraries import is_ours, versions
from optreport.engine.fingerprint.syntax import parsed
from optreport.engine.graph import Node
from optreport.engine.project import Project
from optreport.files import file_digest, text_digest
from optreport.pango import pango_version
from optreport.paths import PACKAGE, shown
from optreport.typeset.libraries import DISTRIBUTIONS
from optreport.typeset.manuscript import Manuscript, Source


def typesetter_files() -> list[str]:
    return [
        str(file)
        for file in sorted([*PACKAGE.glob("typeset/**/*.[pj][ys]"), PACKAGE / "engine/publishing.py"])
    ]


@cache
def _typesetter_libraries() -> dict[str, str]:
    return {k: v for name in DISTRIBUTIONS for k, v in versions(name).items()} | {"pango": pango_version()}


def typesetter_digest() -> str:
    return text_digest(
        repr([[file_digest(Path(file)) for file in typesetter_files()], _typesetter_libraries()])
    )


def manuscript(project: Project, nodes: Sequence[Node]) -> Manuscript:
    config = dict(project.config)
    if project.users_own:
        config |= {n.step.name: n.settings | {k: axis.labels for k, axis in n.axes.items()} for n in nodes}
    return Manuscript(
        name=project.name,
        text=shown(project.text),
        results={name: _source(node, name) for node in nodes for name in node.outputs},
        config=_shown(config),
        variables=_shown(project.variables),
        provenance=_provenance(nodes),
        results_folder=str(project.path(project.results)),
        tables_folder=str(project.path(project.pattern(project.tables))),
        latex=project.users_own,
        private=project.private,
    )


def _source(node: Node, output: str) -> Source:
    step, file = node.step, Path(node.step.code.co_filename)
    home = PACKAGE.parent if is_ours(str(file)) else node.project.text.absolute().parent
    return Source(
        path=str(node.path(output)),
        step=step.name,
        stage=step.stage,
        file=str(file.relative_to(home)) if file.is_relative_to(home) else file.name,
        code=parsed(str(file)).listing(step.code) if file.is_file() else "",
        description=(inspect.getdoc(step.function) or "").partition("\n")[0],
        inputs=[name for name, needed in node.inputs.items() if needed.outputs],
    )


def _shown(value: Any) -> Any:
    """As plain data. Files go by name, so that the PDF is the same in any folder."""
    if isinstance(value, Mapping):
        return {to_label(key): _shown(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range) or getattr(value, "shape", None):
        return [_shown(item) for item in value]
    return value.name if isinstance(value, Path) else to_label(value)


def _provenance(nodes: Sequence[Node]) -> dict[str, Any]:
    libraries = _typesetter_libraries() | {k: v for node in nodes for k, v in node.reach.libraries.items()}
    libraries.pop("optreport", None)
    code = {
        k: v
        for n in nodes
        for k, v in n.reach.ingredients.items()
        if not k.startswith("the ") or k.startswith("the code")
    }
    files = {(path.name, digest) for node in nodes for path, digest in node.reach.files.items()}
    return {
        "libraries": dict(sorted(libraries.items())),
        "code_digest": text_digest(json.dumps(code, sort_keys=True)),
        "files": sorted(map(list, files)),
        "rules": {n.step.name: list(dict.fromkeys(i.step.name for i in n.inputs.values())) for n in nodes},
        "stages": {node.step.name: node.step.stage for node in nodes},
    }
