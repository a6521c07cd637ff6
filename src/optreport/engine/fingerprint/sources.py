"""Source modules are imported from the very bytes that are digested.

Python would trust a .pyc whose source has the same size and date, and a file may be saved between its import
and its digest.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from optreport.engine.fingerprint.libraries import is_source, is_users


def import_exactly() -> None:
    """Prepare this process for loading the steps. Call it before any of the user's code is imported."""
    # These two modules build on this one.
    from optreport.engine.fingerprint.numba_cache import tie_cache_to_digests
    from optreport.engine.fingerprint.reads import record_top_level_reads

    sys.meta_path.insert(0, _Finder(_load_exactly))
    record_top_level_reads()
    tie_cache_to_digests()


@cache
def source_bytes(file: str) -> bytes:
    return Path(file).read_bytes()


def source_modules() -> dict[str, ModuleType]:
    """Return the source modules that have been imported so far, by file."""
    # A library's lazy stand-in for a module would load itself when looked at.
    modules = [module for module in list(sys.modules.values()) if type(module) is ModuleType]
    files = {vars(module).get("__file__"): module for module in modules if module.__name__ != "__main__"}
    return {file: module for file, module in files.items() if file and is_source(file)}


def users_modules() -> dict[str, ModuleType]:
    return {file: module for file, module in source_modules().items() if is_users(file)}


def when_imported(name: str, action: Callable[[ModuleType], object]) -> None:
    """Call `action` with a library's module: now if it is loaded, and otherwise as soon as it is."""

    def act_after_loading(spec: ModuleSpec) -> None:
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            action(module)

        loader.exec_module = execute_and_act

    if module := sys.modules.get(name):
        action(module)
    else:
        sys.meta_path.insert(0, _Finder(act_after_loading, only=name))


class _ExactLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compile(source_bytes(self.path), self.path, "exec", dont_inherit=True)


def _load_exactly(spec: ModuleSpec) -> None:
    if type(spec.loader) is SourceFileLoader and is_source(spec.origin):
        spec.loader.__class__ = _ExactLoader


class _Finder:
    """This finder lets the ones after it find a module, and then adjusts how it will be loaded."""

    def __init__(self, adjust: Callable[[ModuleSpec], None], only: str | None = None) -> None:
        self._adjust, self._only = adjust, only

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self._only not in (None, name):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if spec := finder.find_spec(name, path, target):
                if spec.loader:
                    self._adjust(spec)
                return spec
        return None
