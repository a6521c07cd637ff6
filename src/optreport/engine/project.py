"""What the engine is asked to build: steps, their settings and where their results go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from optreport.engine.steps import Step
from optreport.files import text_digest
from optreport.paths import INTERNAL


@dataclass(kw_only=True)
class Project:
    name: str
    steps: Sequence[Step]
    optional: Sequence[Step] = ()  # built only where `steps` need them
    config: Mapping[str, Any] = field(default_factory=dict)  # for @options(config=…)
    overrides: Mapping[str, Any] = field(default_factory=dict)  # of settings and axes, by step
    seeds: int | None = None  # gives every `seed` axis this many values
    results: str = "results"
    tables: str = "tables"  # within `results`, as is `figures`
    figures: str = "figures"
    figure_formats: Sequence[str] = ("svg",)
    colours_labels: bool = False  # a label of an axis has one colour in all figures
    all_top_level: bool = False  # the top-level code of any of the user's modules may affect any step
    lock_file: str = ""  # by default it is kept out of sight
    scope: str = ""  # projects that share rules are told apart by this wildcard in their paths
    rule_prefix: str = ""  # keeps its rules apart from those of other kinds of project
    watched: list[Path] = field(default_factory=list)  # files that were read to make the project

    def pattern(self, *parts: str) -> str:
        """Gives a path within the results, as rules spell it."""
        return str(PurePosixPath(self.results, *parts))

    def path(self, pattern: str) -> Path:
        return Path(pattern.replace("{scope}", self.scope))

    @property
    def home(self) -> str:
        """The pattern of the folder for its jobs' bookkeeping."""
        return f"{INTERNAL}/scopes/{{scope}}" if self.scope else f"{INTERNAL}/{self.name}"


@dataclass(frozen=True)
class Request:
    """What the user asked for. A worker, or a node of a cluster, gets the projects from it."""

    load: Callable[["Request"], Sequence[Project]]  # a top-level function, so that it pickles
    config: dict[str, Any] = field(default_factory=dict)
    typed_in: Path = field(default_factory=Path.cwd)
    threads: dict[str, int] = field(default_factory=dict)  # from --set-threads, by rule

    @property
    def digest(self) -> str:
        return text_digest(
            repr([self.load.__module__, _as_written(self.config), self.typed_in, self.threads])
        )


def _as_written(value: Any) -> Any:
    """A config's 1.10 is not its 1.1, where the setting is text."""
    if isinstance(value, Mapping):
        return {key: _as_written(item) for key, item in value.items()}
    return list(map(_as_written, value)) if isinstance(value, list) else (value, str(value))
