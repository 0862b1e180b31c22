"""Fitted models with their intervals: the one way to a prediction, for `predict`, explanations and recipes.

SHAP values and partial dependence mix the factors of different rows. Where factors vary together, as a
mixture's do, a model can fit the data well and still predict absurd values for such rows. A least-squares
quadratic often does, and its SHAP values then describe those absurd values and not the data. So `auto`
passes over such a model.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ..arrays import Floats
from ..frames import interval_columns
from ..schema import Schema
from ..space.region import Region
from .surrogate import Surrogate

# A fit that has the slope wrong errs in proportion to the distance from the data, and one that misses a curve
# in proportion to its square. This power lies between the two.
WIDENING = 1.5

MIXED_ROWS = 256
MOST_SPREAD = 2.5  # A sound model has about 1: on mixed rows its predictions vary as the measurements do.


@dataclass(frozen=True)
class Scale:
    """The values that a response can physically take, and the link to the scale on which it is modelled."""

    link: Literal["none", "log", "logit"] = "none"
    low: float = -math.inf
    high: float = math.inf

    def linked(self, y: Floats) -> Floats:
        if self.link == "logit":
            return logit((y - self.low) / (self.high - self.low))
        return np.log(y) if self.link == "log" else y

    def response(self, z: Floats) -> Floats:
        """The inverse of `linked`, held within the limits."""
        if self.link == "logit":
            return self.low + (self.high - self.low) * expit(z)
        return np.clip(np.exp(z) if self.link == "log" else z, self.low, self.high)


@dataclass(frozen=True)
class Band:
    """On the link's scale, ± `width` holds the share `coverage` of new rows.

    It widens for rows farther than `reach` from any studied row.
    """

    width: float
    reach: float
    coverage: float = 0.9

    @classmethod
    def calibrate(cls, errors: Floats, distances: Floats, coverage: float, count: int) -> "Band":
        """From out-of-fold errors, each with its row's distance to the rows that the model was fitted to.

        `count` is the number of independent groups among them, for the finite-sample correction. Even the
        largest of n errors holds only n/(n + 1) of new ones; past that, it is stretched as a normal one.
        """
        reach = float(np.median(distances)) or math.inf
        scores = np.abs(errors) / cls(1.0, reach).half_width(distances)
        level = min(1.0, coverage * (count + 1) / count)
        wanted, reached = (NormalDist().inv_cdf((1 + share) / 2) for share in (coverage, count / (count + 1)))
        return cls(float(np.quantile(scores, level)) * max(1.0, wanted / reached), reach, coverage)

    def half_width(self, distances: Floats) -> Floats:
        return self.width * np.maximum(1.0, distances / self.reach) ** WIDENING


@dataclass(frozen=True)
class FittedModel:
    """One response's model, fitted to all of its rows. Every prediction of it is made here.

    Methods take factor codes (n, p). `surrogate`, and an ensemble's `members`, are on the scale of the link.
    `r2` and `rmse` are out of fold. `skilful` says whether it was shown to beat the mean.
    """

    label: str
    surrogate: Surrogate
    band: Band
    region: Region
    r2: float
    rmse: float
    skilful: bool
    members: tuple[Surrogate, ...] = ()
    scale: Scale = Scale()

    def on_link_scale(self, X: Floats) -> Floats:
        """(n,): what SHAP values add up to."""
        return self.surrogate.predict(X)[:, 0]

    def predict(self, X: Floats) -> Floats:
        return self.scale.response(self.on_link_scale(X))

    def with_interval(self, X: Floats) -> Floats:
        """(3, n): the prediction, and the low and high ends of its interval."""
        return self.scale.response(self.on_link_scale(X) + np.outer([0, -1, 1], self._half_width(X)))

    def draws(self, X: Floats, count: int, rng: np.random.Generator) -> Floats:
        """(count, n): what new batches might measure, with normal errors that fit the interval."""
        sd = self._half_width(X) / NormalDist().inv_cdf((1 + self.band.coverage) / 2)
        return self.scale.response(rng.normal(self.on_link_scale(X), sd, (count, len(X))))

    def member_sd(self, X: Floats) -> Floats:
        """How far an ensemble's members disagree. NaN for any other model."""
        members = [self.scale.response(member.predict(X)[:, 0]) for member in self.members]
        return np.std(members, axis=0, ddof=1) if len(members) > 1 else np.full(len(X), np.nan)

    def _half_width(self, X: Floats) -> Floats:
        return self.band.half_width(self.region.nearest(X)[0])


@dataclass(frozen=True)
class Predictor:
    """The model in use for each response that could be modelled."""

    schema: Schema
    models: dict[str, FittedModel]
    coverage: float

    def table(self, X: Floats) -> pd.DataFrame:
        """Each response with its `low` and `high`, and `extrapolated`, for factor codes (n, p)."""
        columns: dict[str, np.ndarray] = {}
        for response, model in self.models.items():
            columns.update(zip((response, *interval_columns(response)), model.with_interval(X), strict=True))
        outside = [model.region.extrapolated(X) for model in self.models.values()]
        return pd.DataFrame({**columns, "extrapolated": np.any(outside, axis=0)})


def off_data_spread(predict: Callable[[Floats], Floats], X: Floats, y: Floats) -> float:
    """The root mean square of predictions for mixed rows about the measured mean, in measured SDs."""
    picks = np.random.default_rng(0).integers(len(X), size=(MIXED_ROWS, X.shape[1]))
    gaps = predict(np.take_along_axis(X, picks, axis=0)) - y.mean()
    return float(np.sqrt(np.mean(gaps**2)) / (y.std() or np.inf))


def spread_limit(compared: Iterable[float]) -> float:
    """The swing past which a model is erratic.

    A large swing that two models share is believed: the difference of two correlated factors has one.
    """
    return MOST_SPREAD * sorted([1.0, 1.0, *compared])[-2]
