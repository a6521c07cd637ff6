"""A study's name, which one study must not take from another."""

import json
import os
import re
from pathlib import Path
from typing import TypedDict

from optreport.errors import InputError
from optreport.files import file_digest
from optreport.paths import CACHE

# Snakemake gives braces and <…> a meaning in paths.
_UNUSABLE = re.compile(r"[/\\{}\x00-\x1f]|<(?=[^<>]*>)|^[.\s]|\s$")
_TAKEN = ("report", "readme")
_LONGEST = 100
_RENAME = "choose another with --name, or under studies in the config"


class Owner(TypedDict):
    """The content of owner.json."""

    file: str
    digest: str
    target: str


def usable_name(stem: str) -> str:
    """Makes a study's name from that of its file."""
    return _UNUSABLE.sub("_", re.sub("<([^<>]*)>", r"_\1_", stem))


def folder_of(name: str) -> Path:
    return Path("results", "studies", name)


def task_file(name: str) -> Path:
    """The planner writes the study's task here, for `fit.precompile`."""
    return CACHE / "tasks" / name


def check_name(name: str) -> None:
    too_long = len(name) > _LONGEST or len(name.encode(errors="replace")) > 2 * _LONGEST
    if not name or too_long or _UNUSABLE.search(name) or name.casefold() in _TAKEN:
        raise InputError(f"“{name}” cannot be a study's name; {_RENAME}")


def claim(name: str, file: Path, target: str) -> Owner:
    """Refuses another study's name. A name stays with its file and target, even if it is moved."""
    own: Owner = {
        "file": os.path.relpath(file),
        "digest": file_digest(file),
        "target": " ".join(target.split()),
    }
    if (record := folder_of(name) / "owner.json").exists():
        try:
            owner = json.loads(record.read_bytes())
            same_file = owner["file"] == own["file"] or owner["digest"] == own["digest"]
            same_target = owner["target"].casefold() == own["target"].casefold()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{record} is damaged; delete it to free the name “{name}”") from None
        if not (same_file and same_target):
            raise InputError(
                f"the name “{name}” belongs to a study of “{owner['target']}” in {owner['file']}; {_RENAME}"
            )
    return own
