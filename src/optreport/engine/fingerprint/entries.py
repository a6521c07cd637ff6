"""An entry names one thing that code has read, as in "file:data/x.csv", so that it can be checked later."""

import glob
import json
from collections.abc import Callable, Collection
from functools import lru_cache
from pathlib import Path

from optreport.engine.fingerprint.environment import variable_digest
from optreport.engine.fingerprint.libraries import versions
from optreport.engine.fingerprint.portable import path_named, portable_name
from optreport.engine.fingerprint.syntax import File, syntax_of
from optreport.files import CLUTTER, MISSING, content_digest, text_digest

# These appear beside a paper through building or committing it, and are no part of a listing.
_BUILD_PRODUCTS = ("results", "report", "optreport.lock", ".snakemake", ".git")
_SEPARATOR = "//"  # no path holds this

_WORDS = {
    "file": "the file",
    "code": "the code in",
    "folder": "the list of files in",
    "glob": "the list of files that match",
    "environment": "the environment variable",
    "library": "the version of",
}


def file_entry(path: Path) -> str:
    return f"file:{portable_name(path, Path.cwd())}"


def entry_path(entry: str) -> Path | None:
    """Return the file or folder that an entry is about, if it is about one."""
    kind, name, _ = _parts(entry)
    if kind == "glob":
        return fixed_part(path_named(name))
    return path_named(name) if kind in ("file", "code", "folder") else None


def describe_entry(entry: str) -> str:
    """Return words for a message, such as "the file data/x.csv"."""
    kind, name, _ = _parts(entry)
    return f"{_WORDS[kind]} {'the working folder' if name == '.' else name}"


def current_digest(entry: str) -> str:
    """Return the digest that an entry has now, seen from the working folder."""
    kind, name, names = _parts(entry)
    if kind in ("folder", "glob"):
        return listing_digest(listing(kind, path_named(name)), left_out=names)
    if kind == "code":
        return _code_digest(path_named(name), *names)
    return _DIGESTS[kind](name)


def fixed_part(pattern: Path) -> Path:
    """Return the deepest folder in a pattern that has no wildcard."""
    return next(folder for folder in pattern.parents if glob.escape(str(folder)) == str(folder))


def listing(kind: str, path: Path) -> set[str]:
    """Return the names in a folder, or the paths that match a pattern, relative to its fixed part."""
    folder = path if kind == "folder" else fixed_part(path)
    pattern = "*" if kind == "folder" else str(path.relative_to(folder))
    # Path.glob would not follow links to folders.
    names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=True)  # noqa: PTH207
    start, products = folder.resolve(), tuple(f"{Path.cwd() / name}/" for name in _BUILD_PRODUCTS)
    if not f"{start}/".startswith(products):
        names = [name for name in names if not f"{start}/{name}/".startswith(products)]
    return {name for name in names if CLUTTER.isdisjoint(name.split("/"))}


def listing_digest(names: set[str], left_out: Collection[str] = ()) -> str:
    return text_digest(json.dumps(sorted(names.difference(left_out))))


def definition_digest(file: File, name: str) -> str:
    return syntax_of([node for node in file.tree.body if getattr(node, "name", None) == name]).digest


def with_names(entry: str, names: Collection[str]) -> str:
    """Add to an entry the names that a listing leaves out, or the one definition that counts in some code."""
    return _SEPARATOR.join([entry, *sorted(names)])


def _parts(entry: str) -> tuple[str, str, list[str]]:
    kind, _, rest = entry.partition(":")
    name, *names = rest.split(_SEPARATOR)
    return kind, name, names


def _file_digest(name: str) -> str:
    return MISSING if (path := path_named(name)).is_dir() else content_digest(path)


def _code_digest(path: Path, definition: str | None = None) -> str:
    try:
        file = _parsed(path.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return MISSING
    return definition_digest(file, definition) if definition else file.whole.digest


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> File:
    return File("<source>", content)


def _library_digest(name: str) -> str:
    return text_digest(json.dumps(versions(name), sort_keys=True))


_DIGESTS: dict[str, Callable[[str], str]] = {
    "file": _file_digest,
    "environment": variable_digest,
    "library": _library_digest,
}
