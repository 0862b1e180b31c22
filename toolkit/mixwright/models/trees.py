"""Random forests, extremely randomised trees, and XGBoost's boosted trees."""

import json
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from ..arrays import Floats
from .base import Count, Fit, Model, Range, Training
from .surrogate import Encoding, Surrogate, Trees, location_and_scale

MOST_DRAWN = 10_000  # Rows for a tree. A forest of 100,000 in each would take gigabytes.
# Rows. Up to here XGBoost is quicker at trying every threshold than at filling histograms, and no less
# accurate.
MOST_SPLIT_EXACTLY = 1000

Depth = Annotated[int | None, Field(ge=1, description="a whole number of at least 1")]


class Forest(Model):
    """Breiman's forest with the options and defaults of scikit-learn's RandomForestRegressor."""

    name = "rf"
    label = "Random forest"
    about = "regression trees on bootstrap samples, with every factor tried at each split"
    space = {
        "n_estimators": Range(50, 500),
        "max_depth": Range(5, 50),
        "min_samples_split": Range(2, 20),
        "min_samples_leaf": Range(1, 10),
    }
    random_thresholds: ClassVar[bool] = False

    def __init__(
        self,
        n_estimators: Count = 100,
        max_depth: Depth = None,
        min_samples_split: Count = 2,
        min_samples_leaf: Count = 1,
        random_state: int = 42,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def summary(self, rows: int) -> str:
        capped = rows > MOST_DRAWN and not self.random_thresholds
        return f"{self.about}; each tree drew at most {MOST_DRAWN:,} rows" if capped else self.about

    def train(self, data: Training) -> Fit:
        encoding, trees = self._grown(data, min(len(data.X), MOST_DRAWN))
        forest = Trees.joined([tree[:5] for tree in trees], 1 / len(trees))
        return Fit(Surrogate.of(encoding, forest, np.zeros(1), np.ones(1)))

    def importances(self, data: Training, most_rows: int) -> Floats:
        """(p,): shares of the decrease in squared error, by trees of at most `most_rows` rows each."""
        encoding, trees = self._grown(data, min(len(data.X), most_rows))
        gains = [np.bincount(encoding.source[tree[0]], tree[5], data.X.shape[1]) for tree in trees]
        shares = np.sum([own / (own.sum() or 1) for own in gains], axis=0)
        return shares / (shares.sum() or 1)

    def _grown(self, data: Training, size: int) -> tuple[Encoding, list[Any]]:
        from .tree_loops import grow

        options = self.checked_options()
        # Scaling changes no split. It keeps values such as 1e9 + 1 apart in the trees' float32.
        encoding = Encoding.fit(data.X, data.schema.counts)
        columns = np.ascontiguousarray(encoding.apply(data.X).astype(np.float32).T, dtype=float)
        order, y = np.argsort(columns, axis=1, kind="stable"), np.ascontiguousarray(data.Y[:, 0])
        (d, n), random = columns.shape, np.random.default_rng(self.random_state)
        limits = (options.max_depth or n, options.min_samples_split, options.min_samples_leaf)
        trees, weight, draws = [], np.ones(n), np.empty((d, 0))
        for _ in range(options.n_estimators):
            if self.random_thresholds:
                draws = random.random((d, n))
            else:
                weight = np.bincount(random.integers(n, size=size), minlength=n).astype(float)
            trees.append(grow(columns, order, y, weight, draws, random.permutation(d), *limits))
        return encoding, trees


class ExtraTrees(Forest):
    """Geurts's extremely randomised trees: every row in every tree, and thresholds drawn at random."""

    name = "extra-trees"
    label = "Extra trees"
    about = "regression trees on all training rows, with thresholds drawn at random"
    random_thresholds = True
    most_rows = 3000


class Boosting(Model):
    """XGBoost with its own defaults, but that `tree_method="auto"` is "exact" where the rows are few.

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
        tree_method: Literal["auto", "exact", "hist"] = "auto",
    ) -> None:
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.tree_method = tree_method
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
        if self.tree_method == "auto" and len(data.X) <= MOST_SPLIT_EXACTLY:
            options["tree_method"] = "exact"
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
