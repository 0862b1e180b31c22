"""`auto`: picks a model, or a weighted blend of a few, from out-of-fold predictions."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats

# On lab tables this model is the best more often than all others together, and a pick made on a few dozen
# groups is noisy. So a choice pays for straying from it, by less the more groups there are.
FAVOURITE = "gp"
CAUTION = 20.0
LEAST_GAIN = 0.01
STEPS = 10


def choose(errors: Floats, names: list[str], groups: int) -> Floats:
    """Weights in tenths that sum to 1, from each model's errors (models, rows).

    A blend is harder to explain than one model, so each further model must take LEAST_GAIN off the loss.
    """
    loss = _loss(errors, names, groups)
    tenths = _descend(loss, list(range(len(names))), len(names))
    while len(members := np.flatnonzero(tenths).tolist()) > 1:
        fewer = np.array([_descend(loss, [m for m in members if m != out], len(names)) for out in members])
        if loss(tenths) < (1 - LEAST_GAIN) * loss(fewer).min():
            break
        tenths = fewer[loss(fewer).argmin()]
    return tenths / STEPS


def _loss(errors: Floats, names: list[str], groups: int) -> Callable[[Floats], Floats]:
    """The squared error of blends, raised by how far their predictions are from the favourite's."""
    scaled = errors / (np.abs(errors).max() or 1)
    products = scaled @ scaled.T
    favourite = STEPS * (np.array(names) == FAVOURITE)

    def size(tenths: Floats) -> Floats:
        return np.maximum(((tenths @ products) * tenths).sum(axis=-1), 0)

    price = CAUTION / np.sqrt(groups) / size(favourite) if size(favourite) else 0.0
    return lambda tenths: size(tenths) * (1 + price * size(tenths - favourite))


def _descend(loss: Callable[[Floats], Floats], allowed: list[int], count: int) -> Floats:
    """From the best single model, moves a tenth at a time to wherever it lowers the loss most."""
    unit = np.eye(count)
    tenths = STEPS * unit[allowed[loss(STEPS * unit[allowed]).argmin()]]
    for _ in range(STEPS * count):
        moves = (tenths + unit[allowed] - unit[np.flatnonzero(tenths), None]).reshape(-1, count)
        if (losses := loss(moves)).min() >= loss(tenths) * (1 - 1e-9):
            break
        tenths = moves[losses.argmin()]
    return tenths
