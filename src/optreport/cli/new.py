"""`optreport new`."""

import argparse
import shlex
import shutil
from pathlib import Path
from typing import Any

from optreport.errors import InputError
from optreport.paths import TEMPLATES

_STARTER = TEMPLATES / "starter"
_FILES = ("experiments.py", "paper.md", "references.bib", "Snakefile")


def add_parser(commands: Any) -> None:
    new = commands.add_parser(
        "new",
        help="start a paper of your own",
        description="Writes a small working paper into FOLDER. It overwrites nothing.",
    )
    new.add_argument("folder", type=Path, metavar="FOLDER")
    new.set_defaults(run=_new)


def _new(options: argparse.Namespace) -> None:
    folder = options.folder
    for name in (*_FILES, "experiments"):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} exists already, and would be lost or ignored; choose another folder"
            )
    folder.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        shutil.copyfile(_STARTER / name, folder / name)
    if (ignored := folder / ".gitignore").exists():
        print(f"{ignored} exists already. To keep pickles, logs and caches out of git, add these lines:\n")
        print((_STARTER / "gitignore").read_text(encoding="utf-8"))
    else:
        shutil.copyfile(_STARTER / "gitignore", ignored)
    print(f"Edit {folder / 'experiments.py'} and {folder / 'paper.md'}, and build them with")
    print(f"    optreport paper {shlex.quote(str(folder))}")
