"""The four jobs that end a document: its text, its pages, their move into view, and the check of its claims.

The text is set out of sight and published once its pages are made, so the last good PDF outlives a fault.
"""

import json
import pickle
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import ClassVar

import msgspec

from optreport.documents.manuscripts import completed
from optreport.engine.plan.jobs import Job, Rule
from optreport.engine.plan.model import ProjectPlan
from optreport.engine.plan.schedule import plain_rule, wildcards_of
from optreport.engine.plan.survey import entries
from optreport.engine.run.reports import Report
from optreport.engine.store.digests import exact_digest, result_digest
from optreport.engine.store.lock_file import Lock, read_lock
from optreport.errors import InputError
from optreport.files import MISSING, bytes_digest, text_digest, write_atomically
from optreport.pango import require_pango
from optreport.typeset.manuscript import FalseClaim, Manuscript, Rendered
from optreport.wording import first_few

TYPESETTER = "typesetter"  # the name of its worker
WRITTEN_WITH_TEXT = ("findings", "sources")  # tables
_RULE_ENDINGS = {"html": "_text", "pdf": "_pages", "publish": "", "claims": "_claims"}


class Receipt(msgspec.Struct):
    """What one of these jobs read and wrote. The job is due once any of that is different."""

    digest: str = ""  # of the manuscript, the typesetter and the results
    read: dict[str, str] = {}
    written: dict[str, str] = {}
    warnings: list[str] = []

    def write_file(self, path: Path, content: bytes) -> None:
        write_atomically(path, content)
        self.written[str(path)] = bytes_digest(content)

    def read_file(self, path: Path) -> bytes:
        self.read[str(path)] = bytes_digest(content := path.read_bytes())
        return content

    @property
    def holds(self) -> bool:
        return all(exact_digest(Path(file)) == digest for file, digest in (self.read | self.written).items())

    @property
    def edited(self) -> list[str]:
        return [
            file for file, digest in self.written.items() if exact_digest(Path(file)) not in (digest, MISSING)
        ]


@dataclass(frozen=True)
class Text:
    manuscript: Manuscript
    typesetter: str  # a digest
    home: Path
    lock_file: Path
    rule_stem: str
    tables_pattern: str
    prints_answer: bool = True

    @property
    def pdf(self) -> Path:
        return Path("report", f"{self.manuscript.name}.pdf")

    @property
    def html(self) -> Path:
        return self.pdf.with_suffix(".html")

    @property
    def staged(self) -> Path:
        """What typesetting last gave."""
        return self.home / "text.msgpack"

    @property
    def changes(self) -> Path:
        return Path(self.manuscript.results_folder, "changes.md")

    def receipt(self, action: str) -> Path:
        return self.home / (self.rule_stem + _RULE_ENDINGS[action]) / "done"

    def last_receipt(self, action: str) -> Receipt | None:
        with suppress(OSError, ValueError):
            return msgspec.json.decode(self.receipt(action).read_bytes(), type=Receipt)
        return None

    def as_it_stands(self, lock: Lock) -> tuple[Manuscript, str]:
        """Gives the manuscript for the results as they are now, and a digest of both."""
        sources = self.manuscript.results.values()
        known = {source.step: entries(self.home, lock, source.step) for source in sources}
        intact = {step: entry for step, own in known.items() for entry in reversed(own) if entry.is_intact}
        manuscript = completed(self.manuscript, intact)
        files = {source.path for source in sources}.union(*(entry.files for entry in intact.values()))
        digests = [result_digest(Path(file)) for file in sorted(files)]
        return manuscript, text_digest(repr([manuscript, self.typesetter, digests]))

    def is_current(self, action: str, lock: Lock) -> bool:
        """Tells whether a job has nothing to do, provided that the jobs before it have nothing to do."""
        if not ((receipt := self.last_receipt(action)) and receipt.holds):
            return False
        return action != "html" or receipt.digest == self.as_it_stands(lock)[1]

    def is_published(self, lock: Lock) -> bool:
        return all(self.is_current(action, lock) for action in ("html", "pdf", "publish"))

    def warnings(self) -> list[str]:
        receipts = map(self.last_receipt, ("html", "pdf"))
        return [line for receipt in receipts if receipt for line in receipt.warnings]

    def take_changes(self) -> list[str]:
        """Gives what has changed since the user was last told. So a build that is killed hides no change."""
        with suppress(OSError, ValueError):
            changes = json.loads((self.home / "untold.json").read_bytes())
            write_atomically(self.home / "record.json", json.dumps(changes["record"]).encode())
            (self.home / "untold.json").unlink()
            return changes["lines"]
        return []


