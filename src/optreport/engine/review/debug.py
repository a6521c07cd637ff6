"""`optreport debug`: runs one cell in this process, where a debugger works. It stores nothing."""

import pdb
import traceback
from bdb import BdbQuit
from collections.abc import Mapping
from types import TracebackType

from optreport.csv_files import header
from optreport.engine.fingerprint.libraries import is_ours
from optreport.engine.fingerprint.seeding import seed_global_generators
from optreport.engine.kinds import VALUE, Experiment, Result
from optreport.engine.plan.keys import Holdings, Keys
from optreport.engine.plan.model import ProjectPlan, StepPlan, spell
from optreport.engine.plan.planner import load
from optreport.engine.plan.survey import Survey
from optreport.engine.project import Request
from optreport.engine.review.trial import trial
from optreport.engine.run.arguments import Arguments
from optreport.engine.run.cell_folders import offering
from optreport.engine.run.tasks import allow_threads
from optreport.engine.run.worker import ThisProcess
from optreport.engine.store.shelves import Store
from optreport.errors import InputError
from optreport.wording import first_few


def debug(request: Request, project: ProjectPlan, step: StepPlan, labels: Mapping[str, str]) -> bool:
    """Tells whether the cell ran to its end. Where the labels fit several cells, a failed one is taken."""
    survey, cells = Survey(project), step.chosen_cells(labels)
    cell = next((cell for cell in cells if survey.failure(survey.states[step], cell) is not None), cells[0])
    for needed in step.upstream:
        if needed.kind.is_published and not survey.states[needed].is_done:
            raise InputError(f"{step.name} needs {needed.name}, which is not finished; build that first")
    node = load(request).nodes[project.name][step.name]

    def arguments_from(store: Store) -> Arguments:
        holdings = Holdings(store)
        return Arguments(node, step, holdings, Keys(holdings.facts))

    with trial(request, project, ThisProcess(), cores=1, stores_datasets=False) as attempt:
        if not (arguments := arguments_from(project.store)).are_ready(cell):
            attempt.make_datasets(step, [cell])
            arguments = arguments_from(attempt.scratch)
        arguments.read_tables()
        given = arguments.of(cell)
        print(f"Running {step.name} ({spell(step.labels(cell))})." if cell else f"Running {step.name}.")
        allow_threads(step.options.threads)
        seed_global_generators(step.name, step.labels(cell))
        (folder := attempt.scratch.cell_folders).mkdir(parents=True, exist_ok=True)
        try:
            with offering(lambda: folder):
                result = step.kind.compute(node, step.labels(cell), given)
        except BdbQuit:
            return False
        except Exception as error:
            traceback.print_exception(type(error), error, _from_users_code(error.__traceback__))
            pdb.post_mortem(error.__traceback__)
            return False
    print(*_shown(step, result), "Nothing was stored.", sep="\n")
    return True


def _from_users_code(trace: TracebackType | None) -> TracebackType | None:
    """Leaves out our frames that called the step, unless the fault arose among them."""
    rest = trace
    while rest and is_ours(rest.tb_frame.f_code.co_filename):
        rest = rest.tb_next
    return rest or trace


def _shown(step: StepPlan, result: Result) -> list[str]:
    """Gives the first lines of a cell's rows, of a table or of a finding."""
    if step.kind.joins_rows and isinstance(content := result[VALUE], bytes):
        texts = [header(rows.columns) + "".join(rows.lines) for rows in Experiment.decode(content).values()]
    else:
        parts = result.values() if step.kind.can_be_compared else ()
        texts = [part.decode(errors="replace") for part in parts if isinstance(part, bytes)]
    return [line for text in texts for line in first_few(text.splitlines(), 21)]
