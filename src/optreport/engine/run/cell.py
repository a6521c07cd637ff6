"""Runs one cell, and records what came of it."""

import os
import platform
import re
import shutil
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any

from optreport.engine.axes import Cell
from optreport.engine.faults import Fault, fault_of
from optreport.engine.fingerprint.entries import entry_path, file_entry
from optreport.engine.fingerprint.reads import recording
from optreport.engine.fingerprint.seeding import seed_global_generators
from optreport.engine.graph import Node
from optreport.engine.kinds import VALUE, Experiment
from optreport.engine.plan.keys import Holdings, has_its_files, identity
from optreport.engine.plan.model import StepPlan, spell
from optreport.engine.rows import ResultError
from optreport.engine.run.arguments import Arguments
from optreport.engine.run.cell_folders import offering
from optreport.engine.store.digests import folder_digests
from optreport.engine.store.records import Facts, Outcome, Record
from optreport.engine.store.shelves import Journal, Parts
from optreport.errors import InputError
from optreport.files import content_digest
from optreport.paths import shown
from optreport.wording import counted


@dataclass
class Attempt:
    """What the job is told of a cell that has been recorded."""

    outcome: Outcome
    fault: Fault | None = None
    warnings: dict[str, str] = field(default_factory=dict)  # the first of each kind
    shape: dict[str, tuple[list[str], int]] = field(default_factory=dict)  # columns and rows, by output


class CellRunner:
    def __init__(self, node: Node, step: StepPlan, arguments: Arguments, holdings: Holdings) -> None:
        """`holdings` are those of the store that the cells go to."""
        self._node, self._step, self._arguments, self._holdings = node, step, arguments, holdings
        self._home = Path.cwd()
        self._declared_states: dict[Path, tuple[int, int]] = {}
        self.start_journal()

    def start_journal(self) -> None:
        """A crash may have left half a line in the last one."""
        self._journal = Journal(self._holdings.shelf(self._step))

    def attempt(self, cell: Cell, key: str) -> Attempt:
        step, labels = self._step, self._step.labels(cell)
        own = [self._node.value_dependencies[pair] for pair in labels.items() if pair in step.values]
        dependencies = [self._node.dependencies, *own]
        declared = {path: digest for one in dependencies for path, digest in one.files.items()}
        named = [path for one in dependencies for path in one.named_files]
        named += [Path(label) for label in cell if isinstance(label, str) and _names_a_file(label)]
        attempt, parts, arguments = Attempt(Outcome.OK), None, self._arguments.of(cell)
        start = time.perf_counter()
        seed_global_generators(step.name, labels)
        with (
            recording(named, [path for path in declared if path.is_file()]) as reads,
            offering(partial(self._folder_for, key)) as folder,
            _noting_warnings(attempt.warnings),
        ):
            try:
                try:
                    result = step.kind.compute(self._node, labels, arguments)
                finally:
                    os.chdir(self._home)
                parts = self._journal.put(result)
                if isinstance(rows := result.get(VALUE), bytes):
                    attempt.shape = {k: (v.columns, len(v.lines)) for k, v in Experiment.decode(rows).items()}
            except (Exception, SystemExit) as error:
                traceback.print_exception(error)
                is_result = step.options.allow_failures and not isinstance(error, ResultError)
                attempt.outcome = Outcome.ERROR if is_result else Outcome.FAILED
                attempt.fault = fault_of(error, self._node.step, spell(labels))
        self._refuse_edited_files(declared)
        if named:
            self._holdings.shelf(step).note_written(reads.written().intersection(map(file_entry, named)))

        facts = Facts(attempt.outcome, self._inputs(reads.digests(), folder.path))
        if folder.path:
            facts.folder, facts.files = folder.path.as_posix(), folder_digests(folder.path)
        if parts and not step.kind.is_published:
            facts.identity = self._identity(key, facts, parts)
        self.record(key, facts, time.perf_counter() - start, attempt.fault, parts)
        return attempt

    def record(
        self, key: str, facts: Facts, seconds: float, fault: Fault | None, parts: Parts | None = None
    ) -> None:
        if self._step.options.timed:
            facts.machine = f"{_processor()}, {counted(self._step.options.threads, 'thread')}"
        cause = fault.message.partition("\n")[0] if fault else ""
        self._journal.add(Record(key, facts, seconds=seconds, cause=cause), parts)

    def _inputs(self, reads: dict[str, str], folder: Path | None) -> dict[str, str]:
        """What a cell reads in its own folder is its own checkpoint."""
        if not folder:
            return reads
        paths = {entry: entry_path(entry) for entry in reads}
        own = {
            entry
            for entry, path in paths.items()
            if path and path.absolute().is_relative_to(folder.absolute())
        }
        return {entry: digest for entry, digest in reads.items() if entry not in own}

    def _folder_for(self, key: str) -> Path:
        """Gives the folder of the key's unfinished attempts, and never that of a finished one."""
        records = [stored.record.facts for stored in self._holdings.shelf(self._step).history(key)]
        base = self._holdings.store.cell_folders / self._step.name
        for number in count(1):
            folder = base / (key if number == 1 else f"{key}-{number}")
            owners = [f for f in records if f.folder == folder.as_posix() and f.outcome != Outcome.FAILED]
            if not any(map(has_its_files, owners)):
                break
        if owners:  # its files were altered, and must not be taken for a checkpoint
            shutil.rmtree(self._home / folder, ignore_errors=True)
        (self._home / folder).mkdir(parents=True, exist_ok=True)
        return folder

    def _identity(self, key: str, facts: Facts, parts: Parts) -> str:
        """A dataset that is only made again stays the same to its receivers.

        One that is forced is new to them if its value is, as when it comes from the network.
        """
        shelf, value = self._holdings.shelf(self._step), parts.contents[VALUE]
        history = [stored.record for stored in shelf.history(key)]
        withdrawn = [r for r in history[len(shelf.standing(key)) :] if r.facts.outcome == Outcome.OK]
        if known := self._holdings.facts(self._step, key):
            wanted = identity(key, known)
        elif withdrawn:
            is_same = withdrawn[0].contents.get(VALUE) == value
            wanted = identity(key, withdrawn[0].facts) if is_same else value.digest
        else:
            return ""
        return "" if wanted == identity(key, facts) else wanted

    def _refuse_edited_files(self, declared: dict[Path, str]) -> None:
        """A result must not be filed under the digest of a file that was edited before it was read."""
        for path, digest in declared.items():
            state = (path.stat().st_ctime_ns, path.stat().st_ino) if path.exists() else (0, 0)
            if self._declared_states.get(path) != state and content_digest(path) != digest:
                raise InputError(f"{shown(path)} changed during the build; run the command again")
            self._declared_states[path] = state


@contextmanager
def _noting_warnings(noted: dict[str, str]) -> Iterator[None]:
    """Warnings go to the log as ever, and each cell gives its own."""
    show = warnings.showwarning

    def note(message: Any, category: type[Warning], *details: Any) -> None:
        text = f"{category.__name__}: {str(message).strip().partition(chr(10))[0][:300]}"
        noted.setdefault(re.sub(r"\d[\d.,e+-]*", "#", text), text)
        show(message, category, *details)

    with warnings.catch_warnings():
        warnings.showwarning = note  # type: ignore[assignment]
        yield


@cache
def _names_a_file(label: str) -> bool:
    with suppress(OSError, ValueError):  # a label may be any text
        return Path(label).is_file()
    return False


@cache
def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return " ".join(found[1].split())
    return platform.processor() or platform.machine()
