"""`auto`: picks a model, or a weighted blend of a few, from out-of-fold predictions."""

import numpy as np

from ..arrays import Floats

STEPS = 10
LEAST_GAIN = 0.02


def choose(predictions: Floats, measured: Floats) -> Floats:
    """Weights in tenths, summing to 1, for predictions (models, rows).

    It starts from the best single model and moves a tenth at a time to whichever model lowers the squared
    error most. A blend is harder to explain than one model, so each further model must take LEAST_GAIN off
    it.
    """
    errors = (predictions - measured) / (np.abs(predictions - measured).max() or 1)
    products = errors @ errors.T
    weights = _descend(products, list(range(len(products))))
    while len(members := list(np.flatnonzero(weights))) > 1:
        fewer = [_descend(products, [m for m in members if m != dropped]) for dropped in members]
        simpler = min(fewer, key=lambda each: each @ products @ each)
        if weights @ products @ weights < (1 - LEAST_GAIN) * (simpler @ products @ simpler):
            break
        weights = simpler
    return weights / STEPS


def _descend(products: Floats, allowed: list[int]) -> Floats:
    unit = np.eye(len(products))
    weights = STEPS * unit[min(allowed, key=lambda m: products[m, m])]
    while True:
        moves = np.array(
            [weights + unit[to] - unit[away] for away in np.flatnonzero(weights) for to in allowed]
        )
        losses = ((moves @ products) * moves).sum(axis=1)
        if losses.min() >= (weights @ products @ weights) * (1 - 1e-9):
            return weights
        weights = moves[losses.argmin()]
