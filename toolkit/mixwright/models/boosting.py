"""Gradient-boosted trees, by XGBoost."""

import json
from typing import Any

import numpy as np

from ..arrays import Floats
from .base import Fit, Model, Training
from .encoding import Encoding, location_and_scale
from .forms import Trees
from .space import Range
from .surrogate import Surrogate


class Boosting(Model):
    """XGBoost with its own defaults.

    The response is standardised, because XGBoost works in float32 and ignores gains below a fixed size.
    """

    name = "xgboost"
    label = "XGBoost"
    about = "gradient-boosted trees on the squared error"
    space = {
        "learning_rate": Range(0.01, 0.3, log=True),
        "n_estimators": Range(50, 300),
        "max_depth": Range(3, 15),
        "subsample": Range(0.5, 1.0),
        "colsample_bytree": Range(0.5, 1.0),
    }

    def __init__(
        self,
        learning_rate: float = 0.3,
        n_estimators: int = 100,
        max_depth: int = 6,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        random_state: int = 42,
    ) -> None:
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.random_state = random_state

    def train(self, data: Training) -> Fit:
        booster, encoding, centre, scale = self._boosted(data)
        return Fit(Surrogate.of(encoding, booster_trees(booster), centre, scale))

    def trial(self, data: Training, X: Floats) -> Floats:
        """Reading the trees out of the booster would add a third to the time."""
        booster, encoding, centre, scale = self._boosted(data)
        return centre + scale * booster.inplace_predict(encoding.apply(X))[:, None]

    def _boosted(self, data: Training) -> tuple[Any, Encoding, Floats, Floats]:
        import xgboost

        encoding = Encoding.fit(data.X, data.schema.counts)
        centre, scale = location_and_scale(data.Y)
        table = xgboost.DMatrix(encoding.apply(data.X), (data.Y[:, 0] - centre) / scale, nthread=1)
        options = {key: value for key, value in self.get_params().items() if key != "n_estimators"}
        booster = xgboost.Booster({**options, "base_score": 0.0, "nthread": 1}, [table])
        for step in range(self.n_estimators):
            booster.update(table, step)
        return booster, encoding, centre, scale


def booster_trees(booster: Any) -> Trees:
    """The sum of the leaves of an XGBoost booster with numeric splits, without its base score."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    return Trees.joined([_nodes(tree) for tree in model["trees"]])


def _nodes(tree: dict[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
    conditions = np.array(tree["split_conditions"], dtype=np.float32)  # A leaf keeps its value here.
    # XGBoost goes left on z < condition, which is z <= the float32 just below it.
    threshold = np.nextafter(conditions, np.float32(-np.inf))
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    return np.array(tree["split_indices"]), threshold, left, right, conditions
