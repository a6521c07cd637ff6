"""Finds what each parameter of each step means. A fault is refused here, before anything runs."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from optreport.csv_files import Cell as Label
from optreport.engine import axes
from optreport.engine.axes import DRAW, Axis, Cells, make_axis
from optreport.engine.fingerprint.dependencies import Dependencies
from optreport.engine.grids import Draws, Grid
from optreport.engine.overrides import overridden_axis, overridden_setting, selected, with_seeds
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
    defaults: dict[str, Any] = field(default_factory=dict)  # of every parameter
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, "Node"] = field(default_factory=dict)
    cells: Cells = field(default_factory=Cells)  # over its datasets' axes, then its own
    own_axes: list[str] = field(default_factory=list)
    dependencies: Dependencies = field(default_factory=Dependencies)
    # Of the values of its axes that are more than their labels, such as functions.
    value_dependencies: dict[tuple[str, Label], Dependencies] = field(default_factory=dict)
    coloured_labels: dict[str, list[Label]] = field(default_factory=dict)  # of the project, for a figure

    @property
    def datasets(self) -> list["Node"]:
        return [needed for needed in self.inputs.values() if not needed.step.kind.is_published]

    @property
    def all_dependencies(self) -> list[Dependencies]:
        return [self.dependencies, *self.value_dependencies.values()]

    @property
    def files(self) -> dict[str, str]:
        """The patterns of all that it publishes, by their names."""
        return {Path(pattern).name: pattern for pattern in self.step.kind.files(self)}

    def path(self, output: str) -> Path:
        return self.project.path(self.outputs[output])


def resolve(project: Project) -> list[Node]:
    """Gives the project's nodes, each after those that it receives."""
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
            _check_options(node)
            ordered[node] = None

    for step in project.steps:
        visit(nodes[step], [])
    return list(ordered)


def _shared_settings(project: Project, step: Step) -> dict[str, Any]:
    """Gives the keys of the project's config that a step may ask for. Its first section wins."""
    if (sections := step.options.config) is None:
        return {}
    return dict(project.config) | {k: v for name in sections[::-1] for k, v in project.config[name].items()}


def _called_with_config(function: Callable[..., Any], project: Project, step: Step) -> Any:
    known = dict(project.config) | _shared_settings(project, step)
    wanted = inspect.signature(function).parameters
    if missing := [name for name, p in wanted.items() if name not in known and p.default is _NO_DEFAULT]:
        raise step.fault(f"there is no setting {missing[0]}; an axis of one function is written as a list")
    return function(**{name: known[name] for name in wanted if name in known})


def _outputs(project: Project, step: Step) -> dict[str, str]:
    if (files := step.options.outputs) is None:
        return step.kind.default_outputs(project, step.name)
    if "outputs" not in step.kind.options:
        raise step.fault("only an experiment or a table can name its outputs")
    files = _called_with_config(files, project, step) if callable(files) else files
    for path in map(Path, files):
        if path.is_absolute() or ".." in path.parts:
            raise step.fault(f"outputs are files under results/, and {path} is not")
    return {Path(file).stem: project.pattern(file) for file in files}


def _own_axes(step: Step) -> list[str]:
    names: list[str] = []
    for part in step.cell_set.parts if step.cell_set else ():
        names += [DRAW, *part.axes] if isinstance(part, Draws) else part.axes
    if twice := [name for name in step.axes if name in names]:
        raise step.fault(f"{step.name} has the axis {twice[0]} both by name and in a grid")
    return list(dict.fromkeys([*names, *step.axes]))


