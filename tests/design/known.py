"""Studies whose models are known functions, so that the search can be judged without fitting anything."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mixwright.models.fitted import FittedModel, Predictor
from mixwright.models.intervals import Band
from mixwright.schema import Schema
from mixwright.space.region import Region
from mixwright.stages.design import check_design
from mixwright.stages.design.compute import design_study
from mixwright.studyfile.loading import from_frame
from mixwright.workers import Workers

SIZE = np.array([1 / stats.t.ppf(0.95, 30)])  # For 90% intervals of ± 1.


@dataclass
class Known:
    """Stands in for a Surrogate, and keeps each batch that it was asked for."""

    function: Any
    batches: list

    def predict(self, X):
        self.batches.append(X.copy())
        return np.asarray(self.function(X), dtype=float)[:, None]


def study(factors, functions, *, skilful=True, r2=1.0, **keys):
    """A dataset and its predictor. `functions` map factor codes (n, p) to each response."""
    X = Schema.of(factors).codes(factors)
    frame = factors.assign(**{name: function(X) for name, function in functions.items()})
    declared = {name: {} for name in factors} | keys.pop("settings", {})
    dataset = from_frame(frame, factors=declared, **{"effort": "quick", **keys})
    check_design(dataset)
    domain = Region(dataset.X, dataset.schema.counts)
    models = {
        name: FittedModel(
            "known", Known(function, []), Band(below=SIZE, above=SIZE), domain, r2, 0.5, skilful
        )
        for name, function in functions.items()
    }
    return dataset, Predictor(dataset.schema, models, 0.9)


def designed(factors, functions, **keys):
    return design_study(*study(factors, functions, **keys), Workers())


def cube(factors, rows=60, seed=0):
    """Random rows of the unit cube, with two opposite corners."""
    X = np.vstack([np.random.default_rng(seed).random((rows, factors)), np.zeros(factors), np.ones(factors)])
    return pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(factors)])
