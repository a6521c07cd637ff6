"""Finds the stored cells that no survey uses, and deletes them."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from optreport.engine.plan.survey import Survey
from optreport.engine.store.records import Outcome
from optreport.engine.store.shelves import Shelf, Store, Stored
from optreport.files import atomically


def _size(path: Path) -> int:
    files = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
    return sum(file.lstat().st_size for file in files)


def stored_bytes(store: Store) -> int:
    return sum(_size(folder) for folder in (store.folder, store.cell_folders) if folder.exists())


@dataclass
class UnusedOfStep:
    cells: int = 0
    size: int = 0
    paths: list[Path] = field(default_factory=list)  # files and folders to delete
    rewrites: list[tuple[Shelf, list[Stored]]] = field(default_factory=list)  # with the records that stay


class Unused:
    def __init__(self, surveys: Sequence[Survey]) -> None:
        """The surveys are of one project, under each config whose cells must stay."""
        self.steps: dict[str, UnusedOfStep] = defaultdict(UnusedOfStep)
        self._used: set[tuple[Path, int]] = set()  # records, by their journal and offset
        self._awaited: set[str] = set()  # the keys of unfinished cells, whose failures and checkpoints stay
        self._undecided: set[Path] = set()  # shelves whose keys cannot be known until an input is made
        self._folders: set[Path] = set()
        for survey in surveys:
            self._note_uses(survey)
        store = surveys[0].project.store
        for shelf in store.shelves():
            self._sift(shelf)
        undecided_steps = {shelf.parent.name for shelf in self._undecided}
        for folder in sorted(store.cell_folders.glob("*/*/")):
            is_awaited = (
                folder.name.partition("-")[0] in self._awaited or folder.parent.name in undecided_steps
            )
            if folder not in self._folders and not is_awaited:
                self._drop(folder.parent.name, folder)

    def _note_uses(self, survey: Survey) -> None:
        for step, state in survey.states.items():
            if len(state.keys) < len(step.cells):
                self._undecided.add(survey.holdings.shelf(step).folder)
            for cell, key in state.keys.items():
                if cell not in state.finished:
                    self._awaited.add(key)
                    continue
                self._folders.add(Path(state.finished[cell].folder))
                found = (survey.holdings.stored(step, key, with_result=wanted) for wanted in (True, False))
                self._used |= {(stored.journal, stored.offset) for stored in found if stored}

    def _sift(self, shelf: Shelf) -> None:
        if shelf.folder in self._undecided:
            return
        step, records = shelf.folder.parent.name, list(shelf)
        staying = [s for s in records if (s.journal, s.offset) in self._used or s.record.key in self._awaited]
        self._folders |= {Path(stored.record.facts.folder) for stored in staying}
        files = {shelf.file(content) for stored in staying for content in stored.record.contents.values()}
        if len(staying) < len(records) or shelf.damaged:
            unused = self.steps[step]
            unused.cells += sum(map(_is_cell, records)) - sum(map(_is_cell, staying))
            unused.size += sum(map(_size, shelf.journals)) - sum(stored.size for stored in staying)
            unused.rewrites.append((shelf, staying))
        for file in shelf.folder.glob("files/*"):
            if file not in files:
                self._drop(step, file)

    def _drop(self, step: str, path: Path) -> None:
        self.steps[step].paths.append(path)
        self.steps[step].size += _size(path)

    def delete(self) -> None:
        """The records that stay are written anew before any journal goes, so a crash loses none of them."""
        for unused in self.steps.values():
            for shelf, staying in unused.rewrites:
                journals = shelf.journals
                if staying:
                    with atomically(shelf.new_journal_path()) as file:
                        file.writelines(map(shelf.line, staying))
                for journal in journals:
                    journal.unlink()
            for path in unused.paths:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()
            for shelf, staying in unused.rewrites:
                if not staying:
                    shutil.rmtree(shelf.folder)


def _is_cell(stored: Stored) -> bool:
    return stored.record.facts.outcome not in (Outcome.FAILED, Outcome.WITHDRAWN)
