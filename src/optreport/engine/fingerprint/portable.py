"""Paths get names that stay the same when the paper's folder is moved or cloned."""

import os
from functools import cache
from pathlib import Path

from optreport.engine.fingerprint.sources import users_modules
from optreport.engine.fingerprint.syntax import parsed


def absolute(path: Path) -> Path:
    """Return the absolute path. Links are resolved only where `..` makes that necessary."""
    return Path(os.path.realpath(path)) if ".." in path.parts else path.absolute()


def portable_name(path: Path, folder: Path) -> str:
    """Name a path as it is seen from the working folder.

    An absolute path near that folder has usually been made from `__file__`, and moves with the folder. It
    stays absolute if the user's code has it written out, or if it is far away.
    """
    if not path.is_absolute():
        return f"./{path}" if str(path).startswith("~") else str(path)
    shared = Path(os.path.commonpath([path, folder]))
    home = Path.home()
    is_near = shared == folder or not (home.is_relative_to(shared) or shared == Path(shared.root))
    if is_near and not _is_written_out(shared):
        steps_up = [".."] * (len(folder.parts) - len(shared.parts))
        return portable_name(Path(*steps_up, path.relative_to(shared)), folder)
    if path.is_relative_to(home) and not _is_written_out(home):
        return str("~" / path.relative_to(home))
    return str(path)


def path_named(name: str) -> Path:
    """Return the path that a portable name stands for here."""
    return Path(name).expanduser() if name.startswith("~") else Path(name)


@cache
def _is_written_out(folder: Path) -> bool:
    files = [file for file in users_modules() if file.endswith(".py")]
    texts = (text for file in files for text in parsed(file).whole.texts)
    return any(f"{text}/".startswith(f"{folder}/") for text in texts)
