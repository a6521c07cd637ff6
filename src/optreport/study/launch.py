"""Builds one study, for the command line and for Python."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from optreport.errors import InputError
from optreport.launch import build
from optreport.paths import numba_cache
from optreport.reader.options import stem
from optreport.study.names import check_name, folder_of, task_file, usable_name


def build_study(
    study: Mapping[str, Any], name: str | None, out: Path, options: Sequence[str], quiet: bool = False
) -> Path:
    """Builds a study, and returns the folder of its results.

    `study` has the keys of one in the config, with paths from the current folder.
    """
    file, *validation = (Path(path).expanduser() for path in (study["file"], *study.get("validation", ())))
    for path in (file, *validation):
        if not path.is_file():
            raise InputError(f"there is no file {path}")
    check_name(name := name or usable_name(stem(file)))
    paths = {"file": str(file.resolve()), "validation": [str(path.resolve()) for path in validation]}
    with nullcontext() if "--cores=1" in options else _precompiling(out, name):
        build(out, options, {"build_report": False, "studies": {name: {**study, **paths}}}, quiet=quiet)
    return out / folder_of(name)


@contextmanager
def _precompiling(out: Path, name: str) -> Iterator[None]:
    if (cache := numba_cache(out)).exists():
        yield
        return
    command = [sys.executable, "-P", "-m", "optreport.study.fit.precompile", str(out / task_file(name))]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as compiler:
        try:
            yield
        finally:
            compiler.kill()
