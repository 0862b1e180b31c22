"""Rules that move a network's parameters along its gradient, in place."""

import math

import numpy as np
from scipy.linalg.blas import saxpy

from .backprop import Layers, Reals, aligned_zeros

_BETA_1, _BETA_2 = 0.9, 0.999
_STEPS_TO_SETTLE = 64


class Adam:
    """Adam as Keras and scikit-learn both have it, which is AdamW if there is a `weight_decay`.

    Passes over the parameters are what a step costs. So the moments are not decayed in each step: new
    gradients are weighted up instead, and the decay that is owed is settled now and then.
    """

    def __init__(self, layers: Layers, rate: float, epsilon: float, weight_decay: float = 0.0) -> None:
        self.layers, self.rate, self.epsilon, self.count = layers, rate, epsilon, 0
        self.first, self.second = (aligned_zeros(layers.parameters.shape, np.float32) for _ in range(2))
        self.shrinkage = np.float32(1 - rate * weight_decay)

    def step(self) -> None:
        """The gradient is used up as scratch space."""
        parameters, work = self.layers.parameters, self.layers.gradient
        unsettled = self.count % _STEPS_TO_SETTLE + 1
        owed_1, owed_2 = _BETA_1**unsettled, _BETA_2**unsettled
        self.count += 1
        saxpy(work, self.first, a=(1 - _BETA_1) / owed_1)
        saxpy(np.square(work, work), self.second, a=(1 - _BETA_2) / owed_2)
        np.sqrt(self.second, work)
        work += self.epsilon / math.sqrt(owed_2)
        np.divide(self.first, work, work)
        if self.shrinkage != 1:
            parameters *= self.shrinkage
        rate = self.rate * math.sqrt(1 - _BETA_2**self.count) / (1 - _BETA_1**self.count)
        saxpy(work, parameters, a=-rate * owed_1 / math.sqrt(owed_2))
        if unsettled == _STEPS_TO_SETTLE:
            _settle(self.first, owed_1, 1e-17)
            _settle(self.second, owed_2, 1e-35)
            _settle(parameters, 1, 1e-10)


class Momentum:
    """Gradient descent with classical momentum."""

    def __init__(self, layers: Layers, rate: float, momentum: float) -> None:
        self.layers, self.rate, self.momentum = layers, rate, momentum
        self.velocity = np.zeros_like(layers.parameters)

    def step(self) -> None:
        self.velocity *= self.momentum
        self.velocity -= self.rate * self.layers.gradient
        self.layers.parameters += self.velocity


def _settle(values: Reals, decay: float, smallest: float) -> None:
    """Tiny values become 0: a dead unit's would turn subnormal, where processors are many times slower."""
    values *= decay
    values *= np.abs(values) >= smallest
