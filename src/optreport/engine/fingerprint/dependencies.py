"""A step's dependencies are all that it reaches: helpers, constants, top-level code, libraries and files.

Code is followed name by name, so that an edit reruns only the steps that could notice it.
"""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from optreport.engine.fingerprint.entries import describe_entry, entry_path
from optreport.engine.fingerprint.libraries import is_library, is_ours, is_source, is_users, versions
from optreport.engine.fingerprint.named_files import named_files
from optreport.engine.fingerprint.reads import TopLevelRead, top_level_reads
from optreport.engine.fingerprint.sources import source_bytes, users_modules
from optreport.engine.fingerprint.syntax import Syntax, first_line, parsed, syntax_of
from optreport.engine.fingerprint.top_level import Effect, TopLevel
from optreport.engine.fingerprint.values import Namespace, References, describe
from optreport.files import bytes_digest, content_digest, text_digest

# Through these, code can reach other code that its text does not name.
_REFLECTIVE_BUILTINS = {"eval", "exec", "__import__"}
_REFLECTIVE_MODULES = {
    "runpy",
    "pkgutil",
    "pydoc",
    "importlib.util",
    "importlib.machinery",
    "importlib._bootstrap",
}
_REFLECTIVE_NAMES = {
    *("import_module", "__import__", "spec_from_file_location", "SourceFileLoader", "__subclasses__"),
    *("__globals__", "f_globals", "getmodule", "getsource", "get_objects"),
}


@dataclass
class Dependencies:
    ingredients: dict[str, str] = field(default_factory=dict)  # digests, by a name that a user would know
    files: dict[Path, str] = field(default_factory=dict)  # the files and folders that are in the digest
    named_files: set[Path] = field(default_factory=set)  # these are not: the step may read or write them
    sources: set[str] = field(default_factory=set)  # the files of the code
    lazy_imports: set[str] = field(default_factory=set)  # libraries that functions import when they run
    generators: set[str] = field(default_factory=set)  # globals that are random generators
    unshareable: set[str] = field(default_factory=set)  # values that hold a pipe, a socket or a scratch file
    # A cell could change these: the values that were reached, and the globals of the user's modules.
    values: list[Any] = field(default_factory=list, repr=False, compare=False)
    namespaces: list[Namespace] = field(default_factory=list, repr=False, compare=False)

    @cached_property
    def digest(self) -> str:
        return text_digest(json.dumps(self.ingredients, sort_keys=True))

    @property
    def libraries(self) -> dict[str, str]:
        prefix = "the version of "
        return {k.removeprefix(prefix): v for k, v in self.ingredients.items() if k.startswith(prefix)}


class Tracer:
    """A tracer remembers what it has described, so it is for one moment: before any step has run.

    `folder` is the paper's, where a `matplotlibrc` may lie.
    """

    def __init__(self, folder: Path = Path()) -> None:
        self.folder = folder
        self.users_modules = users_modules()
        self._globals: dict[tuple[int, str], tuple[str, References]] = {}
        self._top_levels: dict[str, TopLevel] = {}
        self._statements: dict[tuple[ast.stmt, ...], Syntax] = {}

    def dependencies(
        self, values: dict[str, Any], *, all_top_level: bool = False, figure: bool = False
    ) -> Dependencies:
        """Find all that some values depend on.

        `values` has a step's function and settings, or one value of an axis, by the words for them. A `Path`
        among them, or in a list or dict among them, declares a file or folder. `all_top_level` adds the
        top-level code of all the user's modules, even of unused ones. `figure` adds what styles Matplotlib.

            Tracer().dependencies({"the code of race": race, "the setting file": Path("x.csv")})
        """
        walk = _Walk(self, figure)
        for name, value in values.items():
            walk.given(name, value)
        if all_top_level:
            for module in self.users_modules.values():
                walk.enter(vars(module))
        return walk.finish()

    @staticmethod
    def library(top_level: str) -> dict[str, str]:
        """Return the ingredients that stand for a library."""
        return {f"the version of {name}": version for name, version in versions(top_level).items()}

    @staticmethod
    def files_read_on_import() -> set[Path]:
        """Return the files and folders that top-level code has read, even if no step depends on them."""
        return {path for read in top_level_reads() if (path := entry_path(read.entry))}

    def described(self, namespace: Namespace, name: str) -> tuple[str, References]:
        if (key := (id(namespace), name)) not in self._globals:
            self._globals[key] = describe(namespace[name])
        return self._globals[key]

    def top_level(self, namespace: Namespace) -> TopLevel:
        if (file := namespace["__file__"]) not in self._top_levels:
            names_read = None  # our own modules assign nothing for its effect
            if is_users(file):
                files = {file, *(other for other in self.users_modules if other.endswith(".py"))}
                names_read = set().union(*(parsed(other).names_read for other in files))
            self._top_levels[file] = TopLevel(parsed(file).tree, namespace, names_read)
        return self._top_levels[file]

    def syntax(self, statements: Sequence[ast.stmt]) -> Syntax:
        if (key := tuple(statements)) not in self._statements:
            self._statements[key] = syntax_of(statements)
        return self._statements[key]


