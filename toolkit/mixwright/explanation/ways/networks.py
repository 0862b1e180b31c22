"""A dense network's first layer is a row's part plus a background row's part, so no hybrid is built."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Floats
from ...models.forms import ACTIVATIONS, Network
from ..game import Game, Mapper, blocks
from . import enumeration

CELLS = 2**16  # Of one layer's activations at a time, so that they stay in the processor's cache.
# Single precision halves the work. It is tried where a crossing has this many rows and background rows,
# over which rounding errors average out, and kept if trial rows stay this near double precision, in SDs.
SINGLE_FROM = 32
SINGLE_ERROR = 2e-7
TRIAL_ROWS = 4


def credit(form: Network, game: Game, mapper: Mapper) -> Floats:
    """(n, p, p, r)."""
    spread = form.predict(np.vstack([game.rows[:1000], game.background[:1000]])).std(axis=0)
    average = partial(_average, form, _in_single(form), SINGLE_ERROR * spread)
    return enumeration.credit(partial(mapper, average), game)


def cost_of_a_row(form: Network) -> float:
    """Rough nanoseconds for one prediction."""
    return sum(0.02 * layer.size + 0.3 * layer.shape[1] for layer in form.weights)


def _in_single(form: Network) -> Network:
    # Decayed weights can be so small that their products are subnormal, which processors handle slowly.
    def rounded(arrays: tuple[Floats, ...]) -> tuple[np.ndarray, ...]:
        return tuple(np.where(np.abs(each) < 1e-15, 0, each).astype(np.float32) for each in arrays)

    return replace(form, weights=rounded(form.weights), biases=rounded(form.biases))


def _average(form: Network, single: Network, tolerance: Floats, crossing: enumeration.Crossing) -> Floats:
    first, present = form.weights[0], crossing.present
    own = crossing.rows[:, present] @ first[present]
    others = crossing.background[:, ~present] @ first[~present] + form.biases[0]
    # The empty and the full coalition never qualify, so the values still add up in double precision.
    if min(len(own), len(others)) >= SINGLE_FROM:
        trial = slice(None, None, len(own) // TRIAL_ROWS)
        means = crossing.shares @ _outputs(single, own.astype(np.float32), others.astype(np.float32))
        if (np.abs(means[trial] - crossing.shares @ _outputs(form, own[trial], others)) <= tolerance).all():
            return means
    return crossing.shares @ _outputs(form, own, others)


def _outputs(form: Network, own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(rows, background, r) from the two parts of the first layer's sums."""
    size = CELLS // (len(others) * max(len(biases) for biases in form.biases))
    return np.concatenate([_forward(form, own[block, None] + others) for block in blocks(len(own), size)])


def _forward(form: Network, sums: np.ndarray) -> np.ndarray:
    """As Network.predict from the first layer's sums on, but in place."""
    hidden = _activated(form.activations[0], sums.reshape(-1, sums.shape[2]))
    for weights, biases, name in zip(form.weights[1:], form.biases[1:], form.activations[1:], strict=True):
        hidden = hidden @ weights
        hidden += biases
        hidden = _activated(name, hidden)
    return hidden.reshape(*sums.shape[:2], -1)


def _activated(name: str, sums: np.ndarray) -> np.ndarray:
    # numpy's maximum is several times quicker against a row than against a single number.
    return np.maximum(sums, np.zeros_like(sums[0]), out=sums) if name == "relu" else ACTIVATIONS[name](sums)
