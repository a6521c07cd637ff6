"""Internal: runs the workflow for the command line, with progress on the terminal and the detail in a log."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from optreport.errors import InputError
from optreport.paths import CACHE, ROOT

_PROGRESS = re.compile(r"(\d+) of (\d+) steps")


def _command(out: Path, options: Sequence[str]) -> list[str]:
    options = [
        word
        for option in options
        for word in (option.split("=", 1) if option.startswith("--profile=") else [option])
    ]
    if "--profile" not in options:
        options = ["--cores=all", *options]  # a later --cores wins
    elif options[(place := options.index("--profile") + 1) :][:1] == ["slurm"] and not Path("slurm").exists():
        options[place] = str(ROOT / "profiles" / "slurm")
    places = [
        f"--snakefile={ROOT / 'Snakefile'}",
        f"--workflow-profile={ROOT / 'profiles' / 'default'}",
        f"--directory={out.resolve()}",
    ]
    return [sys.executable, "-P", "-m", "snakemake", *places, *options]


def run_workflow(out: Path, options: Sequence[str], log_name: str) -> bool:
    """True if the outputs are up to date; False if the options asked for a dry run or the like."""
    log = out / "results" / "logs" / f"{log_name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    # Snakemake and Fontconfig would otherwise keep caches in the home folder.
    environment = os.environ | {"XDG_CACHE_HOME": str((out / CACHE).resolve()), "PWD": str(Path.cwd())}
    lines, shown = [], -1
    with (
        log.open("w", encoding="utf-8", buffering=1) as record,
        subprocess.Popen(
            _command(out, options),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            text=True,
            errors="replace",
        ) as workflow,
    ):
        for line in workflow.stdout or ():
            record.write(line)
            lines.append(line)
            if match := _PROGRESS.match(line):
                shown = _show_progress(int(match[1]), int(match[2]), shown)
    if shown >= 0 and sys.stderr.isatty():
        print(file=sys.stderr)
    if workflow.returncode:
        raise InputError(_cause(lines, log))
    if shown < 0 and not any(line.startswith("Nothing to be done") for line in lines):
        print("".join(lines), end="")
        return False
    return True


def _show_progress(done: int, total: int, shown: int) -> int:
    """One line that updates on a terminal; in a pipe, a line for each fifth."""
    fifth = 5 * done // total
    if sys.stderr.isatty():
        print(f"\r{done} of {total} steps done", end="", file=sys.stderr, flush=True)
    elif fifth > shown:
        print(f"{done} of {total} steps done", file=sys.stderr, flush=True)
    return fifth


def _cause(lines: Sequence[str], log: Path) -> str:
    for line in lines:
        if line.startswith("error: "):
            return line.removeprefix("error: ").strip()
    # The last line of a failed job's traceback, or else Snakemake's own complaint.
    text = "".join(line for line in lines if not line.startswith(("RuleException", "CalledProcessError")))
    found = re.search(
        r"^.*snakemake.*: error: (.+)|^([\w.]+(?:Error|Exception)\b.*:\s*\S.*)", text, re.MULTILINE
    )
    cause = " ".join((found[1] or found[2]).split())[:300] if found else "the workflow failed"
    return f"{cause} (see {log})"
