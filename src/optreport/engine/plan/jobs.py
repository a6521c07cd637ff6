"""Rules and jobs, as Snakemake and our own runner both take them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Protocol

from optreport.engine.run.reports import Report


class Task(Protocol):
    """What a job does. It is pickled to a worker."""

    worker: ClassVar[str]  # the tasks that name one worker share its loaded code

    def prepare(self) -> None:
        """Loads in the worker what every fork would otherwise load again."""

    def run(self, report: Report, isolated: bool) -> None:
        """Does the work. Unless `isolated`, it forks no process, as a debugger needs."""


@dataclass
class Rule:
    """Its paths are patterns, with the wildcards {scope} and {batch}."""

    name: str
    marker: str  # the output that tells Snakemake that a job has ended
    log: str
    outputs: list[str] = field(default_factory=list)
    resources: dict[str, int] = field(default_factory=dict)  # of a job with the least work
    threads: int = 1
    local: bool = True  # too quick to be worth a cluster's queue


@dataclass(eq=False)
class Job:
    rule: Rule
    project: str
    step: str  # empty for a job that is no step's
    wildcards: dict[str, str]
    task: Task
    is_due: bool = True
    needs: Sequence["Job"] = ()
    resources: dict[str, int] = field(default_factory=dict)

    def path(self, pattern: str) -> Path:
        return Path(pattern.format(**self.wildcards))

    @property
    def marker(self) -> Path:
        return self.path(self.rule.marker)

    @property
    def log(self) -> Path:
        return self.path(self.rule.log)
