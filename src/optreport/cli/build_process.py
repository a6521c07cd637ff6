"""The process that `optreport paper`, `build` and `study` start. It takes Snakemake's options.

Snakemake takes a second to start, so our own runner sets the text if no step is due, as after a prose edit.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from importlib import import_module
from pathlib import Path

from optreport import launch
from optreport.built_in import load_built_in
from optreport.documents.build import Build
from optreport.documents.frozen import FrozenBuild, frozen_plan
from optreport.documents.options import read_options
from optreport.documents.paper import load_paper
from optreport.documents.requests import config_from
from optreport.documents.session import Session, exiting_on_faults, session
from optreport.engine.project import Request
from optreport.engine.run.runner import available_cores
from optreport.engine.store.build_lock import locked
from optreport.engine.store.lock_file import LOCK_FILE
from optreport.paths import INTERNAL


def _plan_while_snakemake_loads(current: Session, request: Request) -> None:
    with ThreadPoolExecutor(max_workers=1) as pool:
        planning = pool.submit(current.build_for, request)
        import_module("snakemake.cli")
        planning.result()


def _builds_without_snakemake(words: list[str]) -> bool:
    options = read_options(words)
    typed_in, load = Path.cwd(), load_paper if options.snakefile == launch.PAPER else load_built_in
    config = config_from(options.config_files, options.config)  # a fault gets our message, not Snakemake's
    with chdir(options.directory):
        current = session(typed_in)
        if options.needs_snakemake:
            return False
        is_first = not (Path(INTERNAL).exists() or Path(LOCK_FILE).exists())
        current.catch_signals()
        current.start_typesetter()
        request = Request(load, config, typed_in)
        build: Build
        if options.frozen:
            build = FrozenBuild(frozen_plan(request), current.workers, current.terminal)
        elif is_first:
            _plan_while_snakemake_loads(current, request)
            return False
        else:
            build = current.build_for(request)
        with locked(current.terminal.say):
            if any(job.step and job.is_due for job in build.schedule(cores=1)):
                return False
            build.run(min(available_cores(), len(build.plan.texts)) or 1)
    return True


def main() -> None:
    with exiting_on_faults():
        if _builds_without_snakemake(words := sys.argv[1:]):
            return
    from optreport.engine.snakemake.internals import run_command

    sys.argv[0] = "snakemake"
    run_command(words)


if __name__ == "__main__":
    main()
