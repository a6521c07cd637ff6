"""Runs a function as a job of the workflow.

The function is called with the rule's named inputs, loaded; its wildcards; and the settings in its stamp.
It returns a value for each named output. So a job can see nothing that its rule does not declare.
"""

import argparse
import io
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from optreport.errors import InputError
from optreport.files import file_digest, write_atomically
from optreport.paths import ROOT
from optreport.rows import Rows


def run_job(function: Callable[..., Mapping[str, Any]]) -> None:
    parser = argparse.ArgumentParser(description=function.__doc__)
    parser.add_argument("stamp", type=Path)
    for option, count in (("--input", 2), ("--inputs", "+"), ("--wildcard", 2), ("--output", 2)):
        parser.add_argument(option, nargs=count, action="append", default=[])
    options = parser.parse_args()

    try:
        stamp = load(options.stamp)
        outputs = function(
            **stamp["settings"],
            **{name: load(Path(path)) for name, path in options.input},
            **{name: [load(Path(path)) for path in paths] for name, *paths in options.inputs},
            **{name: int(value) for name, value in options.wildcard},
        )
        _refuse_edits(stamp)
        for name, path in options.output:
            write_atomically(Path(path), _encode(outputs[name], Path(path).suffix))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


def _refuse_edits(stamp: Mapping[str, Any]) -> None:
    """An edit during the build would file the outputs under a stamp that did not make them."""
    loaded = sys.modules | {stamp["module"]: sys.modules["__main__"]}
    code = {loaded[name].__file__: digest for name, digest in stamp["code"].items() if name in loaded}
    for file, digest in (code | stamp["files"]).items():
        if file_digest(ROOT / file) != digest:
            raise InputError(f"{file} changed during the build; run the command again")


def load(path: Path) -> Any:
    if path.suffix == ".csv":
        return Rows.read(path)
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    if path.suffix == ".npz":
        import numpy as np

        with np.load(path) as arrays:
            return dict(arrays)
    return path.read_text(encoding="utf-8")


def _encode(value: Any, suffix: str) -> bytes:
    if suffix == ".csv":
        return (value if isinstance(value, Rows) else Rows(value)).to_csv().encode()
    if suffix == ".json":
        return json.dumps(value, ensure_ascii=False, indent=1).encode()
    if suffix == ".npz":
        import numpy as np

        archive = io.BytesIO()
        np.savez(archive, **value)
        return archive.getvalue()
    return value if isinstance(value, bytes) else value.encode()
