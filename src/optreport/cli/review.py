"""`optreport keep`, `optreport verify` and `optreport debug`, which all compute cells again."""

import argparse
import math
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from optreport.cli.folders import add_config_options, add_folder, planned, requests_in, split_folder
from optreport.errors import InputError


def _say(line: str) -> None:
    print(line, flush=True)


def _positive_whole(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text}")
    return int(text)


def _tolerance(text: str) -> float:
    if not 0 <= (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number from 0 up, not {text}")
    return value


def add_parser(commands: Any) -> None:
    keep = commands.add_parser(
        "keep",
        help="carry results over an edit that should not change them",
        usage="optreport keep [FOLDER] [STEP …] [options]",
    )
    keep.add_argument("words", nargs="*", metavar="STEP", help="default: all. OLD=NEW names a renamed step")
    keep.add_argument("--unchecked", action="store_true", help="run no cell")
    keep.set_defaults(run=_keep)

    verify = commands.add_parser("verify", help="compute a sample again, and compare it with the results")
    add_folder(verify)
    verify.add_argument("--all", action="store_true", help="compute every cell again")
    verify.set_defaults(run=_verify)

    for command in (keep, verify):
        command.add_argument(
            "--sample", type=_positive_whole, default=10, metavar="N", help="cells of each step (default: 10)"
        )
        command.add_argument(
            "--tolerance",
            type=_tolerance,
            default=0.0,
            metavar="T",
            help="let numbers differ by so much, as in 1e-6",
        )
        command.add_argument("--cores", type=_positive_whole, metavar="N", help="default: all")

    debug = commands.add_parser(
        "debug",
        help="run one cell in the foreground, under a debugger",
        usage="optreport debug [FOLDER] STEP [AXIS=LABEL …] [options]",
    )
    debug.add_argument("words", nargs="+", metavar="STEP AXIS=LABEL", help="such as: race seed=3 method=adam")
    debug.set_defaults(run=_debug)
    for command in (keep, verify, debug):
        add_config_options(command)


def _keep(options: argparse.Namespace) -> None:
    from optreport.documents.locked_text import locked_form
    from optreport.engine.plan import bookkeeping
    from optreport.engine.plan.survey import Survey
    from optreport.engine.review.keep import Keeper
    from optreport.engine.review.trial import trial
    from optreport.engine.run.runner import available_cores
    from optreport.engine.store.build_lock import locked

    folder, words = split_folder(options.words)
    old_names = {new: old or new for old, _, new in (word.rpartition("=") for word in words)}
    if odd := [name for name in old_names.values() if not name.isidentifier()]:
        raise InputError(f"{odd[0]} is not the name of a step")
    refused = []
    with requests_in(folder, options, finished=True) as requests, locked():
        for request in requests:
            with planned(request) as (plan, workers):
                chosen = {plan.steps.step(name)[1].name for name in old_names}
                for name, project in plan.steps.projects.items():
                    steps = [step for step in project.steps.values() if step.name in chosen or not chosen]
                    cores, size = (
                        options.cores or available_cores(),
                        0 if options.unchecked else options.sample,
                    )
                    with trial(request, project, workers, cores, stores_datasets=True) as attempt:
                        refused += Keeper(project, attempt, size, options.tolerance, _say, old_names).keep(
                            steps
                        )
                    survey, document = Survey(project), locked_form(plan.texts[name].manuscript)
                    lock = bookkeeping.new_lock(survey, request.config, document)
                    if survey.is_done or lock.steps != survey.lock.steps:  # else the old lock is still true
                        bookkeeping.record(survey, lock)
    if refused:
        raise InputError(f"nothing was kept of {', '.join(refused)}; a build computes those cells again")
    print("Now build again, to bring the tables, figures and text up to date.")


def _verify(options: argparse.Namespace) -> None:
    from optreport.documents.notices import other_versions
    from optreport.engine.axes import MOST_CELLS
    from optreport.engine.plan.survey import Survey
    from optreport.engine.review.trial import trial
    from optreport.engine.review.verify import verify
    from optreport.engine.run.runner import available_cores
    from optreport.engine.store.build_lock import locked

    size, differing = MOST_CELLS if options.all else options.sample, []
    with requests_in(options.folder, options, finished=True) as requests, locked():
        for request in requests:
            with planned(request) as (plan, workers):
                for project in plan.steps.projects.values():
                    if versions := other_versions(survey := Survey(project)):
                        _say(versions)
                    with trial(
                        request, project, workers, options.cores or available_cores(), stores_datasets=False
                    ) as attempt:
                        differing += verify(survey, attempt, size, options.tolerance, _say)
    if differing:
        raise InputError(f"the results of {', '.join(differing)} are not what the code gives")
    print("The results agree with the code.")


def _debug(options: argparse.Namespace) -> None:
    """The cell runs in a new process, since it needs a job's environment from Python's start."""
    from optreport.engine.run.worker import worker_environment

    folder, words = split_folder(options.words) if len(options.words) > 1 else (Path(), options.words)
    step, *pairs = words
    if odd := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"write each label as AXIS=LABEL, as in seed=3, not {odd[0]}")
    labels = dict(pair.split("=", 1) for pair in pairs)
    with requests_in(folder, options) as requests:
        asked = pickle.dumps((requests[0], step, labels)).hex()
        command = [sys.executable, "-P", "-m", "optreport.cli.debug_process", asked]
        with subprocess.Popen(command, env=worker_environment()) as process:
            while process.returncode is None:
                with suppress(KeyboardInterrupt):  # Ctrl-C is the debugger's
                    process.wait()
    if process.returncode:
        sys.exit(1)
