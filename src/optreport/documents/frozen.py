"""`optreport paper --frozen`: sets the text from the results as they stand, without the user's code."""

from collections.abc import Callable, Iterator
from pathlib import Path

from optreport.documents import paper
from optreport.documents.build import Build
from optreport.documents.locked_text import from_locked_form
from optreport.documents.manuscripts import typesetter_digest, typesetter_files
from optreport.documents.planning import BuildPlan
from optreport.documents.text_jobs import Text
from optreport.engine.fingerprint.entries import current_digest, entry_path
from optreport.engine.plan.jobs import Job
from optreport.engine.plan.model import Plan, ProjectPlan
from optreport.engine.plan.sources import source_digest
from optreport.engine.project import Request
from optreport.engine.run.reports import Report
from optreport.engine.store.digests import result_digest
from optreport.engine.store.lock_file import LOCK_FILE, Lock, damaged, is_result, read_lock
from optreport.engine.store.shelves import CELL_FOLDERS, STORE, VERSION, Store
from optreport.errors import InputError
from optreport.files import MISSING, content_digest
from optreport.paths import INTERNAL
from optreport.wording import first_few


def frozen_plan(request: Request) -> BuildPlan:
    """Gives a plan with no steps, whose manuscript comes from the lock file."""
    path = Path(LOCK_FILE)
    if request.config:
        raise InputError("--frozen runs no step, so it takes no --config, --configfile or --seeds")
    if not (lock := read_lock(path)).document:
        raise InputError(
            f"--frozen needs the {path} of a finished build; run `optreport paper` without it first"
        )
    alerts = [f"The results may be out of date: {cause}." for cause in first_few(list(_differences(lock)), 5)]
    try:
        manuscript = from_locked_form(
            lock.document, name=paper.NAME, text=str(paper.TEXT), latex=True, alerts=alerts
        )
    except (LookupError, TypeError, ValueError, AttributeError):
        raise damaged(path, "in its part on the document") from None
    for source in manuscript.results.values():
        if not (is_result(source.path) and source.step.isidentifier()):
            raise damaged(path, "in its part on the document")
        if not Path(source.path).is_file():
            raise InputError(f"{source.path} is missing. Commit it with {path}, or build without --frozen")

    home = f"{INTERNAL}/{paper.NAME}"
    store = Store(STORE / VERSION / paper.NAME, CELL_FOLDERS / paper.NAME)
    project = ProjectPlan(paper.NAME, {}, store, path, home, "results/logs", "", "", {}, {})
    results = [file for entry in lock.steps.values() for file in entry.files]
    watched: list[Path | str] = [
        path,
        *results,
        *lock.sources,
        *paper.code_files(Path()),
        *typesetter_files(),
    ]
    plan = Plan(request, {paper.NAME: project}, {str(file): content_digest(Path(file)) for file in watched})
    text = Text(manuscript, typesetter_digest(), Path(home), path, paper.NAME, manuscript.tables_folder)
    return BuildPlan(plan, {paper.NAME: text})


def _differences(lock: Lock) -> Iterator[str]:
    if lock.outdated:
        yield f"the last build did not finish {', '.join(first_few(lock.outdated, 4))}"
    for entry in lock.steps.values():
        for file, digest in entry.files.items():
            if result_digest(Path(file)) != digest:
                yield f"{file} differs from {LOCK_FILE}"
    for file in dict.fromkeys([*lock.sources, *(path.as_posix() for path in paper.code_files(Path()))]):
        digest = source_digest(Path(file))
        # Large data are often left out of a repository.
        if digest != lock.sources.get(file) and (digest != MISSING or file.endswith(".py")):
            yield f"{file} differs from {LOCK_FILE}"
    reads = {
        read: digest
        for entry in lock.steps.values()
        for group in entry.cells
        for read, digest in group.facts.reads.items()
        if read not in entry.written
    }
    for read, digest in reads.items():
        if (path := entry_path(read)) and path.is_file() and current_digest(read) != digest:
            yield f"{path} differs from {LOCK_FILE}"


class FrozenBuild(Build):
    def conclude(
        self, cores: int, on_end: Callable[[Job, Report], None] | None = None, failure: str = ""
    ) -> None:
        alerts = self.plan.texts[paper.NAME].manuscript.alerts
        try:
            super().conclude(cores, on_end, failure)
        except InputError as error:
            raise InputError("\n".join([*alerts, str(error)])) from None
        if alerts:
            way_on = "The document says so. Undo that, or build without --frozen."
            raise InputError("\n".join([*alerts, way_on]))

    def _record(self) -> None:
        """The results and the lock file stay as they are."""
