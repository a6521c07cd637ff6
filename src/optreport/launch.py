"""Internal: starts a build in a process of its own, for the command line and for Python."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from optreport.errors import InputError
from optreport.files import text_digest, write_atomically
from optreport.paths import CACHE, ROOT, TEMPLATES, USERS_CACHE

COURSE, PAPER = ROOT / "Snakefile", TEMPLATES / "starter" / "Snakefile"
PROGRAM = (sys.executable, "-P", "-m", "optreport.cli.build_process")
_CHATTER = ("Assuming unrestricted shared filesystem", "Using profile", "Using workflow specific profile")


def is_dry_run(options: Sequence[str]) -> bool:
    return not {"-n", "--dry-run", "--dryrun"}.isdisjoint(options)


def _merged_option(options: list[str], names: Sequence[str], value: str) -> list[str]:
    """Snakemake keeps only the last use of an option, so one more value must join it."""
    place = max((i for i, option in enumerate(options) if option in names), default=None)
    if place is None:
        return [*options, names[0], value]
    end = next((i for i in range(place + 1, len(options)) if options[i].startswith("-")), len(options))
    return [*options[:end], value, *options[end:]]


def command(
    out: Path, options: Sequence[str], config: Mapping[str, Any] | None, snakefile: Path
) -> list[str]:
    words = [
        word
        for option in options
        for word in (option.split("=", 1) if option.startswith(("--profile=", "--configfile=")) else [option])
    ]
    if "--profile" not in words:
        words = ["--cores=all", *words]  # a later --cores wins
    elif words[(place := words.index("--profile") + 1) :][:1] == ["slurm"] and not Path("slurm").exists():
        words[place] = str(ROOT / "profiles" / "slurm")
    if config:
        file = out.resolve() / CACHE / "requests" / f"{text_digest(text := json.dumps(config))}.json"
        write_atomically(file, text.encode())
        words = _merged_option(words, ("--configfile", "--configfiles"), str(file))
    places = [f"--snakefile={snakefile}", f"--directory={out.resolve()}"]
    return [*PROGRAM, *places, *words]


def environment(out: Path) -> dict[str, str]:
    # Snakemake and Fontconfig would otherwise keep caches in the home folder.
    ours = {"XDG_CACHE_HOME": str((out / CACHE).resolve()), "PWD": str(Path.cwd())}
    ours[USERS_CACHE] = os.environ.get(USERS_CACHE, os.environ.get("XDG_CACHE_HOME", ""))
    return os.environ | ours | {"OPTREPORT_LIFELINE": "stdin", "PYTHONIOENCODING": "utf-8"}


def build(
    out: Path,
    options: Sequence[str] = (),
    config: Mapping[str, Any] | None = None,
    *,
    snakefile: Path = COURSE,
    quiet: bool = False,
) -> None:
    """Progress and the result go to the terminal, unless `quiet`; a fault is raised as an InputError."""
    words = command(out, options, config, snakefile)
    out.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryFile() as complaints,
        Path(os.devnull).open("wb") if quiet else os.fdopen(os.dup(2), "wb") as terminal,
    ):
        # A byte in the pipe stops the build. So does this process's death, which closes it.
        workflow = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=terminal if quiet else None,
            stderr=terminal if "--verbose" in options else complaints,
            env=environment(out) | {"OPTREPORT_TERMINAL": str(terminal.fileno())},
            pass_fds=[terminal.fileno()],
        )
        try:
            workflow.wait()
        finally:
            workflow.communicate(b".")
        complaints.seek(0)
        text = complaints.read().decode(errors="replace")
        if workflow.returncode:
            raise KeyboardInterrupt if workflow.returncode == 130 else InputError(cause(text))
        terminal.write(
            "".join(line for line in text.splitlines(True) if not line.startswith(_CHATTER)).encode()
        )


def cause(complaints: str) -> str:
    """Our own message, or else the gist of Snakemake's."""
    if found := re.search(
        r"^error: (.*)|^\S*(?:snakemake|__main__)[^\n]*: error: (.*)", complaints, re.M | re.S
    ):
        return (found[1] or found[2]).strip()
    lines = [
        line for line in complaints.splitlines() if line.strip() and not line.startswith((" ", *_CHATTER))
    ]
    return (
        " ".join(line for line in lines[-4:] if not line.startswith("Traceback"))[:600]
        or "the workflow failed"
    )
