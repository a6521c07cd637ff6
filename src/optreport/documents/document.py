"""A document is a project with a text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from optreport.engine.project import Project


@dataclass(kw_only=True)
class Document(Project):
    """Its name is that of report/NAME.pdf, and the text can print its `config`."""

    text: Path
    variables: Mapping[str, Any] = field(default_factory=dict)  # for the text
    shows_settings: bool = False  # the text's `config` also has each step's settings and axes
    latex: bool = False  # it gets the files of report/latex/
    private: bool = False  # the HTML may embed only the tables that the text shows
    prints_answer: bool = True  # the terminal shows the text's first `::: answer`
