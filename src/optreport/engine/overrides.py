"""A config's overrides of a step's axes and settings."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from optreport.config import as_text, as_value
from optreport.engine.axes import Axis, make_axis, to_label
from optreport.engine.steps import Step
from optreport.errors import InputError, suggestion


def with_seeds(step: Step, axis: Axis, count: int) -> Axis:
    if type(first := next(iter(axis))) is not int:
        raise step.fault(f"--seeds counts on from the first seed, and {first!r} is not a whole number")
    return make_axis(step, "seed", range(first, first + count))


def overridden_axis(step: Step, name: str, axis: Axis, given: Any) -> Axis:
    """Gives the axis that a config asks for. A label picks a declared value or a module's function."""
    key, (first_label, first) = f"{step.name}.{name}", next(iter(axis.items()))
    by_text = {str(label): label for label in axis}
    functions = {k: v for k, v in inspect.unwrap(step.function).__globals__.items() if callable(v)}
    values = {}
    for item in given if isinstance(given, list) else [given]:
        if isinstance(item, list | dict):
            raise InputError(f"config: {key} must be a list of single values")
        is_text = isinstance(first, str | Path) and item is not None
        label = by_text.get(str(item), as_text(item, key) if is_text else _literal(item))
        if label in axis:
            label = next(known for known in axis if known == label)  # 1.0 is the declared 1
            values[label] = axis[label]
        elif callable(first) and label in functions:
            values[label] = functions[label]
        elif isinstance(first, Path):
            values[str(item)] = Path(str(item))
        elif callable(first) or repr(to_label(first)) != repr(first_label):
            raise InputError(f"config: {key} has no value {item}{suggestion(item, axis)}")
        elif isinstance(label, str) and not any(isinstance(known, str) for known in axis):
            raise InputError(f"config: {key} must be numbers, not {item!r}")
        else:
            values[label] = label
    return make_axis(step, name, values)


def selected(
    step: Step, grids: Sequence[dict[str, Axis]], overrides: Mapping[str, Any]
) -> list[dict[str, Axis]]:
    """Keeps the cells of joined grids or draws that have the labels in a config. It cannot add any."""
    for name in [name for name in overrides if name in grids[0]]:
        declared = {label: value for grid in grids for label, value in grid[name].items()}
        wanted = overridden_axis(step, name, declared, overrides[name])
        if unknown := [label for label in wanted if label not in declared]:
            raise InputError(
                f"config: {step.name}.{name} comes from joined grids or draws, and can only be narrowed; "
                f"it has no value {unknown[0]}{suggestion(unknown[0], declared)}"
            )
        grids = [grid | {name: {k: v for k, v in grid[name].items() if k in wanted}} for grid in grids]
        if not (grids := [grid for grid in grids if grid[name]]):
            raise InputError(f"config: {step.name} has no cell with all of these labels")
    return list(grids)


def _literal(value: Any) -> Any:
    """--config gives nested values as text, and YAML reads 1e-5 as text."""
    if isinstance(value, list):
        return list(map(_literal, value))
    if not isinstance(value := as_value(value), str):
        return value
    for kind in (int, float):
        with suppress(ValueError):
            return kind(value)
    return {"true": True, "false": False, "null": None, "none": None}.get(value.lower(), value)


def overridden_setting(key: str, default: Any, given: Any) -> Any:
    """Gives `given` as the kind of thing that the default is."""
    if isinstance(default, list | tuple | range):
        items = given if isinstance(given, list) else [given]
        values = [overridden_setting(key, default[0] if default else None, item) for item in items]
        return tuple(values) if isinstance(default, tuple) else values
    if isinstance(default, dict) and isinstance(given, Mapping):
        return default | {
            name: overridden_setting(f"{key}.{name}", default.get(name), item)
            for name, item in zip(map(as_value, given), given.values(), strict=True)
        }
    if isinstance(default, str | Path):
        return type(default)(as_text(given, key))
    value = _literal(given)
    if default is None or (type(default) is bool and type(value) is bool):
        return value
    if type(default) in (int, float) and type(value) in (int, float):
        return type(default)(value) if type(default) is float or float(value).is_integer() else value
    kind = "a number" if type(default) in (int, float) else f"like its default, {default!r}"
    if given is None:
        raise InputError(f"config: {key} is empty, and must be {kind}")
    raise InputError(f"config: {key} must be {kind}, not {given!r}")
