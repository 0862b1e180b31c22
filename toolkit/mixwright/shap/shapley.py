"""The Shapley arithmetic, and the game that every algorithm is given.

Every way of explaining returns *credit*, an array (n, p, p, ...) with the SHAP values on its diagonal and
half of each pair's Shapley interaction index off it. Credit is linear in the model, so parts add up.
A coalition is an integer whose bit j says that factor j takes the explained row's value.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from scipy.special import beta

from ..arrays import Bools, Floats, Ints

# `map`, or a thread pool's. Work is cut the same way for both, so the numbers do not depend on which.
Mapper = Callable[[Callable, Iterable], Iterator]


@dataclass(frozen=True)
class Game:
    """A form's inputs for the explained rows (n, d) and for the background (b, d).

    Input c depends on the factor `source[c]` alone, so swapping a factor swaps its inputs and no others.
    """

    rows: Floats
    background: Floats
    source: Ints
    factors: int

    def take(self, rows: slice) -> "Game":
        return replace(self, rows=self.rows[rows])

    @property
    def membership(self) -> Floats:
        """(d, p): 1 where an input belongs to a factor."""
        return np.eye(self.factors)[self.source]


def blocks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` items, but at least one, that cover `count` items evenly."""
    pieces = max(1, -(-count // max(1, size)))
    return [slice(count * k // pieces, count * (k + 1) // pieces) for k in range(pieces)]


@cache
def weights(most: int) -> Floats:
    """[q, s] is s! (q − s − 1)! / q!, the weight of a coalition of s among q players; 0 unless s < q."""
    players, size = np.indices((most + 1, most + 1))
    return np.where(size < players, beta(size + 1, np.maximum(players - size, 1)), 0.0)


def quadrature(players: int) -> tuple[Floats, Floats]:
    """Nodes t and shares whose sum of tˢ (1 − t)^(q − s − 1) is exactly `weights`[q, s] for q ≤ players."""
    nodes, shares = np.polynomial.legendre.leggauss((players + 1) // 2)
    return (nodes + 1) / 2, shares / 2


def members(factors: int) -> Bools:
    """(2ᵖ, p): which factors each coalition holds."""
    return (np.arange(2**factors)[:, None] >> np.arange(factors)) & 1 == 1


def credit_of(table: Floats) -> Floats:
    """Credit (..., p, p) from the value of every coalition (..., 2ᵖ)."""
    factors = table.shape[-1].bit_length() - 1
    first, second = np.triu_indices(factors)
    credit = np.empty((*table.shape[:-1], factors, factors))
    # Taking off the empty coalition keeps a large mean from swamping small effects.
    credit[..., first, second] = credit[..., second, first] = (table - table[..., :1]) @ _credit_map(factors)
    return credit


@lru_cache(maxsize=4)
def _credit_map(factors: int) -> Floats:
    """(2ᵖ, entries of the upper triangle): what each coalition's value adds to each entry of credit."""
    inside, weight = members(factors).T.astype(np.int8), weights(factors)
    sign, size = 2 * inside - 1, inside.sum(axis=0)
    columns = [
        sign[i] * weight[factors, size - inside[i]]
        if i == j
        else sign[i] * sign[j] * weight[factors - 1, size - inside[i] - inside[j]] / 2
        for i, j in zip(*np.triu_indices(factors), strict=True)
    ]
    return np.array(columns).T


def values_and_interactions(credit: Floats) -> tuple[Floats, Floats]:
    """SHAP values (n, p), and interactions (n, p, p) whose diagonal makes each row sum to them."""
    diagonal = np.arange(credit.shape[1])
    values, interactions = credit[:, diagonal, diagonal], credit.copy()
    interactions[:, diagonal, diagonal] = 0
    interactions[:, diagonal, diagonal] = values - interactions.sum(axis=2)
    return values, interactions
