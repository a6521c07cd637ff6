"""`optreport verify`: do the published results come out of the code as it is now?"""

from collections.abc import Callable

from optreport.engine.plan.model import StepPlan
from optreport.engine.plan.survey import Survey
from optreport.engine.review.compare import Comparer
from optreport.engine.review.published import intact_entry, published_cells, sample
from optreport.engine.review.trial import Trial
from optreport.engine.store.digests import result_bytes
from optreport.errors import InputError
from optreport.wording import counted


def verify(
    survey: Survey, trial: Trial, size: int, tolerance: float, say: Callable[[str], None]
) -> list[str]:
    """Gives the steps that differ. Keys play no part, so a reader with other libraries can verify too."""
    differing = []
    for step in survey.project.steps.values():
        try:
            if step.kind.joins_rows:
                say(f"{step.name}: {_verify_cells(survey, trial, step, size, tolerance)}")
            elif step.kind.is_published:
                intact_entry(survey, step.name)
                if step.kind.can_be_compared:
                    _verify_files(trial, step, tolerance)
                    say(f"{step.name}: agrees with the rows that it is made from")
        except InputError as difference:
            differing.append(step.name)
            say(f"{step.name} DIFFERS: {difference}")
    return differing


def _verify_cells(survey: Survey, trial: Trial, step: StepPlan, size: int, tolerance: float) -> str:
    published, _ = published_cells(survey, step, step.name)
    names = {step.name_of(cell): cell for cell in step.cells}
    if lacking := [name for name in names if name not in published]:
        raise InputError(
            f"the results lack {counted(len(lacking), 'cell')} of the code, such as ({lacking[0]})"
        )
    if extra := [name for name in published if name not in names]:
        raise InputError(f"the code lacks {counted(len(extra), 'cell')} of the results, such as ({extra[0]})")
    cells = {cell: published[name] for name, cell in names.items()}
    checked = trial.check(step, {cell: cells[cell] for cell in sample(cells, size)}, tolerance)
    times = f"; its times ({', '.join(step.options.timed)}) are not compared" if step.options.timed else ""
    return f"{len(checked):,} of {counted(len(cells), 'cell')} computed again, and no difference{times}"


def _verify_files(trial: Trial, step: StepPlan, tolerance: float) -> None:
    shelf, found = trial.compute(step, [()])
    for name, path in step.files.items():
        if not path.is_file():
            raise InputError(f"{path} is missing")
        if difference := Comparer(tolerance).files(name, result_bytes(path), shelf.read(found[()], name)):
            raise InputError(f"in {path}, {difference}")
