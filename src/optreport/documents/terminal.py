"""What a build shows: a progress bar, then the result."""

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from optreport.documents.text_jobs import Text
from optreport.paths import shown
from optreport.wording import first_few

# The descriptor of the terminal, where the command keeps Snakemake's standard error to itself.
TERMINAL = "OPTREPORT_TERMINAL"


class Terminal:
    def __init__(self, typed_in: Path) -> None:
        descriptor = os.environ.pop(TERMINAL, None)
        self.stream: TextIO = os.fdopen(int(descriptor), "w", 1, "utf-8") if descriptor else sys.stderr
        self._typed_in = typed_in
        self._bar: Any = None
        self._fifths = 0

    def say(self, *lines: str) -> None:
        for line in lines:
            if self._bar is not None:
                self._bar.clear()
            print(line, file=self.stream, flush=True)

    def path(self, path: Path | str) -> str:
        return shown(Path(path), self._typed_in)

    def progress(self, done: int, total: int) -> None:
        if self.stream.isatty():
            from tqdm import tqdm

            layout = "{bar:40} {n} of {total} jobs, {elapsed}"
            self._bar = self._bar or tqdm(
                total=total, file=self.stream, leave=False, bar_format=layout, miniters=1
            )
            self._bar.update(done - self._bar.n)
        elif 5 * done // total > self._fifths:
            self._fifths = 5 * done // total
            self.say(f"{done} of {total} jobs done")

    def end_progress(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar, self._fifths = None, 0

    def result(self, text: Text, changes: Sequence[str]) -> None:
        if changes:
            self.say(f"What changed (all of it is in {self.path(text.changes)}):")
            self.say(*(f"  {textwrap.shorten(line, 200)}" for line in first_few(changes, 5)))
        answer = Path(text.manuscript.results_folder, "answer.txt")
        if text.prints_answer and answer.is_file():
            for paragraph in filter(None, answer.read_text(encoding="utf-8").splitlines()):
                print(textwrap.fill(paragraph, 110, break_long_words=False, break_on_hyphens=False))
            print()
        print(f"Report: {self.path(text.pdf)}", flush=True)
