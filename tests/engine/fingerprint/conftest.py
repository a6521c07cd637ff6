"""Audit hooks and imports cannot be undone, so each script runs in a fork of one loaded process."""

import json
import os
import subprocess
import sys
import textwrap

import pytest

SERVER = """
import json, os, sys, traceback
from pathlib import Path

import matplotlib.pyplot, numpy.random, pandas, pydantic

from optreport.engine.fingerprint.dependencies import Tracer
from optreport.engine.fingerprint.entries import current_digest
from optreport.engine.fingerprint.reads import recording
from optreport.engine.fingerprint.shared_state import SharedState, detach_open_files
from optreport.engine.fingerprint.sources import import_exactly

for library in ("numpy", "pandas", "pydantic", "matplotlib"):
    Tracer.library(library)
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
for line in sys.stdin:
    if child := os.fork():
        if os.waitpid(child, 0)[1]:
            print(json.dumps({"error": "the fork died"}), file=answers, flush=True)
        continue
    try:
        folder, script, environment = json.loads(line)
        os.chdir(folder)
        os.environ.update(environment)
        sys.path.insert(0, folder)
        import_exactly()
        exec(script)
        reply = json.dumps({"answer": answer})
    except BaseException:
        reply = json.dumps({"error": traceback.format_exc()})
    print(reply, file=answers, flush=True)
    os._exit(0)
"""


@pytest.fixture(scope="session")
def fork_server():
    command = [sys.executable, "-P", "-c", SERVER]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as server:
        yield server


class Paper:
    def __init__(self, folder, server):
        self.folder, self._server = folder, server
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return self

    def run(self, script, **environment):
        """Return what the script calls `answer`. It sees the names that the server imports."""
        request = [str(self.folder), textwrap.dedent(script), environment]
        print(json.dumps(request), file=self._server.stdin, flush=True)
        reply = json.loads(self._server.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply["answer"]

    def trace(self, figure=False, **environment):
        """Return the dependencies of `step` in experiments.py, as the engine would find them."""
        script = f"""
            import experiments
            values = {{"the code of step": experiments.step, "the axis": getattr(experiments, "AXIS", None)}}
            found = Tracer().dependencies(values, all_top_level=True, figure={figure})
            answer = {{"digest": found.digest, "ingredients": found.ingredients}}
            for name in ("files", "named_files", "generators"):
                answer[name] = sorted(map(str, getattr(found, name)))
        """
        return self.run(script, **environment)

    def digest(self, **options):
        return self.trace(**options)["digest"]

    def record(self, **environment):
        """Run `step` as a cell, and return what it read."""
        script = """
            import experiments
            found = Tracer().dependencies({"the code of step": experiments.step})
            with recording(found.named_files) as reads:
                experiments.step()
            answer = reads.digests()
        """
        return self.run(script, **environment)

    def outdated(self, recorded, **environment):
        script = f"answer = [e for e, digest in {recorded!r}.items() if current_digest(e) != digest]"
        return self.run(script, **environment)

    def at(self, folder):
        return Paper(folder, self._server)


@pytest.fixture
def paper(tmp_path, fork_server):
    return Paper(tmp_path / "project" / "paper", fork_server)
