"""`optreport status` and `optreport clean`."""

import argparse
from dataclasses import replace
from typing import Any

from optreport.cli.folders import add_config_options, add_folder, planned, requests_in
from optreport.wording import counted, size


def add_parser(commands: Any) -> None:
    status = commands.add_parser("status", help="count the finished, failed and waiting cells")
    status.set_defaults(run=_status)
    clean = commands.add_parser("clean", help="list the stored cells that the code no longer uses")
    clean.add_argument("--yes", action="store_true", help="delete them")
    clean.set_defaults(run=_clean)
    for command in (status, clean):
        add_folder(command)
        add_config_options(command)


def _status(options: argparse.Namespace) -> None:
    from optreport.documents.build import unfinished_build
    from optreport.engine.plan.status import status_lines
    from optreport.engine.plan.survey import Survey
    from optreport.engine.store.build_lock import is_building

    with requests_in(options.folder, options) as requests:
        if is_building() and (running := unfinished_build()):
            print("A build is running.")
            plans = [running[0].steps]
        else:
            plans = []
            for request in requests:
                with planned(request) as (plan, _):
                    plans.append(plan.steps)
        projects = {name: project for plan in reversed(plans) for name, project in plan.projects.items()}
        for name, project in projects.items():
            print(*([f"{name}:"] if len(projects) > 1 else []), *status_lines(Survey(project)), sep="\n")


def _clean(options: argparse.Namespace) -> None:
    """The cells of a plain build stay, and so do those of the last build's config: it may have taken days."""
    from optreport.engine.plan.cleaning import Unused
    from optreport.engine.plan.survey import Survey
    from optreport.engine.store.build_lock import locked
    from optreport.last_build import last_requests

    with requests_in(options.folder, options) as asked, locked():
        last = last_requests(asked[0].typed_in)
        requests = [*asked, *last, replace(asked[0], config={}, threads={})]
        surveys: dict[str, list[Survey]] = {}
        for request in {request.digest: request for request in requests}.values():
            with planned(request) as (plan, _):
                for name, project in plan.steps.projects.items():
                    surveys.setdefault(name, []).append(Survey(project))
        found = {name: Unused(own) for name, own in surveys.items()}
        steps = {
            f"{name}: {step}" if len(found) > 1 else step: unused
            for name, own in found.items()
            for step, unused in own.steps.items()
        }
        for step, unused in steps.items():
            print(f"{step}: {counted(unused.cells, 'cell')}, {size(unused.size)}")
        cells, byte_count = sum(s.cells for s in steps.values()), sum(s.size for s in steps.values())
        total = f"{counted(cells, 'cell')} ({size(byte_count)})"
        if not steps:
            print("Every stored cell is in use.")
        elif options.yes:
            for one in found.values():
                one.delete()
            print(f"Deleted {total}.")
        else:
            print(f"The code does not use {total}. `optreport clean --yes` deletes them.")
        if any(request.config for request in last):
            print(
                "The cells of the last build's --config or --seeds count as used, until a build without it."
            )
