"""Internal: what the working folder was last built with, for the commands that look at its results."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from optreport.built_in import load_built_in
from optreport.documents import paper
from optreport.documents.build import unfinished_build
from optreport.engine.project import Request
from optreport.engine.store.lock_file import LOCK_FILE, read_lock
from optreport.paths import INTERNAL, require_paper


def request_for(config: Mapping[str, Any], typed_in: Path) -> Request:
    """Gives a request for the paper in this folder, or else for the course report and studies."""
    if not paper.TEXT.is_file() and not Path(INTERNAL).is_dir():
        require_paper(Path())
    return Request(paper.load_paper if paper.TEXT.is_file() else load_built_in, dict(config), typed_in)


def last_requests(typed_in: Path, *, finished: bool = False) -> list[Request]:
    """Gives the request of each document's last build, or with `finished` of the last that finished."""
    if paper.TEXT.is_file():
        locks = [Path(LOCK_FILE)]
    else:
        locks = sorted([*Path(INTERNAL).glob("*/lock"), *Path(INTERNAL).glob("scopes/*/lock")])
    requests = []
    if not finished and (unfinished := unfinished_build()):
        plan = unfinished[0].steps
        requests.append(plan.request)
        locks = [
            path for path in locks if path not in (project.lock_file for project in plan.projects.values())
        ]
    requests += [request_for(read_lock(path).config, typed_in) for path in locks]
    return list({request.digest: request for request in requests}.values()) or [request_for({}, typed_in)]
