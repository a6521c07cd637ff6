"""The error that a user can mend."""

import difflib
from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """A bad file, option or config value. It is shown as a line or a few, without a traceback."""


class MissingFileError(InputError):
    """It has the file's path, so that `--watch` can wait for the file."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


def suggestion(name: object, known: Iterable[object]) -> str:
    """The end of a message about an unknown name: its likely meaning, or else the choices."""
    names = list(dict.fromkeys(map(str, known)))
    if guesses := difflib.get_close_matches(str(name).lower(), names, n=1):
        return f"; did you mean {guesses[0]}?"
    return f"; the choices are {', '.join(names[:20])}{', …' * (len(names) > 20)}" if names else ""
