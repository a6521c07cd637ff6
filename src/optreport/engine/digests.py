"""Finds what each step and each value of its axes depends on."""

import platform
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from optreport.engine.fingerprint.dependencies import Dependencies, Tracer
from optreport.engine.fingerprint.syntax import parsed
from optreport.engine.graph import Node
from optreport.files import content_digest, text_digest
from optreport.paths import PACKAGE

# The engine's own part in a result.
_WRITERS = ("csv_files.py", "engine/cells.py", "engine/results.py", "engine/store.py")


def digest_steps(nodes: Sequence[Node]) -> None:
    tracer = Tracer()
    engine = text_digest("".join(parsed(str(PACKAGE / file)).whole.digest for file in _WRITERS))
    for node in nodes:
        step = node.step
        values = {f"the code of {step.name}": step.function}
        values |= {f"the setting {name}": value for name, value in node.settings.items()}
        node.reach = _reach(tracer, node, values, list(node.settings.values()), node.project.users_own)
        node.reach.ingredients |= {
            "the version of optreport": engine,
            "the version of python": platform.python_version(),
            "its outputs": " ".join(node.outputs),
        }
        if step.stage == "figure":
            node.reach.ingredients["the house style"] = parsed(str(PACKAGE / "plotting.py")).whole.digest
        if step.stage == "figure" or any(needed.step.stage != "dataset" for needed in node.inputs.values()):
            node.reach.ingredients |= tracer.library("matplotlib" if step.stage == "figure" else "pandas")
        _digest_axes(tracer, node)


def _digest_axes(tracer: Tracer, node: Node) -> None:
    """Apart from the step's own digest, so that an edit to one method reruns that method alone."""
    for name, axis in node.axes.items():
        for label, value in axis.values.items() if name in node.step.axes else ():
            if value is not label:
                reach = _reach(tracer, node, {f"the {name} {label}": value}, [value], False)
                axis.reaches[label] = reach
    for axis in node.axes.values():
        for reach in axis.reaches.values():
            node.reach.files |= reach.files
            node.reach.lazy_imports |= reach.lazy_imports


def _reach(tracer: Tracer, node: Node, values: dict[str, Any], given: list[Any], whole: bool) -> Dependencies:
    reach = tracer.dependencies(values, all_top_level=whole)
    for path in _paths(given):
        if not path.exists():
            raise node.step.fault(f"{node.step.name} reads {path}, and there is no such file")
        if path.is_dir() and Path("results").resolve().is_relative_to(path.resolve()):
            raise node.step.fault(f"{node.step.name} cannot read all of {path}, which holds the results")
        reach.files[path] = reach.files.get(path) or content_digest(path)
        reach.ingredients[f"the file {path.name}"] = (
            reach.ingredients.get(f"the file {path.name}", "") + reach.files[path]
        )
    if reach.generators:
        raise node.step.fault(
            f"{node.step.name} uses the random generator {min(reach.generators)}, which all cells would "
            "share, so its numbers would depend on what ran before; make one inside the step, from a seed"
        )
    return reach


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)
