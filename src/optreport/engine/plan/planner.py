"""From projects to the plan: finds what each step, and each value of its axes, depends on."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from optreport.csv_files import Cell as Label
from optreport.engine.axes import DRAW
from optreport.engine.fingerprint.dependencies import Dependencies, Tracer, declared_paths, holds_results
from optreport.engine.fingerprint.entries import file_entry
from optreport.engine.fingerprint.libraries import is_ours
from optreport.engine.fingerprint.sources import source_bytes, source_modules
from optreport.engine.fingerprint.syntax import parsed
from optreport.engine.graph import Node, resolve
from optreport.engine.grids import Draws
from optreport.engine.plan.model import Plan, ProjectPlan, StepPlan, Value
from optreport.engine.plan.sources import source_digest
from optreport.engine.project import Project, Request
from optreport.engine.store.shelves import CELL_FOLDERS, STORE, VERSION, Store
from optreport.errors import MissingFileError
from optreport.files import content_digest, text_digest
from optreport.paths import INTERNAL, PACKAGE

_HOUSE_STYLE = ("plotting.py", "colours.py", "style.py")


class Loaded:
    """The plan, and the user's own functions behind it."""

    def __init__(self, request: Request, projects: Sequence[Project]) -> None:
        self.projects = projects
        self.nodes = {
            project.name: {node.step.name: node for node in resolve(project)} for project in projects
        }
        self.plan = Plan(request, {}, {})
        tracer = Tracer()
        for project in projects:
            nodes = list(self.nodes[project.name].values())
            labels = _coloured_labels(nodes) if project.colours_labels else {}
            for node in nodes:
                node.coloured_labels = labels
                _trace(tracer, node)
            self.plan.projects[project.name] = _project_plan(project, nodes, request)
            self.plan.watched |= {str(path): content_digest(path) for path in project.watched}
            self.plan.watched |= {str(path): digest for path, digest in _declared_files(nodes).items()}
        self.plan.watched |= {str(path): content_digest(path) for path in tracer.files_read_on_import()}
        self.plan.watched |= {file: _digest_as_loaded(file) for file in source_modules()}


_loaded: dict[tuple[object, str], Loaded] = {}


def load(request: Request) -> Loaded:
    """Imports the steps, once in a process: Python would not import them again."""
    if (asked := (request.load, request.digest)) not in _loaded:
        _loaded.clear()
        _loaded[asked] = Loaded(request, request.load(request))
    return _loaded[asked]


def _digest_as_loaded(file: str) -> str:
    """A file that was saved since its import gets a digest that no file has."""
    path = Path(file)
    digest = content_digest(path)
    return digest if path.is_file() and path.read_bytes() == source_bytes(file) else "saved since"


def _coloured_labels(nodes: Sequence[Node]) -> dict[str, list[Label]]:
    """Gives the labels of each axis in the order of their declaration, without seeds and random draws."""
    labels: dict[str, dict[Label, None]] = {}
    for node in sorted(nodes, key=lambda node: not node.step.kind.is_published):
        parts = node.step.cell_set.parts if node.step.cell_set else ()
        drawn = {name for part in parts if isinstance(part, Draws) for name in part.axes}
        for name in node.own_axes:
            if name not in ("seed", DRAW, *drawn):
                labels.setdefault(name, {}).update(dict.fromkeys(node.cells.axes[name]))
    return {name: list(own) for name, own in labels.items()}


def _trace(tracer: Tracer, node: Node) -> None:
    step = node.step
    values = {f"the code of {step.name}": step.function}
    values |= {f"the setting {name}": value for name, value in node.settings.items()}
    node.dependencies = _dependencies(tracer, node, values, node.project.all_top_level)
    ingredients = node.dependencies.ingredients
    ingredients["the version of python"] = platform.python_version()
    ingredients["its outputs"] = " ".join(node.files)
    if step.options.timed:
        ingredients["what it times"] = "some columns"
    if step.kind.draws:
        ingredients["the house style"] = " ".join(parsed(str(PACKAGE / f)).whole.digest for f in _HOUSE_STYLE)
        ingredients["the labels that have colours"] = text_digest(repr(node.coloured_labels))
        ingredients |= tracer.library("matplotlib")
    if len(node.datasets) < len(node.inputs):
        ingredients |= tracer.library("pandas")

    # Apart from the step's own, so that an edit to one method reruns that method alone.
    for needed in node.datasets:
        inherited = needed.value_dependencies.items()
        node.value_dependencies |= {(a, label): d for (a, label), d in inherited if a in node.cells.axes}
    for axis in node.own_axes:
        for label, value in node.cells.axes[axis].items():
            if type(value) is not type(label) or (value is not label and value != label):
                named = {f"the {axis} {label}": value}
                node.value_dependencies[axis, label] = _dependencies(tracer, node, named, all_top_level=False)


