"""The `optreport` command. Each module adds its commands, and sets `run` to the function for each."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from optreport.cli import build, export, new, predict, review, store, study
from optreport.errors import InputError

_GROUPS = {
    "Write a paper": ("new", "paper", "export"),
    "Follow a long sweep": ("status", "debug", "keep", "clean"),
    "Check someone's results": ("verify",),
    "Study a table": ("study", "predict"),
    "Build the course report": ("build",),
}


class _Commands:
    """Adds commands as argparse does, but keeps their help for a list in groups."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._commands = parser.add_subparsers(
            dest="command", required=True, prog=parser.prog, metavar="COMMAND", help=argparse.SUPPRESS
        )
        self._summaries: dict[str, str] = {}

    def add_parser(self, name: str, help: str, **details: Any) -> argparse.ArgumentParser:
        self._summaries[name] = help
        details.setdefault("description", f"{help[0].upper()}{help[1:]}.")
        return self._commands.add_parser(name, **details)

    def listing(self) -> str:
        return "\n\n".join(
            "\n".join([f"{title}:", *(f"  {name:9}{self._summaries[name]}" for name in names)])
            for title, names in _GROUPS.items()
        )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="optreport",
        usage="optreport COMMAND [options]",
        epilog="`optreport COMMAND --help` explains a command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = _Commands(parser)
    for module in (new, build, export, store, review, study, predict):
        module.add_parser(commands)
    purpose = "Reports in which every number is computed and every stated result is tested."
    parser.description = f"{purpose}\n\n{commands.listing()}"
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: predictions are a file
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = _parser()
    options, others = parser.parse_known_args(build.with_folder(words or ["--help"]))
    if others and not hasattr(options, "for_snakemake"):
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    options.for_snakemake = others
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `optreport predict … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. The same command goes on from here.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0
