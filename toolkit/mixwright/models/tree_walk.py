"""The compiled loop behind Trees.predict."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..arrays import Floats, Ints


@njit(cache=True, nogil=True)
def sum_leaves(
    Z: NDArray[np.float32],
    roots: Ints,
    feature: Ints,
    threshold: Floats,
    left: Ints,
    right: Ints,
    value: Floats,
) -> Floats:
    total = np.zeros(len(Z))
    for root in roots:  # Tree by tree, so that one tree's nodes stay in the processor's cache.
        for row in range(len(Z)):
            node = root
            while left[node] >= 0:
                node = left[node] if Z[row, feature[node]] <= threshold[node] else right[node]
            total[row] += value[node]
    return total
