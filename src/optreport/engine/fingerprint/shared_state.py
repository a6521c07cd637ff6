"""A cell must not see what an earlier cell did. Cells share a process only while they leave it as it was."""

import fcntl
import gc
import os
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import is_
from pathlib import Path
from types import CellType, CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from optreport.engine.fingerprint.dependencies import Dependencies
from optreport.engine.fingerprint.environment import changed_variables
from optreport.engine.fingerprint.libraries import is_ours, is_users
from optreport.engine.fingerprint.reads import files_opened_at_top_level, install_hooks
from optreport.engine.fingerprint.sources import users_modules
from optreport.engine.fingerprint.values import OPEN_FILES, SCALARS, is_global_generator
from optreport.errors import InputError

# Past any of these, a fresh fork is cheaper than a check.
_MOST_SECONDS = 0.003
_MOST_REFERENCES = 100_000
_MOST_BYTES = 8_000_000

_IMMUTABLE = SCALARS | {str, bytes, CodeType}
_CONTAINERS = (
    list,
    tuple,
    set,
    frozenset,
    CellType,
    MethodType,
    partial,
    property,
    classmethod,
    staticmethod,
)

_TORCH_GETTERS = (
    "get_default_dtype",
    "is_grad_enabled",
    "get_num_threads",
    "are_deterministic_algorithms_enabled",
)
# These read the settings that a library keeps for the whole process.
_LIBRARY_SETTINGS: dict[str, Callable[[Any], object]] = {
    "numpy": lambda numpy: (numpy.geterr(), numpy.get_printoptions()),
    "matplotlib": lambda matplotlib: list(dict.values(matplotlib.rcParams)),
    "decimal": lambda decimal: (decimal.getcontext().prec, decimal.getcontext().rounding),
    "torch": lambda torch: [getattr(torch, name)() for name in _TORCH_GETTERS if hasattr(torch, name)],
}


class SharedState:
    """This notices whether a cell has changed anything of the user's that a later cell could see.

    Make it before the first cell, from the dependencies of the step and of its axes' values. It stays valid
    in a fork. It raises `InputError` for what even a fork could not keep apart, such as a pipe.

        state = SharedState([dependencies])
        run_cell()
        if state.changed():
            ...  # the next cell needs a fresh fork
    """

    def __init__(self, dependencies: Iterable[Dependencies]) -> None:
        dependencies = list(dependencies)
        if names := sorted(name for found in dependencies for name in found.unshareable):
            raise InputError(
                f"{names[0]} holds a pipe, a socket or a file that is open for both reading and writing, "
                "which all cells would share; open it inside the step"
            )
        install_hooks()
        self._module_count, self._users_files = len(sys.modules), set(users_modules())
        self._process = _process_settings()
        self._libraries = {
            name: read(sys.modules[name]) for name, read in _LIBRARY_SETTINGS.items() if sys.modules.get(name)
        }
        self._objects: _Snapshot | None = None
        with suppress(_CannotCheck):
            objects = _Snapshot(dependencies)
            start = time.thread_time()
            if not objects.changed() and time.thread_time() - start < _MOST_SECONDS:
                self._objects = objects

    def changed(self) -> bool:
        if self._objects is None or self._objects.changed() or _process_settings() != self._process:
            return True
        for name, read in _LIBRARY_SETTINGS.items():
            if module := sys.modules.get(name):
                settings = read(module)
                if self._libraries.setdefault(name, settings) != settings:
                    return True
        if len(sys.modules) != self._module_count:
            # The next cell would not be seen to import a module of the user's that is now loaded.
            if set(users_modules()) != self._users_files:
                return True
            self._module_count = len(sys.modules)
        return False


def detach_open_files() -> None:
    """Give this fork its own position in each file that top-level code has left open for reading.

    A file that is open for writing keeps the shared position, so that no cell writes over another's lines.
    """
    if not (paths := files_opened_at_top_level()):
        return
    for descriptor in [int(path.name) for path in Path("/dev/fd").iterdir()]:
        try:
            status, flags = os.fstat(descriptor), fcntl.fcntl(descriptor, fcntl.F_GETFL)
        except OSError:  # the listing's own descriptor is closed by now
            continue
        if flags & os.O_ACCMODE == os.O_RDONLY and (path := paths.get((status.st_dev, status.st_ino))):
            _reopen(descriptor, path)


