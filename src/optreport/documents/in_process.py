"""Builds a document in this very process, for tests and benchmarks that make or patch their own."""

from pathlib import Path
from typing import Literal

from optreport.documents.build import Build
from optreport.documents.document import Document
from optreport.documents.planning import plan_documents
from optreport.documents.terminal import Terminal
from optreport.documents.text_jobs import TextTask, read_staged
from optreport.engine.project import Request
from optreport.engine.run.reports import Report, failure_summary
from optreport.engine.run.runner import run_jobs
from optreport.engine.run.worker import ThisProcess
from optreport.errors import InputError
from optreport.files import write_atomically


def build_in_process(document: Document, typeset: bool | Literal["html"] = True) -> list[Report]:
    """Writes the results into the working folder. No claim is checked, and "html" makes no PDF."""
    build = Build(plan_documents(Request(lambda _: [document])), ThisProcess(), Terminal(Path.cwd()))
    actions = {False: (), "html": ("html",), True: ("html", "pdf", "publish")}[typeset]
    jobs = [
        j for j in build.schedule(cores=1) if not isinstance(j.task, TextTask) or j.task.action in actions
    ]
    reports = run_jobs(jobs, build.workers)
    if failure := failure_summary(reports):
        raise InputError(failure)
    if typeset == "html":
        for file, content in read_staged(build.plan.texts[document.name].staged.read_bytes()).files.items():
            write_atomically(Path(file), content)
    return reports
