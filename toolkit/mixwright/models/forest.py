"""Random forests and extremely randomised trees."""

from typing import ClassVar

import numpy as np

from ..errors import MixwrightError
from .base import Fit, Model, Training
from .encoding import Encoding
from .forms import Trees
from .space import Range
from .surrogate import Surrogate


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
        n_estimators: int = 100,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        random_state: int = 42,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def train(self, data: Training) -> Fit:
        from .tree_growth import grow

        for option, value in self.get_params().items():
            if (
                option != "random_state"
                and value is not None
                and (not isinstance(value, int | np.integer) or value < 1)
            ):
                raise MixwrightError(f"{option} must be a whole number of at least 1, but it is {value!r}.")
        # Scaling changes no split. It keeps values such as 1e9 + 1 apart in the trees' float32.
        encoding = Encoding.fit(data.X, data.schema.counts)
        columns = np.ascontiguousarray(encoding.apply(data.X).astype(np.float32).T, dtype=float)
        order, y = np.argsort(columns, axis=1, kind="stable"), np.ascontiguousarray(data.Y[:, 0])
        (d, n), random = columns.shape, np.random.default_rng(self.random_state)
        limits = (self.max_depth or n, self.min_samples_split, self.min_samples_leaf)
        trees = []
        for _ in range(self.n_estimators):
            drawn = np.arange(n) if self.random_thresholds else random.integers(n, size=n)
            weight, draws = (
                np.bincount(drawn, minlength=n) * 1.0,
                random.random((d, n * self.random_thresholds)),
            )
            trees.append(grow(columns, order, y, weight, draws, random.permutation(d), *limits))
        return Fit(Surrogate.of(encoding, Trees.joined(trees, 1 / len(trees)), np.zeros(1), np.ones(1)))


class ExtraTrees(Forest):
    """Geurts's extremely randomised trees: every row in every tree, and thresholds drawn at random."""

    name = "extra-trees"
    label = "Extra trees"
    about = "regression trees on all training rows, with thresholds drawn at random"
    random_thresholds = True
    most_rows = 3000