def read_staged(content: bytes) -> Rendered:
    return msgspec.msgpack.decode(content, type=Rendered)


def text_rules(project: ProjectPlan, text: Text) -> dict[str, Rule]:
    rules = {action: plain_rule(project, text.rule_stem + ending) for action, ending in _RULE_ENDINGS.items()}
    name = "{scope}" if project.scope else project.name
    rules["publish"].outputs = [f"report/{name}.pdf", f"report/{name}.html"]
    rules["publish"].outputs += [f"{text.tables_pattern}/{table}.csv" for table in WRITTEN_WITH_TEXT]
    return rules


def text_jobs(project: ProjectPlan, text: Text, lock: Lock, needs: Sequence[Job]) -> list[Job]:
    """Gives the four jobs. `needs` has the due jobs of the document's steps."""
    jobs = []
    for action, rule in text_rules(project, text).items():
        is_due = bool(needs) or not text.is_current(action, lock)
        job = Job(rule, project.name, "", wildcards_of(project), TextTask(text, action), is_due, needs)
        jobs.append(job)
        needs = [job] if job.is_due else []
    return jobs


def load_typesetter() -> None:
    """Imports what the jobs need, while the steps are being planned on another core."""
    try:
        import_module("weasyprint")
    except (ImportError, OSError):
        require_pango()
        raise
    for module in ("pandas", "optreport.typeset.render", "optreport.typeset.pdf"):
        import_module(module)


@dataclass(frozen=True)
class TextTask:
    worker: ClassVar[str] = TYPESETTER

    text: Text
    action: str

    def prepare(self) -> None:
        load_typesetter()

    def run(self, report: Report, isolated: bool) -> None:
        self.text.receipt(self.action).unlink(missing_ok=True)
        _ACTIONS[self.action](self.text, receipt := Receipt())
        write_atomically(self.text.receipt(self.action), msgspec.json.encode(receipt))


def _html(text: Text, receipt: Receipt) -> None:
    from optreport.typeset.render import render

    manuscript, receipt.digest = text.as_it_stands(read_lock(text.lock_file))
    receipt.write_file(text.home / "manuscript.pickle", pickle.dumps(manuscript))  # for `optreport export`
    rendered = render(manuscript)
    receipt.write_file(text.staged, msgspec.msgpack.encode(rendered))
    receipt.read, receipt.warnings = rendered.read, rendered.warnings


def _pdf(text: Text, receipt: Receipt) -> None:
    from optreport.typeset.pdf import to_pdf

    with warnings.catch_warnings(record=True) as caught:
        pages = to_pdf(read_staged(receipt.read_file(text.staged)).print_html)
    receipt.write_file(text.home / "pages.pdf", pages)
    receipt.warnings = [str(one.message) for one in caught if one.category is UserWarning]


def _publish(text: Text, receipt: Receipt) -> None:
    from optreport.typeset.changes import between

    rendered = read_staged(receipt.read_file(text.staged))
    receipt.write_file(text.pdf, receipt.read_file(text.home / "pages.pdf"))
    for file, content in rendered.files.items():
        receipt.write_file(Path(file), content)
    lines = []
    with suppress(OSError, json.JSONDecodeError):  # a first build has changed nothing
        told = json.loads((text.home / "record.json").read_bytes())
        lines = between(told, json.loads(json.dumps(rendered.record)))
        write_atomically(text.changes, _as_markdown(lines).encode())
    write_atomically(
        text.home / "untold.json", json.dumps({"lines": lines, "record": rendered.record}).encode()
    )


def _as_markdown(changes: list[str]) -> str:
    """The changes are an indented block, in which a value stays text."""
    block = "\n".join(f"    {' '.join(change.split())}" for change in changes)
    return f"# What changed in the last build\n\n{block or 'No finding or printed number changed.'}\n"


def false_claim(claim: FalseClaim) -> str:
    verdict = f"{claim.file}:{claim.line}: the claim {claim.finding} is false"
    return f"{verdict}: {claim.evidence}" if claim.evidence else verdict


def _claims(text: Text, receipt: Receipt) -> None:
    if false := list(map(false_claim, read_staged(receipt.read_file(text.staged)).false_claims)):
        raise InputError(
            "\n".join([*first_few(false, 4), "The PDF marks it. Mend the text or the experiment."])
        )


_ACTIONS: dict[str, Callable[[Text, Receipt], None]] = {
    "html": _html,
    "pdf": _pdf,
    "publish": _publish,
    "claims": _claims,
}
