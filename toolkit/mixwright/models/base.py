"""What our estimators share: checking at the door, categories, and predicting through a Surrogate."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Bools, Floats, Ints
from ..errors import MixwrightError
from ..stats.replicates import settings_of
from ..study.schema import Schema
from .space import Dimension
from .surrogate import Surrogate, side_by_side


@dataclass(frozen=True)
class Training:
    """All that a fit may see. With a train/validation/test split, `validation` holds the middle part."""

    schema: Schema
    X: Floats  # (n, p) codes
    Y: Floats  # (n, r); NaN where a response is missing, which only a joint model is given
    groups: Ints
    validation: "Training | None" = None

    def take(self, rows: Ints | Bools) -> "Training":
        return Training(self.schema, self.X[rows], self.Y[rows], self.groups[rows], self.validation)

    def response(self, index: int) -> "Training":
        """The rows that have this response, with that response alone."""
        validation = self.validation.response(index) if self.validation else None
        alone = Training(self.schema, self.X, self.Y[:, [index]], self.groups, validation)
        return alone.take(~np.isnan(self.Y[:, index]))


@dataclass(frozen=True)
class Fit:
    """A fitted model. `history` has the columns member, step, curve, loss. `members` is a seed ensemble."""

    surrogate: Surrogate
    parameters: int | None = None  # How many numbers were freely fitted, where that has a meaning.
    history: pd.DataFrame | None = None
    members: tuple[Surrogate, ...] = field(default=())


class Model(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A model is a subclass with a `name`, its options in `__init__`, and `train`."""

    name: ClassVar[str]
    label: ClassVar[str]
    about: ClassVar[str] = ""
    joint: ClassVar[bool] = False  # Whether one fit serves all responses.
    space: ClassVar[dict[str, Dimension]] = {}  # What tuning may vary.
    shortlist: ClassVar[tuple[dict[str, Any], ...]] = ()  # What light tuning tries besides the defaults.
    favour: ClassVar[float] = 1.0  # The odds that `auto` gives it before any error is seen.
    most_rows: ClassVar[int | None] = None  # Past this size it is left out of the default set.

    def train(self, data: Training) -> Fit:
        """Fit to one response, or to all of them if the model is joint. It changes nothing in `self`."""
        raise NotImplementedError

    def trial(self, data: Training, X: Floats) -> Floats:
        """Predictions for `X` by a fit that is then thrown away, as in tuning."""
        return self.train(data).surrogate.predict(X)

    def summary(self, rows: int) -> str:
        """What a methods section says about the model besides its options, for a table of this size."""
        return self.about

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Text and Categorical columns of a data frame are categories. NaN in `y` drops that value only.

        Rows with the same `groups` (by default, the same factors) are never split by early stopping.
        """
        frame = _as_frame(X)
        self.schema_ = Schema.of(frame)
        self.n_features_in_ = frame.shape[1]
        if isinstance(X, pd.DataFrame):
            self.feature_names_in_ = np.array(self.schema_.names, dtype=object)
        self.response_names_ = [str(name) for name in y.columns] if isinstance(y, pd.DataFrame) else None
        self.is_vector_ = np.ndim(y) == 1
        data = _training(self.schema_, self._codes(frame), y, groups)
        if self.joint:
            self.fit_ = self.train(data.take(~np.isnan(data.Y).all(axis=1)))
        else:
            fits = [self.train(data.response(k)) for k in range(data.Y.shape[1])]
            self.fit_ = fits[0] if len(fits) == 1 else Fit(side_by_side([fit.surrogate for fit in fits]))
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._shaped(self.fit_.surrogate.predict(self._codes(X)))

    def _shaped(self, values: Floats) -> Floats:
        return values[:, 0] if self.is_vector_ else values

    def _codes(self, X: Any) -> Floats:
        frame = _as_frame(X)
        if not (isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_")):
            if frame.shape[1] != self.n_features_in_:
                raise MixwrightError(f"X has {frame.shape[1]} columns; the model has {self.n_features_in_}.")
            frame = frame.set_axis(self.schema_.names, axis=1)
        codes = self.schema_.codes(frame)
        if len(gaps := np.argwhere(~np.isfinite(codes))):
            row, name = gaps[0, 0] + 1, self.schema_.names[gaps[0, 1]]
            raise MixwrightError(f'"{name}" is NaN or infinite in row {row}. Fill it in or drop the row.')
        return codes


def _as_frame(X: Any) -> pd.DataFrame:
    if np.ndim(X) != 2 or 0 in np.shape(X):
        raise MixwrightError(f"X must be a table with rows and columns, but its shape is {np.shape(X)}.")
    return X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X, dtype=object)).infer_objects()


def _training(schema: Schema, X: Floats, y: Any, groups: Any) -> Training:
    Y = np.asarray(y, dtype=float)
    if Y.ndim not in (1, 2) or len(Y) != len(X):
        raise MixwrightError(f"y must have one row for each of X's {len(X)}, but its shape is {Y.shape}.")
    Y = Y.reshape(len(X), -1)
    if np.isinf(Y).any() or np.isnan(Y).all(axis=0).any():
        raise MixwrightError("y holds an infinite value, or a response with no value at all.")
    if groups is None:
        return Training(schema, X, Y, settings_of(X))
    return Training(schema, X, Y, pd.factorize(np.asarray(groups), use_na_sentinel=False)[0])
