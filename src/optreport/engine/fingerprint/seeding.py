"""The global random generators are seeded for each cell, so that cells neither agree nor depend on order."""

import hashlib
import random
import struct
import sys
from collections.abc import Callable, Mapping
from functools import cache
from types import ModuleType

from optreport.engine.fingerprint.sources import when_imported

_seed = bytes(32)  # each generator takes its own part of it, since they all use the same algorithm


def seed_global_generators(step_name: str, labels: Mapping[str, object]) -> None:
    """Seed `random`, NumPy and PyTorch for one cell. A library that the cell imports later is seeded then.

    `labels` has the cell's label on each axis, in any order:

        seed_global_generators("race", {"seed": 3, "method": "adam"})
    """
    global _seed
    _seed = hashlib.sha256(repr((step_name, sorted(labels.items()))).encode()).digest()
    random.seed(int.from_bytes(_seed[:12]))
    for name, seed_library in _LIBRARIES.items():
        if module := sys.modules.get(name):
            seed_library(module)
        else:
            _seed_when_imported(name)


def _seed_numpy(numpy_random: ModuleType) -> None:
    # One 32-bit seed would come up twice among 100,000 cells.
    numpy_random.seed(struct.unpack("<3I", _seed[12:24]))


def _seed_torch(torch: ModuleType) -> None:
    torch.manual_seed(int.from_bytes(_seed[24:]))


_LIBRARIES: dict[str, Callable[[ModuleType], None]] = {"numpy.random": _seed_numpy, "torch": _seed_torch}


@cache
def _seed_when_imported(name: str) -> None:
    when_imported(name, _LIBRARIES[name])
