"""Two ReLU layers, trained as scikit-learn's MLPRegressor trains them."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import ClassVar

import numpy as np

from ..base import Fit, Model, Training
from ..space import Choice, Dimension, Range
from .backprop import Layers
from .descent import Loss, epochs, history, steady_arithmetic
from .options import MOST_STEPS, WIDEST, Options
from .scaled import Scaler, silence_idle_inputs
from .steps import Adam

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
        width_1: int = 100,
        width_2: int = 100,
        learning_rate: float = 0.001,
        alpha: float = 0.0001,
        max_epochs: int = 1000,
        scale_response: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.width_1 = width_1
        self.width_2 = width_2
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.max_epochs = max_epochs
        self.scale_response = scale_response
        self.random_state = random_state

    def train(self, data: Training) -> Fit:
        options = Options(self)
        hidden = options.whole("width_1", 1, WIDEST), options.whole("width_2", 1, WIDEST)
        most_epochs = options.whole("max_epochs", 1, MOST_STEPS)
        scaler = Scaler.fit(data, "standard", "standard" if options.flag("scale_response") else "none")
        rows, random = scaler.rows(data), np.random.RandomState(options.seed())
        layers = Layers([len(scaler.encoding.source), *hidden, 1], "relu", "linear")
        _start(layers, random)
        silence_idle_inputs(layers, rows)
        loss = Loss(layers, 0.5, options.at_least_zero("alpha"))
        rule = Adam(layers, options.positive("learning_rate"), _EPSILON)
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
