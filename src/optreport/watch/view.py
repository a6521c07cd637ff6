"""What the browser is shown: the last good page of each document, and the news over it."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from optreport.documents.text_jobs import false_claim
from optreport.files import bytes_digest
from optreport.typeset.changes import between
from optreport.typeset.manuscript import Rendered


@dataclass(frozen=True)
class News:
    version: str  # of the page
    outdated: str  # why the page may differ from a plain build's; empty if it does not
    busy: str
    faults: list[str]
    warnings: list[str]
    changes: list[str]


@dataclass
class Page:
    html: bytes = b""
    version: str = ""
    edition: int = -1  # of the results that it was last set from
    is_being_set: bool = False
    fault: str = ""
    text: Rendered | None = None
    changes: list[str] = field(default_factory=list)
    _last_current: tuple[int, Rendered] | None = None
    _baseline: Rendered | None = None

    def note_changes(self, text: Rendered) -> None:
        """Compares with the page from before the results last changed, so a prose edit wipes nothing."""
        edition, last = self._last_current or (self.edition, text)
        if not self._baseline or (edition != self.edition and between(last.record, text.record)):
            self._baseline = last
        self._last_current, self.changes = (self.edition, text), between(self._baseline.record, text.record)


class View:
    def __init__(self) -> None:
        self.pages: dict[str, Page] = {}  # by the name of the document
        self.updated = asyncio.Event()
        self._edition = 0  # counts the times that the results have become current, or ceased to be
        self._results_are_current = False
        self._busy, self._fault = "Starting…", ""
        self._warnings: Sequence[str] = ()

    def say(self, busy: str = "", fault: str = "") -> None:
        self._busy, self._fault = busy, fault
        self._announce()

    def doubt_results(self) -> None:
        self._edition, self._results_are_current = self._edition + 1, False
        self._announce()

    def trust_results(self, warnings: Sequence[str]) -> None:
        self._edition, self._results_are_current, self._warnings = self._edition + 1, True, warnings
        self._announce()

    def expect(self, names: Collection[str]) -> None:
        self.pages = {name: self.pages.get(name) or Page() for name in names}

    def begin_page(self, name: str) -> int:
        self.pages[name].is_being_set = True
        self._announce()
        return self._edition

    def end_page(self, name: str, edition: int, text: Rendered | None, fault: str) -> None:
        page = self.pages[name]
        page.edition, page.is_being_set, page.fault = edition, False, fault
        if text:
            page.text, page.html = text, text.files[f"report/{name}.html"]
            page.version = bytes_digest(page.html)
            if self._has_current_numbers(page):
                page.note_changes(text)
        self._announce()

    def news(self, name: str) -> News:
        page = self.pages.get(name) or Page()
        has_current_numbers = self._has_current_numbers(page)
        # Before the first results, the text can only fail for want of them.
        faults = [self._fault, page.fault if page.html or has_current_numbers else ""]
        if page.text and has_current_numbers and not page.fault:
            faults += map(false_claim, page.text.false_claims)
        outdated = ""
        if self._results_are_current and name not in self.pages:
            outdated = "This document is no longer built."
        elif not has_current_numbers:
            outdated = "The numbers on this page are not current."
        elif page.fault or page.is_being_set:
            outdated = "This page does not have your last edit."
        return News(
            version=page.version,
            outdated=outdated,
            busy=self._busy,
            faults=list(filter(None, faults)),
            warnings=[*self._warnings, *(page.text.warnings if page.text else ())],
            changes=page.changes,
        )

    def _has_current_numbers(self, page: Page) -> bool:
        return self._results_are_current and page.edition == self._edition

    def _announce(self) -> None:
        updated, self.updated = self.updated, asyncio.Event()
        updated.set()
