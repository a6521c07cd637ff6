"""Everything that a value reaches: helpers, constants, top-level code, libraries and files.

Code is followed name by name, so that an edit reruns only the steps that could notice it.
"""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from optreport.engine.fingerprint.libraries import is_library, is_ours, is_source, versions
from optreport.engine.fingerprint.sources import source_bytes, source_modules
from optreport.engine.fingerprint.syntax import Syntax, parsed, syntax_of
from optreport.engine.fingerprint.values import Leads, Namespace, describe
from optreport.files import bytes_digest, text_digest

# With these, code can use any global of its module, under a name that its text does not show.
_INDIRECT = {"globals", "eval", "exec"}
_IMPORTERS = {"import_module", "__import__"}


@dataclass
class Dependencies:
    ingredients: dict[str, str] = field(default_factory=dict)  # digests, by a name that a user would know
    files: dict[Path, str] = field(default_factory=dict)
    sources: set[str] = field(default_factory=set)  # the files of the code
    lazy_imports: set[str] = field(default_factory=set)  # libraries that functions import when they run
    generators: set[str] = field(default_factory=set)  # globals that are random generators

    @cached_property
    def digest(self) -> str:
        return text_digest(json.dumps(self.ingredients, sort_keys=True))

    @property
    def libraries(self) -> dict[str, str]:
        prefix = "the version of "
        return {k.removeprefix(prefix): v for k, v in self.ingredients.items() if k.startswith(prefix)}


class Tracer:
    """Remembers what it has described, so it is for one moment: before any step has run."""

    def __init__(self) -> None:
        self._globals: dict[tuple[int, str], tuple[str, Leads]] = {}
        self._loose: dict[str, Syntax | None] = {}
        self.users_modules = {file: module for file, module in source_modules().items() if not is_ours(file)}

    def dependencies(self, values: dict[str, Any], *, all_top_level: bool = False) -> Dependencies:
        """`all_top_level` adds the top-level code of all the user's modules, even of unused ones."""
        walk = _Walk(self)
        for name, value in values.items():
            walk.add(name, *describe(value))
        if all_top_level:
            for module in self.users_modules.values():
                walk.top_level(vars(module))
        return walk.finish()

    @staticmethod
    def library(top_level: str) -> dict[str, str]:
        return {f"the version of {name}": version for name, version in versions(top_level).items()}

    def described(self, namespace: Namespace, name: str) -> tuple[str, Leads]:
        if (key := (id(namespace), name)) not in self._globals:
            self._globals[key] = describe(namespace[name])
        return self._globals[key]

    def loose(self, file: str) -> Syntax | None:
        if file not in self._loose:
            users = [other for other in self.users_modules if other.endswith(".py")]
            used = None if is_ours(file) else set().union(*(parsed(f).mentioned for f in {file, *users}))
            statements = list(parsed(file).loose_statements(used))
            self._loose[file] = syntax_of(statements) if statements else None
        return self._loose[file]


class _Walk:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer, self.found = tracer, Dependencies()
        self._waiting: list[Leads] = []
        self._seen: set[tuple[int, str]] = set()

    def _first(self, owner: object, what: str) -> bool:
        new = (id(owner), what) not in self._seen
        self._seen.add((id(owner), what))
        return new

    def add(self, name: str, digest: str, leads: Leads) -> None:
        self.found.ingredients[name] = digest
        self._waiting.append(leads)

    def finish(self) -> Dependencies:
        while self._waiting:
            leads = self._waiting.pop()
            self.found.files |= leads.files
            for library in leads.libraries:
                self._library(library)
            for module in leads.modules:
                self._whole(vars(module))
            for syntax, namespace in leads.code:
                self._code(syntax, namespace)
        return self.found

    def _library(self, top_level: str) -> None:
        if self._first(None, top_level):
            self.found.ingredients |= self.tracer.library(top_level)

    def _code(self, syntax: Syntax, namespace: Namespace) -> None:
        self.top_level(namespace)
        for name, *attributes in syntax.names:
            if name in namespace:
                self._global(namespace, name, attributes)
            elif name in _INDIRECT:
                self._whole(namespace)
            if _IMPORTERS & {name, *attributes} or [name, *attributes[:1]] == ["sys", "modules"]:
                self._any_module(namespace)
        for statement in syntax.imports:
            for module, member in _imported(statement, namespace.get("__package__")):
                self._import(module, member)

    def _any_module(self, namespace: Namespace) -> None:
        """Those that are not loaded yet cannot be known; the job warns of them."""
        for file, module in self.tracer.users_modules.items():
            if not is_ours(namespace.get("__file__", file)):
                self._whole(vars(module))

    def _global(self, namespace: Namespace, name: str, attributes: list[str]) -> None:
        value = namespace[name]
        if name in ("__file__", "__builtins__"):
            return
        if isinstance(value, ModuleType) and attributes and _is_source(value.__name__):
            self.found.ingredients[f"{namespace.get('__name__')}.{name}"] = text_digest(value.__name__)
            self._attribute(value, attributes[0], attributes[1:])
        elif self._first(namespace, name):
            digest, leads = self.tracer.described(namespace, name)
            self.add(label := f"{_module_name(namespace)}.{name}", digest, leads)
            if leads.random:
                self.found.generators.add(label)
            if leads.opaque and (file := namespace.get("__file__", "")).endswith(".py") and not is_ours(file):
                self.found.ingredients[f"the code of {_module_name(namespace)}"] = parsed(file).whole.digest

    def _attribute(self, module: ModuleType, name: str, attributes: list[str]) -> None:
        self.top_level(vars(module))
        if name in vars(module):
            self._global(vars(module), name, attributes)
        elif hasattr(module, name):  # made on demand
            self.add(f"{module.__name__}.{name}", *describe(getattr(module, name)))

    def _import(self, module: str, name: str | None) -> None:
        if not _is_source(module):
            self._library(module.partition(".")[0])
            self.found.lazy_imports |= {module, f"{module}.{name}"} if name else {module}
            return
        with suppress(ImportError):  # the step may guard against that, and otherwise fails on it itself
            imported = import_module(module)
            if name is None:
                self._whole(vars(imported))
            else:
                if not hasattr(imported, name):
                    import_module(f"{module}.{name}")
                self._attribute(imported, name, [])

    def _whole(self, namespace: Namespace) -> None:
        if self._first(namespace, "all of it"):
            self.top_level(namespace)
            if not (file := namespace.get("__file__") or ".py").endswith(".py"):  # an extension module
                self.found.ingredients[_module_name(namespace)] = bytes_digest(source_bytes(file))
                return
            for name in [name for name in namespace if not name.startswith("__")]:
                self._global(namespace, name, [])

    def top_level(self, namespace: Namespace) -> None:
        file = namespace.get("__file__") or ""
        if is_source(file) and self._first(namespace, "top level"):
            self.found.sources.add(file)
            if file.endswith(".py") and (loose := self.tracer.loose(file)):
                leads = Leads(code=[(loose, namespace)])
                self.add(f"the top-level code of {_module_name(namespace)}", loose.digest, leads)


def _module_name(namespace: Namespace) -> str:
    return getattr(namespace.get("__spec__"), "name", None) or namespace.get("__name__", "")


@cache
def _is_source(module: str) -> bool:
    return not is_library(module.partition(".")[0])


def _imported(
    statement: ast.Import | ast.ImportFrom, package: str | None
) -> Iterator[tuple[str, str | None]]:
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            yield alias.name, None
        else:
            yield resolve_name("." * statement.level + (statement.module or ""), package), alias.name
