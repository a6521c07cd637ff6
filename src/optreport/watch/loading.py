"""Loads the steps in a worker, and tells what they were loaded from even if that fails."""

import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from pathlib import Path

from optreport.documents.planning import BuildPlan, plan_documents
from optreport.engine.faults import explain
from optreport.engine.fingerprint.dependencies import Tracer
from optreport.engine.fingerprint.environment import changed_variables
from optreport.engine.fingerprint.libraries import is_source
from optreport.engine.fingerprint.reads import top_level_reads
from optreport.engine.fingerprint.sources import source_bytes, source_modules
from optreport.engine.plan.planner import load
from optreport.engine.project import Request
from optreport.engine.store.digests import exact_digest
from optreport.errors import MissingFileError
from optreport.files import MISSING, bytes_digest
from optreport.watch.inputs import Digests, Input, as_they_are, modules_digest, of_files, of_reads


@dataclass
class Loading:
    plan: BuildPlan | None = None
    fault: str = ""
    code: Digests = field(default_factory=dict)  # with the declared files
    reads: Digests = field(default_factory=dict)  # of the top-level code
    must_load_first: bool = False  # the code affects libraries that are imported after it


def load_steps(request: Request) -> Loading:
    search_path, modules, loading = list(sys.path), list(sys.modules), Loading()
    try:
        loading.plan = plan_documents(request)
        loading.code = _planned_from(loading.plan)
    except (Exception, SystemExit) as error:
        loading.fault, loading.code = explain(error), _tried(error)
        traceback.print_exception(error)  # to the worker's log
    loading.reads = of_reads({read.entry: read.digest for read in reversed(top_level_reads())})
    loading.must_load_first = bool(changed_variables()) or _hides_any(modules, search_path)
    return loading


def _planned_from(plan: BuildPlan) -> Digests:
    """What top-level code has only read or listed is left out, since a cell may write there."""
    nodes = [node for own in load(plan.steps.request).nodes.values() for node in own.values()]
    declared = {path for node in nodes for one in node.all_dependencies for path in one.files}
    only_read = Tracer.files_read_on_import() - declared - set(map(Path, source_modules()))
    return of_files({f: digest for f, digest in plan.steps.watched.items() if Path(f) not in only_read})


def _tried(error: BaseException) -> Digests:
    """A module that failed is no longer among the loaded ones, but it is in the traceback."""
    files = [*source_modules(), *(frame.filename for frame in traceback.extract_tb(error.__traceback__))]
    if isinstance(error, SyntaxError) and error.filename:
        files.append(error.filename)
    tried: Digests = {}
    for file in filter(is_source, files):
        with suppress(OSError):
            tried[Input(Path(file), exact_digest)] = bytes_digest(source_bytes(file))
    if isinstance(error, MissingFileError):
        tried[Input(error.path)] = MISSING
    if isinstance(error, ImportError):
        folders = {one.path.parent for one in tried} | set(map(Path, sys.path))
        tried |= as_they_are(Input(folder, modules_digest) for folder in folders if is_source(f"{folder}/"))
    return tried


def _hides_any(modules: list[str], search_path: list[str]) -> bool:
    """Tells whether one of these modules has a namesake in a folder that has been added to `search_path`."""
    own = [folder for folder in sys.path if folder not in search_path]
    namesakes = (PathFinder.find_spec(name, own) for name in modules if "." not in name)
    return any(spec and spec.origin for spec in namesakes)
