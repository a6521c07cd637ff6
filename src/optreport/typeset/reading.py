"""The files that a document is made from, and the digests that tell when it must be made again."""

import os
from pathlib import Path

from optreport.errors import InputError, suggestion
from optreport.files import MISSING, bytes_digest
from optreport.paths import ROOT
from optreport.typeset.faults import Place


class Reader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.digests: dict[str, str] = {}

    def path(self, name: str) -> Path:
        return Path(os.path.normpath(self.folder / name))

    def bytes(self, path: Path, named_at: Place | None = None) -> bytes:
        try:
            content = path.read_bytes()
        except OSError as error:
            self.digests[str(path)] = MISSING
            near = sorted(file.name for file in path.parent.glob(f"*{path.suffix}"))
            hint = suggestion(path.name, near) if isinstance(error, FileNotFoundError) else ""
            cause = f"cannot read {shown(path)}: {(error.strerror or '').lower()}{hint}"
            raise (named_at.fault(cause) if named_at else InputError(cause)) from None
        self.digests[str(path)] = bytes_digest(content)
        return content

    def exists(self, path: Path) -> bool:
        """A file that is sought and not found counts too: the text changes when it appears."""
        if not (found := path.is_file()):
            self.digests[str(path)] = MISSING
        return found

    def text(self, path: Path, named_at: Place | None = None, errors: str = "strict") -> str:
        content = self.bytes(path, named_at)
        try:
            return content.decode("utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            place = Place(shown(path), content.count(b"\n", 0, error.start) + 1)
            raise place.fault("this is not UTF-8 text. Save the file as UTF-8") from None


def shown(path: Path) -> str:
    """Relative to the build's folder, or for our own texts to the project's."""
    bases = (base for base in (Path.cwd(), ROOT) if path.is_relative_to(base))
    return next((path.relative_to(base) for base in bases), path).as_posix()
