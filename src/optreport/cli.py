"""The `optreport` command."""

import argparse
import io
import json
import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from optreport.errors import InputError
from optreport.files import text_digest, write_atomically
from optreport.launcher import run_workflow
from optreport.paths import CACHE


def _add_layout_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns; without it they go by number, from 1",
    )
    group.add_argument("--skip-rows", type=int, metavar="N", help="lines above the header, such as a title")
    group.add_argument(
        "--decimal", choices=("point", "comma"), help="the decimal mark, where the file leaves it open"
    )
    group.add_argument("--sheet", help="the sheet of a workbook that has several")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="optreport", description="Reproducible reports on optimisation for learning."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    build = commands.add_parser(
        "build", help="build the report", epilog="Any other option goes to Snakemake.", allow_abbrev=False
    )
    study = commands.add_parser("study", help="study a table of your own")
    predict = commands.add_parser(
        "predict", help="apply a study's model to a file; writes CSV to standard output"
    )
    for command in (build, study):
        command.add_argument(
            "--out", type=Path, default=Path(), metavar="DIR", help="where to write (default: here)"
        )

    study.add_argument("file", help="a CSV, other delimited text or .xlsx file")
    study.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    study.add_argument("--name", help="of the study and its PDF (default: the file's)")
    study.add_argument(
        "--task", choices=("regression", "classification"), help="default: inferred from the target"
    )
    study.add_argument(
        "--metric",
        choices=("rmse", "mse", "mae", "error_rate", "balanced_error"),
        help="to choose by (default: rmse or error_rate)",
    )
    for option, meaning in (
        ("features", "use only these"),
        ("drop", "leave these out"),
        ("categorical", "their numbers are codes, not amounts"),
    ):
        study.add_argument(f"--{option}", nargs="+", action="extend", metavar="COLUMN", help=meaning)
    study.add_argument(
        "--group", metavar="COLUMN", help="rows that share its value stay on one side of every split"
    )
    study.add_argument(
        "--validation", action="append", metavar="FILE", help="a further set to score and audit; repeatable"
    )
    study.add_argument("--seeds", type=int, metavar="N", help="the number of train/test splits (default: 10)")
    study.add_argument("--first-seed", type=int, metavar="N", help="default: 1")
    study.add_argument("--folds", type=int, metavar="K", help="of cross-validation (default: 5)")
    study.add_argument("--test-fraction", type=float, metavar="SHARE", help="default: 0.2")
    _add_layout_options(study)
    running = study.add_argument_group("running")
    running.add_argument("--cores", metavar="N", help="default: all")
    running.add_argument("--profile", help="a Snakemake profile; “slurm” is built in")
    running.add_argument("--configfile", metavar="FILE", help="a config with models of your own")

    predict.add_argument("model", type=Path, help="a study's model.json")
    predict.add_argument("file", type=Path, help="a table with the model's feature columns")
    _add_layout_options(predict)
    return parser


def _build(out: Path, snakemake_options: Sequence[str]) -> None:
    if run_workflow(out, snakemake_options, "build"):
        for pdf in sorted((out / "report").glob("*.pdf")):
            print(f"Report: {pdf}")


def _study(options: argparse.Namespace) -> None:
    from optreport.pipeline.schema import Study

    name, out = options.name or Path(options.file).stem, options.out
    study = {key: value for key in Study.__struct_fields__ if (value := getattr(options, key)) is not None}
    for file in (options.file, *study.get("validation", ())):
        if not Path(file).is_file():
            raise InputError(f"there is no file {file}")
    study["file"] = str(Path(options.file).resolve())
    study["validation"] = [str(Path(file).resolve()) for file in study.get("validation", ())]
    request = json.dumps({"build_report": False, "studies": {name: study}})
    request_file = out / CACHE / "requests" / f"{text_digest(request)}.json"
    write_atomically(request_file, request.encode())

    words = [f"--{key}={value}" for key in ("cores", "profile") if (value := getattr(options, key))]
    words += ["--configfile", *filter(None, [options.configfile]), str(request_file.resolve())]
    run_workflow(out, words, "study")
    results = out / "results" / "studies" / name
    print(textwrap.fill((results / "answer.txt").read_text(encoding="utf-8"), 100, break_long_words=False))
    print(f"\nReport: {out / 'report' / f'{name}.pdf'}\nModel:  {results / 'model.json'}")


def _predict(options: argparse.Namespace) -> None:
    from optreport.data.table import Layout
    from optreport.study.predict import predict

    if (options.skip_rows or 0) < 0:
        raise InputError("--skip-rows cannot be negative")
    layout = Layout(options.header, options.skip_rows or 0, options.decimal, options.sheet)
    predict(options.model, options.file, layout, sys.stdout, sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: predictions are a file
    parser = _parser()
    options, others = parser.parse_known_args(arguments)
    if others and options.command != "build":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        if options.command == "build":
            _build(options.out, others)
        else:
            (_study if options.command == "study" else _predict)(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `optreport predict … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. The same command goes on from here.", file=sys.stderr)
        return 130
    return 0
