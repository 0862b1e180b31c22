"""A dense network's first layer is a row's part plus a background row's part, so no hybrid is built."""

from functools import partial

import numpy as np

from ...arrays import Floats
from ...models.forms import ACTIVATIONS, Network
from ..game import Game, Mapper, blocks
from . import enumeration

CELLS = 2**15  # Of one layer's activations at a time, so that they stay in the processor's cache.


def credit(form: Network, game: Game, mapper: Mapper) -> Floats:
    """(n, p, p, r)."""
    return enumeration.credit(partial(mapper, partial(_average, form)), game)


def cost_of_a_row(form: Network) -> float:
    """Rough nanoseconds for one prediction."""
    return sum(0.03 * layer.size + layer.shape[1] for layer in form.weights)


def _average(form: Network, crossing: enumeration.Crossing) -> Floats:
    first, present = form.weights[0], crossing.present
    own = crossing.rows[:, present] @ first[present]
    others = crossing.background[:, ~present] @ first[~present] + form.biases[0]
    size = CELLS // (len(others) * max(len(biases) for biases in form.biases))
    outputs = [_forward(form, own[block, None] + others) for block in blocks(len(own), size)]
    return crossing.shares @ np.concatenate(outputs)


def _forward(form: Network, sums: Floats) -> Floats:
    """The outputs (rows, background, r) from the first layer's sums, which are overwritten."""
    hidden = _activated(form.activations[0], sums.reshape(-1, sums.shape[2]))
    for weights, biases, name in zip(form.weights[1:], form.biases[1:], form.activations[1:], strict=True):
        hidden = hidden @ weights
        hidden += biases
        hidden = _activated(name, hidden)
    return hidden.reshape(*sums.shape[:2], -1)


def _activated(name: str, sums: Floats) -> Floats:
    return np.maximum(sums, 0, out=sums) if name == "relu" else ACTIVATIONS[name](sums)
