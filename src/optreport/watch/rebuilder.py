"""Answers each save with a build."""

import asyncio
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from optreport.launch import cause
from optreport.paths import CONFIG, PACKAGE
from optreport.watch.saves import Saves
from optreport.watch.view import View


class Rebuilder:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], view: View, saves: Saves
    ) -> None:
        self._command, self._environment, self._view, self._saves = command, environment, view, saves

    async def run(self) -> None:
        self._saves.follow([CONFIG / "config.yaml", *PACKAGE.rglob("*.py")])
        while True:
            work = asyncio.create_task(self._build())
            try:
                await self._saves.next()
            finally:
                work.cancel()  # finished cells are kept
                with suppress(asyncio.CancelledError):
                    await work

    async def _build(self) -> None:
        self._view.say(busy="Building…")
        process = await asyncio.create_subprocess_exec(
            *self._command,
            cwd=self._environment["PWD"],
            env={**self._environment, "OPTREPORT_TERMINAL": "1"},
            stdin=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        assert process.stdin and process.stderr
        complaints = asyncio.create_task(process.stderr.read())
        try:
            while not complaints.done():
                await asyncio.wait([complaints], timeout=0.05)
                self._view.load()
            await process.wait()
        finally:
            process.stdin.close()  # which stops the build
            await process.wait()
        fault = cause(complaints.result().decode(errors="replace")) if process.returncode else ""
        if fault:
            print(f"error: {fault}", file=sys.stderr, flush=True)
        self._saves.fault = fault
        self._saves.follow(file for text in self._view.texts.values() for file in text.read)
        self._view.say(error=fault)
