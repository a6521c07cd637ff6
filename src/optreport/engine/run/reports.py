"""What jobs tell the build. A report is also a file, since its job may be on another machine."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from optreport.files import text_digest, write_atomically
from optreport.paths import INTERNAL
from optreport.wording import counted, first_few

REPORTS = Path(INTERNAL, "reports")
FIRST_FAULT = REPORTS / "first-fault"  # the build shows it at once
_MOST_NAMED = 10  # cells for each cause


class Failure(msgspec.Struct):
    """The cells that failed alike."""

    message: str  # of the first
    log: str
    cells: list[str] = []  # the first few
    count: int = 0

    def add(self, cells: list[str], count: int) -> None:
        self.cells, self.count = (self.cells + cells)[:_MOST_NAMED], self.count + count


class Report(msgspec.Struct):
    project: str
    step: str
    job: str  # its marker
    log: str
    is_saved: bool = True
    counts_cells: bool = False
    computed: int = 0
    reused: int = 0
    accepted: int = 0  # of the computed cells, those whose result is a failure
    untried: int = 0  # cells that were given up
    blocked: int = 0  # cells whose dataset failed
    failures: dict[str, Failure] = {}  # by cause
    warnings: dict[str, tuple[str, int]] = {}  # by kind: the first, and how many cells gave one
    error: str = ""  # of the job as a whole
    holds_back: bool = False  # the jobs that need it cannot run

    @property
    def folder(self) -> Path:
        return REPORTS / text_digest(repr((self.project, self.step)))

    def save(self) -> None:
        if not self.is_saved:
            return
        with suppress(OSError):  # the disk may be full, and the worker hands the report over too
            write_atomically(self.folder / text_digest(self.job), msgspec.json.encode(self))
            if self.failures and not FIRST_FAULT.exists():
                write_atomically(FIRST_FAULT, next(iter(self.failures.values())).message.encode())


def read_reports(folder: Path | None = None) -> list[Report]:
    """Gives those of one step's folder, or all."""
    reports = []
    for path in folder.glob("[!.]*") if folder else REPORTS.glob("*/[!.]*"):
        with suppress(OSError, ValueError):
            reports.append(msgspec.json.decode(path.read_bytes(), type=Report))
    return sorted(reports, key=lambda report: (len(report.job), report.job))


def clear_reports() -> None:
    shutil.rmtree(REPORTS, ignore_errors=True)


def failure_summary(reports: Iterable[Report]) -> str:
    """Lists the failed cells by cause, and then the faults of whole jobs. It is empty if there were none."""
    causes: dict[tuple[str, str], Failure] = {}
    errors: dict[str, None] = {}
    untried: dict[str, int] = {}
    for report in reports:
        for cause, failure in report.failures.items():
            merged = causes.setdefault((report.step, cause), Failure(failure.message, failure.log))
            merged.add(failure.cells, failure.count)
        if report.error:
            errors[report.error] = None
        if report.untried:
            untried[report.step] = untried.get(report.step, 0) + report.untried
    lines = first_few([*map(_described, causes.values()), *errors], 5)
    for step, count in untried.items():
        lines.append(f"The first cells of {step} all failed alike, so {counted(count, 'other')} did not run.")
    return "\n".join(lines)


def _described(failure: Failure) -> str:
    if failure.count == 1:
        return failure.message
    cells = "; ".join(first_few(failure.cells, _MOST_NAMED, failure.count))
    return f"{failure.message}\n  {failure.count:,} cells failed like this (see {failure.log}): {cells}"


def warning_lines(reports: Iterable[Report]) -> list[str]:
    """Counts the cells' warnings by step and kind."""
    kinds: dict[tuple[str, str], tuple[str, int, Report]] = {}
    for report in reports:
        for kind, (text, count) in report.warnings.items():
            first_text, earlier, first = kinds.get((report.step, kind), (text, 0, report))
            kinds[report.step, kind] = first_text, earlier + count, first
    lines = []
    for (step, _), (text, count, report) in kinds.items():
        source = f"{counted(count, 'cell')} of {step}" if report.counts_cells else step
        lines.append(f"warning: {source}: {text} (see {report.log})")
    return lines
