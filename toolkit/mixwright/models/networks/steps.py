"""Rules that move a network's parameters along its gradient, in place."""

import math

import numpy as np

from .backprop import Layers, Reals

_BETA_1, _BETA_2 = 0.9, 0.999
_STEPS_BETWEEN_FLUSHES = 64


class Adam:
    """Adam as Keras and scikit-learn both have it, which is AdamW if there is a `weight_decay`."""

    def __init__(self, layers: Layers, rate: float, epsilon: float, weight_decay: float = 0.0) -> None:
        self.layers, self.rate, self.count = layers, rate, 0
        # The moments are kept divided by 1 − β, which saves two passes over the parameters in each step.
        self.first, self.second, self.move = (np.zeros_like(layers.parameters) for _ in range(3))
        self.epsilon = epsilon / math.sqrt(1 - _BETA_2)
        self.shrinkage = np.float32(1 - rate * weight_decay)

    def step(self) -> None:
        parameters, gradient = self.layers.parameters, self.layers.gradient
        first, second, move = self.first, self.second, self.move
        self.count += 1
        first *= _BETA_1
        first += gradient
        second *= _BETA_2
        second += np.multiply(gradient, gradient, move)
        np.sqrt(second, move)
        move += self.epsilon
        np.divide(first, move, move)
        move *= self._corrected_rate()
        if self.shrinkage != 1:
            parameters *= self.shrinkage
        parameters -= move
        if self.count % _STEPS_BETWEEN_FLUSHES == 0:
            _flush(parameters, 1e-10)
            _flush(first, 1e-16)
            _flush(second, 1e-32)

    def _corrected_rate(self) -> float:
        first = (1 - _BETA_1) / (1 - _BETA_1**self.count)
        second = (1 - _BETA_2) / (1 - _BETA_2**self.count)
        return self.rate * first / math.sqrt(second)


class Momentum:
    """Gradient descent with classical momentum."""

    def __init__(self, layers: Layers, rate: float, momentum: float) -> None:
        self.layers, self.rate, self.momentum = layers, rate, momentum
        self.velocity = np.zeros_like(layers.parameters)

    def step(self) -> None:
        self.velocity *= self.momentum
        self.velocity -= self.rate * self.layers.gradient
        self.layers.parameters += self.velocity


def _flush(values: Reals, smallest: float) -> None:
    """A dead unit's numbers decay into the subnormal range, where processors are many times slower."""
    values *= np.abs(values) >= smallest
