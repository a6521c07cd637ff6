"""Where results go, as the named inputs and outputs of rules."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any


def tables(*names: str) -> dict[str, str]:
    """What the report tabulates."""
    return {name: f"results/tables/{name}.csv" for name in names}


def curves(*names: str) -> dict[str, str]:
    """What the report only plots."""
    return {name: f"results/curves/{name}.csv" for name in names}


def figures(*names: str) -> dict[str, str]:
    return {name: f"results/figures/{name}.svg" for name in names}


def study_files(*names: str) -> dict[str, str]:
    """In a study's folder, by the name without its ending; a name without one is a CSV file."""
    files = (name if "." in name else f"{name}.csv" for name in names)
    return {Path(file).stem: f"results/studies/{{study}}/{file}" for file in files}


def outputs_under(rules: Iterable[Any], *folders: str) -> dict[str, str]:
    """The outputs of the rules so far in these folders, by the file's name."""
    paths = [str(file) for rule in rules for file in rule.output if str(file).startswith(folders)]
    return {path.rpartition("/")[2].partition(".")[0]: path for path in paths}


def files_of(rules: Iterable[Any]) -> list[str]:
    """Every file without a wildcard that these rules name: asking for all rebuilds any that is deleted."""
    named = (file for rule in rules for file in (*rule.input, *rule.output))
    return list(dict.fromkeys(str(file) for file in named if not file.contains_wildcard()))
