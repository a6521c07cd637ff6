"""What typesetting is given and what it gives back. Paths are relative to the build's folder."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Source:
    """A result, and the step that made it."""

    path: str  # .csv, .json or .svg; beside a figure is a .pdf where LaTeX files are wanted
    step: str
    stage: str  # experiment, table, figure or finding
    file: str  # of the step's code, as a reader should see it
    code: str
    description: str  # the first line of the step's docstring
    inputs: list[str]  # the results that the step read
    # Both lists pass on to the results that are made from this one.
    notes: list[str] = field(default_factory=list)  # provenance, such as "kept; 6 of 600 cells checked"
    caveats: list[str] = field(default_factory=list)  # sentences to print under its tables and figures


@dataclass(frozen=True)
class Manuscript:
    name: str  # of report/NAME.pdf and .html
    text: str  # the main Markdown file
    results: dict[str, Source]  # a finding's file holds {"holds": …, "evidence": {…}}
    config: dict[str, Any]
    variables: dict[str, Any]
    provenance: dict[str, Any]
    results_folder: str = "results"
    tables_folder: str = "results/tables"
    latex: bool = False
    private: bool = False  # the HTML may embed only the tables that the text shows
    alerts: list[str] = field(default_factory=list)  # printed in a box at the top of the document


@dataclass(frozen=True)
class FalseClaim:
    file: str
    line: int
    finding: str
    evidence: str


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]  # the HTML, findings.csv, sources.csv, answer.txt and report/latex/
    print_html: str  # what the PDF is made from
    read: dict[str, str]  # the digest of each file of prose, theme, bibliography, image or listing
    false_claims: list[FalseClaim] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # each starts with its file and line
    # Plain data on the findings and the printed numbers, for `changes.between(old, new)`.
    record: dict[str, Any] = field(default_factory=dict)
