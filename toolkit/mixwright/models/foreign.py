"""Lets an estimator of the user's take part like one of our models."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ..errors import MixwrightError
from .base import Fit, Model, Training
from .encoding import Encoding
from .surrogate import Foreign, Surrogate


class Own(Model):
    """Each fit is of a fresh clone, fed a data frame in which categories are pandas Categoricals.

    An estimator that cannot take categories needs a pipeline with an encoder. Seeds left at None get ours.
    """

    name = "own"
    label = "Your own estimator"

    def __init__(self, estimator: Any, title: str, random_state: int = 42) -> None:
        self.estimator = estimator
        self.title = title
        self.random_state = random_state

    def checked(self) -> Self:
        if not all(hasattr(self.estimator, method) for method in ("fit", "predict", "get_params")):
            found = type(self.estimator).__name__
            raise MixwrightError(f'The model "{self.title}" is a {found}; give a scikit-learn estimator.')
        return self

    def train(self, data: Training) -> Fit:
        estimator = clone(self.estimator)
        unseeded = [k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None]
        estimator.set_params(**dict.fromkeys(unseeded, self.random_state))
        estimator.fit(data.schema.frame(data.X), data.Y[:, 0])
        codes = Encoding.fit(data.X, [0] * data.X.shape[1], "none")
        return Fit(Surrogate.of(codes, Foreign(self.title, data.schema, estimator), np.zeros(1), np.ones(1)))
