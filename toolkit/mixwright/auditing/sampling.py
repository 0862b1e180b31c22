"""How far the SD of the scored rows can be from the SD of all rows."""

import math

from scipy import special

# A score may be that of one fold in ten, or a mean over such folds.
FOLDS = 10
# Where no n is printed: the rows assumed, and those assumed if the table shows signs of tiny folds.
USUAL_ROWS = 100
FEW_ROWS = 30
RARE = 1e-4
UNLIKELY = 0.01
UNUSUAL = 0.05
# Means over folds and over replicates, and n against n − 1, shift an SD without any sampling.
SLACK = 1.2
# The SD of a long-tailed sample is about as unsteady as a normal one's from this share of rows.
LOPSIDED_WORTH = 0.2


def sd_ratio_limits(n: float, lopsided: bool, chance: float = RARE) -> tuple[float, float]:
    """The least and the greatest ratio of the two SDs that is no rarer than `chance`, for n rows in all."""
    rows = max(2.0, n / FOLDS)
    df = (rows - 1) * (LOPSIDED_WORTH if lopsided else 1)
    low, high = (
        math.sqrt(special.chdtri(df, tail) / df * (rows - 1) / rows) for tail in (1 - chance, chance)
    )
    return low / SLACK, high * SLACK
