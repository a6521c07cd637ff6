import fcntl
import os
import pickle

import pytest
from part_two_support import Built


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The default report. The first of pytest's workers to ask builds it, and the others share it."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    saved = shared / "default.pickle"
    with (shared / "default.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not saved.exists():
            saved.write_bytes(pickle.dumps(Built(shared / "default", typeset=True, sections=None)))
    return pickle.loads(saved.read_bytes())
