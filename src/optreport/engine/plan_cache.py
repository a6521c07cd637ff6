"""Keeps the plan of the course report or a study, whose steps take longer to load than a small rebuild.

A user's paper is planned anew each time: its top-level code may depend on anything.
"""

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from optreport.engine import plan as plan_module
from optreport.engine.fingerprint.libraries import installed
from optreport.engine.plan import Plan, Request
from optreport.files import file_digest, text_digest, write_atomically
from optreport.pango import pango_version
from optreport.paths import CACHE

_FOLDER = CACHE / "plans"


def _path(request: Request) -> Path:
    surroundings = [sys.executable, sys.version, os.environ.get("PYTHONPATH"), installed(), pango_version()]
    # A file that is named in the config may be found in either of two folders.
    shadows = sorted(path.name for path in Path().iterdir() if path.is_file())
    ours = plan_module.__file__, file_digest(Path(plan_module.__file__))
    return _FOLDER / text_digest(repr([request, Path.cwd(), surroundings, shadows, ours]))


def recall(request: Request) -> Plan | None:
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        plan = None if request.paper else pickle.loads(_path(request).read_bytes())
        if plan and plan.is_current:
            return plan
    return None


def remember(plan: Plan) -> None:
    if not plan.request.paper:
        for old in sorted(_FOLDER.glob("[!.]*"), key=os.path.getmtime)[:-8]:
            old.unlink(missing_ok=True)
        write_atomically(_path(plan.request), pickle.dumps(plan))


def forget(request: Request) -> None:
    _path(request).unlink(missing_ok=True)
