"""A deep ReLU network for all responses at once, which takes the steps of Keras's layers and AdamW."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from os import PathLike
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from ...arrays import Bools, Floats
from ...errors import MixwrightError
from ..base import (
    Count,
    Dimension,
    Fit,
    Model,
    NonNegative,
    Positive,
    Range,
    Seed,
    Share,
    Training,
    Width,
)
from ..surrogate import blend
from . import keras_export
from .backprop import Layers, Pass
from .descent import (
    Adam,
    Dropout,
    Loss,
    Rows,
    Scaler,
    epochs,
    finite,
    history,
    silence_idle_inputs,
    steady_arithmetic,
)
from .keras_runs import Curves, KerasFit, chosen_backend, in_own_process, require_keras

Widths = Annotated[
    Sequence[Width],
    Field(min_length=1, max_length=20, description="a list of 1 to 20 whole numbers from 1 to 4,096"),
]
Rates = Annotated[
    Share | Sequence[Share], Field(description="a number of at least 0 and below 1, or a list of them")
]
Members = Annotated[int, Field(ge=1, le=100, description="a whole number from 1 to 100")]
Trainer = Annotated[Literal["numpy", "keras"], Field(description='"numpy" or "keras"')]

_EPSILON = 1e-7


class DeepNetwork(Model):
    """Dense ReLU layers with dropout, AdamW on the mean squared error, and early stopping.

    One number for `dropout` acts after the first two hidden layers; a list gives each layer its own rate.
    With several `members`, the seeds count up from `random_state` and the prediction is their mean.
    `trainer="keras"` leaves the training to Keras's own `fit`.
    """

    name = "dnn"
    label = "Deep neural network"
    about = (
        "ReLU layers with dropout for all responses at once, trained by AdamW on the mean squared error of "
        "standardised values and returned to the epoch with the lowest validation loss"
    )
    joint = True
    space: ClassVar[dict[str, Dimension]] = {
        "learning_rate": Range(1e-4, 1e-2, log=True),
        "weight_decay": Range(1e-6, 1.0, log=True),
        "dropout": Range(0.0, 0.3),
    }

    def __init__(
        self,
        layers: Widths = (128, 128, 64, 32),
        dropout: Rates = 0.05,
        learning_rate: Positive = 0.001,
        weight_decay: NonNegative = 1e-5,
        batch_size: Count = 32,
        max_epochs: Count = 2500,
        patience: Count = 200,
        members: Members = 1,
        validation_share: Share = 0.15,
        random_state: Seed = 0,
        trainer: Trainer = "numpy",
    ) -> None:
        self.layers = layers
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.patience = patience
        self.members = members
        self.validation_share = validation_share
        self.random_state = random_state
        self.trainer = trainer

    def checked_options(self) -> Self:
        options = super().checked_options()
        if options.trainer == "keras":
            require_keras('The option trainer = "keras" of "dnn"')
        return options

    def train(self, data: Training) -> Fit:
        options = self.checked_options()
        count, seed = options.members, options.random_state
        if seed is None:
            seed = int(np.random.default_rng().integers(2**32))
        scaler = Scaler.fit(data, "standard", "standard")
        rows, validation = _split(data, scaler, options.validation_share, seed)
        train = options._by_keras if options.trainer == "keras" else options._by_numpy
        trained = train(rows, validation or rows, range(seed, seed + count))
        members = tuple(scaler.surrogate(layers) for layers, _ in trained)
        names = ("training", "validation") if validation else ("training",)
        curves = [
            history(dict(zip(names, curves, strict=False)), member)
            for member, (_, curves) in enumerate(trained, start=1)
        ]
        return Fit(
            blend(members, [1 / count] * count),
            len(trained[0][0].parameters),
            pd.concat(curves, ignore_index=True),
            members if count > 1 else (),
        )

    def predict_sd(self, X: Any) -> Floats:
        """The sample SD of the members' predictions. It shows seed noise, and is no prediction interval."""
        check_is_fitted(self)
        if not self.fit_.members:
            raise MixwrightError("An SD needs several networks, but there is one. Fit with members=10.")
        codes = self._codes(X)
        return self._shaped(np.std([member.predict(codes) for member in self.fit_.members], axis=0, ddof=1))

    def to_keras(self) -> Any:
        """A Keras model that maps `keras_inputs(X)` to the responses in their own units."""
        check_is_fitted(self)
        return keras_export.to_keras(self.fit_.surrogate)

    def save_keras(self, path: str | PathLike[str]) -> None:
        """Write `to_keras()` to a .keras file, which loads without mixwright."""
        check_is_fitted(self)
        keras_export.save_keras(self.fit_.surrogate, path)

    def keras_inputs(self, X: Any) -> pd.DataFrame:
        """The factors in order and unscaled, with a 0/1 column for each level of a category."""
        check_is_fitted(self)
        return keras_export.keras_inputs(self.schema_, self.schema_.frame(self._codes(X)))

    def _layers(self, rows: Rows) -> Layers:
        return Layers([rows.inputs.shape[1] - 1, *self.layers, rows.targets.shape[1]], "relu", "linear")

    def _by_keras(self, rows: Rows, watched: Rows, seeds: range) -> list[tuple[Layers, Curves]]:
        steps = self.learning_rate, self.weight_decay, self.batch_size, self.max_epochs, self.patience
        task = partial(KerasFit(rows, watched, self.layers, self._rates(), *steps).run, seeds)
        trained = []
        for parameters, curves in in_own_process(task, chosen_backend(), "Keras could not train the network"):
            finite(curves[0][-1] + curves[1][-1])
            layers = self._layers(rows)
            layers.parameters[:] = parameters
            trained.append((layers, curves))
        return trained

    def _by_numpy(self, rows: Rows, watched: Rows, seeds: range) -> list[tuple[Layers, Curves]]:
        with steady_arithmetic():
            return [self._trained(rows, watched, seed) for seed in seeds]

    def _trained(self, rows: Rows, watched: Rows, seed: int) -> tuple[Layers, Curves]:
        starting, shuffling, dropping = np.random.default_rng(seed).spawn(3)
        layers = self._layers(rows)
        glorot_start(layers, starting)
        silence_idle_inputs(layers, rows)
        # This weight makes the loss a mean over the known values, whatever share is missing.
        loss = Loss(layers, len(rows) / rows.values, dropout=Dropout(self._rates(), self.layers, dropping))
        rule = Adam(layers, self.learning_rate, _EPSILON, self.weight_decay)
        losses = islice(epochs(loss, rule, rows, self.batch_size, shuffling), self.max_epochs)
        return layers, stop_early(layers, losses, watched, self.patience)

    def _rates(self) -> Sequence[float]:
        count = len(self.layers)
        if not isinstance(self.dropout, Sequence):
            return [self.dropout if k < 2 else 0 for k in range(count)]
        if len(self.dropout) != count:
            raise self.bad_option("dropout", f"one number, or a list of {count}, one a layer")
        return self.dropout