class _Walk:
    """A walk follows first what the step itself uses, and then what may only have had an effect on it."""

    def __init__(self, tracer: Tracer, figure: bool) -> None:
        self._tracer, self._figure, self._found = tracer, figure, Dependencies()
        self._waiting: list[References] = []
        self._seen: set[tuple[int, str]] = set()
        self._entered: list[Namespace] = []  # modules whose top-level code has yet to be followed
        self._needs_all_code = False
        self._is_direct = True
        self._paths: set[Path] = set()
        self._texts: set[str] = set()
        self._patterns: set[str] = set()

    def given(self, name: str, value: Any) -> None:
        digest, references = describe(_without_paths(value))
        self._add(name, digest, references)
        self._found.values.append(value)
        self._needs_all_code |= references.is_opaque  # only the code that made it can tell what it is
        for path in declared_paths(value):
            # The caller refuses a folder that holds the results, which may be as large as a disk.
            self._file(path, "" if holds_results(path) else content_digest(path))

    def enter(self, namespace: Namespace) -> None:
        file = namespace.get("__file__") or ""
        if is_source(file) and self._is_first(namespace, "top level"):
            self._found.sources.add(file)
            if file.endswith(".py"):
                self._entered.append(namespace)
            if is_users(file):
                self._found.namespaces.append(namespace)

    def finish(self) -> Dependencies:
        self._follow_references()
        self._is_direct = False
        has_all_code = False
        while self._entered or (self._needs_all_code and not has_all_code):
            if self._entered:
                self._top_level_code(self._entered.pop())
            else:
                self._all_users_code()
                has_all_code = True
            self._follow_references()
        if self._figure and (style := self._tracer.folder / "matplotlibrc").is_file():
            self._file(style, content_digest(style))
        named = named_files(self._paths, self._texts, self._patterns)
        self._found.named_files = {
            path for path in named if path not in self._found.files and path.suffix != ".py"
        }
        return self._found

    def _is_first(self, owner: object, what: str) -> bool:
        is_new = (id(owner), what) not in self._seen
        self._seen.add((id(owner), what))
        return is_new

    def _add(self, name: str, digest: str, references: References) -> None:
        self._found.ingredients[name] = digest
        self._waiting.append(references)
        if references.is_unshareable and self._is_direct:
            self._found.unshareable.add(name)

    def _file(self, path: Path, digest: str) -> None:
        if path not in self._found.files:
            self._found.files[path] = digest
            name = f"the file {_declared_name(path)}"
            self._found.ingredients[name] = self._found.ingredients.get(name, "") + digest

    def _follow_references(self) -> None:
        while self._waiting:
            references = self._waiting.pop()
            self._found.files |= references.held_files
            if self._is_direct:
                self._paths |= references.paths
                self._texts |= references.texts
            for name in references.library_modules:
                self._library(name)
            for code in references.filled_caches:
                self._reads(read for read in top_level_reads() if code is None or code in read.callers)
            for module in references.modules:
                self._all_globals(vars(module))
            for syntax, namespace in references.code:
                self._code(syntax, namespace)

    def _library(self, module: str) -> None:
        if self._is_first(None, top_level := module.partition(".")[0]):
            self._found.ingredients |= self._tracer.library(top_level)
        self._needs_all_code |= self._is_direct and module in _REFLECTIVE_MODULES

    def _code(self, syntax: Syntax, namespace: Namespace) -> None:
        self.enter(namespace)
        is_users_code = is_users(namespace.get("__file__", "a namespace of exec"))
        for name, *attributes in syntax.names:
            if name in namespace:
                self._global(namespace, name, attributes)
            elif name in ("globals", "eval", "exec"):
                self._all_globals(namespace)
        for statement in syntax.imports:
            for module, member in _imported(statement, namespace.get("__package__")):
                self._import(module, member)
        if is_users_code:
            self._names_in_texts(syntax.texts, namespace)
            if self._is_direct:
                self._needs_all_code |= _is_reflective(syntax, namespace)
                self._texts |= syntax.texts
                self._patterns |= syntax.patterns

    def _names_in_texts(self, texts: Iterable[str], namespace: Namespace) -> None:
        """Libraries look up the names in `query("x < @LIMIT")`, in "y ~ f(x)" and in "models.Net"."""
        for text in texts:
            if "@" in text or "~" in text:
                for name in namespace.keys() & re.findall(r"\w+", text):
                    self._global(namespace, name, [])
            elif dotted := re.fullmatch(r"([\w.]+)[.:](\w+)", text):
                for module in self._tracer.users_modules.values():
                    if module.__name__ == dotted[1] and dotted[2] in vars(module):
                        self._attribute(module, dotted[2], [])

    def _global(self, namespace: Namespace, name: str, attributes: list[str]) -> None:
        value, file = namespace[name], namespace.get("__file__") or ""
        label = f"{_module_name(namespace)}.{name}"
        if name == "__file__" and is_users(file):
            self._paths.add(Path(file).parent)
        elif name in ("__file__", "__builtins__"):
            return
        elif isinstance(value, ModuleType) and attributes and _is_source_module(value.__name__):
            self._found.ingredients[label] = text_digest(value.__name__)
            self._attribute(value, attributes[0], attributes[1:])
        elif self._is_first(namespace, name):
            digest, references = self._tracer.described(namespace, name)
            self._add(label, digest, replace(references, texts=set()) if is_ours(file) else references)
            if references.is_generator and self._is_direct:
                self._found.generators.add(label)
            if is_users(file):
                self._found.values.append(value)
                if file.endswith(".py") and (references.is_opaque or references.has_hidden_options):
                    self._origin(namespace, name, references.is_opaque)

    def _origin(self, namespace: Namespace, name: str, is_opaque: bool) -> None:
        """What cannot be seen in a value follows from the statements that made it and what they read."""
        value = namespace[name]
        found_any = False
        # The value may have been imported from the module that made it.
        for module in [namespace, *map(vars, self._tracer.users_modules.values())]:
            aliases = [alias for alias, other in module.items() if other is value]
            for alias in aliases if module["__file__"].endswith(".py") else ():
                if statements := self._tracer.top_level(module).assignments_to(alias):
                    label = f"the making of {_module_name(module)}.{alias}"
                    self._statements(label, statements, module, stays_open=True)
                    found_any = True
        if is_opaque and not found_any:  # some function of its module made it
            file = namespace["__file__"]
            self._found.ingredients[f"the code in {_module_name(namespace)}.py"] = parsed(file).whole.digest
            self._reads(read for read in top_level_reads() if read.statement and read.statement[0] == file)

    def _attribute(self, module: ModuleType, name: str, attributes: list[str]) -> None:
        self.enter(vars(module))
        if name in vars(module):
            self._global(vars(module), name, attributes)
        elif name == "__dict__":
            self._all_globals(vars(module))
        elif hasattr(module, name):  # the module makes it on demand
            self._add(f"{module.__name__}.{name}", *describe(getattr(module, name)))

    def _import(self, module: str, name: str | None) -> None:
        if not _is_source_module(module):
            self._library(module)
            self._found.lazy_imports |= {module, f"{module}.{name}"} if name else {module}
            return
        with suppress(ImportError):  # the step may guard against that, and otherwise fails on it itself
            imported = import_module(module)
            if name is None:
                self._all_globals(vars(imported))
            else:
                if not hasattr(imported, name):
                    import_module(f"{module}.{name}")
                self._attribute(imported, name, [])

    def _all_globals(self, namespace: Namespace) -> None:
        if self._is_first(namespace, "all globals"):
            self.enter(namespace)
            if not (file := namespace.get("__file__") or ".py").endswith(".py"):  # an extension module
                self._found.ingredients[_module_name(namespace)] = bytes_digest(source_bytes(file))
                return
            for name, value in list(namespace.items()):
                if not (name.startswith("__") or _is_engine(value)):
                    self._global(namespace, name, [])

    def _all_users_code(self) -> None:
        """A module that is not loaded yet is recorded when the step loads it."""
        for file, module in self._tracer.users_modules.items():
            self._all_globals(vars(module))
            if file.endswith(".py"):
                self._found.ingredients[f"the code in {_module_name(vars(module))}.py"] = parsed(
                    file
                ).whole.digest
        self._reads(top_level_reads())

    def _top_level_code(self, namespace: Namespace) -> None:
        top_level, module = self._tracer.top_level(namespace), _module_name(namespace)
        self._statements(f"the top-level code of {module}", top_level.with_effect(Effect.UNKNOWN), namespace)
        if self._figure:
            self._statements(f"the style set in {module}", top_level.with_effect(Effect.STYLE), namespace)

    def _statements(
        self, name: str, statements: Sequence[ast.stmt], namespace: Namespace, stays_open: bool = False
    ) -> None:
        if not statements:
            return
        syntax = self._tracer.syntax(statements)
        self._add(name, syntax.digest, References(code=[(syntax, namespace)]))
        if reads := top_level_reads():
            spans = (range(first_line(node), (node.end_lineno or 0) + 1) for node in statements)
            places = {(namespace["__file__"], line) for span in spans for line in span}
            for read in (read for read in reads if read.statement in places):
                if not (stays_open and read.is_database):
                    self._reads([read])
                elif self._is_direct and (path := entry_path(read.entry)):
                    self._paths.add(path)  # it is read when the step runs, unless the step writes it

    def _reads(self, reads: Iterable[TopLevelRead]) -> None:
        for read in reads:
            self._found.ingredients[f"{describe_entry(read.entry)}, read on import"] = read.digest
            if read.entry.startswith("file:") and (path := entry_path(read.entry)):
                self._found.files[path] = read.digest


