"""A value is described by a text that changes whenever its behaviour could."""

import ast
import copyreg
import io
import os
import random
import sys
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from inspect import unwrap
from itertools import count
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, TypeVar

from optreport.engine.fingerprint.libraries import is_library, is_ours, is_source, library_folders
from optreport.engine.fingerprint.portable import portable_name
from optreport.engine.fingerprint.sources import source_bytes
from optreport.engine.fingerprint.syntax import FUNCTIONS, Syntax, global_names, parsed, syntax_of
from optreport.files import bytes_digest, content_digest, text_digest
from optreport.paths import CONFIG, PACKAGE, TEMPLATES

Namespace = dict[str, Any]

OPEN_FILES = (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO)
SCALARS = frozenset({type(None), bool, int, float, complex, range, type(...)})
_MOST_TEXTS = 256  # a value with more is data, and its texts are not taken for the names of files
_LONGEST_NAME = 1024


@dataclass
class References:
    """A value refers to these but does not hold them."""

    code: list[tuple[Syntax, Namespace]] = field(default_factory=list)  # with the globals that it sees
    modules: list[ModuleType] = field(default_factory=list)  # source modules, which are taken whole
    library_modules: set[str] = field(default_factory=set)
    paths: set[Path] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    held_files: dict[Path, str] = field(default_factory=dict)  # open files and C libraries, with digests
    filled_caches: list[CodeType | None] = field(default_factory=list)  # the code behind each, if it has any
    has_hidden_options: bool = False  # a library made it, with options that only the call shows
    is_opaque: bool = False  # it holds something that cannot be looked into, such as a connection
    is_unshareable: bool = False  # it holds a stream that cells cannot each have a copy of
    is_generator: bool = False  # it is a random generator


def describe(value: Any) -> tuple[str, References]:
    """Return a digest of a value, and what it refers to."""
    describer = _Describer()
    digest = describer.digest(value)
    describer.references.is_generator = _is_generator(value) and not is_global_generator(value)
    return digest, describer.references


def is_global_generator(value: object) -> bool:
    """These are seeded for each cell, so their state is no part of a value, such as a SciPy distribution."""
    modules = (random, sys.modules.get("numpy.random"))
    return any(module and value is getattr(module.random, "__self__", None) for module in modules)


def _is_generator(value: object) -> bool:
    kind = type(value)
    is_from_library = kind.__module__.startswith(("numpy.random", "torch"))
    return isinstance(value, random.Random) or (
        is_from_library and kind.__name__ in ("Generator", "RandomState")
    )


