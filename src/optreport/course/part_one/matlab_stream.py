"""MATLAB's default random stream: `rand`, `randperm` and `randn` after `rng(seed)`.

The generator is MT19937. Every uniform, and every attempt of the ziggurat, takes one pair of 32-bit words.
"""

import math
from collections.abc import Callable

import numpy as np

from optreport.arrays import Array

_LAYERS = 256
_TAIL = 3.654152885361009
_BLOCK = 1 << 15  # pairs at a time: the work arrays stay in the cache


def _density(x: float) -> float:
    return math.exp(-x * x / 2)


def _ziggurat_edges() -> list[float]:
    """The right edges of the layers, top first. All layers have the same area."""
    area = _TAIL * _density(_TAIL) + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = [area / _density(_TAIL), _TAIL]
    while len(edges) < _LAYERS:
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + _density(edges[-1]))))
    return [0.0, *reversed(edges)]


_EDGES = np.array(_ziggurat_edges())
_HEIGHTS = [_density(edge) for edge in _EDGES]


def _settle(z: float, layer: int, uniform: Callable[[], float]) -> float | None:
    """Decide an attempt that fell outside its layer's core; None rejects it."""
    if layer < _LAYERS - 1:
        low, high = _HEIGHTS[layer + 1], _HEIGHTS[layer]
        return z if low + uniform() * (high - low) < _density(z) else None
    while True:
        beyond = math.log(uniform()) / _TAIL
        if -2 * math.log(uniform()) > beyond * beyond:
            return math.copysign(_TAIL - beyond, z)


class MatlabStream:
    """`position` is the number of pairs of words already used."""

    def __init__(self, seed: int, position: int = 0) -> None:
        self._generator = np.random.RandomState(seed or 5489)
        self._generator.random_sample(position)

    def rand(self, count: int) -> Array:
        return self._generator.random_sample(count)

    def randperm(self, n: int) -> Array:
        return np.argsort(self.rand(n))

    def batches(self, n: int, size: int, count: int) -> Array:
        """The first `size` entries of each of `count` calls of `randperm(n)`."""
        size, per_block = min(size, n), max(1, _BLOCK // n)
        blocks = []
        for done in range(0, count, per_block):
            keys = self.rand(min(per_block, count - done) * n).reshape(-1, n)
            smallest = np.argpartition(keys, size - 1, axis=1)[:, :size]
            order = np.argsort(np.take_along_axis(keys, smallest, axis=1), axis=1)
            blocks.append(np.take_along_axis(smallest, order, axis=1))
        return np.concatenate(blocks)

    def randn(self, count: int) -> Array:
        return self.randn_with_positions(count)[0]

    def randn_with_positions(self, count: int) -> tuple[Array, Array]:
        """Normal draws, and after each the number of pairs that this call had used."""
        normals, positions = np.empty(count), np.empty(count, dtype=np.int64)
        filled = used = 0
        while filled < count:
            # A draw takes at least one pair, so this never reads past the last draw.
            values, ends, pairs = self._attempt(min(count - filled, _BLOCK))
            normals[filled : filled + len(values)] = values
            positions[filled : filled + len(values)] = used + ends
            filled, used = filled + len(values), used + pairs
        return normals, positions

    def _attempt(self, pairs: int) -> tuple[Array, Array, int]:
        words = self._generator.randint(2**32, size=2 * pairs, dtype=np.uint32)
        a, b = words[0::2], words[1::2]
        layers = (b >> 24).astype(np.intp)
        z = ((a >> 3) * 2.0**-28 + (b & 0xFFFFFF) * 2.0**-52 - 1) * _EDGES[1:].take(layers)
        accepted = np.abs(z) <= _EDGES.take(layers)
        ends = np.arange(1, pairs + 1)
        cursor = 0  # the first pair that nothing has used yet

        def uniform() -> float:
            nonlocal cursor
            index, cursor = cursor, cursor + 1
            if index >= pairs:
                return self._generator.random_sample()
            accepted[index] = False
            return ((a.item(index) >> 5) * 2**26 + (b.item(index) >> 6)) / 2**53

        for index in np.flatnonzero(~accepted).tolist():
            if index >= cursor:
                cursor = index + 1
                value = _settle(z.item(index), layers.item(index), uniform)
                if value is not None:
                    z[index], accepted[index], ends[index] = value, True, cursor
        return z[accepted], ends[accepted], max(cursor, pairs)