def _is_reflective(syntax: Syntax, namespace: Namespace) -> bool:
    bare = {name[0] for name in syntax.names}
    # A function may have been imported under another name.
    originals = {
        getattr(namespace.get(name), "__name__", name) for name in bare if callable(namespace.get(name))
    }
    imported = {alias.name for statement in syntax.imports for alias in statement.names}
    return bool(
        _REFLECTIVE_BUILTINS & (bare - namespace.keys())
        or _REFLECTIVE_NAMES & (syntax.attributes | originals | imported)
        or any(name[:2] == ("sys", "modules") for name in syntax.names)
    )


def _is_engine(value: object) -> bool:
    """The decorators lead to every step's axes, and the package to whatever this process has loaded of it."""
    if isinstance(value, ModuleType):
        return value.__name__ == "optreport"
    return isinstance(value, FunctionType) and value.__module__ == "optreport.engine.steps"


def declared_paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from declared_paths(item)


def holds_results(path: Path) -> bool:
    return path.is_dir() and Path("results").resolve().is_relative_to(path.resolve())


def _without_paths(value: Any) -> Any:
    """A declared file counts by its content, so it may lie elsewhere on another machine."""
    if isinstance(value, Path):
        return f"Path({_declared_name(value)!r})"
    if type(value) is dict:
        return {key: _without_paths(item) for key, item in value.items()}
    return type(value)(map(_without_paths, value)) if type(value) in (list, tuple) else value


def _declared_name(path: Path) -> str:
    if not path.is_absolute():
        return str(path)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else path.name


def _module_name(namespace: Namespace) -> str:
    return getattr(namespace.get("__spec__"), "name", None) or namespace.get("__name__", "")


@cache
def _is_source_module(module: str) -> bool:
    return not is_library(module.partition(".")[0])


def _imported(
    statement: ast.Import | ast.ImportFrom, package: str | None
) -> Iterator[tuple[str, str | None]]:
    """Yield each module that a statement imports, with the name that it takes from it, if any."""
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            yield alias.name, None
        else:
            yield resolve_name("." * statement.level + (statement.module or ""), package), alias.name
