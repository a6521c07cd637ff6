"""An exception as a few lines about the user's code. The whole traceback goes to the log."""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from optreport.engine.fingerprint.libraries import is_ours, is_source
from optreport.engine.steps import Step
from optreport.errors import InputError
from optreport.paths import shown


def _place(frame: traceback.FrameSummary) -> str:
    return f"{shown(Path(frame.filename))}:{frame.lineno}"


def explain(error: BaseException, doing: str = "", place: str = "") -> str:
    """`place` is named where no frame is the user's."""
    if isinstance(error, SyntaxError) and is_source(error.filename):
        file, line = shown(Path(str(error.filename))), (error.text or "").strip()
        return f"{file}:{error.lineno}: {error.msg}\n    {line}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_source(frame.filename)]
    users = [frame for frame in frames if not is_ours(frame.filename) and Path(frame.filename).is_file()]
    mendable = isinstance(error, InputError) or (isinstance(error, OSError) and not users)
    cause = str(error) if mendable else f"{type(error).__name__}: {error}".removesuffix(": ")
    cause = "\n".join(text[:500] for text in cause.strip().splitlines()[:6])
    if not users:
        if not (mendable or place) and frames:  # a fault of ours
            place = _place(frames[-1])
        return ": ".join(filter(None, [place, doing * bool(place), cause]))
    lines = [": ".join(filter(None, [_place(users[-1]), doing, cause])), f"    {users[-1].line}"]
    callers = dict.fromkeys(f"  called from {_place(frame)}, in {frame.name}" for frame in users[-2::-1])
    return "\n".join([*lines, *list(callers)[:3]])


@contextmanager
def blaming(step: Step, cell: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        traceback.print_exception(error)
        labels = ", ".join(f"{name}={label}" for name, label in cell.items())
        doing = f"in {step.name} ({labels})" if labels else f"in {step.name}"
        raise InputError(
            explain(error, doing, "" if is_ours(step.code.co_filename) else step.place)
        ) from None
