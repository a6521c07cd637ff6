"""Installed libraries count by their versions. All other modules are source, editable packages too."""

import os
import re
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from optreport.paths import PACKAGE


@cache
def _installed_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*.dist-info"))


def installed() -> list[str]:
    """Return names that change whenever a library is installed or upgraded."""
    return [name for folder in sys.path for name in _installed_in(Path(folder))]


@cache
def library_folders() -> tuple[str, ...]:
    """Return the folders that hold installed libraries and Python's own, each with a final slash."""
    folders = [Path(folder).absolute() for folder in sys.path]
    sites = [f for f in folders if f.name in ("site-packages", "dist-packages") or _installed_in(f)]
    return tuple(f"{folder}{os.sep}" for folder in (*sites, Path(os.__file__).parent))


def is_source(file: str | None) -> bool:
    """Our own package counts as source wherever it is, since its version seldom changes."""
    if not file or file.startswith("<") or file in ("built-in", "frozen"):
        return False
    return is_ours(file) or not file.startswith(library_folders())


def is_ours(file: str) -> bool:
    return file.startswith(f"{PACKAGE}{os.sep}")


@cache
def is_users(file: str | None) -> bool:
    """The user's code is all the source that is not optreport's."""
    return file is not None and is_source(file) and not is_ours(file)


@cache
def is_library(top_level: str) -> bool:
    """Tell a library from source without importing it. A module that is missing counts as a library."""
    if top_level in sys.modules:
        module = sys.modules[top_level]
        places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    else:
        spec = find_spec(top_level)
        places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return not any(map(is_source, places))


@cache
def _distribution(name: str) -> tuple[str, list[str]] | None:
    try:
        text = metadata.distribution(name).read_text("METADATA") or ""
    except metadata.PackageNotFoundError:
        return None
    fields = text.partition("\n\n")[0]  # parsing it as the e-mail that it is takes twenty times as long
    required = re.findall(r"^Requires-Dist: ([\w.-]+)(?!.*extra ==)", fields, re.MULTILINE)
    version = re.search(r"^Version: (.*)", fields, re.MULTILINE)
    return version[1] if version else metadata.version(name), required


_distributions_by_module = cache(metadata.packages_distributions)


@cache
def versions(top_level: str) -> dict[str, str]:
    """Return the version of the library that has this module and, in turn, of those that it requires."""
    if top_level in sys.stdlib_module_names:
        return {}
    # Most libraries install under their own name; the full search is slow.
    likely = [name for name in (top_level, f"py{top_level}") if _distribution(name)]
    waiting = likely[:1] or list(_distributions_by_module().get(top_level, []))
    found: dict[str, str] = {}
    while waiting:
        name = waiting.pop().lower().replace("_", "-")
        if name not in found and (distribution := _distribution(name)):
            found[name], requirements = distribution
            waiting += requirements
    return found
