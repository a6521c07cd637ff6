"""Imports source modules from the very bytes that are digested.

Python would trust a .pyc whose source has the same size and date, and a file may be saved between its import
and its digest.
"""

import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from optreport.engine.fingerprint.libraries import is_source


@cache
def source_bytes(file: str) -> bytes:
    return Path(file).read_bytes()


def source_modules() -> dict[str, ModuleType]:
    """Those imported so far, by file."""
    files = ((vars(module).get("__file__"), module) for module in list(sys.modules.values()) if _real(module))
    return {
        file: module for file, module in files if file and is_source(file) and module.__name__ != "__main__"
    }


def _real(module: object) -> bool:
    return type(module) is ModuleType  # a lazy stand-in would load itself when looked at


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compile(source_bytes(self.path), self.path, "exec", dont_inherit=True)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path:
            if finder is not self and (spec := finder.find_spec(name, path, target)):
                if type(spec.loader) is SourceFileLoader and is_source(spec.origin):
                    spec.loader = _Loader(name, spec.loader.path)
                return spec
        return None


def import_exactly() -> None:
    sys.meta_path.insert(0, _Finder())
