"""The solvers, and a stopwatch. Each solver calls `record` at its start and after every iteration."""

from contextlib import suppress
from time import perf_counter

import numpy as np
from scipy.optimize import minimize

from optreport.functions.norms import Zero
from optreport.solvers.fista import fista
from optreport.solvers.fit import Stopping
from optreport.solvers.proximal_gradient import proximal_gradient

# Only `record` stops a solver, so that all are held to one rule.
ENDLESS = 10**9
NEVER = Stopping(ENDLESS, tolerance=0, check_every=1)


def descent(loss, start, record, step):
    proximal_gradient(loss, Zero(), start, NEVER, step=step / loss.lipschitz, residual=record)


def accelerated(loss, start, record, step):
    fista(loss, Zero(), start, NEVER, step=step / loss.lipschitz, residual=record)


def heavy_ball(loss, start, record, step, momentum):
    w, move = start, 0
    while True:
        record(w)
        move = momentum * move - step / loss.lipschitz * loss.gradient(w)
        w = w + move


def lbfgs(loss, start, record, memory):
    record(start)
    options = {"maxcor": int(memory), "maxiter": ENDLESS, "gtol": 0, "ftol": 0}
    minimize(loss, start, jac=loss.gradient, method="L-BFGS-B", callback=record, options=options)


def conjugate_gradients(loss, start, record):
    record(start)
    minimize(
        loss, start, jac=loss.gradient, method="CG", callback=record, options={"maxiter": ENDLESS, "gtol": 0}
    )


def trace(solver, loss, tolerance, budget, **settings):
    """Returns a row for each iteration. The clock stands still while a row is recorded."""
    start, rows = np.zeros(loss.point_size), []
    first_norm = np.linalg.norm(loss.gradient(start))

    def record(w):
        nonlocal seconds, resumed
        seconds += perf_counter() - resumed
        gradient = np.linalg.norm(loss.gradient(w)) / first_norm
        rows.append({"iterations": len(rows), "seconds": seconds, "gradient": gradient})
        if not tolerance < gradient < 1 / tolerance or len(rows) > budget:
            raise StopIteration
        resumed = perf_counter()
        return gradient

    seconds, resumed = 0.0, perf_counter()
    with suppress(StopIteration):
        solver(loss, start, record, **settings)
    return rows
