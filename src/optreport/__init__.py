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
    from optreport.engine.grids import draws, grid
    from optreport.engine.run.cell_folders import cell_folder
    from optreport.engine.steps import dataset, experiment, figure, finding, options, table
    from optreport.notebook import load
    from optreport.study.interface import load_model, run_study

__all__ = [
    "Evidence",
    "bands",
    "beats",
    "cell_folder",
    "colour",
    "compare",
    "dataset",
    "draws",
    "experiment",
    "figure",
    "finding",
    "grid",
    "load",
    "load_model",
    "options",
    "performance_profile",
    "run_study",
    "summarise",
    "table",
    "to_target",
    "tuned",
]


_MODULES = {
    "Evidence": "engine.evidence",
    "bands": "analysis.bands",
    "beats": "analysis.beats",
    "cell_folder": "engine.run.cell_folders",
    "colour": "colours",
    "compare": "engine.evidence",
    "dataset": "engine.steps",
    "draws": "engine.grids",
    "experiment": "engine.steps",
    "figure": "engine.steps",
    "finding": "engine.steps",
    "grid": "engine.grids",
    "load": "notebook",
    "load_model": "study.interface",
    "options": "engine.steps",
    "performance_profile": "analysis.performance_profile",
    "run_study": "study.interface",
    "summarise": "analysis.summarise",
    "table": "engine.steps",
    "to_target": "analysis.to_target",
    "tuned": "analysis.tuned",
}


def __getattr__(name: str) -> Any:
    """Each name is imported when it is first used, so that the package loads at once."""
    if name not in _MODULES:
        raise AttributeError(f"module 'optreport' has no attribute {name!r}")
    return getattr(import_module(f"optreport.{_MODULES[name]}"), name)
