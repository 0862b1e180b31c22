"""The nearest point of a convex hull, by Wolfe's method (1976). A search asks 100,000 times."""

import numpy as np

from ..arrays import Floats
from ..cache import compiled

_NOTHING = 1e-13  # Of squared distances, in a region about 1 wide.


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def nearest_blends(corners: Floats, points: Floats) -> Floats:
    """For each of `points` (n, d), the nearest blend of `corners`, which are given as columns (d, m).

    The blend takes in the corner that lies furthest towards the point, and moves to the nearest point of the
    plane through its members. A member whose share falls to zero on the way drops out.
    """
    d, m = corners.shape
    found, along, gap = np.empty_like(points), np.empty(m), np.empty(d)
    shares, aims = np.empty(d + 2), np.empty(d + 2)
    factor, spokes = np.empty((d + 2, d + 2)), np.empty((d + 2, d))
    for row, point in enumerate(points):
        size = 0
        for j in range(d):
            gap[j] = corners[j, 0] - point[j]
        for _ in range(20 * (d + 2)):
            along[:] = 0
            here = 0.0
            for j in range(d):
                here += gap[j] * (point[j] + gap[j])
                for k in range(m):
                    along[k] += gap[j] * corners[j, k]
            best, shares[size] = along.argmin(), 0
            if size and (size > d or along[best] > here - _NOTHING):
                break
            for j in range(d):
                spokes[size, j] = corners[j, best] - point[j]
            if not _factorise(factor, spokes, size):
                break
            size = _settle(factor, spokes, shares, aims, size + 1)
            gap[:] = 0
            for k in range(size):
                for j in range(d):
                    gap[j] += shares[k] * spokes[k, j]
        for j in range(d):
            found[row, j] = point[j] + gap[j]
    return found


@compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _factorise(factor: Floats, spokes: Floats, row: int) -> bool:
    """Adds a row to the Cholesky factor of 1 + spokes @ spokes.T. False if it lies in the others' plane."""
    for k in range(row + 1):
        rest = 1.0
        for j in range(spokes.shape[1]):
            rest += spokes[row, j] * spokes[k, j]
        for j in range(k):
            rest -= factor[row, j] * factor[k, j]
        factor[row, k] = rest / factor[k, k] if k < row else np.sqrt(max(rest, _NOTHING))
    return rest > _NOTHING


@compiled(nogil=True, error_model="numpy")
def _settle(factor: Floats, spokes: Floats, shares: Floats, aims: Floats, size: int) -> int:
    """Moves the shares to those of the nearest point in the members' plane, and counts who is left."""
    while True:
        for k in range(size):
            aims[k] = 1
            for j in range(k):
                aims[k] -= factor[k, j] * aims[j]
            aims[k] /= factor[k, k]
        total = 0.0
        for k in range(size - 1, -1, -1):
            for j in range(k + 1, size):
                aims[k] -= factor[j, k] * aims[j]
            aims[k] /= factor[k, k]
            total += aims[k]
        step, leaver = 1.0, -1
        for k in range(size):
            aims[k] /= total
            if aims[k] < 0 and shares[k] / (shares[k] - aims[k]) < step:
                step, leaver = shares[k] / (shares[k] - aims[k]), k
        for k in range(size):
            shares[k] += step * (aims[k] - shares[k])
        if leaver < 0:
            return size
        size -= 1
        for k in range(leaver, size):
            shares[k] = shares[k + 1]
            for j in range(spokes.shape[1]):
                spokes[k, j] = spokes[k + 1, j]
            _factorise(factor, spokes, k)