def glorot_start(layers: Layers, random: np.random.Generator) -> None:
    """Keras's default: Glorot's uniform range for the weights, and biases of 0."""
    for block in layers.blocks:
        weights = block[:-1]
        bound = math.sqrt(6 / sum(weights.shape))
        weights[:] = random.uniform(-bound, bound, weights.shape)


def _split(data: Training, scaler: Scaler, share: float, seed: int) -> tuple[Rows, Rows | None]:
    """The rows to learn from, and those that stopping watches, if any can be spared."""
    rows = scaler.rows(data)
    if data.validation and not np.isnan(data.validation.Y).all():
        return rows, scaler.rows(data.validation)
    held = held_out(data, share, np.random.default_rng(seed))
    return (rows.take(~held), rows.take(held)) if held.any() else (rows, None)


def held_out(data: Training, share: float, random: np.random.Generator) -> Bools:
    """Whole groups in random order, until they hold `share` of the rows.

    A group is passed over if it would leave a response with too few values to learn from: under half of
    what `share` leaves on average. So a single group gives no row at all.
    """
    group = np.unique(data.groups, return_inverse=True)[1]
    known = np.column_stack([np.bincount(group, weights=column) for column in ~np.isnan(data.Y).T])
    spare = known.sum(axis=0) * (1 + share) / 2
    sizes, wanted, chosen = np.bincount(group), share * len(group), []
    for candidate in random.permutation(len(sizes)):
        if wanted > 0 and (known[candidate] <= spare).all():
            chosen.append(candidate)
            spare -= known[candidate]
            wanted -= sizes[candidate]
    return np.isin(group, chosen)


def stop_early(layers: Layers, losses: Iterable[float], watched: Rows, patience: int) -> Curves:
    """Draws epochs from `losses` until `patience` in a row bring no lower mean squared error on `watched`.

    However training ends, `layers` is left with the best weights. Returns both curves.
    """
    run, values = Pass(layers, len(watched)), watched.values
    training, errors = [], []
    best, best_error, waited = layers.parameters.copy(), math.inf, 0
    for loss in losses:
        training.append(loss)
        errors.append(finite(run.squared_error(watched.inputs, watched.targets, watched.known) / values))
        if errors[-1] < best_error:
            best[:], best_error, waited = layers.parameters, errors[-1], 0
        elif (waited := waited + 1) >= patience:
            break
    layers.parameters[:] = best
    return training, errors
