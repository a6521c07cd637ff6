"""A step's axes, and the explicit set of its cells."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

from optreport.csv_files import Cell as Label
from optreport.csv_files import to_cell
from optreport.engine.grids import Draws
from optreport.engine.steps import Step
from optreport.files import text_digest

MOST_CELLS = 1_000_000  # of one step
DRAW = "draw"  # the axis that numbers the cells of a random search

Axis = dict[Label, Any]  # what the function is given, by the label that stands for it in tables
Cell = tuple[Label, ...]  # a label for each axis of its step


@dataclass
class Cells:
    """Any set of cells, in order. The default is the one cell of a step without axes."""

    axes: dict[str, Axis] = field(default_factory=dict)
    members: list[Cell] = field(default_factory=lambda: [()])

    def without(self, names: Iterable[str]) -> "Cells":
        """Drops these axes, so that cells which differ only in them become one."""
        dropped = set(names)
        places = [place for place, name in enumerate(self.axes) if name not in dropped]
        if len(places) == len(self.axes):
            return self
        members = dict.fromkeys(tuple(cell[place] for place in places) for cell in self.members)
        return Cells({name: axis for name, axis in self.axes.items() if name not in dropped}, list(members))


def to_label(value: Any) -> Label:
    """Gives a value as the text may show it."""
    with suppress(TypeError):
        return value.__name__ if callable(value) and hasattr(value, "__name__") else to_cell(value)
    return type(value).__name__


def make_axis(step: Step, name: str, given: Any) -> Axis:
    if isinstance(given, str | bytes | set | frozenset) or not isinstance(given, Iterable):
        raise step.fault(f"the axis {name} must be a list of values, not {type(given).__name__}")
    too_long = isinstance(given, Sized) and len(given) > MOST_CELLS
    if too_long or len(items := list(islice(given, MOST_CELLS + 1))) > MOST_CELLS:
        raise step.fault(f"the axis {name} has more values than the limit of {MOST_CELLS:,} cells")
    if not items:
        raise step.fault(f"the axis {name} has no values")
    axis: Axis = {}
    for item in items:
        try:
            label = item.__name__ if callable(item) else to_cell(item)
        except (TypeError, AttributeError):
            advice = 'give each a label, as in {"small": …, "large": …}'
            raise step.fault(
                f"the axis {name} has a {type(item).__name__} among its values; {advice}"
            ) from None
        if label in axis:
            raise step.fault(f"the axis {name} has {label!r} twice")
        axis[label] = given[item] if isinstance(given, Mapping) else item
    return axis


def refuse_too_many(step: Step, count: int, how: str = "") -> None:
    if count > MOST_CELLS:
        raise step.fault(f"{step.name} has {count:,} cells{how}; the limit is {MOST_CELLS:,}")


def size_of(grid: Mapping[str, Axis]) -> int:
    return math.prod(map(len, grid.values()))


def drawn(step: Step, search: Draws) -> list[dict[str, Axis]]:
    """Gives a grid of one cell for each draw. Each value has its own generator, so no other moves it."""
    import numpy as np

    if DRAW in search.axes:
        raise step.fault(f"draws numbers its cells as {DRAW}, so no parameter of it can have that name")
    choices = {
        name: list(make_axis(step, name, given).items())
        for name, given in search.axes.items()
        if not hasattr(given, "rvs") and not hasattr(given, "sample")
    }

    def one_value(name: str, number: int) -> Axis:
        generator, given = np.random.default_rng([int(text_digest(name), 16), number]), search.axes[name]
        if name in choices:
            return dict([choices[name][generator.integers(len(choices[name]))]])
        value = given.rvs(random_state=generator) if hasattr(given, "rvs") else given.sample(rng=generator)
        return make_axis(
            step, name, [value.item() if np.shape(value) == () and hasattr(value, "item") else value]
        )

    return [
        {DRAW: make_axis(step, DRAW, [number])} | {name: one_value(name, number) for name in search.axes}
        for number in range(search.count)
    ]


def union(step: Step, grids: Sequence[Mapping[str, Axis]]) -> Cells:
    """Gives the cells of grids that all have the same axes."""
    axes: dict[str, Axis] = {name: {} for name in grids[0]}
    members: dict[Cell, None] = {}
    for grid in grids:
        for name, axis in axes.items():
            for label, value in grid[name].items():
                if not _is_same(axis.setdefault(label, value), value):
                    raise step.fault(f"the axis {name} has two different values that are labelled {label!r}")
        for cell in product(*(grid[name] for name in axes)):
            if cell in members:
                labels = ", ".join(f"{name}={label}" for name, label in zip(axes, cell, strict=True))
                raise step.fault(f"the grids of {step.name} name the cell ({labels}) twice")
            members[cell] = None
    return Cells(axes, list(members))


def _is_same(first: Any, second: Any) -> bool:
    with suppress(ValueError):  # arrays have no single truth value
        return first is second or bool(first == second)
    return False


def join(step: Step, outer: Cells, inner: Cells) -> Cells:
    """Pairs each cell of `outer` with those of `inner` that agree with it on the axes that both have."""
    shared = [name for name in inner.axes if name in outer.axes]
    outer_places = [list(outer.axes).index(name) for name in shared]
    inner_places = [list(inner.axes).index(name) for name in shared]
    new_places = [place for place, name in enumerate(inner.axes) if name not in shared]
    endings: dict[Cell, list[Cell]] = defaultdict(list)
    for cell in inner.members:
        endings[tuple(cell[p] for p in inner_places)].append(tuple(cell[p] for p in new_places))
    pairs = [(cell, endings[tuple(cell[p] for p in outer_places)]) for cell in outer.members]

    axes = outer.axes | inner.axes
    count = sum(len(rest) for _, rest in pairs)
    sizes = " × ".join(f"{len(axis):,} {name}" for name, axis in axes.items())
    refuse_too_many(step, count, f" ({sizes})" if count == size_of(axes) else "")
    members = [start + end for start, rest in pairs for end in rest]
    if not shared:
        return Cells(axes, members)
    if not members:
        raise step.fault(f"{step.name} has no cell that agrees with its datasets on {', '.join(shared)}")
    used = map(set, zip(*members, strict=True))
    return Cells(
        {
            name: {label: value for label, value in axis.items() if label in labels}
            for (name, axis), labels in zip(axes.items(), used, strict=True)
        },
        members,
    )


def in_axis_order(cells: Cells) -> Cells:
    """Sorts the cells as nested loops over the axes would give them."""
    ranks = [{label: rank for rank, label in enumerate(axis)} for axis in cells.axes.values()]
    members = sorted(cells.members, key=lambda cell: [r[label] for r, label in zip(ranks, cell, strict=True)])
    return Cells(cells.axes, members)
