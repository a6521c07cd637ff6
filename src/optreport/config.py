"""Internal: reading, merging and checking configs, with faults in a user's words."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import msgspec
import yaml
from msgspec.inspect import (
    AnyType,
    BoolType,
    CollectionType,
    DataclassType,
    DictType,
    FloatType,
    IntType,
    StrType,
    StructType,
    Type,
    UnionType,
    type_info,
)

from optreport.errors import InputError, suggestion
from optreport.paths import CONFIG, shown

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
_TRUTH_WORDS = {"yes": True, "on": True, "no": False, "off": False}


class _Spelt:
    """A value remembers how it was written, in case its setting is text: `str` gives 1.10, not 1.1."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


class _SpeltInt(_Spelt, int):
    pass


class _SpeltFloat(_Spelt, float):
    pass


class _TruthWord(str):
    """A bare yes, no, on or off is a truth value, unless its setting is text."""

    def __bool__(self) -> bool:
        return _TRUTH_WORDS[self.lower()]


def read_config(path: Path) -> dict[str, Any]:
    """Read a YAML or JSON file, or raise `InputError` with the file and the line of the fault.

    Only a setting's type can tell whether `1.10` or `no` is text. So pass each value through `convert`,
    `as_text` or `as_value`. Numbers are decimal even with a leading zero, and dates and times stay text.

        config = read_config(Path("trial.yaml"))  # title: 1.10
        as_text(config["title"], "title")  # "1.10"
    """
    name = shown(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}") from None
    try:
        text = content.decode(json.detect_encoding(content))  # UTF-8, or UTF-16 as Windows saves it
        config = _from_json(text) if path.suffix.lower() == ".json" else _from_yaml(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: this is not UTF-8; save the file in that encoding") from None
    except _ConfigFault as fault:
        written = "".join(text.split("\n")[fault.line - 1 : fault.line]).strip(" \r")
        raise InputError(f"{name}:{fault.line}: {fault.cause}, in {written[:80]!r}") from None
    if not isinstance(config, dict | None):
        raise InputError(f"{name}:1: a config is a mapping, with lines such as `seeds: 5`")
    return config or {}


def read_yaml(name: str) -> dict[str, Any]:
    """Read one of the files in the package's own config/."""
    return read_config(CONFIG / name)


def as_value(given: Any) -> Any:
    """Return what a config gives as plain numbers and truth values, also within lists and mappings."""
    if isinstance(given, _TruthWord):
        return bool(given)
    if isinstance(given, _SpeltInt | _SpeltFloat):
        return int(given) if isinstance(given, int) else float(given)
    if isinstance(given, dict):
        return {as_value(key): as_value(value) for key, value in given.items()}
    return list(map(as_value, given)) if isinstance(given, list) else given


def as_text(given: Any, key: str) -> str:
    """Return what a config gives for the setting `key`, which is text, as it was written."""
    if given is None:
        raise InputError(f'config: {key} is empty, and must be text; write "" for no text')
    if isinstance(given, list | Mapping):
        raise InputError(f"config: {key} must be text; put it in quotes")
    return str(given).lower() if isinstance(given, bool) else str(given)


@dataclass
class _ConfigFault(Exception):
    line: int
    cause: str


def _number(spelling: str) -> int | float:
    digits = spelling.replace("_", "").lower()
    if re.fullmatch(r"[-+]?(\d+|0x.*|0o.*)", digits):
        number: int | float = int(digits, 10 if digits.lstrip("+-").isdigit() else 0)
    else:
        number = float(digits.replace(".inf", "inf").replace(".nan", "nan"))
    if str(number) == spelling:
        return number
    spelt = _SpeltInt(number) if isinstance(number, int) else _SpeltFloat(number)
    spelt.spelling = spelling
    return spelt


def _from_json(text: str) -> Any:
    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
            _from_yaml(text)  # JSON is YAML too, whose parser knows the line
            raise _ConfigFault(1, f"{repeated[0]} is given twice")
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=mapping, parse_float=_number)
    except json.JSONDecodeError as error:
        raise _ConfigFault(error.lineno, error.msg[0].lower() + error.msg[1:]) from None


