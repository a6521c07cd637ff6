"""The plan: all that decides what must run, as plain data. Reading it imports none of the user's code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from optreport.csv_files import Cell as Label
from optreport.engine.axes import Cell
from optreport.engine.kinds import Kind
from optreport.engine.project import Request
from optreport.engine.rows import cell_name
from optreport.engine.steps import Options
from optreport.engine.store.shelves import Store
from optreport.errors import InputError, suggestion
from optreport.files import content_digest, text_digest

Ingredients = dict[str, str]  # digests, by a name that the user would know


@dataclass(frozen=True)
class Value:
    """A value of an axis that is more than its label."""

    digest: str
    ingredients: Ingredients
    is_function: bool


@dataclass(eq=False)
class StepPlan:
    name: str
    kind: Kind
    place: str
    description: str
    options: Options
    code: str  # the digest of `ingredients`: its code, settings, libraries and declared files
    ingredients: Ingredients
    axes: dict[str, list[Label]]
    cells: list[Cell]
    values: dict[tuple[str, Label], Value]  # by axis and label
    inputs: dict[str, "StepPlan"]  # by parameter
    outputs: dict[str, Path]  # by the name that other steps ask for
    files: dict[str, Path]  # all that it publishes, by file name
    named_files: list[str]  # the entries of the existing files that its code names
    patterns: list[str]  # the same files, as its rule spells them
    _by_shared: dict[tuple[str, ...], dict[str, list[Cell]]] = field(default_factory=dict, repr=False)

    @property
    def datasets(self) -> list["StepPlan"]:
        return [needed for needed in self.inputs.values() if not needed.kind.is_published]

    @property
    def tables(self) -> dict[str, "StepPlan"]:
        """The inputs that it receives as published files."""
        return {name: needed for name, needed in self.inputs.items() if needed.kind.is_published}

    @cached_property
    def upstream(self) -> list["StepPlan"]:
        """All the steps that it needs, each after those that it needs in turn."""
        return list(dict.fromkeys(s for needed in self.inputs.values() for s in (*needed.upstream, needed)))

    @cached_property
    def signature(self) -> str:
        """A node of a cluster compares this, to be sure that it has loaded what was planned."""
        values = [value.digest for value in self.values.values()]
        inputs = [needed.signature for needed in self.inputs.values()]
        return text_digest(repr([self.code, list(self.axes), self.cells, values, self.options, inputs]))

    def labels(self, cell: Cell) -> dict[str, Label]:
        return dict(zip(self.axes, cell, strict=True))

    def name_of(self, cell: Cell) -> str:
        return cell_name(self.labels(cell))

    def values_of(self, cell: Cell) -> Iterator[Value]:
        return (self.values[pair] for pair in sorted(self.labels(cell).items()) if pair in self.values)

    def cells_for(self, labels: Mapping[str, Label]) -> list[Cell]:
        """Gives the cells that agree with these labels on the axes that this step has too."""
        shared = tuple(axis for axis in self.axes if axis in labels)
        if shared not in self._by_shared:
            index = self._by_shared[shared] = {}
            places = [list(self.axes).index(axis) for axis in shared]
            for cell in self.cells:
                index.setdefault(repr([cell[place] for place in places]), []).append(cell)
        return self._by_shared[shared].get(repr([labels[axis] for axis in shared]), [])

    def chosen_cells(self, wanted: Mapping[str, object]) -> list[Cell]:
        """Gives the cells with labels that a user has typed. An unknown one is refused with the choices."""
        labels = {}
        for axis, given in wanted.items():
            if axis not in self.axes:
                raise InputError(f"{self.name} has no axis {axis}{suggestion(axis, self.axes)}")
            labels[axis] = label_for(given, self.axes[axis], f"{self.name}.{axis}")
        if not (cells := self.cells_for(labels)):
            raise InputError(f"{self.name} has no cell with {spell(labels)}")
        return cells

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")


def label_for(given: object, labels: Sequence[Label], axis: str) -> Label:
    """Text stands for the label that is written like it, so `rate=1e-2` finds 0.01."""
    given = getattr(given, "__name__", given)
    spellings = [given]
    if isinstance(given, str):
        try:
            spellings.append(float(given))
        except ValueError:
            spellings += [label for label in labels if str(label).lower() == given.lower()]
    for spelling in spellings:
        for label in labels:
            if label == spelling:
                return label
    listed = ", ".join(map(str, labels[:20])) + (", …" if len(labels) > 20 else "")
    raise InputError(f"{axis} has no value {given}; the choices are {listed}")


def spell(labels: Mapping[str, Label]) -> str:
    """Names a cell for the user."""
    return ", ".join(f"{axis}={label}" for axis, label in labels.items())


@dataclass(eq=False)
class ProjectPlan:
    name: str
    steps: dict[str, StepPlan]  # each after those that it needs
    store: Store
    lock_file: Path
    home_pattern: str  # of the folder for its jobs' bookkeeping
    logs_pattern: str
    scope: str
    rule_prefix: str
    libraries: dict[str, str]
    sources: dict[str, str]  # as in the lock file

    @property
    def home(self) -> Path:
        return Path(self.home_pattern.replace("{scope}", self.scope))

    def rule_name(self, name: str) -> str:
        return self.rule_prefix + name.removeprefix(self.rule_prefix)


@dataclass
class Plan:
    request: Request
    projects: dict[str, ProjectPlan]
    watched: dict[str, str]  # the digests of the files that the plan was made from

    @property
    def is_current(self) -> bool:
        return all(content_digest(Path(file)) == digest for file, digest in self.watched.items())

    def step(self, name: str) -> tuple[ProjectPlan, StepPlan]:
        """Finds a step that a user has named, by its own name or by that of an output."""
        steps = [(project, step) for project in self.projects.values() for step in project.steps.values()]
        for project, step in steps:
            if name == step.name or name in step.outputs:
                return project, step
        listed = ", ".join(dict.fromkeys(step.name for _, step in steps))
        raise InputError(f"there is no step {name}; the steps are {listed}")
