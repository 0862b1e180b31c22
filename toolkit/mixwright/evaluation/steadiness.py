"""Whether a model can be read factor by factor.

SHAP values and partial dependence mix the factors of different rows. Where factors vary together, as a
mixture's do, a model can fit the data well and still predict absurd values for such rows. A least-squares
quadratic often does, and its SHAP values then describe those absurd values and not the data. So `auto`
passes over such a model.
"""

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats
from ..models.surrogate import Surrogate

MIXED_ROWS = 256
MOST_SWING = 2.5


def swing(surrogate: Surrogate, X: Floats, y: Floats) -> float:
    """The root mean square of predictions for mixed rows about the measured mean, in measured SDs."""
    picks = np.random.default_rng(0).integers(len(X), size=(MIXED_ROWS, X.shape[1]))
    gaps = surrogate.predict(np.take_along_axis(X, picks, axis=0)) - y.mean()
    return float(np.sqrt(np.mean(gaps**2)) / (y.std() or np.inf))


def swing_limit(compared: Iterable[float]) -> float:
    """The swing past which a model is erratic.

    A large swing that two models share is believed: the difference of two correlated factors has one.
    """
    return MOST_SWING * sorted([1.0, 1.0, *compared])[-2]
