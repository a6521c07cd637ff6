"""What the commands that look at a folder's results have in common."""

import argparse
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from optreport.errors import InputError

if TYPE_CHECKING:
    from optreport.documents.planning import BuildPlan
    from optreport.engine.project import Request
    from optreport.engine.run.worker import Workers


def add_config_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("another config than that of the last build")
    group.add_argument("--seeds", type=int, metavar="N", help="give every seed axis N values")
    group.add_argument("--config", nargs="+", default=[], metavar="KEY=VALUE")
    group.add_argument("--configfile", nargs="+", type=Path, default=[], metavar="FILE")


def add_folder(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="default: here"
    )


def split_folder(words: list[str]) -> tuple[Path, list[str]]:
    """The first word is a folder if it is written as a path or holds a paper, and otherwise a step."""
    if (
        words
        and "=" not in words[0]
        and (not words[0].isidentifier() or Path(words[0], "paper.md").is_file())
    ):
        return Path(words[0]), words[1:]
    return Path(), words


@contextmanager
def requests_in(
    folder: Path, options: argparse.Namespace, *, finished: bool = False
) -> Iterator[list["Request"]]:
    """Moves to the folder, and gives the request that the options make, or else those of its last builds."""
    from optreport.documents.requests import config_from
    from optreport.last_build import last_requests, request_for

    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}")
    typed_in = Path.cwd()
    config = config_from(options.configfile, options.config) | (
        {} if options.seeds is None else {"seeds": options.seeds}
    )
    with chdir(folder):
        yield [request_for(config, typed_in)] if config else last_requests(typed_in, finished=finished)


@contextmanager
def planned(request: "Request") -> Iterator[tuple["BuildPlan", "Workers"]]:
    from optreport.documents.build import make_plan
    from optreport.engine.run.worker import Workers

    with closing(Workers(saves_reports=False)) as workers:
        yield make_plan(request, workers), workers
