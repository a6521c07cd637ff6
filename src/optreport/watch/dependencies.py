"""The inputs of a build besides its prose. Loading the steps tells the rest."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from optreport.documents import paper
from optreport.documents.manuscripts import typesetter_files
from optreport.engine.fingerprint.libraries import library_folders
from optreport.engine.fingerprint.sources import source_modules
from optreport.engine.plan.survey import Survey
from optreport.engine.store.digests import result_digest
from optreport.engine.store.lock_file import Lock
from optreport.engine.store.records import Outcome
from optreport.paths import CONFIG
from optreport.watch.inputs import Digests, Input, modules_digest, of_files, of_reads


def of_watcher(folder: Path) -> list[Input]:
    """If one of these changes, this process and its typesetter no longer do what a plain build would."""
    code = [*map(Path, source_modules()), *typesetter_files()]
    sites = [Path(site) for site in library_folders() if site.rstrip("/") in sys.path]
    return [Input(folder, _identity), *map(Input, code), *(Input(site, _installed) for site in sites)]


def of_paper() -> list[Input]:
    """These decide what is loaded, and some count by being absent."""
    return [Input(Path(), _code_files), Input(Path("matplotlibrc"))]


def of_faults() -> list[Input]:
    """A fault's cure may be in a file that was never read."""
    return [Input(Path(), modules_digest), Input(paper.TEXT, _exists)]


def of_config(config: object, typed_in: Path) -> Iterator[Input]:
    """Any text in the config of the course report or a study may name a file, in either of two folders."""
    if isinstance(config, str):
        yield from (Input(folder / config, result_digest) for folder in (Path(), typed_in))
    elif isinstance(config, Mapping | list):
        for value in config.values() if isinstance(config, Mapping) else config:
            yield from of_config(value, typed_in)


def of_defaults() -> list[Input]:
    return list(map(Input, CONFIG.glob("*.*")))


def of_lock(lock: Lock) -> list[Input]:
    """Gives all that the lock file names, for a build that has no survey of its own."""
    files = [*lock.sources, *(file for entry in lock.steps.values() for file in entry.files)]
    reads = {
        read: digest
        for entry in lock.steps.values()
        for group in entry.cells
        for read, digest in group.facts.reads.items()
    }
    return [*(Input(Path(file)) for file in files), *of_reads(reads)]


def of_cells(surveys: Iterable[Survey]) -> Digests:
    """Gives what the finished and the failed cells have read, and the files that were published."""
    digests: Digests = {}
    for survey in surveys:
        for step, state in survey.states.items():
            facts = list(state.finished.values())
            for key in filter(None, map(state.keys.get, state.due)):
                last = [stored.record.facts for stored in survey.holdings.shelf(step).history(key)[:1]]
                facts += [one for one in last if one.outcome == Outcome.FAILED or state.changed_reads]
            reads = {entry: digest for one in facts for entry, digest in one.reads.items()}
            written = _written(survey, step.name)
            digests |= of_reads({entry: digest for entry, digest in reads.items() if entry not in written})
            if state.current:
                digests |= of_files(state.current.files, result_digest)
    return digests


def _written(survey: Survey, name: str) -> set[str]:
    """A step does not depend on the files that its own cells write."""
    step = survey.project.steps[name]
    return (
        survey.project.store.shelf(name, step.code, only=())
        .written()
        .union(*(entry.written for entry in survey.entries[name] if entry.code == step.code))
    )


def _code_files(folder: Path) -> str:
    return repr([(file, Input(file).digest()) for file in paper.code_files(folder)])


def _exists(path: Path) -> str:
    return str(path.is_file())


def _identity(folder: Path) -> str:
    status = folder.stat()
    return f"{status.st_dev} {status.st_ino}"


def _installed(site: Path) -> str:
    """The folder's date changes whenever a library is added, removed or upgraded."""
    return str(site.stat().st_mtime_ns)
