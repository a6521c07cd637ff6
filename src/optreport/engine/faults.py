"""An exception as a few lines about the user's code. The whole traceback goes to the log."""

import traceback
from dataclasses import dataclass
from pathlib import Path

from optreport.engine.fingerprint.libraries import is_ours, is_source
from optreport.engine.steps import Step
from optreport.errors import InputError
from optreport.paths import shown


def _place(frame: traceback.FrameSummary) -> str:
    return f"{shown(Path(frame.filename))}:{frame.lineno}"


def _source_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if is_source(frame.filename)]


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [f for f in _source_frames(error) if not is_ours(f.filename) and Path(f.filename).is_file()]


def explain(error: BaseException, doing: str = "", place: str = "") -> str:
    """Gives the file, line and cause. `place` is named where no frame is the user's."""
    if isinstance(error, SyntaxError) and is_source(error.filename):
        file, line = shown(Path(str(error.filename))), (error.text or "").strip()
        return f"{file}:{error.lineno}: {error.msg}\n    {line}"
    frames, users = _source_frames(error), _users_frames(error)
    mendable = isinstance(error, InputError) or (isinstance(error, OSError) and not users)
    cause = str(error) if mendable else f"{type(error).__name__}: {error}".removesuffix(": ")
    cause = "\n".join(text[:500] for text in cause.strip().splitlines()[:6])
    if not users:
        if not (mendable or place) and frames:  # a fault of ours
            place = _place(frames[-1])
        return ": ".join(filter(None, [place, doing if place else "", cause]))
    lines = [": ".join(filter(None, [_place(users[-1]), doing, cause])), f"    {users[-1].line}"]
    callers = dict.fromkeys(f"  called from {_place(frame)}, in {frame.name}" for frame in users[-2::-1])
    return "\n".join([*lines, *list(callers)[:3]])


@dataclass(frozen=True)
class Fault:
    """Why one cell has no result."""

    cause: str  # the same for cells that failed alike
    message: str


def fault_of(error: BaseException, step: Step, cell: str) -> Fault:
    """`cell` has the cell's labels, as the user reads them."""
    own_place = "" if is_ours(step.code.co_filename) else step.place
    frames = _users_frames(error)
    cause = f"{_place(frames[-1]) if frames else step.place}: {type(error).__name__}"
    return Fault(cause, explain(error, within(step.name, cell), own_place))


def within(step: str, cell: str) -> str:
    return f"in {step} ({cell})" if cell else f"in {step}"
