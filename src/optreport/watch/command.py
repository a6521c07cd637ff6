"""The watcher's process. It runs the server, the preview and one attempt to build after another."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from optreport import launch
from optreport.documents import paper
from optreport.documents.terminal import Terminal
from optreport.documents.text_jobs import TYPESETTER
from optreport.errors import InputError
from optreport.paths import USERS_CACHE, anchor_python_path
from optreport.watch import dependencies
from optreport.watch.address import Address
from optreport.watch.attempt import Attempt
from optreport.watch.inputs import Inputs, as_they_are, until
from optreport.watch.order import Order
from optreport.watch.preview import Preview, last_manuscripts, warm_up
from optreport.watch.server import serving
from optreport.watch.view import View
from optreport.watch.workers import Crew


def watch(
    out: Path, options: Sequence[str], config: Mapping[str, Any] | None, snakefile: Path, port: int
) -> None:
    """Serves the documents in `out` until a signal comes. The other parameters are as in `launch.build`."""
    if launch.is_dry_run(options):
        raise InputError("--watch builds, so it cannot be a dry run")
    if not 0 <= port < 2**16:
        raise InputError("--port must be between 0 and 65535")
    order, inherited = Order(out, options, config, snakefile), dict(os.environ)
    _enter(order)
    address = Address(port)
    with suppress(asyncio.CancelledError):
        asyncio.run(_serve_and_build(order, address))
        _start_again(order, address, inherited)


def _enter(order: Order) -> None:
    """Gives this process the folder and the variables of a plain build's."""
    order.out.mkdir(parents=True, exist_ok=True)
    os.chdir(order.out)
    os.environ.update({name: order.environment[name] for name in ("XDG_CACHE_HOME", "PWD", USERS_CACHE)})
    anchor_python_path(order.typed_in)


async def _serve_and_build(order: Order, address: Address) -> None:
    """Returns if the watcher itself has become outdated. A signal cancels it."""
    this_task = asyncio.current_task()
    assert this_task
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            asyncio.get_running_loop().add_signal_handler(number, this_task.cancel)
    view, crew = View(), Crew(may_preload=not order.options.frozen)
    preview = Preview(view, crew.typesetter)
    async with serving(view, address), asyncio.TaskGroup() as tasks:
        print(f"Watching. The page is at {address.url} (Ctrl-C stops)", flush=True)
        previewing = tasks.create_task(preview.run())
        try:
            crew.typesetter.start(TYPESETTER, warm_up)
            if not order.options.frozen:  # which loads no pickle
                preview.show(last_manuscripts())
            await _build_on_every_change(order, view, preview, crew)
        finally:
            previewing.cancel()
            crew.close()


async def _build_on_every_change(order: Order, view: View, preview: Preview, crew: Crew) -> None:
    watcher = Inputs(as_they_are(dependencies.of_watcher(order.out)))
    terminal, previous = Terminal(order.typed_in), None

    def is_over() -> bool:
        return attempt.is_outdated() or (not attempt.is_computing and watcher.have_changed())

    while not watcher.have_changed():
        attempt = Attempt(order, view, preview, crew, terminal)
        async with asyncio.TaskGroup() as tasks:
            running = tasks.create_task(attempt.run(previous))
            await until(is_over)
            running.cancel()
            view.doubt_results()
        previous = attempt


def _start_again(order: Order, address: Address, environment: Mapping[str, str]) -> NoReturn:
    """The open tabs find the new process at the same address."""
    print("Starting again, since the folder, a library or optreport itself was replaced.", file=sys.stderr)
    while not (order.typed_in.is_dir() and (not order.is_paper or (order.out / paper.TEXT).is_file())):
        time.sleep(0.1)
    address.keep(order.out)
    os.chdir(order.typed_in)
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:], f"--port={address.port}"], environment)