def _connect(node: Node, makers: Mapping[str, Node], visit: Callable[[Node], None]) -> None:
    """Sorts the step's parameters into inputs, axes and settings."""
    step, shared = node.step, _shared_settings(node.project, node.step)
    for name, parameter in inspect.signature(step.function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise step.fault(
                f"a step is called by its parameters' names, so {step.name} cannot take {parameter}"
            )
        node.defaults[name] = parameter.default
    node.own_axes = _own_axes(step)

    for name, default in node.defaults.items():
        if name in makers and name not in node.own_axes and (default is _NO_DEFAULT or default is None):
            if not (kind := makers[name].step.kind).can_be_received:
                raise step.fault(
                    f"{step.name} asks for the {kind.name} {name}, and only the text can use one"
                )
            visit(makers[name])
            node.inputs[name] = makers[name]
    if step.kind.has_axes:
        node.cells = _cells(node)

    for name, default in node.defaults.items():
        if name not in node.inputs and name not in node.cells.axes:
            if (value := shared.get(name, default)) is _NO_DEFAULT:
                hint = suggestion(name, [*node.cells.axes, *(makers.keys() - node.outputs.keys()), *shared])
                raise step.fault(
                    f"{step.name} asks for {name}, which is no axis, step or setting with a default{hint}"
                )
            node.settings[name] = value
    used = {*node.defaults, *(name for needed in node.datasets for name in needed.cells.axes)}
    if step.cell_set:
        used.add(DRAW)
    if unused := [name for name in node.own_axes if name not in used]:
        raise step.fault(f"{step.name} has the axis {unused[0]}, but no parameter of that name")
    for name, given in node.project.overrides.get(step.name, {}).items():
        if name in node.settings:
            node.settings[name] = overridden_setting(f"{step.name}.{name}", node.settings[name], given)
        elif name not in node.own_axes:
            hint = suggestion(name, [*node.settings, *node.own_axes])
            raise InputError(f"config: {step.name} has no setting or axis of its own called {name}{hint}")


def _cells(node: Node) -> Cells:
    """Multiplies the cells of the step's datasets by its own. An axis of its own narrows a dataset's."""
    step, own, cells = node.step, _own_cells(node), Cells()
    for needed in node.datasets:
        offered = needed.cells.without(step.options.gather)
        wanted = cells.axes | own.axes
        for name in offered.axes.keys() & wanted.keys():
            known = set(map(repr, offered.axes[name]))
            if lacking := [label for label in wanted[name] if repr(label) not in known]:
                raise step.fault(
                    f"{step.name} needs {name}={lacking[0]!r}, which {needed.step.name} does not have"
                )
        earlier = cells.axes
        cells = axes.join(step, cells, offered)
        cells.axes |= earlier
    narrows = not cells.axes.keys().isdisjoint(own.axes)
    cells = axes.join(step, cells, own)
    return axes.in_axis_order(cells) if narrows else cells


def _own_cells(node: Node) -> Cells:
    step, overrides = node.step, node.project.overrides.get(node.step.name, {})

    def axis_of(name: str, given: Any, overridden: bool) -> Axis:
        given = _called_with_config(given, node.project, step) if callable(given) else given
        axis = make_axis(step, name, given)
        if overridden and name in overrides:
            axis = overridden_axis(step, name, axis, overrides[name])
        return with_seeds(step, axis, node.project.seeds) if name == "seed" and node.project.seeds else axis

    parts = step.cell_set.parts if step.cell_set else (Grid({}),)
    is_product = len(parts) == 1 and isinstance(parts[0], Grid)
    by_name = {name: axis_of(name, given, True) for name, given in step.axes.items()}
    sized = [
        part if isinstance(part, Draws) else {k: axis_of(k, v, is_product) for k, v in part.axes.items()}
        for part in parts
    ]
    count = sum(part.count if isinstance(part, Draws) else axes.size_of(part) for part in sized)
    sizes = " × ".join(f"{len(axis):,} {name}" for name, axis in by_name.items())
    axes.refuse_too_many(
        step, math.prod([count, *map(len, by_name.values())]), "" if step.cell_set else f" ({sizes})"
    )

    grids = [
        grid for part in sized for grid in (axes.drawn(step, part) if isinstance(part, Draws) else [part])
    ]
    grids = [_completed(node, grid | by_name) for grid in grids]
    if not is_product:
        grids = selected(step, grids, {name: overrides[name] for name in overrides if name not in by_name})
    return axes.union(step, grids)


def _completed(node: Node, grid: Mapping[str, Axis]) -> dict[str, Axis]:
    """Gives the axes that a grid lacks their parameters' defaults."""
    completed = {}
    for name in node.own_axes:
        default = node.defaults.get(name, None if name == DRAW else _NO_DEFAULT)
        if name in grid:
            completed[name] = grid[name]
        elif default is _NO_DEFAULT:
            raise node.step.fault(f"a grid of {node.step.name} lacks {name}; give that parameter a default")
        else:
            completed[name] = {axes.to_label(default): default}
    return completed


def _check_options(node: Node) -> None:
    step, options = node.step, node.step.options
    for name in ("allow_failures", "timed", "match"):
        if getattr(options, name) and name not in step.kind.options:
            raise step.fault(f"{step.name} is a {step.kind.name}, which cannot have the option {name}")
    if not step.kind.has_axes:
        return
    gatherable = [name for needed in node.datasets for name in needed.cells.axes]
    matched = [column for columns in options.match.values() for column in columns]
    for names, known in (
        (options.split or (), node.cells.axes),
        (matched, node.cells.axes),
        (options.gather, gatherable),
    ):
        for name in names:
            if name not in known:
                raise step.fault(f"{step.name} has no axis {name}{suggestion(name, known)}")
    tables = [name for name, needed in node.inputs.items() if needed.outputs.get(name, "").endswith(".csv")]
    for name in options.match:
        if name not in tables:
            raise step.fault(f"{step.name} receives no table {name} to match{suggestion(name, tables)}")
