"""Numba's `cache=True` is tied to all that a function depends on.

Numba itself checks only the file that defines a function, so it would load old machine code after an edit to
a helper or a constant in another file. This is the one place that touches Numba's private names.
"""

from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from optreport.engine.fingerprint.dependencies import Tracer
from optreport.engine.fingerprint.libraries import is_source
from optreport.engine.fingerprint.sources import when_imported


@cache
def tie_cache_to_digests() -> None:
    when_imported("numba.core.caching", _patch)


def _patch(caching: ModuleType) -> None:
    load_overload = caching.Cache.load_overload

    def load_by_digest(self: Any, *arguments: Any) -> Any:
        """Numba tries to load a function before it compiles and saves it. By then its helpers are defined."""
        if is_source(self._py_func.__code__.co_filename):
            self._cache_file = caching.IndexDataCacheFile(
                cache_path=self.cache_path,
                filename_base=f"{self._impl.filename_base}.{_digest(self._py_func)}",
                source_stamp=self._impl.locator.get_source_stamp(),
            )
        return load_overload(self, *arguments)

    caching.Cache.load_overload = load_by_digest


def _digest(function: FunctionType) -> str:
    return Tracer().dependencies({"the function": function}).digest
