"""`optreport paper` and `optreport build`."""

import argparse
from pathlib import Path
from typing import Any

from optreport import launch
from optreport.paths import require_paper

_EPILOG = (
    "Any other option goes to Snakemake, such as --config, --configfile, --cores, --profile and --dry-run."
)


def add_parser(commands: Any) -> None:
    paper = commands.add_parser("paper", help="build your own paper", epilog=_EPILOG, allow_abbrev=False)
    paper.add_argument("out", nargs="?", type=Path, metavar="FOLDER", help="with paper.md (default: here)")
    paper.add_argument("--seeds", type=int, metavar="N", help="give every seed axis N values")
    paper.add_argument(
        "--frozen", action="store_true", help="set the text from the results as they are, and run no code"
    )
    paper.set_defaults(snakefile=launch.PAPER)

    build = commands.add_parser("build", help="build the course report", epilog=_EPILOG, allow_abbrev=False)
    build.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="where to write (default: here)"
    )
    build.set_defaults(snakefile=launch.COURSE, seeds=None, frozen=False)

    for command in (paper, build):
        command.add_argument("--watch", action="store_true", help="show the HTML, and rebuild on every save")
        command.add_argument("--port", type=int, default=8000, help="for --watch; if busy, another is taken")
        command.set_defaults(run=_build, for_snakemake=[])


def with_folder(words: list[str]) -> list[str]:
    """Puts a paper's folder first, where it cannot be taken for the value of one of Snakemake's options."""
    if words[:1] != ["paper"] or (words[1:] and not words[1].startswith("-")):
        return words
    if len(words) > 2 and Path(words[-1], "paper.md").is_file():
        return ["paper", words[-1], *words[1:-1]]
    return ["paper", ".", *words[1:]]


def _build(options: argparse.Namespace) -> None:
    if options.snakefile == launch.PAPER:
        require_paper(options.out)
    config = None if options.seeds is None else {"seeds": options.seeds}
    if options.frozen:
        options.for_snakemake.append("--frozen")
    if options.watch:
        from optreport.watch.command import watch

        watch(options.out, options.for_snakemake, config, options.snakefile, options.port)
    else:
        launch.build(options.out, options.for_snakemake, config, snakefile=options.snakefile)
