"""Sets the pages on every save. It takes no lock and publishes nothing, so it never waits for a build."""

import asyncio
import pickle
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from optreport.documents.text_jobs import TYPESETTER, load_typesetter
from optreport.engine.faults import explain
from optreport.engine.plan.jobs import Job, Rule
from optreport.engine.run.reports import Report
from optreport.engine.run.worker import Workers
from optreport.engine.store.digests import exact_digest
from optreport.paths import INTERNAL
from optreport.typeset import libraries
from optreport.typeset.faults import PlacedError
from optreport.typeset.manuscript import Manuscript, Rendered
from optreport.watch.inputs import Input, Inputs, as_they_are, of_files, until
from optreport.watch.view import View


def warm_up() -> None:
    load_typesetter()
    libraries.preload()


def last_manuscripts() -> list[Manuscript]:
    """Gives those that earlier builds have set in this folder."""
    manuscripts = []
    for pattern in ("*/manuscript.pickle", "scopes/*/manuscript.pickle"):
        for path in sorted(Path(INTERNAL).glob(pattern)):
            with suppress(Exception):  # a pickle that is damaged, or of another release, raises all kinds
                manuscripts.append(pickle.loads(path.read_bytes()))
    return manuscripts


@dataclass
class Outcome:
    rendered: Rendered | None = None
    fault: str = ""
    read: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PreviewTask:
    worker: ClassVar[str] = TYPESETTER

    manuscript: Manuscript
    answer: Path

    def prepare(self) -> None:
        warm_up()

    def run(self, report: Report, isolated: bool) -> None:
        from optreport.typeset.render import render

        try:
            rendered = render(self.manuscript)
            outcome = Outcome(rendered, read=rendered.read)
        except PlacedError as error:
            outcome = Outcome(fault=explain(error), read=dict(error.read))
        self.answer.write_bytes(pickle.dumps(outcome))


class Preview:
    def __init__(self, view: View, typesetter: Workers) -> None:
        self._view, self._typesetter = view, typesetter
        self._manuscripts: dict[str, Manuscript] = {}
        self._inputs: dict[str, Inputs] = {}
        self._due: set[str] = set()
        self._asked = asyncio.Event()
        self.is_idle = asyncio.Event()
        self.saves = 0  # of prose, so far

    def show(self, manuscripts: Iterable[Manuscript]) -> None:
        """Has these set from the results as they are now."""
        self._manuscripts = {manuscript.name: manuscript for manuscript in manuscripts}
        self._inputs = {name: own for name, own in self._inputs.items() if name in self._manuscripts}
        self._due = set(self._manuscripts)
        self._view.expect(self._manuscripts)
        self.is_idle.clear()
        self._asked.set()

    async def run(self) -> None:
        while True:
            while name := next((name for name in self._manuscripts if name in self._due), None):
                await self._set(name)
            self._asked.clear()
            self.is_idle.set()
            waits = [asyncio.create_task(self._asked.wait()), asyncio.create_task(until(self._saved))]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for wait in waits:
                    wait.cancel()
            if saved := self._saved():
                self._due.update(saved)
                self.saves += 1
                self.is_idle.clear()

    def _saved(self) -> list[str]:
        return [name for name, inputs in list(self._inputs.items()) if inputs.have_changed()]

    async def _set(self, name: str) -> None:
        self._due.remove(name)
        manuscript, edition = self._manuscripts[name], self._view.begin_page(name)
        known = self._inputs[name].digests if name in self._inputs else {}
        before = as_they_are([*known, Input(Path(manuscript.text), exact_digest)])
        outcome = await asyncio.to_thread(self._render, manuscript)
        if name in self._manuscripts:
            # Not every fault can say what the text had read.
            self._inputs[name] = Inputs(
                (before if outcome.fault else {}) | of_files(outcome.read, exact_digest)
            )
            self._view.end_page(name, edition, outcome.rendered, outcome.fault)

    def _render(self, manuscript: Manuscript) -> Outcome:
        with TemporaryDirectory() as folder:
            rule = Rule("preview", f"{folder}/done", "results/logs/preview.log")
            task = PreviewTask(manuscript, Path(folder, "answer"))
            job = Job(rule, manuscript.name, "", {}, task)
            if self._typesetter.run(job).error and (fault := self._typesetter.run(job).error):
                return Outcome(fault=fault)  # it had a second try, in case the typesetter had died
            return pickle.loads(task.answer.read_bytes())
