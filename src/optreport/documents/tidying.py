"""Deletes what a finished build no longer publishes, so that its folder equals that of a clean build."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from optreport.documents.text_jobs import Text
from optreport.engine.plan.survey import Survey
from optreport.files import write_atomically


def delete_old_results(survey: Survey, text: Text, inputs: Collection[str]) -> None:
    """A result that was given back as one of the `inputs` stays while it is read."""
    ledger = text.home / "published.json"
    recorded: set[str] = set()
    with suppress(OSError, ValueError):
        recorded = set(json.loads(ledger.read_bytes()))
    locked = {file for entry in survey.lock.steps.values() for file in entry.files}

    current = {str(path) for step in survey.project.steps.values() for path in step.files.values()}
    if receipt := text.last_receipt("publish"):
        current |= receipt.written.keys()
    else:  # until the text is published, only the steps' own files can be judged
        current |= recorded - locked
    if gone := (recorded | locked) - current:
        read = {Path(file).resolve() for file in inputs}
        current |= {file for file in gone if Path(file).resolve() in read}
        for file in gone - current:
            Path(file).unlink(missing_ok=True)
    if current != recorded:
        write_atomically(ledger, json.dumps(sorted(current)).encode())


def delete_partial_files(survey: Survey, text: Text) -> None:
    """These are left by jobs that were killed while they wrote."""
    project = survey.project
    folders = {path.parent for step in project.steps.values() for path in step.files.values()}
    folders |= {Path(text.manuscript.tables_folder), *project.store.folder.glob("*/*/files/")}
    published = [path for folder in folders for path in folder.glob(".*.partial")]
    for path in (*published, *text.home.rglob(".*.partial"), *text.pdf.parent.rglob(".*.partial")):
        path.unlink(missing_ok=True)