def _dependencies(tracer: Tracer, node: Node, values: dict[str, Any], all_top_level: bool) -> Dependencies:
    step = node.step
    for path in declared_paths(list(values.values())):
        if not path.exists():
            fault = step.fault(f"{step.name} reads {path}, and there is no such file")
            raise MissingFileError(str(fault), path)
        if holds_results(path):
            raise step.fault(f"{step.name} cannot read all of {path}, which holds the results")
    dependencies = tracer.dependencies(values, all_top_level=all_top_level, figure=step.kind.draws)
    if dependencies.generators:
        raise step.fault(
            f"{step.name} uses the random generator {min(dependencies.generators)}, which all cells would "
            "share, so its numbers would depend on what ran before; make one inside the step, from a seed"
        )
    return dependencies


def _declared_files(nodes: Sequence[Node]) -> dict[Path, str]:
    return {path: digest for n in nodes for d in n.all_dependencies for path, digest in d.files.items()}


def _project_plan(project: Project, nodes: Sequence[Node], request: Request) -> ProjectPlan:
    home = project.path(project.home)
    within = home.relative_to(INTERNAL)
    dependencies = [one for node in nodes for one in node.all_dependencies]
    users_code = {Path(file) for one in dependencies for file in one.sources if not is_ours(file)}
    here = Path.cwd()
    sources = {path.absolute() for path in (*users_code, *_declared_files(nodes))}
    libraries = {name: version for one in dependencies for name, version in one.libraries.items()}
    libraries.pop("optreport", None)
    plan = ProjectPlan(
        name=project.name,
        steps={},
        store=Store(STORE / VERSION / within, CELL_FOLDERS / within),
        lock_file=Path(project.lock_file) if project.lock_file else home / "lock",
        home_pattern=project.home,
        logs_pattern=project.results.replace("results", "results/logs", 1),
        scope=project.scope,
        rule_prefix=project.rule_prefix,
        libraries=dict(sorted(libraries.items())),
        sources={
            path.relative_to(here).as_posix(): source_digest(path)
            for path in sorted(sources)
            if path.is_relative_to(here)
        },
    )
    for node in nodes:
        threads = request.threads.get(plan.rule_name(node.step.name), node.step.options.threads)
        plan.steps[node.step.name] = _step_plan(node, plan, threads)
    return plan


def _step_plan(node: Node, project: ProjectPlan, threads: int) -> StepPlan:
    step = node.step
    ingredients = node.dependencies.ingredients | {
        "its name": step.name,
        "its number of threads": str(threads),
    }
    return StepPlan(
        name=step.name,
        kind=step.kind,
        place=step.place,
        description=step.description,
        options=replace(step.options, threads=threads, outputs=None),  # which may be the user's function
        code=text_digest(repr(sorted(ingredients.items()))),
        ingredients=ingredients,
        axes={name: list(axis) for name, axis in node.cells.axes.items()},
        cells=node.cells.members,
        values={
            (axis, label): Value(own.digest, own.ingredients, callable(node.cells.axes[axis].get(label)))
            for (axis, label), own in node.value_dependencies.items()
        },
        inputs={name: project.steps[needed.step.name] for name, needed in node.inputs.items()},
        outputs={name: node.path(name) for name in node.outputs},
        files={name: node.project.path(pattern) for name, pattern in node.files.items()},
        named_files=sorted(
            {file_entry(path) for one in node.all_dependencies for path in one.named_files if path.is_file()}
        ),
        patterns=list(node.files.values()),
    )
