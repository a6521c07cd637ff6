"""The files that code names count as read, because a reader written in C opens them unseen."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

_LOOKS_LIKE_A_FILE = re.compile(r"[\w./~-]*\w\.[A-Za-z]\w{0,10}")
# A name that is put together as the step runs stands for all the files that it could be. Python opens most
# formats itself, and is seen to open just one.
_FORMATS_READ_IN_C = (".parquet", ".feather", ".arrow", ".h5", ".hdf5", ".nc", ".safetensors", ".duckdb")


def named_files(paths: Collection[Path], texts: Collection[str], patterns: Collection[str]) -> set[Path]:
    """Return the files that a step's code may mean.

    `DATA / "x.h5"` names a folder and a file apart, so each text is also tried within each folder. A path
    that is missing counts, since the step may ask whether it exists.
    """
    texts = [f"{Path.home()}{text[1:]}" if text.startswith("~/") else text for text in texts]
    folders = {path for path in paths if _is_folder(str(path))}
    files = {path.expanduser() if path.parts[:1] == ("~",) else path for path in set(paths) - folders}
    folders |= {Path(text) for text in texts if text.strip("./") and _is_folder(text)}
    for text in texts:
        looks_like_a_file = _LOOKS_LIKE_A_FILE.fullmatch(text)
        candidates = [text, *(f"{folder}/{text}" for folder in folders if looks_like_a_file)]
        existing = {Path(candidate) for candidate in candidates if _is_file(candidate)}
        files |= existing or ({Path(text)} if looks_like_a_file and not _is_folder(text) else set())
    for pattern in patterns:
        if pattern.endswith(_FORMATS_READ_IN_C):
            for folder in (Path(), *folders):
                files |= set(_matches(folder / pattern))
    return files


def _matches(pattern: Path) -> Iterator[Path]:
    start = Path(pattern.anchor)
    return start.glob(re.sub(r"\*+", "*", str(pattern.relative_to(start))))


# Unlike the methods of Path, these answer false for a text that cannot be a path.
_is_file, _is_folder = os.path.isfile, os.path.isdir