class _Describer:
    """Each object gets a number when it is first met and is described once, however they are linked."""

    def __init__(self) -> None:
        self.references = References()
        self._names: dict[int, tuple[str, object]] = {}  # it holds each object, so that no id is used again
        self._numbers = count()
        self._waiting: deque[object] = deque()

    def digest(self, value: Any) -> str:
        lines = [self._name(value)]
        while self._waiting:
            lines.append(self._description(self._waiting.popleft()))
        if len(self.references.texts) > _MOST_TEXTS:
            self.references.texts.clear()
        return text_digest("\n".join(lines))

    def _name(self, value: Any) -> str:
        """Return what stands for a value within another: itself if it cannot change, or else its number."""
        kind = type(value)
        if kind in SCALARS:
            return repr(value)
        if kind is str:
            return self._text(value)
        if id(value) not in self._names:
            if kind is bytes:
                name = bytes_digest(value)
            elif kind is tuple:
                name = text_digest(self._all(*value))
            elif isinstance(value, Path):
                self.references.paths.add(value)
                name = f"Path({_path_name(value)!r})"
            else:
                name = f"#{next(self._numbers)}"
                self._waiting.append(value)
            self._names[id(value)] = name, value
        return self._names[id(value)][0]

    def _all(self, *values: Any) -> str:
        return f"({','.join(map(self._name, values))})"

    def _text(self, text: str) -> str:
        if len(text) < _LONGEST_NAME and len(self.references.texts) <= _MOST_TEXTS:
            self.references.texts.add(text)
        if text.startswith("/") and (name := _path_name(Path(text))) != str(Path(text)):
            return repr(name + "/" * text.endswith("/"))
        return repr(text)

    def _description(self, value: Any) -> str:
        kind = type(value)
        if kind is bytearray:
            return bytes_digest(value)
        if kind is list:
            return "list" + self._all(*value)
        if kind in (set, frozenset):
            return "set" + self._all(*sorted(value, key=_sort_key))
        if kind in (dict, MappingProxyType):
            return "dict" + self._all(*value) + self._all(*value.values())
        if isinstance(value, ModuleType):
            if not self._is_in_library(value.__name__):
                self.references.modules.append(value)
            return value.__name__
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, CodeType):
            return self._all(value.co_code, value.co_consts, value.co_names)
        if value is os.environ or is_global_generator(value):
            return "global state"
        return self._name(kind) + self._instance(value)

    def _is_in_library(self, module: str | None) -> bool:
        module = module or "builtins"
        if in_library := is_library(module.partition(".")[0]):
            self.references.library_modules.add(module)
        return in_library

    def _function(self, function: FunctionType) -> str:
        code, file = function.__code__, function.__code__.co_filename
        if syntax := _function_syntax(code, file, code.co_linetable):
            self.references.code.append((syntax, function.__globals__))
            body = syntax.digest
        elif is_source(file) or (file.startswith("<") and not file.startswith("<frozen")):  # made by exec
            names: set[tuple[str, ...]] = {(name,) for name in global_names(code)}
            self.references.code.append((Syntax(names=names), function.__globals__))
            body = self._name(code)
        else:
            self._is_in_library(function.__globals__.get("__name__"))
            body = f"{function.__module__}.{code.co_qualname}"
            if not function.__closure__:  # with one, it may be a library's wrapper of the user's function
                return body
        closure = [_contents(cell) for cell in function.__closure__ or ()]
        return body + self._all(function.__defaults__, function.__kwdefaults__, closure, _public(function))

    def _class(self, kind: type) -> str:
        module = sys.modules.get(kind.__module__)
        file = getattr(module, "__file__", None) or ""
        # A class that a library made for the user, as make_dataclass does, is not among that library's names.
        is_made_to_order = bool(_fields(kind)) and getattr(module, kind.__name__, None) is not kind
        if module and not is_source(file) and not is_made_to_order:
            self._is_in_library(kind.__module__)
            return f"{kind.__module__}.{kind.__qualname__}"
        if is_source(file) and not file.endswith(".py"):
            return f"{kind.__qualname__} {bytes_digest(source_bytes(file))}"
        whole, outside_methods = (
            _class_syntax(file, kind.__name__) if is_source(file) else (Syntax(), Syntax())
        )
        if module:
            self.references.code.append((whole if is_ours(file) else outside_methods, vars(module)))
        if is_ours(file):
            return whole.digest + self._name(kind.__bases__)
        members = {
            name: member
            for name, member in vars(kind).items()
            if not name.startswith(("__", "_abc_"))
            or isinstance(member, FunctionType | classmethod | staticmethod)
        }
        return whole.digest + self._all(kind.__qualname__, type(kind), kind.__bases__, members, _fields(kind))

    def _instance(self, value: Any) -> str:
        kind = type(value)
        if isinstance(value, property):
            return self._all(value.fget, value.fset, value.fdel)
        if isinstance(value, weakref.ref):
            return self._name(value())
        if kind.__module__ == "_thread" and kind.__name__ in ("lock", "RLock"):
            return ""
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor | torch.Generator):
            return self._tensor(value if isinstance(value, torch.Tensor) else value.get_state(), torch)
        if isinstance(value, cached_property):
            return self._name(value.func)
        if isinstance(value, MethodType | classmethod | staticmethod):
            return self._all(value.__func__, getattr(value, "__self__", None))
        if isinstance(value, partial):
            return self._all(value.func, value.args, value.keywords, _public(value))
        if "__wrapped__" in getattr(value, "__dict__", ()) and self._is_in_library(kind.__module__):
            return self._wrapper(value)
        if isinstance(value, OPEN_FILES):
            return self._open_file(value)
        if (ctypes := sys.modules.get("ctypes")) and isinstance(value, ctypes.CDLL):
            return self._held_file(value._name) if "/" in str(value._name) else repr(value._name)
        try:
            reducer: Any = copyreg.dispatch_table.get(kind)
            parts = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # what cannot be pickled raises all kinds
            self.references.is_opaque = True
            self.references.is_unshareable |= kind.__name__ in ("socket", "SSLSocket")
            return self._name(getattr(value, "__dict__", None))
        if isinstance(value, TypeVar):
            return repr(value)
        if isinstance(parts, str):  # a built-in function goes by its name
            return parts + self._name(sys.modules.get(getattr(value, "__module__", None) or "builtins"))
        return self._all(*(list(part) if isinstance(part, Iterator) else part for part in parts))

    def _tensor(self, tensor: Any, torch: Any) -> str:
        """A tensor's pickle holds its address, which differs in every process."""
        content = tensor.detach().to_dense().resolve_conj().cpu().contiguous().reshape(-1).view(torch.uint8)
        form = f"{tensor.dtype} {tensor.shape} {tensor.layout} {tensor.device.type} {tensor.requires_grad}"
        return form + bytes_digest(content.numpy().tobytes())

    def _wrapper(self, wrapper: Any) -> str:
        """Describe a cached or compiled function, whose own state is no part of its behaviour."""
        self.references.has_hidden_options = True
        if hasattr(wrapper, "cache_info") and wrapper.cache_info().currsize:
            self.references.filled_caches.append(getattr(unwrap(wrapper), "__code__", None))
        return self._all(wrapper.__wrapped__, getattr(wrapper, "targetoptions", None))

    def _open_file(self, file: Any) -> str:
        if file.closed or not file.readable() or file is sys.stdin:
            return "a file that is not read"
        if file.writable() or not file.seekable():
            self.references.is_unshareable = True
        if not isinstance(name := getattr(file, "name", None), str | bytes | os.PathLike):
            self.references.is_opaque = True
            return "a stream"
        self.references.has_hidden_options = True  # such as its encoding
        return self._held_file(name)

    def _held_file(self, name: Any) -> str:
        path = Path(os.fsdecode(name))
        self.references.held_files[path] = content_digest(path)
        return f"{_path_name(path)} {self.references.held_files[path]}"


