"""A user's own paper, in the working folder."""

import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from optreport import style
from optreport.config import convert
from optreport.documents.document import Document
from optreport.engine.project import Request
from optreport.engine.steps import declared
from optreport.engine.store.lock_file import LOCK_FILE
from optreport.errors import InputError
from optreport.paths import require_paper

NAME, TEXT = "paper", Path("paper.md")


def code_files(folder: Path) -> list[Path]:
    """Gives experiments.py, or the modules of experiments/."""
    single, several = folder / "experiments.py", sorted(folder.glob("experiments/[!.]*.py"))
    return [single, *several] if single.is_file() else several


def load_paper(request: Request) -> list[Document]:
    require_paper(folder := Path.cwd())
    files = code_files(folder)
    if len({file.parent for file in files}) != 1:
        raise InputError(f"{folder} needs either experiments.py or a folder experiments/ of modules")
    # The folder's own modules may import each other by their bare names, as they would in a notebook there.
    sys.path.insert(0, str(folder))
    sys.path.append(str(folder / "experiments"))
    with style.recorded(folder):
        for file in files:
            if not any(
                getattr(module, "__file__", None) == str(file) for module in list(sys.modules.values())
            ):
                is_whole = file.stem == "__init__" or file.parent == folder
                import_module("experiments" if is_whole else f"experiments.{file.stem}")

    # A module that was imported under both of its names has declared its steps twice.
    steps = list({(step.name, step.place): step for step in declared}.values())
    overrides, seeds = dict(request.config), None
    if "seeds" in overrides and not isinstance(overrides["seeds"], Mapping):
        seeds = convert(overrides.pop("seeds"), int, "seeds")
        if seeds < 1:
            raise InputError("config: seeds must be at least 1")
    paper = Document(
        name=NAME,
        steps=steps,
        text=TEXT,
        overrides=overrides,
        seeds=seeds,
        figure_formats=("svg", "pdf"),
        colours_labels=True,
        all_top_level=True,
        lock_file=LOCK_FILE,
        shows_settings=True,
        latex=True,
    )
    return [paper]
