"""Finds what each parameter of each step means. A fault is refused here, before anything runs."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from optreport.engine.axes import MOST_CELLS, Axis, make_axis, overridden_axis, overridden_setting, with_seeds
from optreport.engine.fingerprint.dependencies import Dependencies
from optreport.engine.project import Project
from optreport.engine.steps import Step
from optreport.errors import InputError, suggestion

_NO_DEFAULT = inspect.Parameter.empty


@dataclass(eq=False)
class Node:
    """A step in its project."""

    step: Step
    project: Project
    outputs: dict[str, str]  # patterns, by the name that other steps ask for
    parameters: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, "Node"] = field(default_factory=dict)
    axes: dict[str, Axis] = field(default_factory=dict)  # its datasets', then its own
    reach: Dependencies = field(default_factory=Dependencies)

    @property
    def cell_count(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes.values())

    @property
    def folder(self) -> Path:
        return self.project.path(f"{self.project.home}/{self.step.name}")

    @property
    def sources(self) -> set[str]:
        """The files of its code and of its axes' values."""
        reaches = (reach for axis in self.axes.values() for reach in axis.reaches.values())
        return self.reach.sources.union(*(reach.sources for reach in reaches))

    def path(self, output: str) -> Path:
        return self.project.path(self.outputs[output])


def resolve(project: Project) -> list[Node]:
    """Each step after those that it receives."""
    named: dict[str, Step] = {}
    for step in dict.fromkeys([*project.steps, *project.optional]):
        if (other := named.setdefault(step.name, step)) is not step:
            raise step.fault(f"two steps are called {step.name}; the other is at {other.place}")
    for name, override in project.overrides.items():
        if name not in named:
            raise InputError(f"config: {name} is not a known key or step{suggestion(name, named)}")
        if not isinstance(override, Mapping):
            raise InputError(f"config: {name} must be a mapping, as in {name}={{setting: value}}")

    nodes = {step: Node(step, project, _outputs(project, step)) for step in named.values()}
    makers: dict[str, Node] = {}
    for node in nodes.values():
        for name in node.outputs or [node.step.name]:
            if (maker := makers.setdefault(name, node)) is not node:
                raise node.step.fault(f"{name} is also made by {maker.step.name}, at {maker.step.place}")

    ordered: dict[Node, None] = {}

    def visit(node: Node, route: list[str]) -> None:
        if node.step.name in route:
            cycle = " → ".join([*route[route.index(node.step.name) :], node.step.name])
            raise node.step.fault(f"these steps need each other in a cycle: {cycle}")
        if node not in ordered:
            _connect(node, makers, lambda needed: visit(needed, [*route, node.step.name]))
            ordered[node] = None

    for step in project.steps:
        visit(nodes[step], [])
    return list(ordered)


def _shared(project: Project, step: Step) -> dict[str, Any]:
    """The keys of the project's config that a step may ask for."""
    if (sections := step.options.config) is None:
        return {}
    return dict(project.config) | {k: v for name in sections[::-1] for k, v in project.config[name].items()}


def _called(function: Callable[..., Any], project: Project, step: Step) -> Any:
    known = dict(project.config) | _shared(project, step)
    wanted = inspect.signature(function).parameters
    if missing := [name for name, p in wanted.items() if name not in known and p.default is _NO_DEFAULT]:
        raise step.fault(f"there is no setting {missing[0]}; an axis of one function is written as a list")
    return function(**{name: known[name] for name in wanted if name in known})


def _outputs(project: Project, step: Step) -> dict[str, str]:
    if (files := step.options.outputs) is not None:
        if step.stage not in ("experiment", "table"):
            raise step.fault("only an experiment or a table can name its outputs")
        files = _called(files, project, step) if callable(files) else files
        return {PurePosixPath(file).stem: project.pattern(file) for file in files}
    if step.stage == "dataset":
        return {}
    if step.stage == "finding":
        return {step.name: f"{project.home}/{step.name}/finding.json"}
    if step.stage == "figure":
        return {step.name: project.pattern(project.figures, f"{step.name}.svg")}
    return {step.name: project.pattern(project.tables, f"{step.name}.csv")}


def _connect(node: Node, makers: Mapping[str, Node], visit: Callable[[Node], None]) -> None:
    step, shared = node.step, _shared(node.project, node.step)
    defaults = {}
    for name, parameter in inspect.signature(step.function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise step.fault(
                f"a step is called by its parameters' names, so {step.name} cannot take {parameter}"
            )
        defaults[name] = parameter.default
    node.parameters = list(defaults)

    for name, default in defaults.items():
        if name in makers and name not in step.axes and (default is _NO_DEFAULT or default is None):
            if makers[name].step.stage == "figure":
                raise step.fault(f"{step.name} asks for the figure {name}, and only the text can use one")
            visit(makers[name])
            node.inputs[name] = makers[name]
    if step.has_cells:
        _find_axes(node)

    for name, default in defaults.items():
        if name not in node.inputs and name not in node.axes:
            if (value := shared.get(name, default)) is _NO_DEFAULT:
                hint = suggestion(name, [*node.axes, *(makers.keys() - node.outputs.keys()), *shared])
                raise step.fault(
                    f"{step.name} asks for {name}, which is no axis, step or setting with a default{hint}"
                )
            node.settings[name] = value
    for name in step.axes:
        if name not in defaults and not any(name in needed.axes for needed in node.inputs.values()):
            raise step.fault(f"{step.name} has the axis {name}, but no parameter of that name")
    for name, given in node.project.overrides.get(step.name, {}).items():
        if name in node.settings:
            node.settings[name] = overridden_setting(f"{step.name}.{name}", node.settings[name], given)
        elif name not in step.axes:
            hint = suggestion(name, [*node.settings, *step.axes])
            raise InputError(f"config: {step.name} has no setting or axis of its own called {name}{hint}")


def _find_axes(node: Node) -> None:
    step, project = node.step, node.project
    datasets = [needed for needed in node.inputs.values() if needed.step.stage == "dataset"]
    for needed in datasets:
        node.axes |= {k: v for k, v in needed.axes.items() if k not in (*node.axes, *step.options.gather)}
    for name, given in step.axes.items():
        axis = make_axis(step, name, _called(given, project, step) if callable(given) else given)
        if name in (override := project.overrides.get(step.name, {})):
            axis = overridden_axis(step, name, axis, override[name])
        node.axes[name] = with_seeds(step, axis, project.seeds) if name == "seed" and project.seeds else axis

    for needed in datasets:
        for name in needed.axes.keys() & node.axes.keys():
            known = set(map(repr, needed.axes[name].values))
            if lacking := [label for label in node.axes[name].values if repr(label) not in known]:
                raise step.fault(
                    f"{step.name} needs {name}={lacking[0]!r}, which {needed.step.name} does not have"
                )
    gatherable = [name for needed in datasets for name in needed.axes]
    for names, known_axes in ((step.options.split or (), node.axes), (step.options.gather, gatherable)):
        for name in names:
            if name not in known_axes:
                raise step.fault(f"{step.name} has no axis {name}{suggestion(name, known_axes)}")
    if node.cell_count > MOST_CELLS:
        sizes = " × ".join(f"{len(axis.values):,} {name}" for name, axis in node.axes.items())
        raise step.fault(f"{step.name} has {node.cell_count:,} cells ({sizes}); the limit is {MOST_CELLS:,}")