def _from_yaml(text: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        if re.match(r" *\t", "".join(text.splitlines()[line - 1 : line])):
            raise _ConfigFault(line, "this line is indented with a tab; YAML needs spaces") from None
        if "\N{NO-BREAK SPACE}" in "".join(text.splitlines()[:line]):
            raise _ConfigFault(line, f"{error.problem}; a no-break space here or above may be why") from None
        raise _ConfigFault(line, ", ".join(filter(None, [error.context, error.problem]))) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise _ConfigFault(line, error.reason) from None


class _Loader(yaml.CSafeLoader):
    """PyYAML follows YAML 1.1, where 010 is 8, 1:30 is 90 and 1e-5 is text. This reads as YAML 1.2 does."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def number(self, node: yaml.ScalarNode) -> int | float:
        try:
            return _number(node.value)
        except ValueError:
            raise _ConfigFault(node.start_mark.line + 1, f"{node.value[:40]} is not a number") from None

    def mapping(self, node: yaml.MappingNode) -> dict[Any, Any]:
        lines: dict[str, int] = {}
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            line = key.start_mark.line + 1
            if key.value in lines:
                raise _ConfigFault(line, f"{key.value} is given twice, first on line {lines[key.value]}")
            if key.value.startswith("\N{NO-BREAK SPACE}"):
                raise _ConfigFault(line, "this line is indented with no-break spaces; YAML needs plain ones")
            lines[key.value] = line
        pairs = self.construct_mapping(node, deep=True).items()
        return {str(key) if isinstance(key, _TruthWord) else key: value for key, value in pairs}


_TAG = "tag:yaml.org,2002:"
_BARE_VALUES = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "word": "yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF",
    "int": r"[-+]?[0-9][0-9_]*|0x[0-9a-fA-F]+|0o[0-7]+",
    "float": r"[-+]?(\.[0-9]+|[0-9][0-9_]*\.?[0-9_]*)([eE][-+]?[0-9]+)?|[-+]?\.(?i:inf|nan)",
    "merge": "<<",
}
for _kind, _pattern in _BARE_VALUES.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor(_TAG + "word", lambda _, node: _TruthWord(node.value))
_Loader.add_constructor(_TAG + "int", _Loader.number)
_Loader.add_constructor(_TAG + "float", _Loader.number)
_Loader.add_constructor(_TAG + "map", _Loader.mapping)


def merged(base: Any, changes: Any) -> Any:
    """Mappings are merged, and all else is replaced."""
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return dict(base) | {str(key): merged(base.get(key), value) for key, value in changes.items()}


def convert(value: Any, kind: Any, prefix: str = "") -> Any:
    """Return `value` as the msgspec type `kind`; `prefix` is its place in the config."""
    typed = value if kind is dict else _as_kind(value, type_info(kind))  # a dict's items are converted later
    try:
        # Not strict, since --config gives nested numbers as text.
        return msgspec.convert(typed, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        path = [key for key in place.partition("$")[2].strip("`.").replace("[...]", "").split(".") if key]
        if unknown := re.fullmatch("Object contains unknown field `(.*)`", cause):
            cause = "is not a known key" + suggestion(unknown[1], _keys(kind, path))
            path.append(unknown[1])
        else:
            for theirs, ours in _PLAIN.items():
                cause = cause.replace(theirs, ours)
        raise InputError(f"config: {'.'.join(filter(None, [prefix, *path]))} {cause}") from None


def _keys(kind: Any, path: list[str]) -> list[str]:
    if not hasattr(kind, "__struct_fields__"):
        return []
    fields = {field.name: field.type for field in msgspec.structs.fields(kind)}
    return _keys(fields.get(path[0]), path[1:]) if path else list(fields)


def _as_kind(given: Any, kind: Type) -> Any:
    """Return `given` as it was written wherever `kind` allows text and no such value."""
    kinds = kind.types if isinstance(kind, UnionType) else (kind,)
    for one in kinds:
        if isinstance(given, Mapping) and isinstance(one, StructType | DataclassType):
            fields = {field.encode_name: field.type for field in one.fields}
            return {key: _as_kind(value, fields.get(key, AnyType())) for key, value in given.items()}
        if isinstance(given, Mapping) and isinstance(one, DictType):
            return {_as_kind(k, one.key_type): _as_kind(v, one.value_type) for k, v in given.items()}
        if isinstance(given, list) and isinstance(one, CollectionType):
            return [_as_kind(item, one.item_type) for item in given]
    allowed = set(map(type, kinds))
    if StrType in allowed and isinstance(given, int | float | _TruthWord):
        if isinstance(given, bool | _TruthWord):
            fits = BoolType in allowed
        else:  # the student number 0417 is not 417
            fits = FloatType in allowed or (type(given) is int and IntType in allowed)
        if not fits:
            return as_text(given, "")
    return as_value(given)
