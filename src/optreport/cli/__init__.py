"""The `optreport` command. Each module adds its commands, and sets `run` to the function for each."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from optreport.cli import build, export, new, predict, study
from optreport.errors import InputError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="optreport",
        description="Reproducible papers, studies of a table, and a course report on optimisation.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for module in (new, build, export, study, predict):
        module.add_parser(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: predictions are a file
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = _parser()
    options, others = parser.parse_known_args(build.with_folder(words))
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
