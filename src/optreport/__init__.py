"""Reproducible reports and papers. docs/papers.md and docs/studies.md describe these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from optreport.analysis.bands import bands
    from optreport.analysis.beats import beats
    from optreport.analysis.performance_profile import performance_profile
    from optreport.analysis.summarise import summarise
    from optreport.analysis.to_target import to_target
    from optreport.analysis.tuned import tuned
    from optreport.colours import colour
    from optreport.engine.evidence import Evidence, compare
    from optreport.engine.steps import dataset, experiment, figure, finding, options, table
    from optreport.study.interface import load_model, run_study

__all__ = [
    "Evidence",
    "bands",
    "beats",
    "colour",
    "compare",
    "dataset",
    "experiment",
    "figure",
    "finding",
    "load_model",
    "options",
    "performance_profile",
    "run_study",
    "summarise",
    "table",
    "to_target",
    "tuned",
]


def __getattr__(name: str) -> Any:
    """Each name is imported when it is first used, so that the package loads at once."""
    if name in ("bands", "beats", "performance_profile", "summarise", "to_target", "tuned"):
        return getattr(import_module(f"optreport.analysis.{name}"), name)
    if name == "colour":
        return import_module("optreport.colours").colour
    if name in ("Evidence", "compare"):
        return getattr(import_module("optreport.engine.evidence"), name)
    if name in ("load_model", "run_study"):
        return getattr(import_module("optreport.study.interface"), name)
    if name in __all__:
        return getattr(import_module("optreport.engine.steps"), name)
    raise AttributeError(f"module 'optreport' has no attribute {name!r}")
