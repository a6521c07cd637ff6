"""Stopping and recording, written once. An algorithm is an iterator of points that begins with its start."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np

from optreport.arrays import Array
from optreport.solvers.fit import Fit, History, Stopping, judge


@np.errstate(over="ignore", invalid="ignore")  # divergence is reported by the status
def drive(
    points: Iterator[Array],
    objective: Callable[[Array], Any],
    residual: Callable[[Array], float],
    stopping: Stopping,
    record: Collection[int] = (),
) -> Fit:
    """Follow one run until it meets its tolerance, overflows or spends its budget."""
    tolerance, kept = stopping.tolerance, {}
    for step, x in enumerate(islice(points, stopping.max_iterations + 1)):
        if step == 0 or step in record:
            kept[step] = x
        if tolerance is not None and step % stopping.check_every == 0 and not residual(x) > tolerance:
            break
    kept[step] = x
    values = np.array([objective(point) for point in kept.values()])
    residuals = np.array([residual(point) for point in kept.values()])
    history = History(np.array(list(kept)), values, residuals) if len(record) else None
    status = judge(values[0], values[-1], residuals[-1], tolerance)
    return Fit(x, status, step, float(values[-1]), float(residuals[-1]), history)


@np.errstate(over="ignore", invalid="ignore")
def drive_together(
    stacks: Iterator[Array], objective: Callable[[Array], Any], iterations: int, record: Collection[int] = ()
) -> list[Fit]:
    """Follow several runs, one a row of each stack, for a fixed number of steps."""
    kept = {}
    for step, stack in enumerate(islice(stacks, iterations + 1)):
        if step == 0 or step in record:
            kept[step] = stack
    kept[step] = stack
    steps, values = np.array(list(kept)), np.array([objective(points) for points in kept.values()])
    return [
        Fit(
            x,
            judge(curve[0], curve[-1], None, None),
            step,
            float(curve[-1]),
            history=History(steps, curve) if len(record) else None,
        )
        for x, curve in zip(stack, values.T, strict=True)
    ]


def annealing(rates: Array, steps: int) -> Iterator[Array]:
    """Rates that fall evenly to zero, so that a noisy or zigzagging run settles before it ends."""
    return (rates * (1 - step / steps) for step in range(steps))
