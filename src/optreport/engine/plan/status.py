"""`optreport status`: how far each step has come."""

from optreport.engine.plan.model import spell
from optreport.engine.plan.survey import Survey
from optreport.wording import counted, duration, first_few

_MOST_CAUSES = 10  # for each step
_MOST_NAMED = 3  # cells for each cause


def status_lines(survey: Survey) -> list[str]:
    """Gives a table of the steps, the failed cells, and the time left."""
    width = max(map(len, ["step", *survey.project.steps]))
    table = [f"{'step':{width}}  {'finished':>9}  {'failed':>9}  {'waiting':>9}  time left"]
    failures: list[str] = []
    total, untimed, unfinished = 0.0, [], 0
    for step, state in survey.states.items():
        left = [cell for cell in state.due if cell not in state.finished]
        failed = {cell: cause for cell in left if (cause := survey.failure(state, cell)) is not None}
        seconds = survey.project.store.typical_seconds(step.name, step.code) if left else None
        time = "" if not left else "unknown" if seconds is None else duration(seconds * len(left))
        counts = (len(state.finished), len(failed), len(left) - len(failed))
        table.append(f"{step.name:{width}}  {'  '.join(f'{count:9,}' for count in counts)}  {time}".rstrip())
        failures += _by_cause({spell(step.labels(cell)): cause for cell, cause in failed.items()})
        total, unfinished = total + (seconds or 0) * len(left), unfinished + len(left)
        if left and seconds is None and step.kind.has_axes:
            untimed.append(step.name)
    if not unfinished:
        summary = "Every cell is finished."
    else:
        estimate = f": about {duration(total)} on one core, by the times of earlier cells" if total else ""
        rest = f", and more for {', '.join(first_few(untimed, 3))}" if total and untimed else ""
        summary = f"{counted(unfinished, 'cell')} left{estimate}{rest}."
    return [*table, *(["", "Failed:", *(f"  {line}" for line in failures)] if failures else []), "", summary]


def _by_cause(failed: dict[str, str]) -> list[str]:
    """Gives a line for each cause, and its cells below it. `failed` maps a cell's labels to its message."""
    causes: dict[str, list[str]] = {}
    for labels, message in failed.items():
        causes.setdefault(message.replace(f" ({labels})", "", 1), []).append(labels)
    entries = [
        "\n    ".join(filter(None, [cause, *first_few(cells, _MOST_NAMED)]))
        for cause, cells in causes.items()
    ]
    return first_few(entries, _MOST_CAUSES)
