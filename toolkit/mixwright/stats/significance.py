"""P-values, and their adjustment for making many tests."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats


def holm(p: ArrayLike) -> Floats:
    """Holm's adjustment of p-values (m,). A NaN stays NaN and does not count as a test."""
    raw = np.asarray(p, dtype=float)
    count = np.count_nonzero(~np.isnan(raw))
    order = np.argsort(raw)[:count]
    adjusted = np.full(raw.shape, np.nan)
    adjusted[order] = np.minimum(1.0, np.maximum.accumulate(raw[order] * np.arange(count, 0, -1)))
    return adjusted
