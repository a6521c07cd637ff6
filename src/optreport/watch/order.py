"""What the user asked to have watched, and the plain build that stands for it."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from optreport import launch
from optreport.built_in import load_built_in
from optreport.documents.options import read_options
from optreport.documents.paper import load_paper
from optreport.documents.requests import config_from
from optreport.documents.terminal import TERMINAL
from optreport.engine.project import Request
from optreport.watch import dependencies
from optreport.watch.inputs import Input


class Order:
    """Make it in the folder where the command was typed, and use it in the build's."""

    def __init__(self, out: Path, words: Sequence[str], config: Mapping[str, Any] | None, snakefile: Path):
        self.typed_in, self.out, self.is_paper = Path.cwd(), out.absolute(), snakefile == launch.PAPER
        self.environment = launch.environment(out)
        self.options = read_options(launch.command(out, words, None, snakefile)[len(launch.PROGRAM) :])
        self._config_files = [file.absolute() for file in self.options.config_files]
        self._config, self._command = config or {}, launch.command(out, words, config, snakefile)

    def inputs(self) -> list[Input]:
        own = dependencies.of_paper() if self.is_paper else dependencies.of_defaults()
        return [*map(Input, self._config_files), *own]

    def request(self) -> Request:
        """Reads the config files anew. The order of merging is that of `launch.command`."""
        config = config_from([], self.options.config, config_from(self._config_files, []) | {**self._config})
        return Request(load_paper if self.is_paper else load_built_in, config, self.typed_in)

    async def run_plain_build(self) -> str:
        """Gives the cause if the build fails. Cancelling this stops the build."""
        process = await asyncio.create_subprocess_exec(
            *self._command,
            cwd=self.typed_in,
            env={**self.environment, TERMINAL: "1"},
            stdin=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        assert process.stderr
        try:
            complaints = await process.stderr.read()
            return launch.cause(complaints.decode(errors="replace")) if await process.wait() else ""
        except asyncio.CancelledError:
            await process.communicate(b".")
            raise