@cache
def _function_syntax(code: CodeType, file: str, _positions: bytes) -> Syntax | None:
    """Code from two places can compare equal, so the cache's key has the file and the positions too."""
    if not (is_source(file) and Path(file).is_file() and (nodes := parsed(file).function(code))):
        return None
    syntax, outside = syntax_of(nodes), global_names(code)
    syntax.names = {name for name in syntax.names if name[0] in outside}
    return syntax


@cache
def _class_syntax(file: str, name: str) -> tuple[Syntax, Syntax]:
    """Return the syntax of a class, and that of its parts outside its methods, such as its fields."""
    nodes = parsed(file).classes(name)
    parts: list[ast.AST] = [part for node in nodes for part in (*node.decorator_list, *node.keywords)]
    for statement in (statement for node in nodes for statement in node.body):
        if isinstance(statement, ast.AnnAssign | ast.Assign):  # a field's own name is no global
            parts += filter(None, [getattr(statement, "annotation", None), statement.value])
        elif not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
            parts.append(statement)
    return syntax_of(nodes), syntax_of(parts)


def _fields(kind: type) -> list[object]:
    """Return the defaults that dataclasses, pydantic, attrs and msgspec keep apart from a class's members."""
    members = vars(kind)
    fields = [
        *members.get("__dataclass_fields__", {}).values(),
        *members.get("__pydantic_fields__", {}).values(),
        *members.get("__attrs_attrs__", ()),
    ]
    parts = ("default", "default_factory", "annotation")
    defaults: list[object] = [getattr(one, part, None) for one in fields for part in parts]
    struct_defaults = getattr(kind, "__struct_defaults__", ())
    if isinstance(struct_defaults, tuple):
        defaults += [getattr(default, "factory", default) for default in struct_defaults]
    return defaults


def _path_name(path: Path) -> str:
    for folder in (f"{PACKAGE}/", f"{CONFIG}/", f"{TEMPLATES}/", *library_folders()):
        if (text := f"{path}/").startswith(folder):
            return f"installed {text.removeprefix(folder)}"
    return portable_name(path, Path.cwd())


def _public(value: object) -> dict[str, Any]:
    return {name: item for name, item in vars(value).items() if not name.startswith("_")}


def _sort_key(value: Any, depth: int = 3) -> str:
    """Order the members of a set by their content. Their own order may depend on their addresses."""
    if type(value) in SCALARS or isinstance(value, str | bytes | Path):
        return repr(value)
    if isinstance(value, FunctionType | type):
        return f"{value.__module__}.{value.__qualname__}"
    if not depth or isinstance(value, set):
        return type(value).__name__
    if isinstance(value, frozenset):
        return repr(sorted(_sort_key(part, depth - 1) for part in value))
    slots = [getattr(value, name, None) for name in getattr(value, "__slots__", ())]
    parts = value if isinstance(value, tuple | list) else [*getattr(value, "__dict__", {}).values(), *slots]
    return type(value).__name__ + repr([_sort_key(part, depth - 1) for part in parts])


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # the variable was never set
        return None
