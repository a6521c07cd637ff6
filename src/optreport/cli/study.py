"""`optreport study`."""

import argparse
from pathlib import Path
from typing import Any

from optreport.cli.reading import add_options, add_reading_options, given_options
from optreport.reader.options import ReadingOptions
from optreport.study.settings import Study


def add_parser(commands: Any) -> None:
    study = commands.add_parser("study", help="study a table of your own")
    study.set_defaults(run=_study)
    study.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="where to write (default: here)"
    )
    study.add_argument("file", help="a CSV, other delimited text or .xlsx file")
    study.add_argument("--name", help="of the study and its PDF (default: the file's)")
    add_options(study, Study, skip=ReadingOptions.__struct_fields__)
    add_reading_options(study)
    running = study.add_argument_group("running")
    running.add_argument("--cores", metavar="N", help="default: all")
    running.add_argument("--profile", help="a Snakemake profile; “slurm” is built in")
    running.add_argument("--configfile", metavar="FILE", help="a config with models of your own")


def _study(options: argparse.Namespace) -> None:
    from optreport.study.launch import build_study

    study = given_options(options, Study)
    words = [
        f"--{key}={value}" for key in ("cores", "profile", "configfile") if (value := getattr(options, key))
    ]
    print(f"Model:  {build_study(study, options.name, options.out, words) / 'model.json'}")
