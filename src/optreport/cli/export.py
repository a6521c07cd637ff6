"""`optreport export latex`."""

import argparse
import contextlib
import pickle
import shutil
import sys
from pathlib import Path
from typing import Any

from optreport import launch
from optreport.cli.build import with_folder
from optreport.errors import InputError
from optreport.files import write_atomically
from optreport.paths import INTERNAL, require_paper

_ZIP, _PDF = Path("report/paper-latex.zip"), Path("report/paper-latex.pdf")


def add_parser(commands: Any) -> None:
    export = commands.add_parser(
        "export",
        help="write your paper as LaTeX, for arXiv or a venue",
        usage="%(prog)s latex [FOLDER] [--no-compile] [--seeds N]",
        description=f"Builds the paper in FOLDER (default: here), and then writes {_ZIP}.",
        epilog="Any other option goes to the build, as with `optreport paper`.",
        allow_abbrev=False,
    )
    export.add_argument("format", choices=["latex"], help="the only format")
    export.add_argument("--no-compile", action="store_true", help="do not try the sources with pdflatex")
    export.add_argument("--seeds", type=int, metavar="N", help="give every seed axis N values")
    export.set_defaults(run=_export, for_snakemake=[])


def _export(options: argparse.Namespace) -> None:
    from optreport.typeset.latex.export import export

    _, name, *for_build = with_folder(["paper", *options.for_snakemake])
    require_paper(folder := Path(name))
    if launch.is_dry_run(for_build):
        raise InputError("an export needs a built paper, so it has no dry run")
    config = None if options.seeds is None else {"seeds": options.seeds}
    launch.build(folder, for_build, config, snakefile=launch.PAPER)
    has_tex = bool(shutil.which("pdflatex") and shutil.which("bibtex"))
    with contextlib.chdir(folder):  # a manuscript's paths start there
        manuscript = pickle.loads(Path(INTERNAL, "paper", "manuscript.pickle").read_bytes())
        submission = export(manuscript, compile_first=has_tex and not options.no_compile)
        write_atomically(_ZIP, submission.zip)
        if submission.pdf:
            write_atomically(_PDF, submission.pdf)
        else:
            _PDF.unlink(missing_ok=True)  # it would show an older text
    for warning in submission.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if submission.pdf:
        print(f"Wrote {folder / _ZIP}, which compiles to {folder / _PDF}")
    else:
        reason = "" if has_tex else ", since pdflatex or bibtex is not installed"
        print(f"Wrote {folder / _ZIP}. It was not compiled{reason}, so it lacks the .bbl that arXiv asks for")
