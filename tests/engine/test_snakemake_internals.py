"""What we assume of Snakemake's internals, each seen from a small Snakefile of its own."""

import json
import os
import subprocess
import sys

from snakemake.utils import available_cpu_count

from optreport.engine.snakemake import internals

SNAKEFILE = """
import json, os
from contextlib import contextmanager
from optreport.engine.snakemake import internals

names = "is_on_node is_module is_dry_run wants_detail has_moved config_entries config_files threads_set"
seen = {name: getattr(internals, name)(workflow) for name in names.split()}
seen |= {"pid": os.getpid(), "set": sorted(internals.rules_with_resources_set(workflow)), "progress": []}

@contextmanager
def context(execution):
    seen.update(cores=execution.cores, forced=sorted(internals.forced_rules(workflow)))
    seen.update(executor=execution.executor.name, work=internals.work_on_node(workflow))
    internals.decide_what_runs(workflow, config.get("due", []), config.get("idle", []))
    listener = internals.Listener(
        lambda: seen.update(to_make=sorted(internals.outputs_to_make(workflow))),
        lambda *counts: seen["progress"].append(counts),
    )
    with internals.listening(listener, silence=True):
        yield
    seen.update(log_file=internals.log_file(workflow), job_table=listener.job_table)
    print(json.dumps(seen, default=str))

internals.around_execution(workflow, context)

rule work:
    input: "Snakefile"
    output: touch("done")
    threads: 10_000
    run:
        seen.update(job_pid=os.getpid(), threads=threads, locks=os.listdir(".snakemake/locks"))
"""


def seen(folder, *options):
    (folder / "Snakefile").write_text(SNAKEFILE)
    os.utime(folder / "Snakefile", (1e9, 1e9))
    command = [sys.executable, "-m", "snakemake", "--cores=999", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return json.loads(result.stdout.splitlines()[-1]) | {"terminal": result.stderr}


def test_a_real_run(tmp_path):
    first = seen(tmp_path, "--no-hooks", "--config", "variant=0417")
    assert not any(
        first[name] for name in ("is_on_node", "is_module", "is_dry_run", "wants_detail", "forced")
    )
    assert first["config_entries"] == ["variant=0417"] and not first["has_moved"]
    assert (first["job_pid"], first["threads"], first["locks"]) == (first["pid"], available_cpu_count(), [])
    assert (first["cores"], first["to_make"], first["progress"]) == (first["threads"], ["done"], [[1, 1]])
    assert "Job stats" in first["job_table"] and "Job stats" not in first["terminal"]
    assert "Job stats" in (tmp_path / first["log_file"]).read_text()

    assert seen(tmp_path, "--config", "due=[done]")["to_make"] == ["done"]
    os.utime(tmp_path / "done", (1, 1))  # older than its input
    assert seen(tmp_path, "--config", "idle=[work]")["job_table"] == ""


def test_a_forced_dry_run_in_detail(tmp_path):
    (tmp_path / "mine.yaml").write_text("a: 1")
    options = ["--configfile=mine.yaml", "--set-threads=work=2", "--forcerun", "work"]
    found = seen(tmp_path, "--dry-run", "--printshellcmds", *options)
    assert found["is_dry_run"] and found["wants_detail"] and found["forced"] == found["set"] == ["work"]
    assert found["config_files"] == [str(tmp_path / "mine.yaml")] and found["threads_set"] == {"work": 2}


def test_a_node(tmp_path):
    found = seen(tmp_path, "--mode=remote", "--forceall", "--directory=.", "--target-jobs=work:")
    assert found["work"] == "[('work', [])]" and found["executor"] == "local"
    assert found["is_on_node"] and found["has_moved"] and found["forced"] == ["work"]


def test_config_entries_are_parsed_as_snakemake_does():
    assert internals.parse_config(["seeds=3", "race={rate: [1]}"]) == {"seeds": 3, "race": {"rate": ["1"]}}
