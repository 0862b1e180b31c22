"""Any model with too many factors to enumerate: unbiased estimates, with standard errors.

Each background row is walked to the explained row in random orders of the factors, and in their reverses.
Every walk ends at the prediction, so the values still add up exactly, and a reversed pair is exact for
a model with only pairwise terms. Interactions come from second differences at random coalitions.
"""

from collections.abc import Callable

import numpy as np

from ...arrays import Bools, Floats
from ..shapley import Game, blocks
from .enumeration import BATCH

ORDERS = 256  # At least this many for each explained row, spread evenly over the background.
COALITIONS = 64  # Likewise, for the interactions.

Predict = Callable[[Floats], Floats]


def credit(predict: Predict, game: Game, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Credit (n, p, p, r), and the variance of its diagonal (n, p, r)."""
    values, variances = _values(predict, game, rng)
    first, second = np.triu_indices(game.factors, 1)
    diagonal = np.arange(game.factors)
    result = np.empty((len(values), game.factors, *values.shape[1:]))
    result[:, first, second] = result[:, second, first] = _pairs(predict, game, rng) / 2
    result[:, diagonal, diagonal] = values
    return result, variances


def predictions_per_row(factors: int, background: int) -> int:
    orders, coalitions = _draws(background)
    return background * (orders * 2 * (factors + 1) + coalitions * (1 + factors * (factors + 1) // 2))


def _draws(background: int) -> tuple[int, int]:
    """For each background row. A variance needs two orders."""
    return max(2, -(-ORDERS // background)), -(-COALITIONS // background)


def _values(predict: Predict, game: Game, rng: np.random.Generator) -> tuple[Floats, Floats]:
    count, orders = len(game.background), _draws(len(game.background))[0]
    total = variance = np.zeros(1)
    for other in game.background:
        walks = np.array([_walk(predict, game, other, rng) for _ in range(orders)])
        total, variance = total + walks.mean(axis=0), variance + walks.var(axis=0, ddof=1) / orders
    return total / count, variance / count**2


def _walk(predict: Predict, game: Game, other: Floats, rng: np.random.Generator) -> Floats:
    """(n, p, r): each factor's step, averaged over one random order and its reverse."""
    turns = rng.permutation(game.factors)
    joined = turns < np.arange(game.factors + 1)[:, None]
    there, back = np.split(_outputs(predict, game, other, np.vstack([joined, ~joined])), 2, axis=1)
    return np.diff(there - back, axis=1)[:, turns] / 2


def _pairs(predict: Predict, game: Game, rng: np.random.Generator) -> Floats:
    """(n, pairs, r). The index is the mean second difference when factors join with a uniform chance."""
    others = np.repeat(game.background, _draws(len(game.background))[1], axis=0)
    chances = (rng.permutation(len(others)) + rng.random(len(others))) / len(others)
    first, second = np.triu_indices(game.factors, 1)
    single = np.eye(game.factors, dtype=bool)
    flips = np.vstack([np.zeros(game.factors, dtype=bool), single, single[first] | single[second]])
    total = np.zeros(1)
    for other, chance in zip(others, chances, strict=True):
        inside = rng.random(game.factors) < chance
        none, one, two = np.split(_outputs(predict, game, other, inside ^ flips), [1, 1 + len(single)], 1)
        sign = np.where(inside[first] == inside[second], 1, -1)[:, None]
        total = total + sign * (two - one[:, first] - one[:, second] + none)
    return total / len(others)


def _outputs(predict: Predict, game: Game, other: Floats, coalitions: Bools) -> Floats:
    """(n, coalitions, r) against one background row."""
    present = coalitions[:, game.source]
    row_blocks = blocks(len(game.rows), BATCH // len(present))
    hybrids = (np.where(present, game.rows[rows, None], other) for rows in row_blocks)
    outputs = np.concatenate([predict(each.reshape(-1, len(other))) for each in hybrids])
    return outputs.reshape(len(game.rows), len(present), -1)
