"""Fitted models with their conformal intervals: what `predict`, explanations and recipes rest on."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..models.surrogate import Surrogate
from ..stats.domain import Domain
from ..study.schema import Schema

# A search seeks out its model's errors, which grow faster than the distance from the data does.
WIDENING = 1.5


@dataclass(frozen=True)
class Band:
    """An interval of ± `width`, which widens for rows farther than `reach` from any studied row."""

    width: float
    reach: float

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
        return cls(float(np.quantile(scores, level)) * max(1.0, wanted / reached), reach)

    def half_width(self, distances: Floats) -> Floats:
        return self.width * np.maximum(1.0, distances / self.reach) ** WIDENING


@dataclass(frozen=True)
class Fitted:
    """One response's model, fitted to all of its rows.

    `r2` and `rmse` are out of fold. `skilful` says whether it was shown to beat the mean.
    """

    label: str
    surrogate: Surrogate
    band: Band
    domain: Domain
    r2: float
    rmse: float
    skilful: bool
    members: tuple[Surrogate, ...] = ()

    def predict(self, X: Floats) -> Floats:
        """(n,) from factor codes (n, p)."""
        return self.surrogate.predict(X)[:, 0]

    def half_width(self, X: Floats) -> Floats:
        return self.band.half_width(self.domain.nearest(X)[0])


@dataclass(frozen=True)
class Predictor:
    """The model in use for each response that could be modelled."""

    schema: Schema
    models: dict[str, Fitted]
    coverage: float

    def table(self, X: Floats) -> pd.DataFrame:
        """Each response with its `low` and `high`, and `extrapolated`, for factor codes (n, p)."""
        columns: dict[str, np.ndarray] = {}
        for response, model in self.models.items():
            value, half = model.predict(X), model.half_width(X)
            columns |= {response: value, f"{response} low": value - half, f"{response} high": value + half}
        outside = [model.domain.extrapolated(X) for model in self.models.values()]
        return pd.DataFrame({**columns, "extrapolated": np.any(outside, axis=0)})
