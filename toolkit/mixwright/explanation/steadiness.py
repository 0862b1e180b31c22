"""Whether a model can be read factor by factor.

SHAP values and partial dependence mix the factors of different rows. Where factors vary together, as a
mixture's do, a model can fit the data well and still predict absurd values for such rows. A least-squares
quadratic often does, and its SHAP values then describe those absurd values and not the data.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from ..models.surrogate import Surrogate
from ..study.dataset import Sample

MIXED_ROWS = 512
MOST_SWING = 2.5


def swing(surrogate: Surrogate, sample: Sample) -> float:
    """The root mean square of predictions for mixed rows about the measured mean, in measured SDs."""
    picks = np.random.default_rng(0).integers(len(sample.X), size=(MIXED_ROWS, sample.X.shape[1]))
    gaps = surrogate.predict(np.take_along_axis(sample.X, picks, axis=0)) - sample.y.mean()
    return float(np.sqrt(np.mean(gaps**2)) / (sample.y.std() or np.inf))


def swing_limit(compared: Iterable[float]) -> float:
    """The swing past which a model is erratic.

    A large swing that two models share is believed: the difference of two correlated factors has one.
    """
    return MOST_SWING * sorted([1.0, 1.0, *compared])[-2]


def nearest(surrogate: Surrogate, candidates: Mapping[str, Surrogate], sample: Sample) -> str:
    """The candidate whose predictions for the studied rows are nearest to the surrogate's."""
    own = surrogate.predict(sample.X)
    return min(candidates, key=lambda name: np.square(candidates[name].predict(sample.X) - own).sum())
