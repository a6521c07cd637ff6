"""The manuscript as the lock file holds it, so that `--frozen` can set the text without the user's code."""

import json
from dataclasses import asdict, fields
from typing import Any

import msgspec

from optreport.typeset.manuscript import Manuscript, Source

_PAIRS = "<pairs>"  # stands for a mapping whose keys are not all text, which JSON lacks


def locked_form(manuscript: Manuscript) -> dict[str, Any]:
    """Code goes line by line and settings step by step, so that the file diffs well."""
    results = {}
    for name, source in manuscript.results.items():
        known = {key: value for key, value in asdict(source).items() if key not in ("notes", "caveats")}
        results[name] = known | {"code": source.code.split("\n")}
    return {
        "results": results,
        "config": {
            str(key): json.dumps(_encoded(value), ensure_ascii=False)
            for key, value in manuscript.config.items()
        },
        "provenance": manuscript.provenance,
    }


def from_locked_form(form: dict[str, Any], **others: Any) -> Manuscript:
    """Raises KeyError, TypeError or ValueError for a damaged form. `others` are the remaining fields."""
    known = {field.name for field in fields(Source)}
    results = {
        name: msgspec.convert(
            {k: v for k, v in source.items() if k in known} | {"code": "\n".join(source["code"])}, Source
        )
        for name, source in form["results"].items()
    }
    config = {key: json.loads(text, object_hook=_decoded) for key, text in form["config"].items()}
    return Manuscript(results=results, config=config, provenance=form["provenance"], variables={}, **others)


def _encoded(value: Any) -> Any:
    if isinstance(value, dict):
        pairs = [(key, _encoded(item)) for key, item in value.items()]
        return (
            dict(pairs) if all(isinstance(key, str) and key != _PAIRS for key in value) else {_PAIRS: pairs}
        )
    return list(map(_encoded, value)) if isinstance(value, list) else value


def _decoded(mapping: dict[str, Any]) -> dict[Any, Any]:
    return dict(mapping[_PAIRS]) if _PAIRS in mapping else mapping
