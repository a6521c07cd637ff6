"""Code listings, cut from the source that ran."""

import ast
import textwrap
from functools import lru_cache
from importlib.machinery import PathFinder
from itertools import groupby
from pathlib import Path

from optreport.errors import InputError, suggestion
from optreport.paths import PACKAGE
from optreport.typeset.reading import Reader


def module_file(module: str, reader: Reader) -> tuple[Path, str]:
    """A module's file and its name for the reader, found without importing anything."""
    if module.endswith(".py"):
        return reader.path(module), module
    top, *rest = module.split(".")
    spec = PathFinder.find_spec(top, [str(reader.folder), str(PACKAGE.parent)]) or PathFinder.find_spec(top)
    if not spec:
        raise InputError(f"there is no module “{module}”")
    start = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    path = start.joinpath(*rest)
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return path, path.relative_to(start.parent).as_posix()


def _child(parent: ast.AST, name: str, file: str) -> ast.AST:
    children = {child.name: child for child in ast.iter_child_nodes(parent) if hasattr(child, "name")}
    if name not in children:
        raise InputError(f"{file} does not define “{name}”{suggestion(name, children)}")
    return children[name]


@lru_cache(maxsize=64)
def definitions(source: str, file: str, names: tuple[str, ...]) -> str:
    """Functions, classes and methods. A method stands under the first line of its class."""
    tree, lines = ast.parse(source), source.split("\n")

    def text(node: ast.AST) -> str:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])  # type: ignore
        return "\n".join(lines[first - 1 : node.end_lineno])  # type: ignore[attr-defined]

    parts = []
    for owner, members in groupby(names, lambda name: name.rpartition(".")[0]):
        parent = _child(tree, owner, file) if owner else tree
        code = "\n\n".join(text(_child(parent, name.rpartition(".")[2], file)) for name in members)
        if isinstance(parent, ast.ClassDef):
            code = f"{lines[parent.lineno - 1]}\n{code}"
        parts.append(textwrap.dedent(code))
    return "\n\n".join(parts) if names else source.strip()
