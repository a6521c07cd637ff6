"""Axes and settings, and a config's overrides of them."""

import inspect
from collections.abc import Iterable, Mapping, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from optreport.csv_files import Cell, to_cell
from optreport.engine.fingerprint.dependencies import Dependencies
from optreport.engine.steps import Step
from optreport.errors import InputError, suggestion

MOST_CELLS = 1_000_000  # of one step


@dataclass
class Axis:
    """What the function is given, by the label that stands for it in tables."""

    values: dict[Cell, Any]
    # Of the values that are more than their labels.
    reaches: dict[Cell, Dependencies] = field(default_factory=dict)

    @property
    def labels(self) -> list[Cell]:
        return list(self.values)

    def digest(self, label: Cell) -> str:
        return self.reaches[label].digest if label in self.reaches else ""


def make_axis(step: Step, name: str, given: Any) -> Axis:
    if isinstance(given, str | bytes | set | frozenset) or not isinstance(given, Iterable):
        raise step.fault(f"the axis {name} must be a list of values, not {type(given).__name__}")
    too_long = isinstance(given, Sized) and len(given) > MOST_CELLS
    if too_long or len(items := list(islice(given, MOST_CELLS + 1))) > MOST_CELLS:
        raise step.fault(f"the axis {name} has more values than the limit of {MOST_CELLS:,} cells")
    if not items:
        raise step.fault(f"the axis {name} has no values")
    values = {}
    for item in items:
        try:
            label = item.__name__ if callable(item) else to_cell(item)
        except (TypeError, AttributeError):
            advice = 'give each a label, as in {"small": …, "large": …}'
            raise step.fault(
                f"the axis {name} has a {type(item).__name__} among its values; {advice}"
            ) from None
        if label in values:
            raise step.fault(f"the axis {name} has {label!r} twice")
        values[label] = given[item] if isinstance(given, Mapping) else item
    return Axis(values)


def with_seeds(step: Step, axis: Axis, count: int) -> Axis:
    if type(first := axis.labels[0]) is not int:
        raise step.fault(f"--seeds counts on from the first seed, and {first!r} is not a whole number")
    return make_axis(step, "seed", range(first, first + count))


def overridden_axis(step: Step, name: str, axis: Axis, given: Any) -> Axis:
    """A label picks the declared value. A function may also be one of the step's module."""
    key, first = f"{step.name}.{name}", next(iter(axis.values.values()))
    by_text = {str(label): label for label in axis.values}
    functions = {k: v for k, v in inspect.unwrap(step.function).__globals__.items() if callable(v)}
    values = {}
    for item in given if isinstance(given, list) else [given]:
        if isinstance(item, list | dict):
            raise InputError(f"config: {key} must be a list of single values")
        label = by_text.get(str(item), item if isinstance(first, str | Path) else _literal(item))
        if label in axis.values:
            label = next(known for known in axis.values if known == label)  # 1.0 is the declared 1
            values[label] = axis.values[label]
        elif callable(first) and label in functions:
            values[label] = functions[label]
        elif isinstance(first, Path):
            values[str(item)] = Path(str(item))
        elif callable(first) or repr(to_label(first)) != repr(axis.labels[0]):
            raise InputError(f"config: {key} has no value {item}{suggestion(item, axis.labels)}")
        elif isinstance(label, str) and not any(isinstance(known, str) for known in axis.values):
            raise InputError(f"config: {key} must be numbers, not {item!r}")
        else:
            values[label] = label
    return make_axis(step, name, values)


def to_label(value: Any) -> Cell:
    """A value as the text may show it."""
    with suppress(TypeError):
        return value.__name__ if callable(value) and hasattr(value, "__name__") else to_cell(value)
    return type(value).__name__


def _literal(value: Any) -> Any:
    """--config gives nested values as text, and YAML reads 1e-5 as text."""
    if isinstance(value, list):
        return list(map(_literal, value))
    if not isinstance(value, str):
        return value
    for kind in (int, float):
        with suppress(ValueError):
            return kind(value)
    return {"true": True, "false": False, "null": None, "none": None}.get(value.lower(), value)


def overridden_setting(key: str, default: Any, given: Any) -> Any:
    """`given` as the kind of thing that the default is."""
    if isinstance(default, list | tuple | range):
        items = given if isinstance(given, list) else [given]
        values = [overridden_setting(key, default[0] if default else None, item) for item in items]
        return tuple(values) if isinstance(default, tuple) else values
    if isinstance(default, dict) and isinstance(given, Mapping):
        return default | {k: overridden_setting(f"{key}.{k}", default.get(k), v) for k, v in given.items()}
    if isinstance(default, str | Path) and not isinstance(given, list | Mapping):
        return type(default)(str(given))
    value = _literal(given)
    if default is None or (type(default) is bool and type(value) is bool):
        return value
    if type(default) in (int, float) and type(value) in (int, float):
        return type(default)(value) if type(default) is float or float(value).is_integer() else value
    kind = "a number" if type(default) in (int, float) else f"like its default, {default!r}"
    raise InputError(f"config: {key} must be {kind}, not {given!r}")
