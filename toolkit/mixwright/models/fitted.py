"""Fitted models with their intervals: the one way to a prediction, for `predict`, explanations and recipes.

SHAP values and partial dependence mix the factors of different rows. Where factors vary together, as a
mixture's do, a model can fit the data well and still predict absurd values for such rows. A least-squares
quadratic often does, and its SHAP values then describe those absurd values and not the data. So `auto`
passes over such a model.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ..arrays import Bools, Floats
from ..frames import interval_columns
from ..schema import Schema
from ..space.region import Region
from .intervals import Band, Leverage
from .surrogate import Surrogate

MIXED_ROWS = 256
MOST_SPREAD = 2.0  # A sound model has about 1: on mixed rows its predictions vary as the measurements do.
AS_GOOD = 1.1  # An RMSE within a tenth is about what other folds would change it by.


@dataclass(frozen=True)
class Scale:
    """The values that a response can physically take, and the link to the scale on which it is modelled."""

    link: Literal["none", "log", "logit"] = "none"
    low: float = -math.inf
    high: float = math.inf

    def linked(self, y: Floats) -> Floats:
        """A value at or past the end of a logarithm's or logit's domain is infinite."""
        with np.errstate(divide="ignore"):
            if self.link == "logit":
                return logit(np.clip((y - self.low) / (self.high - self.low), 0, 1))
            return np.log(np.maximum(y, 0)) if self.link == "log" else y

    def log_slope(self, y: Floats) -> Floats:
        """Of `linked`, which makes likelihoods on different scales comparable."""
        if self.link == "logit":
            return np.log((self.high - self.low) / ((y - self.low) * (self.high - y)))
        return -np.log(y) if self.link == "log" else np.zeros(len(y))

    def held(self, z: Floats) -> Floats:
        """Values on the link's scale, moved within the limits."""
        return np.clip(z, *self.linked(np.array([self.low, self.high])))

    def response(self, z: Floats) -> Floats:
        """The inverse of `linked`, within the limits."""
        if self.link == "logit":
            return self.low + (self.high - self.low) * expit(z)
        # A wild model's squared errors must still be finite.
        return np.clip(np.exp(np.minimum(z, 150)) if self.link == "log" else z, self.low, self.high)


@dataclass(frozen=True)
class FittedModel:
    """One response's model, fitted to all of its rows. Every prediction of it is made here.

    Methods take factor codes (n, p). `surrogate`, and an ensemble's `members`, are on the scale of the link.
    `r2` and `rmse` are out of fold. `skilful` is the verdict that it is usable.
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
    leverage: Leverage | None = None

    def __repr__(self) -> str:
        return f"<FittedModel: {self.label}, R2 {self.r2:.3f}, RMSE {self.rmse:.4g}>"

    def on_link_scale(self, X: Floats) -> Floats:
        """(n,): what SHAP values add up to."""
        return self.surrogate.predict(X)[:, 0]

    def predict(self, X: Floats) -> Floats:
        return self.scale.response(self.on_link_scale(X))

    def with_interval(self, X: Floats, coverage: float) -> Floats:
        """(3, n): the prediction, and the ends of the interval that holds this share of new batches."""
        return self.quantiles(X, np.array([[0.5], [(1 - coverage) / 2], [(1 + coverage) / 2]]))

    def draws(self, X: Floats, count: int, rng: np.random.Generator) -> Floats:
        """(count, n): what new batches might measure."""
        return self.quantiles(X, rng.random((count, len(X))))

    def chance(self, X: Floats, low: float = -math.inf, high: float = math.inf) -> Floats:
        """That one new batch measures from `low` to `high`."""
        centre, variance = self._centre_and_variance(X)
        # All that the band puts beyond a physical limit is measured at that limit.
        ends = self.scale.linked(np.array([low, high]))
        start = -math.inf if low <= self.scale.low else math.inf if low > self.scale.high else ends[0]
        end = math.inf if high >= self.scale.high else -math.inf if high < self.scale.low else ends[1]
        under = (self.band.share_under(value, centre, variance) for value in (end, start))
        return np.maximum(np.subtract(*under), 0)

    def member_sd(self, X: Floats) -> Floats:
        """How far an ensemble's members disagree. NaN for any other model."""
        members = [self.scale.response(member.predict(X)[:, 0]) for member in self.members]
        return np.std(members, axis=0, ddof=1) if len(members) > 1 else np.full(len(X), np.nan)

    def quantiles(self, X: Floats, shares: Floats, centre: Floats | None = None) -> Floats:
        """(k, n): the values that these `shares` (k, 1) of new batches stay under.

        `centre` is on_link_scale.
        """
        return self.scale.response(self.band.quantile(shares, *self._centre_and_variance(X, centre)))

    def _centre_and_variance(self, X: Floats, centre: Floats | None = None) -> tuple[Floats, Floats]:
        variance = self.leverage.variance(X) if self.leverage else np.ones(len(X))
        return self.scale.held(self.on_link_scale(X) if centre is None else centre), variance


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
            columns.update(
                zip(
                    (response, *interval_columns(response)),
                    model.with_interval(X, self.coverage),
                    strict=True,
                )
            )
        regions = {model.region.X.tobytes(): model.region for model in self.models.values()}
        outside = [region.extrapolated(X) for region in regions.values()]
        return pd.DataFrame({**columns, "extrapolated": np.any(outside, axis=0)})


def off_data_spread(predict: Callable[[Floats], Floats], X: Floats, y: Floats) -> float:
    """The root mean square of predictions for mixed rows about the measured mean, in measured SDs."""
    picks = np.random.default_rng(0).integers(len(X), size=(MIXED_ROWS, X.shape[1]))
    gaps = predict(np.take_along_axis(X, picks, axis=0)) - y.mean()
    return float(np.sqrt(np.mean(gaps**2)) / (y.std() or np.inf))


def erratic(spreads: Floats, errors: Floats) -> Bools:
    """Which of the compared models are wild, from each one's off_data_spread and RMSE.

    A large spread may be real, as for the difference of two correlated factors. It is believed only if
    another model shares it, and no model that predicts as well does without it.
    """
    calmest = np.where(errors <= AS_GOOD * errors[:, None], spreads, np.inf).min(axis=1)
    shared = np.sort(np.append(spreads, [1, 1]))[-2]
    return spreads > MOST_SPREAD * np.maximum(1, np.minimum(calmest, shared))
