"""What we assume of Snakemake's internals, each seen from a small Snakefile of its own."""

import json
import subprocess
import sys

from snakemake.utils import available_cpu_count

SNAKEFILE = """
import json, logging, os
from contextlib import contextmanager
from optreport.engine import snakemake_internals as internals

seen = {name: getattr(internals, name)(workflow) for name in
        ("is_on_node", "is_module", "is_dry_run", "wants_detail", "has_moved", "config_as_typed")}
seen |= {"events": [], "pid": os.getpid()}

class Listener(logging.Handler):
    def emit(self, record):
        seen["events"] += [str(getattr(record, "event", ""))] + ["stats"] * hasattr(record, "stats")

@contextmanager
def context():
    seen["forced"] = sorted(internals.forced_rules(workflow))
    with internals.listening(Listener(), silence=True):
        yield
    seen["log_file"] = internals.log_file(workflow)
    print(json.dumps(seen))

internals.around_execution(workflow, context)

rule work:
    output: touch("done")
    threads: 10_000
    run:
        seen.update(job_pid=os.getpid(), threads=threads, locks=os.listdir(".snakemake/locks"))
"""


def seen(folder, *options):
    (folder / "Snakefile").write_text(SNAKEFILE)
    command = [sys.executable, "-m", "snakemake", "--cores=999", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return json.loads(result.stdout.splitlines()[-1]) | {"terminal": result.stderr}


def test_a_real_run(tmp_path):
    first = seen(tmp_path, "--no-hooks", "--config", "variant=0417")
    assert not any(
        first[name] for name in ("is_on_node", "is_module", "is_dry_run", "wants_detail", "forced")
    )
    assert first["config_as_typed"] == {"variant": "0417"} and not first["has_moved"]
    assert (first["job_pid"], first["threads"], first["locks"]) == (first["pid"], available_cpu_count(), [])
    assert {"stats", "progress"} <= set(first["events"]) and "Job stats" not in first["terminal"]
    assert "Job stats" in (tmp_path / first["log_file"]).read_text()
    assert "stats" not in seen(tmp_path)["events"]  # the context is entered with nothing to do, too


def test_a_forced_dry_run_in_detail(tmp_path):
    found = seen(tmp_path, "--dry-run", "--printshellcmds", "--forcerun", "work")
    assert found["is_dry_run"] and found["wants_detail"] and found["forced"] == ["work"]


def test_a_node(tmp_path):
    found = seen(tmp_path, "--mode=remote", "--forceall", "--directory=elsewhere")
    assert found["is_on_node"] and found["has_moved"] and found["forced"] == ["work"]
