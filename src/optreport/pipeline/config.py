"""The default config merged with the user's, and checked before any job runs."""

import difflib
import re
from collections.abc import Mapping
from functools import reduce
from typing import Any

import msgspec
import yaml

from optreport.errors import InputError
from optreport.paths import CONFIG
from optreport.pipeline.schema import Config, Study

GRIDS = ("learning_rates", "sample_sizes", "batch_sizes", "degrees", "penalties", "sigmas")
BASELINES = {"regression": "mean", "classification": "majority"}

# msgspec's words, and ours.
_PLAIN = {
    "Expected `array` of length >= 1": "must not be empty",
    "Expected `array` of length": "must be a list of length",
    "Object missing required field": "needs the key",
    "Invalid enum value": "cannot be",
    "Expected": "must be",
    ", got": ", not",
    "`int`": "a whole number",
    "`float`": "a number",
    "`str`": "text",
    "`str | null`": "text",
    "`int | str`": "text",
    "`array`": "a list",
    "`object`": "a mapping of keys",
    "`bool`": "true or false",
    "`null`": "empty",
}


def _read(name: str) -> dict[str, Any]:
    try:
        return yaml.load((CONFIG / name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise InputError(f"config/{name}: {' '.join(str(error).split())}") from None


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return dict(base) | {str(key): _merged(base.get(key), value) for key, value in changes.items()}


def load_config(changes: Mapping[str, Any]) -> Config:
    defaults = _read("config.yaml")
    merged = _merged(defaults, changes)
    if isinstance(merged["studies"], Mapping):
        for name, study in merged["studies"].items():  # msgspec's messages leave out a mapping's keys
            _convert(study, Study, f"studies.{name}", dict.fromkeys(Study.__struct_fields__))
    config = _convert(merged, Config, "", defaults)
    for section in msgspec.structs.astuple(config):
        for key in GRIDS:
            if hasattr(section, key):
                setattr(section, key, sorted(set(getattr(section, key))))
    _check_together(config)
    return config


def _convert(value: Any, kind: Any, prefix: str, known: Mapping[str, Any]) -> Any:
    try:
        # Not strict, since YAML reads 1e-5 as text and --config gives nested numbers as text.
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        path = place.partition("$")[2].strip("`.").replace("[...]", "")
        if unknown := re.fullmatch("Object contains unknown field `(.*)`", cause):
            keys = reduce(lambda section, key: section.get(key, {}), filter(None, path.split(".")), known)
            guesses = difflib.get_close_matches(unknown[1].lower(), keys, n=1)
            path = f"{path}.{unknown[1]}"
            cause = "is not a known key" + (f"; did you mean {guesses[0]}?" if guesses else "")
        else:
            for theirs, ours in _PLAIN.items():
                cause = cause.replace(theirs, ours)
        raise InputError(f"config: {'.'.join(filter(None, [prefix, path.strip('.')]))} {cause}") from None


def _require(holds: object, key: str, cause: str) -> None:
    if not holds:
        raise InputError(f"config: {key} {cause}")


def _check_together(config: Config) -> None:
    data, svm = config.data, config.kernel_svm
    smallest = min(config.logistic_regression.sample_sizes)
    for key, n in (("data.samples", data.samples), ("logistic_regression.sample_sizes", smallest)):
        split = f"of {n} leaves no training or no validation rows at this data.training_fraction"
        _require(1 <= data.training_fraction * n + 1e-9 < n, key, split)
    _require(data.small_samples < data.samples, "data.small_samples", "must be less than data.samples")
    descent = config.gradient_descent
    _require(
        descent.long_iterations > descent.iterations,
        "gradient_descent.long_iterations",
        "must be more than gradient_descent.iterations",
    )
    _require(svm.train or not svm.validation, "kernel_svm.validation", "needs kernel_svm.train as well")
    _require(
        svm.validation or not svm.train,
        "kernel_svm.validation",
        "must list a file, as kernel_svm.train is one",
    )
    if not svm.train:
        check_kernel_rows(config, svm.samples)
        for kind, key in (("leaked", "samples"), ("skewed", "skew_pool")):
            enough = kind not in svm.validation_kinds or getattr(svm, key) >= svm.validation_samples
            _require(enough, f"kernel_svm.{key}", f"must be at least validation_samples to make a {kind} set")
    for task, baseline in BASELINES.items():
        models = getattr(config.models, task)
        _require(models.get(baseline), f"models.{task}.{baseline}", "is the baseline and cannot be left out")
        _require("selected" not in models, f"models.{task}.selected", "is a reserved name")


def check_kernel_rows(config: Config, rows: int) -> None:
    svm = config.kernel_svm
    _require(svm.folds <= rows, "kernel_svm.folds", f"is {svm.folds}, more than the {rows} training rows")
    _require(
        svm.holdout < rows,
        "kernel_svm.holdout",
        f"is {svm.holdout}, which leaves none of the {rows} training rows",
    )


def pick(section: Any, *keys: str) -> dict[str, Any]:
    """A rule's slice of a section of the config."""
    return {key: msgspec.to_builtins(getattr(section, key)) for key in keys or section.__struct_fields__}


def unpublished_settings(config: Config) -> list[str]:
    """The keys whose values are not those behind the published numbers."""
    return [
        key
        for key, published in _read("published.yaml").items()
        if msgspec.json.decode(msgspec.json.encode(reduce(getattr, key.split("."), config))) != published
    ]
