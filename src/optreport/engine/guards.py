"""Watches a job for what its digest does not cover."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from optreport.engine.fingerprint.libraries import is_ours, is_source
from optreport.engine.fingerprint.sources import source_modules
from optreport.engine.graph import Node
from optreport.errors import InputError
from optreport.files import content_digest
from optreport.paths import shown

_verified: dict[Path, tuple[int, int]] = {}


def refuse_edited_files(node: Node) -> None:
    """A result must not be filed under the digest of a file that was edited before it was read."""
    for path, digest in node.reach.files.items():
        state = (path.stat().st_ctime_ns, path.stat().st_ino) if path.exists() else (0, 0)
        if _verified.get(path) != state and content_digest(path) != digest:
            raise InputError(f"{shown(path)} changed during the build; run the command again")
        _verified[path] = state


def watch(node: Node) -> Callable[[], list[str]]:
    """Call the result after the job, for warnings. An audit hook cannot be removed, so this is for a fork."""
    before, opened = set(source_modules()), set()

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str) and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            opened.add(arguments[0])

    def warnings() -> list[str]:
        imported = {file for file in source_modules().keys() - before if not is_ours(file)}
        here, declared = Path.cwd(), [path.absolute() for path in node.reach.files]
        unseen = [
            path
            for path in sorted(Path(file).absolute() for file in list(opened))
            if path.is_relative_to(here)
            and not path.is_relative_to(here / "results")
            and is_source(str(path))
            if path.suffix not in (".py", ".pyc")
            and path.is_file()
            and not any(map(path.is_relative_to, declared))
        ]
        start = f"{node.step.place}: {node.step.name}"
        return [
            f"{start} imports {shown(Path(file))} in a way that cannot be followed, so an edit to it "
            "will not rerun the step; use an import statement"
            for file in sorted(imported)
        ] + [
            f"{start} reads {shown(path)}, and will not rerun when that changes; "
            f'declare it as a setting, such as file=Path("{shown(path)}")'
            for path in unseen[:3]
        ]

    if node.project.users_own:
        sys.addaudithook(audit)
    return warnings