def _reopen(descriptor: int, path: Path) -> None:
    if not (path.exists() and os.path.samestat(path.stat(), os.fstat(descriptor))):
        raise InputError(f"{path.name} changed during the build; run the command again")
    own = os.open(path, os.O_RDONLY)
    os.lseek(own, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
    os.dup2(own, descriptor, inheritable=False)
    os.close(own)


def _process_settings() -> object:
    # Libraries add narrow filters as they load. One that makes errors of a whole kind is a cell's.
    errors = [rule for rule in warnings.filters if rule[0] == "error" and rule[1] is None and rule[3] is None]
    with suppress(FileNotFoundError):  # the cell may have been in a temporary folder
        return os.getcwd(), changed_variables(), errors, sys.getrecursionlimit()  # noqa: PTH109
    return None


class _CannotCheck(Exception):
    """Every cell gets a fresh fork instead."""


class _Snapshot:
    """A snapshot holds every reference among the user's objects, and copies of the state that C code keeps.

    The garbage collector lists what any number of objects refer to in one quick call. If that list still has
    the same objects, none of them has gained, lost or replaced an item or an attribute.
    """

    def __init__(self, dependencies: list[Dependencies]) -> None:
        self._holders: list[object] = []
        self._dicts: list[dict[Any, Any]] = []  # the collector skips keys that are text
        self._probes: list[tuple[Callable[[], object], object]] = []
        self._reference_count = self._byte_count = 0
        namespaces = {id(namespace): namespace for found in dependencies for namespace in found.namespaces}
        for namespace in namespaces.values():
            namespace.setdefault("__warningregistry__", {})  # Python would add it at the first warning
            self._holders.append(namespace)
        self._seen: dict[int, object] = dict(namespaces)
        self._waiting: list[object] = [value for found in dependencies for value in found.values]
        while self._waiting:
            value = self._waiting.pop()
            if type(value) not in _IMMUTABLE and id(value) not in self._seen:
                self._seen[id(value)] = value
                self._visit(value)
        self._references = self._current_references()

    def changed(self) -> bool:
        references = self._current_references()
        if len(references) != len(self._references) or not all(map(is_, references, self._references)):
            return True
        try:
            return any(probe() != first for probe, first in self._probes)
        except Exception:  # a file was closed, or an object can no longer be pickled
            return True

    def _current_references(self) -> list[object]:
        return [*gc.get_referents(*self._holders), *chain.from_iterable(self._dicts)]

    def _visit(self, value: Any) -> None:
        if isinstance(value, ModuleType | Path) or value is os.environ or is_global_generator(value):
            return
        if type(value) is dict:
            self._dicts.append(value)
            self._watch(value)
        elif type(value) in _CONTAINERS:
            self._watch(value)
        elif isinstance(value, FunctionType):
            self._function(value)
        elif isinstance(value, type):
            self._class(value)
        elif isinstance(value, OPEN_FILES):
            if not value.closed and value.readable() and value.seekable():
                self._probe(value.tell)
        elif isinstance(value, GeneratorType):
            self._probe(lambda: value.gi_frame and value.gi_frame.f_lasti)
            self._watch(value)
        elif _is_users_class(type(value)) and all(map(_keeps_no_state_in_c, type(value).__mro__)):
            self._watch(value)
        elif "__wrapped__" in getattr(value, "__dict__", ()):
            self._wrapper(value)
        else:
            self._foreign(value)

    def _watch(self, holder: object, follow: Iterable[object] | None = None) -> None:
        getattr(holder, "__dict__", None)  # Python makes this on first use, which would look like a change
        referents = gc.get_referents(holder)
        self._reference_count += len(referents) + 10
        if self._reference_count > _MOST_REFERENCES:
            raise _CannotCheck
        self._holders.append(holder)
        self._waiting += referents if follow is None else follow

    def _probe(self, probe: Callable[[], object]) -> None:
        try:
            self._probes.append((probe, probe()))
        except OSError:  # a text file that is being looped over will not tell its position
            raise _CannotCheck from None

    def _function(self, function: FunctionType) -> None:
        if is_ours(function.__code__.co_filename) and not function.__closure__:
            return
        function.__annotations__  # noqa: B018 (this too is made on first use)
        parts = [function.__defaults__, function.__kwdefaults__, function.__closure__, vars(function)]
        self._watch(function, follow=parts)

    def _class(self, kind: type) -> None:
        if _is_users_class(kind):
            members = vars(kind)
            own = [
                item
                for name, item in members.items()
                if isinstance(item, FunctionType) or not name.startswith(("__", "_abc_"))
            ]
            self._watch(gc.get_referents(members)[0], follow=[*own, *kind.__bases__])

    def _wrapper(self, wrapper: Any) -> None:
        """A cache is state. The machine code that a compiler keeps is not."""
        self._waiting.append(wrapper.__wrapped__)
        code = getattr(wrapper.__wrapped__, "__code__", None)
        if hasattr(wrapper, "cache_info") and not (code and is_ours(code.co_filename)):
            self._probe(lambda: wrapper.cache_info().misses)
            self._waiting += gc.get_referents(wrapper)

    def _foreign(self, value: Any) -> None:
        """A library's object is compared by its pickle, which has its state but not its caches."""
        try:
            first = _pickled(value, self._waiting)
        except _CannotCheck:
            raise
        except Exception:  # what cannot be pickled raises all kinds
            self._watch(value)
            return
        self._byte_count += sum(map(len, first))
        if self._byte_count > _MOST_BYTES:
            raise _CannotCheck
        self._probes.append((lambda: _pickled(value, []), first))


class _Parts(list[bytes]):
    """This collects a pickle, and gives up on a large one before copying it."""

    def write(self, data: Any) -> None:
        if len(data) + sum(map(len, self)) > _MOST_BYTES:
            raise _CannotCheck
        self.append(bytes(data))


class _Pickler(pickle.Pickler):
    def __init__(self, parts: _Parts, code: list[object]) -> None:
        super().__init__(parts, protocol=5, buffer_callback=lambda buffer: parts.write(buffer.raw()))
        self._code = code

    def reducer_override(self, value: Any) -> Any:
        """Code may have no name to be pickled by, so it stands as its id, and is watched on its own."""
        if value is not int and (
            isinstance(value, FunctionType | type | ModuleType) or is_global_generator(value)
        ):
            self._code.append(value)
            return int, (id(value),)
        return NotImplemented


def _pickled(value: object, code: list[object]) -> list[bytes]:
    parts = _Parts()
    _Pickler(parts, code).dump(value)
    return parts


def _is_users_class(kind: type) -> bool:
    return is_users(getattr(sys.modules.get(kind.__module__), "__file__", None))


def _keeps_no_state_in_c(kind: type) -> bool:
    return (
        _is_users_class(kind) or kind.__module__ in ("abc", "enum", "typing") or kind in (object, tuple, list)
    )
