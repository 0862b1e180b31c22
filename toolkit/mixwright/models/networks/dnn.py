"""A deep ReLU network for all responses at once, which takes the steps of Keras's layers and AdamW."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ...arrays import Floats
from ...errors import MixwrightError
from ..base import Fit, Model, Training
from ..space import Dimension, Range
from ..surrogate import blend
from . import keras_export
from .backprop import Layers
from .descent import Dropout, Loss, epochs, history, steady_arithmetic
from .options import MOST_STEPS, Options
from .scaled import Rows, Scaler, silence_idle_inputs
from .steps import Adam
from .stopping import held_out, stop_early

_EPSILON = 1e-7


class DeepNetwork(Model):
    """Dense ReLU layers with dropout, AdamW on the mean squared error, and early stopping.

    One number for `dropout` acts after the first two hidden layers; a list gives each layer its own rate.
    With several `members`, the seeds count up from `random_state` and the prediction is their mean.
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
        layers: Sequence[int] = (128, 128, 64, 32),
        dropout: float | Sequence[float] = 0.05,
        learning_rate: float = 0.001,
        weight_decay: float = 1e-5,
        batch_size: int = 32,
        max_epochs: int = 2500,
        patience: int = 200,
        members: int = 1,
        validation_share: float = 0.15,
        random_state: int | None = 0,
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

    def train(self, data: Training) -> Fit:
        options = Options(self)
        plan, seed, count = _Plan.of(options), options.seed(), options.whole("members", 1, 100)
        scaler = Scaler.fit(data, "standard", "standard")
        rows, validation = _split(data, scaler, options.share("validation_share"), seed)
        with steady_arithmetic():
            trained = [plan.trained(rows, validation, seed + k) for k in range(count)]
        members = tuple(scaler.surrogate(layers) for layers, _ in trained)
        curves = [history(curves, member) for member, (_, curves) in enumerate(trained, start=1)]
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


@dataclass(frozen=True)
class _Plan:
    """The checked options that training one member needs."""

    hidden: tuple[int, ...]
    dropout: tuple[float, ...]
    rate: float
    weight_decay: float
    batch_size: int
    max_epochs: int
    patience: int

    @classmethod
    def of(cls, options: Options) -> "_Plan":
        hidden = options.widths("layers")
        return cls(
            hidden,
            options.rates("dropout", len(hidden), leading=2),
            options.positive("learning_rate"),
            options.at_least_zero("weight_decay"),
            options.whole("batch_size", 1, MOST_STEPS),
            options.whole("max_epochs", 1, MOST_STEPS),
            options.whole("patience", 1, MOST_STEPS),
        )

    def trained(
        self, rows: Rows, validation: Rows | None, seed: int
    ) -> tuple[Layers, dict[str, Sequence[float]]]:
        starting, shuffling, dropping = np.random.default_rng(seed).spawn(3)
        layers = Layers([rows.inputs.shape[1] - 1, *self.hidden, rows.targets.shape[1]], "relu", "linear")
        glorot_start(layers, starting)
        silence_idle_inputs(layers, rows)
        # This weight makes the loss a mean over the known values, whatever share is missing.
        loss = Loss(layers, len(rows) / rows.values, dropout=Dropout(self.dropout, self.hidden, dropping))
        rule = Adam(layers, self.rate, _EPSILON, self.weight_decay)
        losses = islice(epochs(loss, rule, rows, self.batch_size, shuffling), self.max_epochs)
        training, watched = stop_early(layers, losses, validation or rows, self.patience)
        return layers, {"training": training} | ({"validation": watched} if validation else {})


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
