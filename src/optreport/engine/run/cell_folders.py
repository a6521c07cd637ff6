"""A folder of its own for the running cell."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from optreport.errors import InputError


@dataclass
class Offer:
    """A folder that is chosen and made only if the cell asks for it."""

    choose: Callable[[], Path]
    path: Path | None = None


_offers: list[Offer] = []


def cell_folder() -> Path:
    """Gives the running cell a folder of its own, for weights, traces or checkpoints.

    The folder is stored with the cell, and a missing or altered file in it reruns the cell. If the cell is
    killed, its next attempt gets the same folder. A path in it that the cell returns can be opened by later
    steps.

    Example:
        @experiment(seed=range(3))
        def training(seed):
            weights = cell_folder() / "weights.npy"
            np.save(weights, train(seed))
            return {"weights": weights}
    """
    if not _offers:
        raise InputError("cell_folder() is for a cell that a build or `optreport debug` is running")
    offer = _offers[-1]
    offer.path = offer.path or offer.choose()
    return offer.path


@contextmanager
def offering(choose: Callable[[], Path]) -> Iterator[Offer]:
    _offers.append(Offer(choose))
    try:
        yield _offers[-1]
    finally:
        _offers.pop()
