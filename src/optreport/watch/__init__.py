"""Internal: `--watch`, which serves a document and rebuilds it on every save."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from optreport import launch
from optreport.errors import InputError
from optreport.watch.rebuilder import Rebuilder
from optreport.watch.saves import Saves
from optreport.watch.server import serving
from optreport.watch.view import View


def watch(
    out: Path, options: Sequence[str], config: Mapping[str, Any] | None, snakefile: Path, port: int
) -> None:
    if {"-n", "--dry-run", "--dryrun"} & set(options):
        raise InputError("--watch builds, so it cannot be a dry run")
    if not 0 <= port < 2**16:
        raise InputError("--port must be between 0 and 65535")
    out.mkdir(parents=True, exist_ok=True)
    command, environment = launch.command(out, options, config, snakefile), launch.environment(out)
    configs = {Path(word).resolve() for word in command[1:] if word.endswith((".yaml", ".yml", ".json"))}
    os.chdir(out)
    os.environ["XDG_CACHE_HOME"] = environment["XDG_CACHE_HOME"]

    async def session() -> None:
        view, saves = View(), Saves(configs, whole_folder=snakefile == launch.PAPER)
        async with serving(view, port) as address:
            print(f"Watching. The page is at {address}; Ctrl-C stops.", flush=True)
            rebuilding = asyncio.create_task(Rebuilder(command, environment, view, saves).run())
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, rebuilding.cancel)
            with suppress(asyncio.CancelledError):
                await rebuilding
            await saves.stop()

    asyncio.run(session())
