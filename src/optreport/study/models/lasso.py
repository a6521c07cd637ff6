"""The lasso."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from optreport.solvers.fit import Fit, History, Status, Stopping
from optreport.solvers.lasso_active_set import lasso_active_set
from optreport.solvers.lasso_coordinate_descent import lasso_path
from optreport.study.model import Model, Problem, Setting, Trained, centred_linear, decades

STOPPING = Stopping(20_000, tolerance=1e-7)
FINISHING = replace(STOPPING, max_iterations=500)
ERROR_AT_ZERO = 0.5  # of a standardised target; the solver's objective leaves this constant out


def fit(problem: Problem, grid: Sequence[Setting]) -> list[Trained]:
    penalties, trained = [setting["penalty"] for setting in grid], []
    path = lasso_path(problem.gram, problem.correlations, penalties, STOPPING)
    for run, penalty in zip(path, penalties, strict=True):
        if run.status == Status.BUDGET_SPENT:
            run = _finished(problem, penalty, run)
        elif problem.keep_history:
            run = replace(run, history=_history(problem, penalty, run.iterations))
        trained.append(centred_linear(run.parameters, run))
    return trained


def _finished(problem: Problem, penalty: float, stalled: Fit) -> Fit:
    """Takes over where nearly equal columns have stalled coordinate descent."""
    run = lasso_active_set(problem.gram, problem.correlations, penalty, stalled.parameters, FINISHING)
    run = replace(run, iterations=stalled.iterations + run.iterations)
    if not problem.keep_history:
        return run
    steps = sorted(problem.record(stalled.iterations))
    objective = _history(problem, penalty, stalled.iterations).objective[steps]
    history = History(np.append(steps, run.iterations), np.append(objective, ERROR_AT_ZERO + run.objective))
    return replace(run, history=history)


def _history(problem: Problem, penalty: float, sweeps: int) -> History:
    """Repeats the run one sweep at a time."""
    runs = lasso_path(
        problem.gram, problem.correlations, [penalty] * sweeps, replace(STOPPING, max_iterations=1)
    )
    return History(np.arange(sweeps + 1), ERROR_AT_ZERO + np.array([0, *(run.objective for run in runs)]))


MODEL = Model(
    "lasso",
    "A linear model with a penalty on the absolute weights, which sets some to zero; by coordinate descent.",
    fit,
    axes={"penalty": decades(0, -4, (5, 2, 1))},  # at 1 every weight is zero
)
