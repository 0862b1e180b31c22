"""Two ReLU layers, trained as scikit-learn's MLPRegressor trains them."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import ClassVar

import numpy as np

from ..base import (
    Choice,
    Count,
    Dimension,
    Fit,
    Flag,
    Model,
    NonNegative,
    Positive,
    Range,
    Seed,
    Training,
    Width,
)
from .backprop import Layers
from .descent import Adam, Loss, Scaler, epochs, history, silence_idle_inputs, steady_arithmetic

_BATCH_SIZE, _EPSILON, _TOLERANCE, _PATIENCE = 200, 1e-8, 1e-4, 10


class TwoLayerNetwork(Model):
    """MLPRegressor's method in single precision. With the same seed it starts and shuffles as that does."""

    name = "ann"
    label = "Two-layer neural network"
    about = "two ReLU layers on standardised factors, trained by Adam until the training loss levels off"
    space: ClassVar[dict[str, Dimension]] = {
        "width_1": Choice((32, 64, 128, 256)),
        "width_2": Choice((32, 64, 128, 256)),
        "learning_rate": Range(1e-4, 0.1, log=True),
        "alpha": Range(1e-4, 0.1, log=True),
    }
    shortlist = (
        {"width_1": 64, "width_2": 64, "learning_rate": 0.01, "alpha": 0.01},
        {"width_1": 64, "width_2": 64, "learning_rate": 0.003, "alpha": 0.1},
    )

    def __init__(
        self,
        width_1: Width = 100,
        width_2: Width = 100,
        learning_rate: Positive = 0.001,
        alpha: NonNegative = 0.0001,
        max_epochs: Count = 1000,
        scale_response: Flag = True,
        random_state: Seed = 0,
    ) -> None:
        self.width_1 = width_1
        self.width_2 = width_2
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.max_epochs = max_epochs
        self.scale_response = scale_response
        self.random_state = random_state

    def train(self, data: Training) -> Fit:
        options = self.checked_options()
        hidden = options.width_1, options.width_2
        most_epochs = options.max_epochs
        scaler = Scaler.fit(data, "standard", "standard" if options.scale_response else "none")
        rows, random = scaler.rows(data), np.random.RandomState(options.random_state)
        layers = Layers([len(scaler.encoding.source), *hidden, 1], "relu", "linear")
        _start(layers, random)
        silence_idle_inputs(layers, rows)
        loss = Loss(layers, 0.5, options.alpha)
        rule = Adam(layers, options.learning_rate, _EPSILON)
        with steady_arithmetic():
            curve = _until_flat(islice(epochs(loss, rule, rows, _BATCH_SIZE, random), most_epochs))
        return Fit(scaler.surrogate(layers), len(layers.parameters), history({"training": curve}))


def _start(layers: Layers, random: np.random.RandomState) -> None:
    """Glorot's uniform range, for the biases too."""
    for block in layers.blocks:
        bound = math.sqrt(6 / (sum(block.shape) - 1))
        block[:] = random.uniform(-bound, bound, block.shape)


def _until_flat(losses: Iterable[float]) -> list[float]:
    curve, best, stalled = [], math.inf, 0
    for loss in losses:
        curve.append(loss)
        stalled = stalled + 1 if loss > best - _TOLERANCE else 0
        best = min(best, loss)
        if stalled > _PATIENCE:
            break
    return curve
