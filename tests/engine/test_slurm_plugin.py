"""What we assume of the Slurm plugin's inside, seen with stand-ins for Slurm's commands."""

import inspect
import os
import subprocess
import sys

import pytest
from paper_support import optreport, tables, write
from snakemake_executor_plugin_slurm import Executor as PluginsExecutor
from support import PROJECT

from optreport.engine.snakemake import slurm_commands
from optreport.engine.snakemake.slurm_plugin import Executor

# sbatch runs the job of seed 0 at once. The others have left the queue, and only sacct knows how they ended.
COMMANDS = {
    "sbatch": """
        case "$*" in
            *seed_0*) for word; do job=${word#--wrap=}; done; sh -c "$job" >&2; echo 10;;
            *seed_1*) echo 11;;
            *) echo "sbatch: error: Invalid partition name" >&2; exit 1;;
        esac""",
    "squeue": "echo '10|COMPLETED|None'",
    "sacct": """case "$*" in *--jobs=11*) echo 'CANCELLED by 1000';; *) exit 1;; esac""",
    "scancel": 'echo "$*" >>cancelled',
    "sinfo": "echo 'main*'",
    "scontrol": "true",
}
SWEEP = """
    @experiment(seed=range(3))
    def sweep(seed):
        return {"x": seed}
"""


@pytest.fixture
def commands(tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    for name, script in COMMANDS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder


def test_the_methods_that_we_replace_are_still_the_plugins():
    for name in ("run_jobs", "sleep", "check_active_jobs", "report_job_error", "cancel", "shutdown"):
        ours, theirs = getattr(Executor, name), getattr(PluginsExecutor, name)
        assert ours is not theirs and inspect.iscoroutinefunction(ours) == inspect.iscoroutinefunction(theirs)


def test_a_build_tells_a_finished_job_from_a_cancelled_and_a_refused_one(commands, tmp_path):
    folder = write(tmp_path / "paper", experiments=SWEEP)
    errors = optreport(folder, "paper", "--profile", "slurm", check=False, timeout=300).stderr
    assert "Computed 1 cell." in errors and not tables(folder)
    assert "Slurm job 11 was cancelled\n  1 cell of sweep did not finish: seed=1" in errors
    assert "Invalid partition name'\n  1 cell of sweep did not finish: seed=2" in errors
    assert (folder / "cancelled").read_text().startswith("--name=")


def test_array_jobs_are_refused(commands, tmp_path):
    folder = write(tmp_path / "paper", experiments=SWEEP)
    command = [sys.executable, "-m", "snakemake", f"--snakefile={PROJECT}/templates/starter/Snakefile"]
    options = [f"--profile={PROJECT}/profiles/slurm", "--slurm-array-jobs=all"]
    result = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 1 and "error: --slurm-array-jobs is not supported" in result.stderr


def test_a_silent_slurm_is_not_an_empty_queue_and_a_job_without_accounting_still_ends(commands):
    assert slurm_commands.final_status("12", []).state in slurm_commands.ENDINGS
    (commands / "squeue").write_text("#!/bin/sh\nexit 1\n")
    assert slurm_commands.statuses("name", []) is None
