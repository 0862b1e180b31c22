"""What our estimators share: checked input and options, ranges to tune in, and fitting to a Surrogate."""

import math
from dataclasses import dataclass, field
from functools import cache
from inspect import signature
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from ..arrays import Bools, Floats, Ints
from ..errors import MixwrightError
from ..frames import require_rows_and_columns
from ..schema import Schema
from ..stats.groups import settings_of
from .surrogate import Encoding, Surrogate, UserForm, side_by_side

# Kinds of option. Each description completes "must be".
Count = Annotated[int, Field(ge=1, le=1_000_000, description="a whole number from 1 to 1,000,000")]
Width = Annotated[int, Field(ge=1, le=4096, description="a whole number from 1 to 4,096")]
Positive = Annotated[float, Field(gt=0, description="a number above 0")]
NonNegative = Annotated[float, Field(ge=0, description="a number of at least 0")]
Share = Annotated[float, Field(ge=0, lt=1, description="a number of at least 0 and below 1")]
Flag = Annotated[bool, Field(description="true or false")]
Seed = Annotated[int | None, Field(ge=0, lt=2**32, description="a whole number from 0 to 4,294,967,295")]


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`; whole numbers if both ends are ints."""

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def at(self, position: float) -> float:
        """The value at a position between 0 and 1."""
        if self.whole:
            return min(int(self.low + position * (self.high - self.low + 1)), self.high)
        if self.log:
            return self.low * (self.high / self.low) ** position
        return self.low + position * (self.high - self.low)

    def at_edge(self, value: float) -> bool:
        """Within 2% of an end, where a search that wanted to go further would end up."""
        if self.log:
            return not 0.02 < math.log(value / self.low) / math.log(self.high / self.low) < 0.98
        return not 0.02 < (value - self.low) / (self.high - self.low) < 0.98


@dataclass(frozen=True)
class Choice:
    """One of a few listed values."""

    values: tuple[Any, ...]

    def at(self, position: float) -> Any:
        return self.values[min(int(position * len(self.values)), len(self.values) - 1)]

    def at_edge(self, value: Any) -> bool:
        return False


Dimension = Range | Choice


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

    def checked_options(self) -> Self:
        """A copy whose options are plain Python values that meet the annotations of `__init__`."""
        given = {name: _plain(value) for name, value in vars(self).items()}
        kind: type = type(self)
        rules = _rules(kind)
        try:
            return type(self)(**dict(rules.model_validate(given, strict=True)))
        except ValidationError as error:
            option = str(error.errors()[0]["loc"][0])
            raise self.bad_option(option, str(rules.model_fields[option].description)) from None

    def bad_option(self, option: str, expected: str) -> MixwrightError:
        found = getattr(self, option)
        return MixwrightError(f'The option {option} of "{self.name}" must be {expected}, not {found!r}.')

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
    require_rows_and_columns(X, "X")
    return X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X, dtype=object)).infer_objects()


@cache
def _rules(model: Any) -> type[BaseModel]:
    options: dict[str, Any] = {
        name: (each.annotation, ...) for name, each in signature(model).parameters.items()
    }
    return create_model("Options", __config__=ConfigDict(allow_inf_nan=False), **options)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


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


class UserModel(Model):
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
        return Fit(Surrogate.of(codes, UserForm(self.title, data.schema, estimator), np.zeros(1), np.ones(1)))
