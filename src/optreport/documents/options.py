"""The few of Snakemake's options that our own runner understands."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from optreport.engine.run.runner import available_cores
from optreport.errors import InputError


@dataclass(frozen=True)
class Options:
    snakefile: Path
    directory: Path
    cores: int
    config: list[str]
    config_files: list[Path]
    frozen: bool
    needs_snakemake: bool


def read_options(words: Sequence[str]) -> Options:
    """Reads the words of `launch.command`, in the folder where the command was typed."""
    parser = argparse.ArgumentParser(prog="snakemake", add_help=False, allow_abbrev=False)
    parser.add_argument("--snakefile", type=Path)
    parser.add_argument("--directory", type=Path)
    parser.add_argument("--cores", "-c", nargs="?", default="all")
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    parser.add_argument("--frozen", action="store_true")
    known, others = parser.parse_known_args(words)
    cores = available_cores() if known.cores in (None, "all") else known.cores.isdigit() and int(known.cores)
    is_plain = bool(cores) and not others
    if known.frozen and not is_plain:
        raise InputError(f"--frozen runs no step, so it does not take {' '.join(others) or 'these cores'}")
    return Options(
        snakefile=known.snakefile,
        directory=known.directory,
        cores=cores or 1,
        config=known.config,
        config_files=known.configfile,
        frozen=known.frozen,
        needs_snakemake=not known.frozen and (not is_plain or _has_default_profile(Path(), known.directory)),
    )


def _has_default_profile(*folders: Path) -> bool:
    """Such a profile may hold any option, and only Snakemake knows."""
    return "SNAKEMAKE_PROFILE" in os.environ or any(
        (folder / "profiles/default").exists() for folder in folders
    )
