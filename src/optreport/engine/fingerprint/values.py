"""A value as text that changes whenever its behaviour could, along with what it leads on to."""

import copyreg
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from optreport.engine.fingerprint.libraries import is_library, is_ours, is_source
from optreport.engine.fingerprint.sources import source_bytes
from optreport.engine.fingerprint.syntax import Syntax, global_names, parsed, syntax_of
from optreport.files import bytes_digest, file_digest, text_digest

Namespace = dict[str, Any]
_PLAIN = (type(None), bool, int, float, complex, str, range, type(...))


@dataclass
class Leads:
    """What a value refers to but does not hold."""

    code: list[tuple[Syntax, Namespace]] = field(default_factory=list)  # with the globals that it sees
    modules: list[ModuleType] = field(default_factory=list)  # of source, to be taken whole
    libraries: set[str] = field(default_factory=set)
    files: dict[Path, str] = field(default_factory=dict)
    opaque: bool = False  # it holds something that cannot be looked into, such as an open file
    random: bool = False  # it holds a random generator


def describe(value: Any) -> tuple[str, Leads]:
    describer = _Describer()
    return text_digest(describer.text(value)), describer.leads


@cache
def _function_syntax(code: CodeType, file: str, line: int) -> Syntax | None:
    if not (
        is_source(file) and Path(file).is_file() and (nodes := parsed(file).definition(code.co_name, line))
    ):
        return None
    syntax, outside = syntax_of(nodes), global_names(code)
    syntax.names = {name for name in syntax.names if name[0] in outside}
    return syntax


class _Describer:
    def __init__(self) -> None:
        self.leads = Leads()
        self._open: list[int] = []

    def text(self, value: Any) -> str:
        if type(value) in _PLAIN:
            return repr(value)
        if id(value) in self._open:
            return f"cycle {self._open.index(id(value))}"
        self._open.append(id(value))
        try:
            return self._compound(value)
        finally:
            self._open.pop()

    def _compound(self, value: Any) -> str:
        kind = type(value)
        if kind in (bytes, bytearray):
            return bytes_digest(value)
        if kind in (list, tuple):
            return f"{kind.__name__}({','.join(map(self.text, value))})"
        if kind in (set, frozenset):
            return f"{{{','.join(sorted(map(self.text, value)))}}}"
        if kind in (dict, MappingProxyType):
            return "dict" + self.text(list(value.items()))
        if isinstance(value, Path):
            if not value.is_file():
                return value.name if value.is_absolute() else str(value)  # so that a folder can move
            self.leads.files[value] = file_digest(value)
            return f"{value.name} {self.leads.files[value]}"
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, CodeType):
            return self.text([value.co_code, value.co_consts, value.co_names])
        return self.text(kind) + self._instance(value)

    def _in_library(self, module: str | None) -> bool:
        if library := is_library(top_level := (module or "builtins").partition(".")[0]):
            self.leads.libraries.add(top_level)
        return library

    def _module(self, module: ModuleType) -> str:
        if not self._in_library(module.__name__):
            self.leads.modules.append(module)
        return module.__name__

    def _function(self, function: FunctionType) -> str:
        code = function.__code__
        if syntax := _function_syntax(code, code.co_filename, code.co_firstlineno):
            self.leads.code.append((syntax, function.__globals__))
            body = syntax.digest
        elif code.co_filename.startswith("<") and not code.co_filename.startswith("<frozen"):  # from exec
            names: set[tuple[str, ...]] = {(name,) for name in global_names(code)}
            self.leads.code.append((Syntax(names=names), function.__globals__))
            body = self.text(code)
        else:
            self._in_library(function.__globals__.get("__name__"))
            body = f"{function.__module__}.{code.co_qualname}"
            if not function.__closure__:  # with one, it may be a library's wrapper of the user's function
                return body
        held = [_contents(cell) for cell in function.__closure__ or ()]
        attributes = {key: item for key, item in vars(function).items() if not key.startswith("_")}
        return body + self.text([function.__defaults__, function.__kwdefaults__, held, attributes])

    def _class(self, kind: type) -> str:
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        if kind.__module__ in sys.modules and not is_source(file):
            self._in_library(kind.__module__)
            return f"{kind.__module__}.{kind.__qualname__}"
        if file and not file.endswith(".py"):
            return f"{kind.__qualname__} {bytes_digest(source_bytes(file))}"
        written = syntax_of(parsed(file).definition(kind.__name__) if file else [])
        if is_ours(file) and file:
            self.leads.code.append((written, vars(sys.modules[kind.__module__])))
            return written.digest + self.text(kind.__bases__)
        # The attributes that its body computed, and its methods, which lead on to what they use.
        members = {
            name: member
            for name, member in vars(kind).items()
            if not name.startswith(("__", "_abc_"))
            or isinstance(member, FunctionType | classmethod | staticmethod)
        }
        factories = [
            getattr(f, "default_factory", None) for f in getattr(kind, "__dataclass_fields__", {}).values()
        ]
        return written.digest + self.text([kind.__qualname__, kind.__bases__, members, factories])

    def _instance(self, value: Any) -> str:
        kind = type(value)
        if isinstance(value, random.Random) or (kind.__module__, kind.__name__) in (
            ("numpy.random._generator", "Generator"),
            ("numpy.random.mtrand", "RandomState"),
        ):
            # Deeper down, as in a SciPy distribution, it may be idle.
            self.leads.random |= len(self._open) == 1
            return ""
        if isinstance(value, property):
            return self.text([value.fget, value.fset, value.fdel])
        if isinstance(value, cached_property):
            return self.text(value.func)
        if kind.__name__ in ("method", "classmethod", "staticmethod"):
            return self.text([value.__func__, getattr(value, "__self__", None)])
        if "__wrapped__" in getattr(value, "__dict__", ()) and self._in_library(kind.__module__):
            # A cache or a compiled function, whose own state is no part of its behaviour.
            return self.text([value.__wrapped__, getattr(value, "targetoptions", None)])
        try:
            reducer: Any = copyreg.dispatch_table.get(kind)
            parts = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # what cannot be pickled raises all kinds
            self.leads.opaque = True
            return self.text(getattr(value, "__dict__", None))
        if isinstance(parts, str):  # a built-in function, which goes by its name
            module = getattr(value, "__module__", None)
            return f"{parts} {self.text(sys.modules.get(module or 'builtins'))}"
        return self.text([list(part) if isinstance(part, Iterator) else part for part in parts])


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # a variable that was never set
        return None
