"""A leaf is a box, and all that matters about a row is on which factors it falls outside."""

from functools import partial

import numpy as np

from ...arrays import Floats, Ints
from ...models.surrogate import Trees
from .. import shapley
from ..shapley import Game, Mapper, blocks

MOST_ON_A_PATH = 62  # Each factor on the way to a leaf takes one bit of an integer.


def credit(form: Trees, game: Game, mapper: Mapper) -> Floats:
    """(n, p, p)."""
    groves = [form.roots[block] for block in blocks(len(form.roots), -(-len(form.roots) // 8))]
    grow = partial(_grove_credit, form, depth(form))
    row_blocks = blocks(len(game.rows), max(128, 2**17 // game.factors**2))
    lower = np.concatenate([sum(mapper(partial(grow, game.take(rows)), groves)) for rows in row_blocks])
    return lower + np.tril(lower, -1).transpose(0, 2, 1)


def cost(form: Trees, source: Ints, rows: int, background: int) -> float:
    """Rough nanoseconds."""
    length = min(len(np.unique(source)), np.log2(len(form.left) / len(form.roots)))
    pairs = min(rows, 2**length) * min(background, 2**length)
    return len(form.left) / 2 * (3.0 * background + length * (rows + 0.05 * pairs))


def depth(form: Trees) -> int:
    nodes, levels = form.roots, 0
    while len(nodes := nodes[form.left[nodes] >= 0]):
        nodes, levels = np.concatenate([form.left[nodes], form.right[nodes]]), levels + 1
    return levels


def _grove_credit(form: Trees, levels: int, game: Game, roots: Ints) -> Floats:
    from .loops import lower_credit

    inputs = np.ascontiguousarray(np.vstack([game.rows, game.background]).T, dtype=np.float32)
    links = (np.asarray(each, dtype=np.int64) for each in (roots, form.feature, form.left, form.right))
    weights = shapley.weights(min(levels, game.factors))
    credit = np.zeros((len(game.rows), game.factors, game.factors))
    lower_credit(credit, inputs, game.source, *links, form.threshold, form.value, weights, levels)
    return credit
