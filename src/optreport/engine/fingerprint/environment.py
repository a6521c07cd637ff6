"""The environment variables that the user's code reads by name count as settings."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from types import FrameType

from optreport.engine.fingerprint.libraries import is_source, is_users
from optreport.files import text_digest

# These say where a job runs, and differ between the terminal, the worker and a cluster's node.
_PLACES_THE_RUN = re.compile(
    r"SLURM_.*|.*_NUM_THREADS|VECLIB_.*|MPL.*|OPTREPORT_.*|CUDA_VISIBLE_DEVICES|NUMBA_CACHE_DIR"
    r"|PYTHONHASHSEED|PYTHONPATH|XDG_CACHE_HOME|TMPDIR|HOSTNAME|HOME|PWD"
)
_GO_BETWEENS = ("os", "collections.abc", "posixpath")  # these have getenv, Mapping.get and expandvars

_inherited: dict[str, str | None] = {}  # the values that variables had before code changed them
_listed: dict[str, str] = {}  # the very objects that the latest loop over the environment gave as names


def watch_environment(on_read: Callable[[str], None]) -> None:
    """From now on, call `on_read` with the name of each variable that the user's code asks for."""
    plain = type(os.environ)

    class WatchedEnvironment(plain):  # type: ignore[misc, valid-type]
        def __getitem__(self, name: str) -> str:
            # A copy of the whole environment, as is made for a subprocess, asks for none by name.
            by_name = isinstance(name, str) and _listed.get(name) is not name
            if by_name and is_users(_caller().f_code.co_filename) and not _PLACES_THE_RUN.fullmatch(name):
                on_read(name)
            return super().__getitem__(name)

        def __iter__(self) -> Iterator[str]:
            for name in super().__iter__():
                _listed[name] = name
                yield name

        def __setitem__(self, name: str, value: str) -> None:
            _remember(name)
            super().__setitem__(name, value)

        def __delitem__(self, name: str) -> None:
            _remember(name)
            super().__delitem__(name)

    os.environ.__class__ = WatchedEnvironment


def variable_digest(name: str) -> str:
    """Return a digest of the value that this process inherited. What code sets is part of that code."""
    return text_digest(repr(_inherited[name] if name in _inherited else _value(name)))


def changed_variables() -> dict[str, str | None]:
    """Return the variables that code has changed since `watch_environment`, with their present values."""
    present = {name: _value(name) for name in _inherited}
    return {name: value for name, value in present.items() if value != _inherited[name]}


def _value(name: str) -> str | None:
    """Look a variable up without being noticed."""
    value = os.environb.get(os.fsencode(name))
    return None if value is None else os.fsdecode(value)


def _remember(name: str) -> None:
    code = _caller().f_code
    library_is_loading = code.co_name == "<module>" and not is_source(code.co_filename)
    if not library_is_loading:
        _inherited.setdefault(name, _value(name))


def _caller() -> FrameType:
    frame = sys._getframe(1)
    while frame.f_globals.get("__name__") in (__name__, *_GO_BETWEENS) and frame.f_back:
        frame = frame.f_back
    return frame
