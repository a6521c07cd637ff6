"""Faults in a user's prose, each with its file and line."""

from collections.abc import Mapping
from typing import NamedTuple

from optreport.errors import InputError


class PlacedError(InputError):
    """Its message starts with the file and the line."""

    read: Mapping[str, str] = {}  # the files that the text had read or sought, as in `Rendered.read`


class Place(NamedTuple):
    file: str
    line: int

    def fault(self, cause: object) -> PlacedError:
        return PlacedError(f"{self.file}:{self.line}: {cause}")

    def warning(self, cause: str) -> str:
        return f"{self.file}:{self.line}: {cause}"

    def below(self, lines: int) -> "Place":
        return Place(self.file, self.line + lines)
