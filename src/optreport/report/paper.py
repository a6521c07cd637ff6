"""Renders the report on Parts I and II."""

from typing import Any

from optreport.job import run_job
from optreport.report.document import Document, to_pdf


def paper(**context: Any) -> dict[str, Any]:
    document = Document(findings_file="results/tables/findings.csv")
    html = document.html("report/report.html", context)
    return {
        "html": html,
        "pdf": to_pdf(html),
        "findings": document.findings.rows,
        "sources": document.outline.sources,
    }


if __name__ == "__main__":
    run_job(paper)
