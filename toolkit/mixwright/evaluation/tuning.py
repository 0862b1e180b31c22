"""Choosing a model's options by their error on inner folds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import Floats
from ..models.base import Model, Training
from ..models.space import Dimension
from .folds import Split

Options = dict[str, Any]


def training_of(data: Training, split: Split) -> Training:
    """The one way that rows reach a model. It holds no test row."""
    measured = ~np.isnan(data.Y).all(axis=1)
    train = data.take(split.train & measured)
    if split.validation is not None and (split.validation & measured).any():
        train = Training(train.schema, train.X, train.Y, train.groups, data.take(split.validation & measured))
    return train


def with_options(model: Model, options: Options) -> Model:
    return type(model)(**{**vars(model), **options}) if options else model


@dataclass
class Objective:
    """Scores candidates on the inner folds of a split, fitting each candidate to each fold at most once."""

    model: Model
    data: Training
    split: Split
    space: dict[str, Dimension]
    candidates: int = 0
    tried: dict[tuple, list[tuple[float, Floats]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        measured = ~np.isnan(self.data.Y).all(axis=1)
        self.folds = [s for s in self.split.inner if (s.test & measured).any() and (s.train & measured).any()]
        variance = np.nanvar(self.data.Y[self.split.train], axis=0)
        self.variance = np.where(variance > 0, variance, 1)

    def losses(self, options: Options) -> Iterator[float]:
        """Each fold's squared error over the response's variance (1 − R²), computed only when asked for."""
        self.candidates += 1
        done = self.tried.setdefault(tuple(options.items()), [])
        for index, fold in enumerate(self.folds):
            if index == len(done):
                model = with_options(self.model, options)
                predicted = model.trial(training_of(self.data, fold), self.data.X[fold.test])
                errors = ((predicted - self.data.Y[fold.test]) ** 2 / self.variance)[
                    ~np.isnan(self.data.Y[fold.test])
                ]
                done.append((float(errors.mean()) if np.isfinite(errors).all() else np.inf, predicted))
            yield done[index][0]

    def loss(self, options: Options) -> float:
        """The mean over the folds. A candidate that is far behind the best on the folds so far stops there.

        Its loss is then the best one's, raised by the ratio between them on those folds.
        """
        leader = np.array([loss for loss, _ in self.tried[self._best()]]) if self._finished() else None
        total = 0.0
        for count, loss in enumerate(self.losses(options), start=1):
            total += loss
            if leader is not None and count < len(self.folds):
                ratio = total / max(leader[:count].sum(), 1e-300)
                if ratio > 1 + self.margin / count:
                    return float(ratio * leader.mean())
        return total / len(self.folds)

    @property
    def margin(self) -> float:
        """Twice the relative sampling error of a fold's squared error: what luck alone could explain."""
        return 2 / np.sqrt(self.folds[0].test.sum())

    def _finished(self) -> list[tuple]:
        return [key for key, done in self.tried.items() if len(done) == len(self.folds)]

    def _best(self) -> tuple:
        return min(self._finished(), key=lambda key: sum(loss for loss, _ in self.tried[key]))

    @property
    def best(self) -> Options:
        return dict(self._best())

    @property
    def fits(self) -> int:
        return sum(len(done) for done in self.tried.values())

    def out_of_fold(self) -> Floats:
        """The best candidate's inner predictions, with NaN for every other row."""
        predicted = np.full(self.data.Y.shape, np.nan)
        for fold, (_, values) in zip(self.folds, self.tried[self._best()], strict=True):
            predicted[fold.test] = values
        return predicted
