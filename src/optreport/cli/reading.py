"""Makes command-line flags from the declared options of a study and of the reader."""

import argparse
from collections.abc import Container
from typing import Any

from msgspec import Struct, inspect

from optreport.reader.options import ReadingOptions


def _parsing(kind: inspect.Type, one_per_flag: bool) -> dict[str, Any]:
    """Returns the arguments of `add_argument` for an option of this type."""
    match kind:
        case inspect.UnionType(types=(first, *_)):
            return _parsing(first, one_per_flag)
        case inspect.BoolType():
            return {"action": argparse.BooleanOptionalAction}
        case inspect.LiteralType(values=values):
            return {"choices": values}
        case inspect.ListType():
            return {"action": "append"} if one_per_flag else {"action": "extend", "nargs": "+"}
        case inspect.IntType():
            return {"type": int}
        case inspect.FloatType():
            return {"type": float}
    return {}


def add_options(group: Any, declared: type[Struct], skip: Container[str] = ()) -> None:
    """Adds a flag for each field that `option` describes. A flag that is not given is parsed as None."""
    struct = inspect.type_info(declared)
    assert isinstance(struct, inspect.StructType)
    for field in struct.fields:
        if field.name in skip or not isinstance(field.type, inspect.Metadata):
            continue
        extra, text = field.type.extra or {}, (field.type.extra_json_schema or {})["description"]
        if isinstance(field.default, int | float) and field.default:
            text += f" (default: {field.default})"
        arguments = _parsing(field.type.type, extra["one_per_flag"])
        if extra["metavar"]:
            arguments["metavar"] = extra["metavar"]
        group.add_argument(
            f"--{field.name.replace('_', '-')}", help=text, required=field.required, **arguments
        )


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser.add_argument_group("reading the file"), ReadingOptions)


def given_options(parsed: argparse.Namespace, declared: type[Struct]) -> dict[str, Any]:
    """Returns the options that were given, as a config would hold them."""
    return {key: value for key in declared.__struct_fields__ if (value := getattr(parsed, key)) is not None}
