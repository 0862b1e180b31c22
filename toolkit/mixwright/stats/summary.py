"""Each column on its own."""

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..frames import checked_frame, floats, numbers_of, tidy_frame

STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")

SUMMARY = {"variable": str, "n": int, "missing": int, **floats(*STATISTICS)}
LEVELS = {"variable": str, "level": str, "n": int, "share": float}


def describe(frame: pd.DataFrame) -> pd.DataFrame:
    """One row for each column of numbers: variable, n, missing, mean, sd, min, q1, median, q3, max.

    The SD is the sample SD. Quartiles interpolate linearly, as R's `quantile` does by default.

    >>> mw.describe(pd.DataFrame({"Slump": [10, 20, 30, None]}))[["variable", "n", "missing", "mean", "sd"]]
      variable  n  missing  mean    sd
    0    Slump  3        1  20.0  10.0
    """
    numbers = numbers_of(checked_frame(frame), least=1)
    present = {name: column.dropna().to_numpy() for name, column in numbers.items()}
    rows = [(name, len(x), len(numbers) - len(x), *_statistics(x)) for name, x in present.items()]
    return tidy_frame(SUMMARY, rows)


def _statistics(x: Floats) -> tuple[float, ...]:
    if not len(x):
        return (np.nan,) * len(STATISTICS)
    # Measured from one of its values, a constant has an SD of exactly zero.
    sd = (x - x[0]).std(ddof=1) if len(x) > 1 else np.nan
    return (x.mean(), sd, *np.quantile(x, [0, 0.25, 0.5, 0.75, 1]))


def level_counts(frame: pd.DataFrame) -> pd.DataFrame:
    """Each level of each Categorical column: variable, level, n, and its share of the rows with a level."""
    rows = [
        (name, str(level), count, count / max(column.count(), 1))
        for name, column in frame.select_dtypes("category").items()
        for level, count in column.value_counts(sort=False).items()
    ]
    return tidy_frame(LEVELS, rows)
