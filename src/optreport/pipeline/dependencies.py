"""The source files and libraries that a module really uses, found from its import statements."""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

from optreport.errors import InputError
from optreport.paths import PACKAGE


@cache
def _source_file(module: str, root: Path) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


@cache
def _root(top_level: str) -> Path | None:
    """The folder that a top-level module is imported from."""
    if top_level == PACKAGE.name:
        return PACKAGE.parent
    spec = PathFinder.find_spec(top_level)
    if spec is None:
        return None
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent


def _statements(body: list[ast.AST]) -> Iterator[ast.AST]:
    """Like ast.walk, but it skips expressions, which hold no imports and most of the nodes."""
    for node in body:
        yield node
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, field, []))


@cache
def _imports(module: str, path: Path) -> set[str]:
    """Every name that may be a module, wherever in the file it is imported."""
    try:
        tree = ast.parse(path.read_bytes(), path)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
    package = module.split(".")[: None if path.name == "__init__.py" else -1]
    names = set()
    for node in _statements([tree]):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            anchor = package[: len(package) - node.level + 1] if node.level else []
            base = ".".join([*anchor, *filter(None, [node.module])])
            names |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
    return names


@cache
def _library_versions(name: str) -> dict[str, str]:
    """An installed library and, in turn, those that it requires."""
    versions: dict[str, str] = {}
    waiting = [name]
    while waiting:
        name = waiting.pop().lower().replace("_", "-")
        if name not in versions and (found := _distribution(name)):
            versions[name], requirements = found
            waiting += requirements
    return versions


@cache
def _distribution(name: str) -> tuple[str, list[str]] | None:
    try:
        fields = metadata.metadata(name)
    except metadata.PackageNotFoundError:
        return None
    required = [line for line in fields.get_all("Requires-Dist", []) if "extra ==" not in line]
    return fields["Version"], [re.split(r"[^\w.-]", line)[0] for line in required]


@cache
def _libraries_of(top_level: str) -> dict[str, str]:
    # Most libraries install under their own name; the full search is slow.
    names = [top_level] if _distribution(top_level) else metadata.packages_distributions().get(top_level, [])
    return {library: version for name in names for library, version in _library_versions(name).items()}


@cache
def dependencies(module: str) -> tuple[dict[str, Path], dict[str, str]]:
    """Source files by module name, and versions by library name. Users' own modules count as source."""
    own = module.partition(".")[0]
    if not ((root := _root(own)) and _source_file(module, root)):
        raise InputError(f"the module {module} cannot be found; is its folder on PYTHONPATH?")
    sources: dict[str, Path] = {}
    libraries: dict[str, str] = {}
    waiting, seen = [module], {""}
    while waiting:
        name = waiting.pop()
        top_level = name.partition(".")[0]
        if name in seen or top_level in sys.stdlib_module_names:
            continue
        seen.add(name)
        if top_level not in (own, PACKAGE.name) and (versions := _libraries_of(top_level)):
            libraries |= versions
        elif (root := _root(top_level)) and (path := _source_file(name, root)):
            sources[name] = path
            waiting += [name.rpartition(".")[0], *_imports(name, path)]
    return dict(sorted(sources.items())), dict(sorted(libraries.items()))
