"""Two ways of doing the same work, timed turn about."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Result:
    work: str
    beside: str
    measured: str
    target: str
    met: bool


def race(*contenders: Callable[[], Any], repeats: int, warm_up: bool = True) -> tuple[list[float], list[Any]]:
    """Each contender's median seconds, and its last answer."""
    answers = [contender() if warm_up else None for contender in contenders]
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(repeats):
        for index, contender in enumerate(contenders):
            began = time.perf_counter()
            answers[index] = contender()
            seconds[index].append(time.perf_counter() - began)
    return [statistics.median(times) for times in seconds], answers


def faster(work: str, beside: str, seconds: list[float], target: float) -> Result:
    ours, theirs = seconds
    return Result(work, beside, f"{theirs / ours:.1f}× as fast", f"≥ {target:g}×", theirs / ours >= target)


def within(work: str, beside: str, seconds: list[float], target: float) -> Result:
    ours, theirs = seconds
    return Result(work, beside, f"{ours / theirs:.2f}× the time", f"≤ {target:g}×", ours / theirs <= target)
