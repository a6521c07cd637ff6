"""Keeps the plan of the course report or a study, whose steps take longer to load than a small rebuild.

A user's paper is planned anew each time: its top-level code may depend on anything.
"""

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from optreport.documents.paper import load_paper
from optreport.documents.planning import BuildPlan
from optreport.engine.fingerprint.libraries import installed
from optreport.engine.project import Request
from optreport.files import text_digest, write_atomically
from optreport.pango import pango_version
from optreport.paths import CACHE, PACKAGE

_FOLDER = CACHE / "plans"
_MOST_PLANS = 8


def _path(request: Request) -> Path:
    surroundings = [sys.executable, sys.version, os.environ.get("PYTHONPATH"), installed(), pango_version()]
    # A file that is named in the config may be found in either of two folders.
    shadows = sorted(path.name for path in Path().iterdir() if path.is_file())
    return _FOLDER / text_digest(repr([request.digest, Path.cwd(), surroundings, shadows, PACKAGE]))


def recall(request: Request) -> BuildPlan | None:
    if request.load is not load_paper:
        with suppress(Exception):  # a pickle that is damaged, or of other code, raises all kinds
            if (plan := pickle.loads(_path(request).read_bytes())).steps.is_current:
                return plan
    return None


def remember(plan: BuildPlan) -> None:
    if plan.steps.request.load is not load_paper:
        for old in sorted(_FOLDER.glob("[!.]*"), key=os.path.getmtime)[:-_MOST_PLANS]:
            old.unlink(missing_ok=True)
        write_atomically(_path(plan.steps.request), pickle.dumps(plan))


def forget(request: Request) -> None:
    _path(request).unlink(missing_ok=True)
