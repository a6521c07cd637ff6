"""LightGBM's description of the trees that it has just grown, as our arrays."""

from collections import defaultdict

import numpy as np

from optreport.arrays import Array
from optreport.study.forest import LEAF, Trees

# The bits of `decision_type`.
_CATEGORICAL, _MISSING_LEFT, _SAW_MISSING = 1, 2, 8


def read_trees(text: str, means: Array) -> Trees:
    """Where training saw no missing value, one goes the way of its column's mean."""
    lines = defaultdict(list)
    for line in text.partition("end of trees")[0].split("\n"):
        key, _, numbers = line.partition("=")
        lines[key].append(numbers)

    def field(key: str, kind: type = int) -> Array:
        return np.fromstring(" ".join(lines[key]).strip(), kind, sep=" ")

    leaves = field("num_leaves")
    roots = np.cumsum(2 * leaves - 1) - (2 * leaves - 1)
    size, first_leaves = int(np.sum(2 * leaves - 1)), roots + leaves - 1
    # Each tree has its splits first and then its leaves, which LightGBM numbers −1, −2, …
    is_split = np.arange(size) < np.repeat(first_leaves, 2 * leaves - 1)
    own_root, own_leaves = np.repeat(roots, leaves - 1), np.repeat(first_leaves, leaves - 1)

    def for_nodes(of_splits: Array, of_leaves: Array | int) -> Array:
        entries = np.empty(size, dtype=of_splits.dtype)
        entries[is_split], entries[~is_split] = of_splits, of_leaves
        return entries

    def children(key: str) -> Array:
        child = field(key)
        return for_nodes(np.where(child < 0, own_leaves + ~child, own_root + child), LEAF)

    columns, kinds = field("split_feature"), field("decision_type")
    thresholds, categorical = np.nan_to_num(field("threshold", float)), kinds & _CATEGORICAL > 0
    missing_left = np.where(kinds & _SAW_MISSING, kinds & _MISSING_LEFT > 0, means[columns] <= thresholds)
    lengths, steps = np.zeros(len(kinds), dtype=int), np.diff(field("cat_boundaries"))
    lengths[categorical] = steps[steps > 0]  # each tree's boundaries start again from zero
    return Trees(
        roots,
        for_nodes(columns, LEAF),
        for_nodes(np.where(categorical, 0, thresholds), field("leaf_value", float)),
        children("left_child"),
        children("right_child"),
        for_nodes(missing_left & ~categorical, False),
        np.append(0, np.cumsum(for_nodes(lengths, 0))),
        field("cat_threshold"),
    )
