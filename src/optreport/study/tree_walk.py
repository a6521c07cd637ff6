"""The compiled walk from roots to leaves. It checks no index: `saved.reading` does, for trees from a file."""

from optreport.arrays import Array
from optreport.solvers.compiled import compiled

_ROWS_AT_ONCE = 256  # stay in the processor's cache while every tree passes over them


@compiled
def add_leaves(
    sums: Array,
    features: Array,
    outputs: Array,
    roots: Array,
    column: Array,
    value: Array,
    left: Array,
    right: Array,
    missing_left: Array,
    first_word: Array,
    words: Array,
) -> None:
    for start in range(0, len(features), _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE if start + _ROWS_AT_ONCE < len(features) else len(features)
        for tree in range(len(roots)):
            for row in range(start, end):
                node = roots[tree]
                while column[node] >= 0:
                    x, length = features[row, column[node]], first_word[node + 1] - first_word[node]
                    if x != x:
                        goes_left = missing_left[node]
                    elif length == 0:
                        goes_left = x <= value[node]
                    else:
                        known = 0 <= x < 32 * length
                        goes_left = known and (words[first_word[node] + int(x) // 32] >> int(x) % 32) & 1 == 1
                    node = left[node] if goes_left else right[node]
                sums[row, outputs[tree]] += value[node]
