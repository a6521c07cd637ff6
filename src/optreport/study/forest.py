"""Decision trees as plain arrays. docs/models.md describes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from optreport.arrays import Array

LEAF = -1


class Trees(NamedTuple):
    """The nodes of all trees, in one numbering in which a child comes after its parent."""

    roots: Array
    column: Array  # or LEAF
    value: Array  # a leaf's score; or the threshold, up to which a number goes left
    left: Array
    right: Array
    missing_left: Array
    first_word: Array  # with one more entry: node n has words[first_word[n] : first_word[n + 1]]
    words: Array  # 32 bits each, set for the categories that go left. A split on a number has none


@dataclass(frozen=True)
class Forest:
    """scores = intercepts + scale × the leaves of the first `count` trees, which take `outputs` in turn."""

    trees: Trees
    count: int
    outputs: Array
    intercepts: Array
    scale: float = 1.0

    def rescaled(self, scale: float, offsets: Array, outputs: Array) -> Self:
        intercepts = offsets.copy()
        intercepts[outputs] += scale * self.intercepts
        return replace(self, outputs=outputs[self.outputs], intercepts=intercepts, scale=scale * self.scale)

    @staticmethod
    def scores_of(forests: Sequence["Forest"], features: Array) -> Array:
        """Returns scores by forest, row and output.

        A forest that extends the one before it walks only its new trees.
        """
        from optreport.study.tree_walk import add_leaves

        features = np.ascontiguousarray(features, dtype=float)
        scores = np.empty((len(forests), len(features), len(forests[0].intercepts)))
        for place, forest in enumerate(forests):
            last = forests[place - 1]
            if not (place and last.trees is forest.trees and last.count <= forest.count):
                sums, done = np.zeros(scores.shape[1:]), 0
            outputs = np.resize(forest.outputs, forest.count)[done:]
            add_leaves(sums, features, outputs, forest.trees.roots[done : forest.count], *forest.trees[1:])
            scores[place], done = forest.intercepts + forest.scale * sums, forest.count
        return scores
