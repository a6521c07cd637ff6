"""Renders a study's report, and its answer in plain text for the terminal."""

from typing import Any

from markupsafe import Markup

from optreport.job import run_job
from optreport.report.document import Document, to_pdf


def study(**context: Any) -> dict[str, Any]:
    document = Document(findings_file=f"results/studies/{context['name']}/findings.csv")
    html = document.html("study/study.html", context)
    answer = html.partition('<div class="answer">')[2].partition("</div>")[0].replace("<sup>", "^")
    return {
        "html": html,
        "pdf": to_pdf(html),
        "findings": document.findings.rows,
        "answer": Markup(answer).striptags(),
    }


if __name__ == "__main__":
    run_job(study)
