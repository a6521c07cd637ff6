"""What the browser is shown: the last good page of each document, and the news over it."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from optreport.documents.text_jobs import false_claim, read_staged
from optreport.files import bytes_digest
from optreport.paths import INTERNAL
from optreport.typeset.changes import between
from optreport.typeset.manuscript import Rendered


class View:
    def __init__(self) -> None:
        self.texts: dict[str, Rendered] = {}  # by the name of the HTML file
        self.error, self.busy = "", ""
        self._changes: dict[str, list[str]] = {}
        self._versions: dict[str, str] = {}
        self._loaded: dict[str, int] = {}
        self.updated = asyncio.Event()

    def page(self, name: str) -> tuple[bytes, str]:
        return self.texts[name].files[f"report/{name}"], self._versions[name]

    def news(self, name: str) -> dict[str, Any]:
        claims = list(map(false_claim, self.texts[name].false_claims)) if name in self.texts else []
        repeated = bool(claims) and self.error.startswith(claims[0])
        return {
            "version": self._versions.get(name or next(iter(self.texts), ""), ""),
            "faults": [self.error] * bool(self.error and not repeated) + claims,
            "changes": self._changes.get(name, []),
            "busy": self.busy,
        }

    def say(self, *, busy: str = "", error: str | None = None) -> None:
        self.busy, self.error = busy, self.error if error is None else error
        updated, self.updated = self.updated, asyncio.Event()
        updated.set()

    def load(self) -> None:
        """Takes each text that has been set since the last call, without waiting for its PDF."""
        for path in sorted(Path(INTERNAL).rglob("text.msgpack")):
            name = f"{path.parent.name}.html"
            with suppress(FileNotFoundError):
                if self._loaded.get(name) != (state := path.stat().st_mtime_ns):
                    self._show(name, read_staged(path.read_bytes()))
                    self._loaded[name] = state

    def _show(self, name: str, text: Rendered) -> None:
        version = bytes_digest(text.files[f"report/{name}"])
        if name in self.texts and version != self._versions[name]:
            self._changes[name] = between(self.texts[name].record, text.record)
        self.texts[name], self._versions[name] = text, version
        self.say(busy=self.busy)
