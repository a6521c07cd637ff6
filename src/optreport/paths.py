"""Where the workflow, the templates and the default config are, in a checkout or in a wheel."""

import os
from pathlib import Path

from optreport.errors import InputError

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parents[1]
TEMPLATES = ROOT / "templates"
CONFIG = ROOT / "config"
PAPER_WORKFLOW = ROOT / "workflow" / "paper.smk"  # users' Snakefiles include it

# These are relative to the build's working directory, and hold no result.
INTERNAL = "results/.steps"  # what jobs tell each other
CACHE = Path("results/.cache")

# The variable that says what XDG_CACHE_HOME was, where a command has pointed that at CACHE.
USERS_CACHE = "OPTREPORT_USERS_CACHE"


def numba_cache(build_folder: Path) -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or build_folder / CACHE / "numba").resolve()


def require_paper(folder: Path) -> None:
    if not (folder / "paper.md").is_file():
        raise InputError(
            f"there is no paper.md in {folder.absolute()}; `optreport new FOLDER` starts a paper"
        )


def anchor_python_path(typed_in: Path) -> None:
    """Makes PYTHONPATH absolute, since the workers start in the build's folder."""
    if search_path := os.environ.get("PYTHONPATH"):
        parts = (str(typed_in / part) for part in search_path.split(os.pathsep) if part)
        os.environ["PYTHONPATH"] = os.pathsep.join(parts)


def shown(path: Path, start: Path | None = None) -> str:
    """A path as short as it can be from `start`, or from the working directory."""
    path, start = path.absolute(), start or Path.cwd()
    return str(path.relative_to(start) if path.is_relative_to(start) else path)
