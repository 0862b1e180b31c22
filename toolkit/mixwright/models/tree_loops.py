"""The compiled loops that grow a regression tree and walk it.

It makes the same splits as scikit-learn's. It is several times faster on small tables, because the rows are
sorted once for a whole forest, and not again at each node.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..cache import compiled


@compiled(nogil=True)
def grow(
    columns: Floats,  # (d, n)
    order: Ints,  # (d, n): the rows, sorted by each column
    y: Floats,
    weight: Floats,  # (n,): how often each row was drawn
    draws: Floats,  # (d, n) in [0, 1) to draw the thresholds at random, or (d, 0) to search for the best
    priority: Ints,  # The order in which the columns are tried, which settles ties.
    max_depth: int,
    min_split: int,
    min_leaf: int,
) -> tuple[Ints, Floats, Ints, Ints, Floats, Floats]:
    """The arrays feature, threshold, left, right and value of one tree (see Trees), and each split's gain."""
    rows = _drawn(order, weight)
    size = 2 * rows.shape[1]
    feature, left, right = np.zeros(size, np.int64), np.full(size, -1), np.full(size, -1)
    threshold, value, gains = np.zeros(size), np.zeros(size), np.zeros(size)
    start, stop, depth = np.zeros(size, np.int64), np.full(size, rows.shape[1]), np.zeros(size, np.int64)
    residual, spare = np.zeros(len(y)), np.zeros(len(y), np.int64)
    node, count = 0, 1
    while node < count:
        low, high = start[node], stop[node]
        value[node], mass, varies = _centre(rows[0, low:high], y, weight, residual)
        best, middle = -1.0, 0
        if varies and high - low >= min_split and depth[node] < max_depth:
            for j in priority:
                draw = draws[j, count // 2] if draws.shape[1] else -1.0
                gain, taken, cut = _split(
                    columns[j], rows[j, low:high], residual, weight, mass, min_leaf, draw
                )
                if gain > best * (1 + 1e-9) and taken:
                    best, middle, feature[node], threshold[node] = gain, low + taken, j, cut
        if middle:
            _partition(rows, low, high, columns[feature[node]], threshold[node], spare)
            left[node], right[node], gains[node] = count, count + 1, best * mass
            start[count], stop[count], start[count + 1], stop[count + 1] = low, middle, middle, high
            depth[count] = depth[count + 1] = depth[node] + 1
            count += 2
        node += 1
    return feature[:count], threshold[:count], left[:count], right[:count], value[:count], gains[:count]


@compiled()
def _drawn(order: Ints, weight: Floats) -> Ints:
    count = 0
    for each in weight:
        count += each > 0
    rows = np.zeros((len(order), count), np.int64)
    for j in range(len(order)):
        kept = 0
        for row in order[j]:
            if weight[row] > 0:
                rows[j, kept] = row
                kept += 1
    return rows


@compiled()
def _centre(rows: Ints, y: Floats, weight: Floats, residual: Floats) -> tuple[float, float, bool]:
    """The rows' mean and total weight, and whether they differ. Fills in their weighted residuals."""
    total, mass, varies = 0.0, 0.0, False
    for row in rows:
        total += weight[row] * y[row]
        mass += weight[row]
        varies |= y[row] != y[rows[0]]
    for row in rows:
        residual[row] = weight[row] * (y[row] - total / mass)
    return total / mass, mass, varies


@compiled(error_model="numpy")
def _split(
    x: Floats, rows: Ints, residual: Floats, weight: Floats, mass: float, min_leaf: int, draw: float
) -> tuple[float, int, float]:
    """The gain of one column's split, how many rows go left (0 if it cannot split), and the threshold."""
    lowest, highest = x[rows[0]], x[rows[-1]]
    best, taken, cut = -1.0, 0, lowest + draw * (highest - lowest)
    if lowest == highest:
        return best, taken, cut
    total, share = 0.0, 0.0
    for i in range(len(rows) - min_leaf):
        total += residual[rows[i]]
        share += weight[rows[i]]
        here, after = x[rows[i]], x[rows[i + 1]]
        if here < after and i + 1 >= min_leaf and (draw < 0 or here <= cut < after):
            gain = total * total / (share * (mass - share))
            if gain > best:
                best, taken = gain, i + 1
    if draw < 0 and taken:
        cut = (x[rows[taken - 1]] + x[rows[taken]]) / 2
    return best, taken, cut


@compiled()
def _partition(rows: Ints, low: int, high: int, x: Floats, cut: float, spare: Ints) -> None:
    """Move the rows that go left to the front of each column's list, keeping both halves sorted."""
    for j in range(len(rows)):
        front, back = low, 0
        for i in range(low, high):
            row = rows[j, i]
            rows[j, front] = spare[back] = row  # Writing both ways avoids a branch that cannot be predicted.
            goes_left = x[row] <= cut
            front += goes_left
            back += not goes_left
        for i in range(back):
            rows[j, front + i] = spare[i]


@compiled(nogil=True)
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
