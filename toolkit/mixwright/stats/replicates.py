"""Scatter between rows that share their settings: the error that no model can remove."""

import math

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints


def settings_of(X: Floats) -> Ints:
    """A number from 0 for each row of factor codes (n, p), shared by rows with the same settings."""
    return np.unique(X, axis=0, return_inverse=True)[1]


def pure_error(X: Floats, y: Floats) -> tuple[float, int]:
    """The pooled SD of `y` (n,) within equal rows of `X` (n, p), and its degrees of freedom.

    With no replicates, they are NaN and 0.
    """
    settings = settings_of(X)
    df = len(y) - len(np.unique(settings))
    deviations = y - pd.Series(y).groupby(settings).transform("mean").to_numpy()
    return (math.sqrt(deviations @ deviations / df) if df else math.nan), df
