"""What a build says about its cells before it starts, and after it has ended."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from optreport.engine.plan.cleaning import Unused, stored_bytes
from optreport.engine.plan.forecast import Forecast, forecasts, time_line
from optreport.engine.plan.jobs import Job
from optreport.engine.plan.survey import Survey
from optreport.engine.run.reports import Report, warning_lines
from optreport.paths import shown
from optreport.wording import counted, first_few, size

_WORTH_CLEANING = 10**9  # bytes


def expected(surveys: Iterable[Survey], jobs: Collection[Job]) -> list[Forecast]:
    """Gives the forecasts of the steps that these jobs compute."""
    running = {(job.project, job.step) for job in jobs}
    return [
        forecast
        for survey in surveys
        for step, forecast in forecasts(survey).items()
        if (survey.project.name, step) in running
    ]


def forecast_lines(expected: list[Forecast], verb: str, most: int) -> list[str]:
    lines = first_few([forecast.line(verb) for forecast in expected], most)
    return [*lines, time] if (time := time_line(expected)) else lines


def other_versions(survey: Survey) -> str:
    """Names the libraries whose versions are not those in the lock file."""
    was, now = survey.lock.libraries, survey.project.libraries
    differences = [
        f"{name} {was[name]} (here {now[name]})" for name in now if was.get(name, now[name]) != now[name]
    ]
    listed = ", ".join(first_few(differences, 8))
    return f"The results were computed with other versions: {listed}." if differences else ""


def before_computing(survey: Survey) -> list[str]:
    """Says what may spare the user a long wait, or explains one."""
    lines: list[str] = []
    if not any(state.due for state in survey.states.values()):
        return lines
    if versions := other_versions(survey):
        lines += [
            versions,
            "The cells that use these will run again. Instead, `optreport paper --frozen` sets the text from "
            "the results as they are, and `optreport keep` carries them over after checking a sample.",
        ]
    if unrecorded := survey.unrecorded_files():
        files = ", ".join(first_few(list(map(str, unrecorded)), 2))
        lines.append(
            f"No record says which code made {files}, as after an upgrade. "
            "Their cells will run again, unless you stop and run `optreport keep`."
        )
    if damaged := survey.damaged_files():
        lines.append(
            f"warning: the store is damaged in {', '.join(first_few(list(map(shown, damaged)), 1))}. "
            "Only the cells that were lost will run again."
        )
    return lines


def work_done(reports: Sequence[Report]) -> list[str]:
    cells = [report for report in reports if report.counts_cells]
    lines = []
    if any(report.computed or report.reused for report in cells):
        lines.append(f"Computed {counted(sum(report.computed for report in cells), 'cell')}.")
    for step in dict.fromkeys(report.step for report in cells if report.accepted):
        count = sum(report.accepted for report in cells if report.step == step)
        lines.append(f"{counted(count, 'cell')} of {step} failed, which its column outcome records.")
    return [*lines, *first_few(warning_lines(reports), 4)]


def remade(files: Iterable[Path | str]) -> list[str]:
    return first_few([f"{file} was edited by hand, and has been made again." for file in files], 2)


def cleaning_hint(survey: Survey) -> list[str]:
    if stored_bytes(survey.project.store) <= _WORTH_CLEANING:
        return []
    unused = sum(step.size for step in Unused([survey]).steps.values())
    hint = f"Cells that this build does not use take {size(unused)}; `optreport clean` lists them."
    return [hint] if unused > _WORTH_CLEANING else []
